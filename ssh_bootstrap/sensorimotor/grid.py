"""The layout of an array that fills an area, as a retina does (section 2.5)."""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import procrustes
from scipy.spatial.distance import pdist, squareform

from ssh_bootstrap.core.numeric import Floats, Ints
from ssh_bootstrap.sensorimotor.scaling import metric_scaling, relaxed_once

MIN_ELEMENTS = 9
DISAGREEMENT = 0.2  # between the halves' layouts, as a share of their radius
RELAXATIONS = 30
HOSTS = 4  # the landmarks between which any other element is put


def is_grid(distances: Floats, tour: Ints) -> bool:
    """In a grid many neighbours are far apart along any tour, and the middle is not empty."""
    count = len(distances)
    near = max(4, count // 12)
    place = np.argsort(tour)
    hops = np.abs(place[np.argsort(distances, axis=1)[:, 1 : near + 1]] - place[:, None])
    along_tour = np.mean(np.minimum(hops, count - hops) <= 0.75 * near)
    if count < MIN_ELEMENTS or along_tour > 0.9 or not distances.any():
        return False
    positions = _embed(distances)
    radii = np.linalg.norm(positions, axis=1)
    flatness = np.corrcoef(pdist(positions), squareform(distances, checks=False))[0, 1]
    # A fine grid seems less flat, as its far pairs are all alike; but then no tour suits it.
    flat = flatness > (0.85 if along_tour > 0.77 else 0.8)
    return bool(flat and np.mean(radii < 0.6 * np.median(radii)) > 0.07)


def lay_out_grid(halves: Floats, guests: Floats) -> tuple[Floats, float]:
    """Positions of unit RMS radius, and how well the halves of the data agree, from 0 to 1.

    The landmarks come first. Each row of `guests` is another element's dissimilarity to them.
    """
    disparity = procrustes(*(_embed(half) for half in halves))[2]
    positions = _embed(halves.mean(axis=0))
    pulls = (guests + 1e-6) ** -6
    pulls *= pulls >= np.sort(pulls, axis=1)[:, -HOSTS, None]
    positions = np.vstack([positions, pulls @ positions / pulls.sum(axis=1, keepdims=True)])
    positions -= positions.mean(axis=0)
    positions /= np.sqrt((positions**2).sum(axis=1).mean())
    return positions, min(1.0, DISAGREEMENT / float(np.sqrt(disparity) + 1e-12))


def _embed(distances: Floats) -> Floats:
    """Metric scaling and relaxation of the paths through neighbours.

    Dissimilarity grows like distance only between neighbours, and levels off beyond.
    """
    count = len(distances)
    lengths = distances**2 + 1e-9
    near = np.sort(lengths, axis=1)[:, min(count - 1, max(8, count // 20)), None]
    paths = shortest_path(csr_matrix(lengths * (lengths <= near)), "D", directed=False)
    paths = np.minimum(paths, count * lengths)  # joins any parts that have no neighbours in common
    np.fill_diagonal(paths, 0.0)
    positions = metric_scaling(paths)[0][:, :2]
    for _ in range(RELAXATIONS):
        positions = relaxed_once(positions, paths)
    return positions
