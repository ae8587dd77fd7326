"""Positions from distances: metric scaling, and the step of relaxation (section 2.4)."""

import numpy as np
from scipy.spatial.distance import cdist

from ssh_bootstrap.core.numeric import Floats


def metric_scaling(distances: Floats) -> tuple[Floats, Floats]:
    """Positions (n, n) about their centroid, and the variance along each axis, largest first."""
    centring = np.eye(len(distances)) - 1.0 / len(distances)
    eigenvalues, axes = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
    eigenvalues = eigenvalues[::-1].clip(0.0)
    return axes[:, ::-1] * np.sqrt(eigenvalues), eigenvalues / len(distances)


def relaxed_once(positions: Floats, distances: Floats | float) -> Floats:
    """One step down the squared error, of the length that cannot raise it (Guttman's)."""
    apart = cdist(positions, positions)
    stretch = np.divide(distances, apart, out=np.zeros_like(apart), where=apart > 0)
    return np.asarray((np.diag(stretch.sum(axis=1)) - stretch) @ positions / len(positions))
