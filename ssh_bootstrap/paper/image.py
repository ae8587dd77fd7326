"""A position for each sensor of a group (section 2.4), and so the sensory model."""

import numpy as np
from scipy.spatial.distance import cdist

from ssh_bootstrap.core.models import Knowledge, SensorArray, SensoryModel
from ssh_bootstrap.core.numeric import Floats, Ints, bearings_of
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.groups import d1, groups, readings
from ssh_bootstrap.sensorimotor.groups import MIN_ELEMENTS
from ssh_bootstrap.sensorimotor.scaling import metric_scaling, relaxed_once

DIMENSIONS = 2  # whatever the scree diagram says (footnote 22)
MAX_ITERATIONS = 1000
SETTLED = 1e-6  # relaxation ends when the error falls by less than this share
HOLLOW = 0.4  # a ring has no element nearer its centre than this share of the mean radius


def scree_choice(variances: Floats) -> int:
    """The number of dimensions after which the variance drops most."""
    return int(np.argmax(-np.diff(variances))) + 1


def stress(positions: Floats, distances: Floats) -> float:
    """The paper's error E."""
    return float(((cdist(positions, positions) - distances) ** 2).sum() / 2)


def relax(positions: Floats, distances: Floats) -> Floats:
    error = stress(positions, distances)
    for _ in range(MAX_ITERATIONS):
        positions = relaxed_once(positions, distances)
        before, error = error, stress(positions, distances)
        if before - error <= SETTLED * before:
            break
    return positions


def fit_sensory(experience: Experience, _: Knowledge, constants: Constants) -> SensoryModel:
    values = readings(experience)
    large = [group for group in groups(values, constants) if len(group) >= MIN_ELEMENTS]
    if not large:
        return SensoryModel(
            confidence=0.0,
            missing=f"no {MIN_ELEMENTS} senses behave alike; the robot needs an array of "
            "sensors, with something in range",
        )
    return SensoryModel(
        arrays=[_image(group, d1(values[:, group])) for group in large],
        dead=np.flatnonzero(np.ptp(values, axis=0) == 0).tolist(),
    )


def _image(channels: Ints, distances: Floats) -> SensorArray:
    positions = relax(metric_scaling(distances)[0][:, :DIMENSIONS], distances)
    radii = np.linalg.norm(positions, axis=1)
    hollow = radii.min() > HOLLOW * radii.mean()
    order = np.argsort(bearings_of(positions)) if hollow else np.arange(len(channels))
    return SensorArray(
        channels=channels[order].tolist(),
        shape="ring" if hollow else "grid",
        positions=positions[order].tolist(),
    )
