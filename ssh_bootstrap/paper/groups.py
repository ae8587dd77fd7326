"""Groups of related sensors (section 2.3). Values are (frames, n), with no NaN."""

import numpy as np
from scipy.spatial.distance import cdist

from ssh_bootstrap.core.numeric import Bools, Floats, Ints, bridge_gaps
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.sensorimotor.dissimilarity import histograms
from ssh_bootstrap.sensorimotor.groups import closed_groups


def readings(experience: Experience) -> Floats:
    """The paper's sensors always answer, so a missing reading is bridged over time."""
    return np.asarray(bridge_gaps(experience.senses.T).T)


def d1(values: Floats) -> Floats:
    """(n, n): the mean absolute difference between two sensors at the same instant."""
    return np.asarray(cdist(values.T, values.T, "cityblock") / len(values))


def d2(values: Floats, bins: int) -> Floats:
    """(n, n): half the summed difference between two sensors' frequency distributions."""
    shares = histograms(values, -1.0, 1.0, bins)
    return np.asarray(cdist(shares, shares, "cityblock") / 2)


def close(distances: Floats, factor: float) -> Bools:
    """Pairs that are within `factor` times the distance to the nearest other, for both."""
    others = np.where(np.eye(len(distances), dtype=bool), np.inf, distances)
    thresholds = factor * others.min(axis=1)
    return np.asarray(others < np.minimum.outer(thresholds, thresholds))


def similar(values: Floats, constants: Constants) -> Bools:
    """Pairs of different sensors that are close by both metrics."""
    factor = constants.similarity
    return close(d1(values), factor) & close(d2(values, constants.bins), factor)


def groups(values: Floats, constants: Constants) -> list[Ints]:
    """The classes of related sensors, singletons too, largest first."""
    return closed_groups(similar(values, constants))
