"""The order of a ring or arc: the shortest closed tour through the dissimilarities."""

import numpy as np
from scipy.linalg import eigh

from ssh_bootstrap.core.numeric import Floats, Ints


def shortest_tour(distances: Floats) -> Ints:
    """Start from the angle in a spectral embedding, then shorten."""
    count = len(distances)
    neighbours = max(2, count // 20)
    scale = np.sort(distances, axis=1)[:, neighbours] + 1e-9
    affinity = np.exp(-((distances / np.sqrt(np.outer(scale, scale))) ** 6)) + 1e-6
    degree = np.sqrt(affinity.sum(axis=1))
    _, vectors = eigh(affinity / np.outer(degree, degree), subset_by_index=[count - 3, count - 2])
    return shorten(np.argsort(np.arctan2(vectors[:, 0], vectors[:, 1])), distances)


def shorten(tour: Ints, distances: Floats) -> Ints:
    """Reverse stretches (2-opt) and move single elements until neither helps."""
    tour = tour.copy()
    count = len(tour)
    unimproved = 0
    edges = distances[tour, np.roll(tour, -1)]  # from each element to the next
    while unimproved < count:
        # Each pass looks at the tour's first edge and element, then rotates the tour by one.
        last, first, second = tour[-1], tour[0], tour[1]
        from_first = distances[first].take(tour)
        joined = from_first[2:] - edges[1:-1] - edges[-1]
        reversal = joined + distances[last].take(tour[1:-1])
        closure = distances[last, second] - distances[first, second]
        move = joined + from_first[1:-1] + closure
        unimproved += 1
        if min(reversal.min(), move.min()) < -1e-12:
            unimproved = 0
            if reversal.min() <= move.min():
                end = reversal.argmin() + 2
                tour[:end] = tour[:end][::-1]
            else:
                end = move.argmin() + 2
                tour[:end] = np.append(tour[1:end], first)
            edges = distances[tour, np.roll(tour, -1)]
        tour, edges = np.concatenate([tour[1:], tour[:1]]), np.concatenate([edges[1:], edges[:1]])
    return tour
