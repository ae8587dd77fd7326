"""The layout of an array whose elements lie in a row: a ring, or an arc with two ends."""

from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Floats, Ints, wrap
from ssh_bootstrap.sensorimotor.tour import shorten

AGREEMENT = np.radians(4.0)  # elements nearer each other than this may trade places


class Chain(NamedTuple):
    order: Ints
    bearings: Floats
    closed: bool
    agreement: float  # between the halves of the data, from 0 to 1


def lay_out_chain(halves: Floats, tour: Ints) -> Chain:
    """From (2, n, n) dissimilarities, and the shortest tour through their mean."""
    gaps = _gaps(halves.mean(axis=0)[np.ix_(tour, tour)])
    closed = bool(gaps.max() <= max(TAU / 12, 2.9 * np.median(gaps)))
    start = int(tour.argmin() if closed else gaps.argmax() + 1)
    order, gaps = np.roll(tour, -start), np.roll(gaps, -start)
    bearings = np.cumsum(gaps) - gaps
    bearing_of = bearings[np.argsort(order)]
    agreement = min(_in_order(bearing_of[shorten(order, half)]) for half in halves)
    return Chain(order, bearings, closed, agreement)


def _gaps(ordered: Floats) -> Floats:
    """The angle from each element to the next, by reading dissimilarity as a number of hops."""
    count = len(ordered)
    index = np.arange(count)
    hops = np.arange(count // 3 + 2)
    typical = np.maximum.accumulate([np.median(ordered[index, (index + k) % count]) for k in hops])
    gaps = np.interp(ordered[index, (index + 1) % count], typical, hops).clip(0.5)
    return np.asarray(gaps * TAU / gaps.sum())


def _in_order(bearings: Floats) -> float:
    """The share of steps round a tour that do not go against its direction.

    Among hundreds of elements, one or two always will.
    """
    steps = wrap(np.roll(bearings, -1) - bearings)
    onward = np.count_nonzero(steps * np.sign(np.median(steps)) > -AGREEMENT)
    return min(1.0, float(onward + len(steps) // 150) / len(steps))
