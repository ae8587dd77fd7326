"""The growing neural gas of Fritzke (1995)."""

import numpy as np

from ssh_bootstrap.core.numeric import Floats, Ints

SIGNALS_PER_UNIT = 100  # between one new unit and the next
SETTLING = 0.5  # further signals once it is full grown, as a share of those before
WINNER_RATE, NEIGHBOUR_RATE = 0.1, 0.003
MAX_AGE = 40
FORGETTING = 0.995
NO_EDGE = -1


def grow(
    points: Floats, size: int, rng: np.random.Generator
) -> tuple[Floats, list[tuple[int, int]]]:
    """Up to `size` units that cover the points, and the edges between neighbouring units.

    A NaN is a coordinate that is not known. Every unit returned is the nearest to some point.
    """
    known = ~np.isnan(points)
    points = np.where(known, points, np.nansum(points, axis=0) / known.sum(axis=0).clip(1))
    units = points[rng.integers(len(points), size=size)]
    ages, errors, count = np.full((size, size), NO_EDGE), np.zeros(size), 2
    signals = rng.integers(len(points), size=round((1 + SETTLING) * SIGNALS_PER_UNIT * size))
    for time, signal in enumerate(signals, 1):
        offsets = (points[signal] - units[:count]) * known[signal]
        distances = np.einsum("ij,ij->i", offsets, offsets)
        winner, second = distances.argpartition(1)[:2]
        errors *= FORGETTING
        errors[winner] += distances[winner]

        edges = ages[winner]
        neighbours = np.flatnonzero(edges != NO_EDGE)
        units[winner] += WINNER_RATE * offsets[winner]
        units[neighbours] += NEIGHBOUR_RATE * offsets[neighbours]
        edges[neighbours] += 1
        edges[edges > MAX_AGE] = NO_EDGE
        edges[second] = 0
        ages[:, winner] = edges

        if time % SIGNALS_PER_UNIT == 0 and count < size:
            _insert(count, units, ages, errors)
            count += 1

    nearness = 2 * points @ units.T - (units**2).sum(axis=1)
    used = np.unique(nearness.argmax(axis=1))
    joined = np.argwhere(np.triu(ages[np.ix_(used, used)] != NO_EDGE))
    return units[used], [(int(one), int(other)) for one, other in joined]


def _insert(new: int, units: Floats, ages: Ints, errors: Floats) -> None:
    """Half way between the unit with the most error and the worst of its neighbours."""
    worst = int(errors.argmax())
    partner = int(np.where(ages[worst] != NO_EDGE, errors, -1.0).argmax())
    pair = [worst, partner]
    units[new] = units[pair].mean(axis=0)
    ages[pair, pair[::-1]] = NO_EDGE
    ages[new, pair] = ages[pair, new] = 0
    errors[pair] /= 2
    errors[new] = errors[worst]
