"""The ways that the robot can travel on a chart: along contours, and across between them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import Delaunay

from ssh_bootstrap.core.maps import Way
from ssh_bootstrap.core.numeric import Bools, Floats, Ints, Points, pairs_of
from ssh_bootstrap.topology.chart import Chart
from ssh_bootstrap.topology.index import Index

Road = tuple[int, int]  # its stations, the lower first

LEAVING = 2.0  # what leaving a wall and finding another costs, in margins of travel


class Routes(NamedTuple):
    """The shortest from every station to one."""

    lengths: Floats
    nexts: Ints  # negative where there is none


def road(one: int, other: int) -> Road:
    return (one, other) if one < other else (other, one)


class Roads:
    """A snapshot: it knows nothing of stations laid since."""

    def __init__(self, chart: Chart) -> None:
        self.revision, self._size = chart.revision, len(chart)
        self._points, self._normals = chart.points, np.exp(1j * chart.normals)
        self.stations = chart.stations
        self._index = Index(pairs_of(self._points[self.stations]))
        self._followed = set(chart.links)
        self._lengths = {road(*pair): self._distance(*pair) + 1e-6 for pair in self._followed}
        self.contours: Ints = connected_components(self._graph({}), directed=False)[1]
        self._lengths |= {pair: self._distance(*pair) + LEAVING for pair in self._crossings()}
        self._plain = self._graph({})

    def way(self, here: int, there: int) -> Way | None:
        """How following leads from one station to its neighbour; None if it takes a crossing."""
        if (here, there) in self._followed:
            return 1
        return -1 if (there, here) in self._followed else None

    def to(self, station: int, tolls: Mapping[Road, float] | None = None) -> Routes:
        """An infinite toll closes a road."""
        graph = self._graph(tolls) if tolls else self._plain
        return Routes(*dijkstra(graph, True, station, return_predecessors=True))

    def between(self, stations: list[int]) -> dict[Road, float]:
        """The length of the path between each two of these that have no third between them."""
        lengths, _, owners = dijkstra(self._plain, True, stations, True, min_only=True)
        ones, others = np.array(list(self._lengths)).T
        borders = owners[ones] != owners[others]
        paths: dict[Road, float] = {}
        for one, other in zip(ones[borders].tolist(), others[borders].tolist(), strict=True):
            pair = road(int(owners[one]), int(owners[other]))
            length = float(lengths[one] + self._distance(one, other) + lengths[other])
            paths[pair] = min(length, paths.get(pair, np.inf))
        return paths

    def contour_of(self, station: int) -> Ints:
        return np.flatnonzero(self.contours == self.contours[station])

    def nearest(self, points: Points) -> Ints:
        return self.stations.take(self._index.nearest(pairs_of(points)))

    def are_open(self, points: Points, depth: float) -> Bools:
        """Whether each lies on the open side of the contours, at least so far from them."""
        distances, nearest = self._index.tree.query(pairs_of(points), k=3)
        stations = self.stations[nearest]
        toward_wall = ((points[:, None] - self._points[stations]) / self._normals[stations]).real
        return np.asarray((toward_wall < 0.15).all(axis=1) & (distances[:, 0] >= depth))

    def are_in_walls(self, points: Points) -> Bools:
        deep: Bools = np.abs(self._points[self.nearest(points)] - points) > 0.5
        return deep & ~self.are_open(points, 0.0) if deep.any() else deep

    def is_clear(self, start: complex, end: complex) -> bool:
        points = np.linspace(start, end, 2 + int(2.5 * abs(end - start)), dtype=np.complex128)
        inner = (np.abs(points - start) > 0.4) & (np.abs(points - end) > 0.4)
        return bool(self.are_open(points[inner], 0.0).all())

    def _crossings(self) -> list[Road]:
        """The shortest between each two contours that face each other."""
        stations = self.stations
        if len(set(self.contours[stations].tolist())) < 2:
            return []
        corners = stations[Delaunay(pairs_of(self._points[stations])).simplices]
        ones, others = corners.ravel(), np.roll(corners, 1, axis=1).ravel()
        gaps = self._points[others] - self._points[ones]
        facing = np.minimum(-(gaps / self._normals[ones]).real, (gaps / self._normals[others]).real)
        usable = (self.contours[ones] != self.contours[others]) & (facing > 0.5 * np.abs(gaps))
        best: dict[Road, Road] = {}
        order = np.flatnonzero(usable)[np.argsort(np.abs(gaps[usable]))]
        for one, other in zip(ones[order].tolist(), others[order].tolist(), strict=True):
            best.setdefault(road(self.contours[one], self.contours[other]), road(one, other))
        return list(best.values())

    def _distance(self, one: int, other: int) -> float:
        return float(abs(self._points.item(one) - self._points.item(other)))

    def _graph(self, tolls: Mapping[Road, float]) -> sparse.csr_matrix:
        lengths = np.array([size + tolls.get(pair, 0.0) for pair, size in self._lengths.items()])
        usable = np.isfinite(lengths)
        ends = np.array(list(self._lengths)).reshape(-1, 2)[usable].T
        # Both ways, or each search would first transpose it.
        entries = np.tile(lengths[usable], 2), (ends.ravel(), ends[::-1].ravel())
        return sparse.csr_matrix(entries, shape=(self._size, self._size))
