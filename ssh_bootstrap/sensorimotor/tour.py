"""The order of a ring or arc: the shortest closed tour through the dissimilarities."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from ssh_bootstrap.core.numeric import Floats, Ints

NEARBY = 12  # places along the tour; most mistakes are within so many, and are cheap to find

Distances = Floats | NDArray[np.float32]


def shortest_tour(distances: Floats) -> Ints:
    """Start from the angle in a spectral embedding, then shorten."""
    count = len(distances)
    neighbours = max(2, count // 20)
    scale = np.sort(distances, axis=1)[:, neighbours] + 1e-9
    squares = distances**2 / np.outer(scale, scale)
    affinity = np.exp(-squares * squares * squares) + 1e-6
    degree = np.sqrt(affinity.sum(axis=1))
    _, vectors = eigh(affinity / np.outer(degree, degree), subset_by_index=[count - 3, count - 2])
    return shorten(np.argsort(np.arctan2(vectors[:, 0], vectors[:, 1])), distances)


def shorten(tour: Ints, distances: Distances, reach: int | None = None) -> Ints:
    """Reverse stretches (2-opt) and move single elements, over up to `reach` places or any."""
    reach = min(reach or len(tour), (len(tour) + 1) // 2)
    while True:
        better = _improved(tour, distances, min(NEARBY, reach))
        if better is tour and reach > NEARBY:
            better = _improved(tour, distances, reach)
        if better is tour:
            return tour
        tour = better


def _improved(tour: Ints, distances: Distances, reach: int) -> Ints:
    """The tour after the best changes that do not overlap; the same object if there is none.

    A change cuts the edges that leave places i and i + k. The stretch between is reversed, or its
    first element goes last, or its last goes first.
    """
    count = len(tour)
    twice = np.concatenate([tour, tour, tour[:2]])
    places = np.arange(count + 1)[:, None] + np.arange(reach + 1)
    apart = distances[twice[places[:, :1]], twice[places]]  # from each place to that k further on
    edges, skips = distances[twice[:-2], twice[1:-1]], distances[twice[:-2], twice[2:]]
    removal = skips[:-1] - edges[:-1] - edges[1:]  # of the element after each place
    first, last = places[:-1, :1], places[:-1, 2:]
    outer, inner, onward = apart[:-1, 2:], apart[1:, 1:-1], apart[1:, 2:]
    costs = np.hstack(
        [
            outer + onward - edges[first] - edges[last],
            inner + onward + removal[first] - edges[last],
            inner + outer + removal[last - 1] - edges[first],
        ]
    )
    choices, least = costs.argmin(axis=1), costs.min(axis=1)
    helpful = np.flatnonzero(least < -1e-6)
    if not len(helpful):
        return tour
    better, cut = tour.copy(), np.zeros(count, dtype=bool)
    for start in helpful[np.argsort(least[helpful])].tolist():
        kind, length = divmod(int(choices[start]), reach - 1)
        span = np.arange(start, start + length + 3) % count
        if not np.count_nonzero(cut[span]):
            cut[span] = True
            stretch = tour[span[1:]]
            better[span[1:]] = np.roll(stretch, 2 * kind - 3) if kind else stretch[::-1]
    return better
