"""Representative motor vectors, and the average motion that each causes (sections 3.1, 3.2)."""

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Floats, Ints, on_circle
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.groups import readings, similar
from ssh_bootstrap.sensorimotor.scaling import relaxed_once

REPULSION_STEPS = 200


def representative_vectors(n_motors: int, count: int | None = None) -> Floats:
    """(count, n_motors): unit vectors, spread evenly."""
    if n_motors == 1:
        return np.array([[1.0], [-1.0]])
    if n_motors == 2:
        return on_circle(np.linspace(0.0, TAU, count or 32, endpoint=False))
    vectors = np.random.default_rng(0).normal(size=(count or 100, n_motors))
    for _ in range(REPULSION_STEPS):
        # On the sphere only the direction of a step matters, so any target distance will do.
        vectors = relaxed_once(vectors, 1.0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def nearest_vector(applied: Floats, vectors: Floats) -> Ints:
    """For each command, which of the unit vectors it was; -1 for standing still."""
    return np.where(applied.any(axis=1), (applied @ vectors.T).argmax(axis=1), -1)


def average_motion_fields(
    experience: Experience, image: SensorArray, vectors: Floats, constants: Constants
) -> Floats:
    """(vectors, elements, 2): the mean sensory flow under each vector; zero if it never ran.

    The flow at element i is the sum, over similar j, of -dx_i/dt (x_j - x_i) p_ij / |p_ij|³.
    """
    values, positions = readings(experience)[:, image.channels], np.array(image.positions)
    offsets = positions[None] - positions[:, None]
    cubes = np.linalg.norm(offsets, axis=2) ** 3
    usable = similar(values, constants) & (cubes > 0)
    weights = offsets * np.divide(1.0, cubes, out=np.zeros_like(cubes), where=usable)[..., None]

    rows = experience.windows(1)
    rates, levels = values[rows + 1] - values[rows], (values[rows + 1] + values[rows]) / 2
    running = nearest_vector(experience.applied[rows + 1], vectors)
    fields = np.zeros((len(vectors), *positions.shape))
    for index in np.unique(running[running >= 0]):
        during = running == index
        products = rates[during].T @ levels[during] / during.sum()
        fields[index] = -np.einsum("ij,ijk->ik", products - np.diag(products)[:, None], weights)
    return fields
