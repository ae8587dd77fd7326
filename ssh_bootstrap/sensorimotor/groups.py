"""Which channels belong together (section 2.3).

Comparing all pairs costs the square of their number. Among very many channels a few landmarks are
grouped and laid out, and each of the others joins the landmark that it is most like.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from ssh_bootstrap.core.numeric import Bools, Floats, Ints, median
from ssh_bootstrap.sensorimotor.dissimilarity import Dissimilarity
from ssh_bootstrap.sensorimotor.grid import is_grid
from ssh_bootstrap.sensorimotor.tour import shortest_tour

MIN_ELEMENTS = 5
ALL_PAIRS = 400  # up to so many channels, every one is a landmark
# First any; then, twice, those least like any so far, which finds a small array beside a large one.
LANDMARKS = (112, 48, 48)
# Neighbours are below this share of their dissimilarity by chance; the latter in a sparse array.
RELATED = (0.92, 0.99)


class Group(NamedTuple):
    landmarks: Ints
    halves: Floats  # (2, landmarks, landmarks): their dissimilarities in each half of the data
    tour: Ints | None  # the shortest through them, unless they fill an area
    guests: Ints  # the other members
    to_landmarks: Floats  # (guests, landmarks)


def find_groups(unlike: Dissimilarity) -> tuple[list[Group], bool]:
    """The groups, and whether any channel outside them resembles one within."""
    landmarks, halves, to_landmarks = _landmarks(unlike)
    whole = halves.mean(axis=0)
    related = np.clip(1.4 * median(np.sort(whole, axis=1)[:, 1]), *RELATED)
    similar = (to_landmarks < related) & unlike.same_kind(landmarks)
    waiting = [group for group in closed_groups(similar[landmarks]) if len(group) >= MIN_ELEMENTS]
    if not waiting:
        return [], False

    hosts = np.concatenate(waiting)
    placed = similar[:, hosts].any(axis=1)
    loose = bool((to_landmarks[~placed][:, hosts] < RELATED[0]).any())
    placed[landmarks] = False
    guests = np.flatnonzero(placed)
    host_of = hosts[np.where(similar[guests], to_landmarks[guests], np.inf)[:, hosts].argmin(1)]
    groups = []
    while waiting:
        group = waiting.pop(0)
        distances = whole[group][:, group]
        tour = shortest_tour(distances)
        grid = is_grid(distances, tour)
        if not grid and (rings := _two_rings(group[tour], whole)):
            waiting += rings
            continue
        own = guests[np.isin(host_of, group)]
        among, near = halves[:, group][:, :, group], to_landmarks[own][:, group]
        groups.append(Group(landmarks[group], among, None if grid else tour, own, near))
    return groups, loose


def closed_groups(similar: Bools) -> list[Ints]:
    """The classes of the transitive closure of a symmetric relation, largest first."""
    starts = np.append(0, np.cumsum(similar.sum(axis=1)))
    graph = csr_matrix((np.ones(starts[-1]), np.nonzero(similar)[1], starts), similar.shape)
    count, labels = connected_components(graph, connection="strong")
    groups = (np.flatnonzero(labels == label) for label in range(count))
    return sorted(groups, key=lambda group: (-len(group), group[0]))


def _landmarks(unlike: Dissimilarity) -> tuple[Ints, Floats, Floats]:
    """The channels, the halves between them, and the dissimilarity of every channel to each."""
    count = len(unlike)
    if count <= ALL_PAIRS:
        halves = unlike.halves(np.arange(count))
        return np.arange(count), halves, halves.mean(axis=0)
    landmarks = np.linspace(0, count, LANDMARKS[0], endpoint=False).astype(int)
    to_landmarks = unlike.from_each(landmarks)
    for more in LANDMARKS[1:]:
        nearest = to_landmarks.min(axis=1)
        nearest[landmarks] = -1.0
        strangers = np.argsort(nearest)[-more:]
        landmarks = np.append(landmarks, strangers)
        to_landmarks = np.hstack([to_landmarks, unlike.from_each(strangers)])
    return landmarks, unlike.halves(landmarks), to_landmarks


def _two_rings(tour: Ints, distances: Floats) -> list[Ints]:
    """The two sides of a tour's longest steps, if each closes better on itself; otherwise none.

    One chance likeness is enough to put two arrays in one group.
    """
    steps = distances[tour[np.arange(len(tour)) - 1], tour]
    first, second = sorted(np.argsort(steps)[-2:])
    parts = tour[first:second], np.append(tour[second:], tour[:first])
    across = min(steps[first], steps[second])
    rings = all(
        len(part) >= MIN_ELEMENTS and distances[part[0], part[-1]] < across for part in parts
    )
    return [np.sort(part) for part in parts] if rings else []
