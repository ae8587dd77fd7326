"""The layout of an array whose elements lie in a row: a ring, or an arc with two ends."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Floats, Ints, median, quantiles, wrap
from ssh_bootstrap.sensorimotor.dissimilarity import Dissimilarity
from ssh_bootstrap.sensorimotor.groups import Group
from ssh_bootstrap.sensorimotor.tour import shorten

AGREEMENT = np.radians(4.0)  # elements nearer each other than this may trade places
BAND = 32  # places; a guest starts no further from where it belongs
HOPS = np.unique(np.append(0, 1.2 ** np.arange(48)).astype(int))  # long ones differ little


class Chain(NamedTuple):
    order: Ints
    bearings: Floats
    closed: bool


def lay_out_chain(group: Group, unlike: Dissimilarity) -> tuple[Chain, float]:
    """The chain, and how well the two halves of the data agree on it, from 0 to 1."""
    assert group.tour is not None
    whole = group.halves.mean(axis=0)
    chain = _spaced(group.tour, lambda these, those: whole[these, those])
    tours = [group.landmarks[shorten(chain.order, half)] for half in group.halves]
    if len(group.guests):
        chain = _spaced(_with_guests(group, chain.order, unlike), unlike.paired)
    else:
        chain = chain._replace(order=group.landmarks[chain.order])
    bearing_of = np.zeros(len(unlike))
    bearing_of[chain.order] = chain.bearings
    return chain, min(_in_order(bearing_of[tour]) for tour in tours)


def _with_guests(group: Group, tour: Ints, unlike: Dissimilarity) -> Ints:
    """All the members in order. Only those that start near each other are compared."""
    distances, guests = group.to_landmarks[:, tour], np.arange(len(group.guests))
    host = distances.argmin(axis=1)
    before, after = (distances[guests, (host + side) % len(tour)] ** 2 for side in (-1, 1))
    places = np.append(np.arange(len(tour)), host + (before - after) / (before + after + 1e-12))
    members = np.append(group.landmarks[tour], group.guests)[np.argsort(places)]

    index = np.arange(len(members))
    onward = (index + np.arange(1, BAND + 1)[:, None]) % len(index)
    near = unlike.paired(members, members[onward])
    band = np.full((len(index), len(index)), 2 * near.max(), dtype=np.float32)
    band[index, onward] = band[onward, index] = near
    return members[shorten(index, band, BAND)]


def _spaced(tour: Ints, unlike: Callable[[Ints, Ints], Floats]) -> Chain:
    """The angle from each element to the next is its dissimilarity, read as a number of hops."""
    count = len(tour)
    hops = np.append(HOPS[count // 3 >= HOPS], count // 3 + 1)
    apart = unlike(tour, tour[(np.arange(count) + hops[:, None]) % count])
    typical = np.maximum.accumulate(quantiles(apart, 0.5)[0])
    gaps = np.interp(apart[1], typical, hops).clip(0.5)
    gaps *= TAU / gaps.sum()
    closed = bool(gaps.max() <= max(TAU / 12, 2.9 * median(gaps)))
    places = (np.arange(count) + (tour.argmin() if closed else gaps.argmax() + 1)) % count
    return Chain(tour[places], np.cumsum(gaps[places]) - gaps[places], closed)


def _in_order(bearings: Floats) -> float:
    """The share of steps round a tour that do not go against its direction.

    Among hundreds of elements, one or two always will.
    """
    steps = wrap(bearings - bearings[np.arange(len(bearings)) - 1])
    onward = np.count_nonzero(steps * np.sign(median(steps)) > -AGREEMENT)
    return min(1.0, float(onward + len(steps) // 150) / len(steps))
