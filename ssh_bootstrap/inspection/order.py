"""Finishes a learned array, and compares it with what is declared."""

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Floats, Ints, on_circle
from ssh_bootstrap.inspection.recording import Source
from ssh_bootstrap.sensorimotor.dissimilarity import mean_root_difference
from ssh_bootstrap.sensorimotor.layout import DENSE
from ssh_bootstrap.sensorimotor.tour import shorten

NEARBY = 6  # places
HANDFUL = 9


def polished(array: SensorArray, values: Floats) -> SensorArray:
    """A dense array, with beams that the stage left a place or two out put right.

    The stage samples the rows, and a laser that takes its odd and even beams in separate sweeps
    misleads it. Here every row counts, and near-equal readings count most.
    """
    count = len(array.channels)
    if count <= DENSE or array.shape == "grid":
        return array
    rows, index = values[:, array.channels].astype(np.float32), np.arange(count)
    distances = 2.0 * (1 - np.eye(count))
    for hop in range(1, NEARBY + 1):
        roots = np.abs(rows - np.roll(rows, -hop, axis=1)) ** 0.125
        known = np.count_nonzero(~np.isnan(roots), axis=0)
        means = (np.nansum(roots, axis=0) + 1.0) / (known + 1)
        here = index if array.shape == "ring" else index[:-hop]
        there = (here + hop) % count
        distances[here, there] = distances[there, here] = means[here]
    tour = shorten(index, distances)
    # The tour comes back from any start and either way round, and the positions stay put.
    steps = (np.roll(tour, -1) - tour + count // 2) % count - count // 2
    tour = tour if np.median(steps) > 0 else tour[::-1]
    start = tour.argmin() if array.shape == "ring" else (tour - np.roll(tour, 1)).argmin()
    return array.but(channels=np.take(array.channels, np.roll(tour, -start)).tolist())


def with_ends(array: SensorArray, values: Floats) -> SensorArray | None:
    """The stage closes any handful of sensors into a ring. None if that may or may not be so."""
    count = len(array.channels)
    if count > HANDFUL or array.shape != "ring":
        return array
    unlike = mean_root_difference(np.nan_to_num(values[:, array.channels], nan=1.0))
    index = np.arange(count)
    links, skips = unlike[index, index - 1], unlike[index, index - 2]
    if links.max() < skips.min():
        return array
    weakest = int(links.argmax())
    if links[weakest] < np.quantile(unlike, 0.9) or np.sort(links)[-2] > np.median(skips):
        return None
    # How wide the arc is, only its motion can tell.
    positions = on_circle(np.linspace(0.0, np.pi, count)).tolist()
    channels = np.roll(array.channels, -weakest).tolist()
    return array.but(channels=channels, shape="arc", positions=positions)


def surprises(array: SensorArray, source: Source) -> list[tuple[int, int]]:
    """Neighbours that are not declared to be.

    Among hundreds of beams, a few that trade places with the next are no surprise.
    """
    if array.shape == "grid":
        return []
    channels = np.array(array.channels)
    declared = channels if source.angles is None else source.angles[channels] % TAU
    ranks: Ints = np.argsort(np.argsort(declared))
    hops = np.abs(np.roll(ranks, -1) - ranks)
    apart = np.minimum(hops, len(ranks) - hops) > 1 + len(ranks) // 60
    apart[-1] &= array.shape == "ring"
    return list(zip(channels[apart].tolist(), np.roll(channels, -1)[apart].tolist(), strict=True))


def fits_declared_shape(array: SensorArray, source: Source) -> bool:
    if source.angles is None:
        return True
    angles = np.sort(source.angles[array.channels] % TAU)
    gaps = np.diff(angles, append=angles[0] + TAU)
    return array.shape == ("ring" if gaps.max() < max(TAU / 9, 2.9 * np.median(gaps)) else "arc")
