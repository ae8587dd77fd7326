"""Primitive actions, from the principal components of the motion fields (sections 3.3, 3.4)."""

import numpy as np

from ssh_bootstrap.core.models import Knowledge, MotorModel, Primitive
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.motion import average_motion_fields, representative_vectors

CIRCULATING = 0.7  # a field is called a rotation if this share of it goes one way round


def principal_components(fields: Floats) -> tuple[Floats, Floats]:
    """Unit eigenvectors, each shaped as a field, and the standard deviation along each."""
    flat = fields.reshape(len(fields), -1)
    _, singular, axes = np.linalg.svd(flat - flat.mean(axis=0), full_matrices=False)
    real = singular > 1e-9 * singular[0]
    return axes[real].reshape(-1, *fields.shape[1:]), singular[real] / np.sqrt(len(fields))


def cosines(eigenvector: Floats, fields: Floats) -> Floats:
    """Of the angle between an eigenvector and each field; 0 for a field with no motion."""
    flat = fields.reshape(len(fields), -1)
    return np.asarray(flat @ eigenvector.ravel() / (np.linalg.norm(flat, axis=1) + 1e-300))


def matching_vector(
    eigenvector: Floats, fields: Floats, vectors: Floats, degrees: float
) -> Floats | None:
    """The unit motor vector that produces an eigenvector, if any field is within `degrees`."""
    alignment = cosines(eigenvector, fields)
    if np.abs(alignment).max() < np.cos(np.radians(degrees)):
        return None
    vector = vectors[alignment.argmax()] - vectors[alignment.argmin()]
    return np.asarray(vector / np.linalg.norm(vector))


def fit_motor(experience: Experience, knowledge: Knowledge, constants: Constants) -> MotorModel:
    image = knowledge.arrays[0]
    vectors = representative_vectors(experience.dimensions.n_motors, constants.vectors)
    fields = average_motion_fields(experience, image, vectors, constants)
    primitives = []
    for eigenvector in principal_components(fields)[0]:
        vector = matching_vector(eigenvector, fields, vectors, constants.match_degrees)
        if vector is not None:
            primitives.append(_primitive(vector, eigenvector, np.array(image.positions)))
    if not primitives:
        return MotorModel(
            confidence=0.0,
            missing="no motor vector's motion field matches a principal component; check that "
            "the motors work, or lengthen motor_minutes",
        )
    return MotorModel(image=image, primitives=primitives)


def _primitive(vector: Floats, field: Floats, positions: Floats) -> Primitive:
    # An eigenvector's sign is arbitrary, and differs between linear algebra libraries.
    sign = np.sign(vector[np.abs(vector.round(6)).argmax()])
    moments = (positions @ [1, -1j]) * (field @ [1, 1j])
    rotates = abs(moments.imag.sum()) > CIRCULATING * np.abs(moments).sum()
    return Primitive(
        kind="rotate" if rotates else "translate",
        vector=(sign * vector).tolist(),
        field=(sign * field).tolist(),
    )
