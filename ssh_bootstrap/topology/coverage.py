"""What has been looked at, so that no island is left out."""

from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import Bools, Ints, Points
from ssh_bootstrap.topology.chart import Chart, Pose
from ssh_bootstrap.topology.roads import Roads
from ssh_bootstrap.topology.sight import DIRECTIONS, REACH, SECTORS

CELL = 0.6  # margins
DEPTH = 0.8  # whatever was nearer to a contour than this would have been run into
SOLID = 0.12  # a cell holds something if this share of the rays that reach it end there
VISITED = 1.0
SLACK = 0.5  # the grid is drawn again once the chart has moved by this much

STEPS = np.arange(0.0, REACH, CELL)


class Look(NamedTuple):
    station: int  # it moves with this one
    pose: Pose
    sight: list[float]


class Dismissal(NamedTuple):
    station: int
    pose: Pose
    radius: float


class Coverage:
    """Counts, in each cell of a grid, the rays that passed through and those that ended there."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self._looks: list[Look] = []
        self._dismissals: list[Dismissal] = []
        self._latest: dict[int, Look] = {}  # from each station
        self._drawn = 0  # looks
        self._drawn_on: Points = np.zeros(0, dtype=complex)
        self._corner = 0j
        self._passed = self._ended = np.zeros((0, 0), dtype=np.intp)
        self._judged_by: Roads | None = None
        self._open: Bools = np.zeros((0, 0), dtype=bool)  # false where those have ruled a cell out
        self.share = 0.0  # of the open cells, those that need no visit

    def add(self, station: int, pose: Pose, sight: list[float]) -> None:
        self._latest[station] = look = Look(station, self._chart.pose(station).to(pose), sight)
        self._looks.append(look)

    def room_at(self, station: int) -> float:
        """How far it was clear on the side away from the station's wall."""
        if not (look := self._latest.get(station)):
            return 0.0
        away = np.abs(look.sight)[(DIRECTIONS * np.exp(1j * look.pose.angle)).real < -0.5]
        return float(away[away > 0].min(initial=REACH))

    def dismiss(self, station: int, point: complex, radius: float = VISITED) -> None:
        """Leave the cells round this point alone from now on."""
        local = self._chart.pose(station).to(Pose(point, 0.0))
        self._dismissals.append(Dismissal(station, local, radius))

    def unexplained(self, roads: Roads) -> Points:
        """Open spots that have not been seen, or that hold something which is not on the chart."""
        self._draw()
        solid = (self._ended >= 2) & (self._ended > SOLID * (self._passed + self._ended))
        if self._judged_by is not roads:
            self._judged_by, self._open = roads, np.ones(solid.shape, dtype=bool)
        rows, columns = np.nonzero((solid | (self._passed == 0)) & self._open)
        points = self._corner + CELL * (rows + 0.5 + 1j * (columns + 0.5))
        self._open[rows, columns] = roads.are_open(points, DEPTH)
        points = points[self._open[rows, columns]]
        for station, local, radius in self._dismissals:
            points = points[np.abs(points - self._chart.pose(station).of(local).point) > radius]
        self.share = 1.0 - len(points) / (len(points) + np.count_nonzero(self._passed))
        return np.asarray(points)

    def _draw(self) -> None:
        points = self._chart.points
        shared = min(len(points), len(self._drawn_on))
        moved = np.abs(points[:shared] - self._drawn_on[:shared]).max(initial=0.0) > SLACK
        kept = points[self._chart.stations]
        if moved or (self._cells(kept) < 0).any():
            self._corner = complex(kept.real.min(), kept.imag.min()) - (1 + 1j)
            size = (kept - self._corner) / CELL
            shape = int(size.real.max()) + 3, int(size.imag.max()) + 3
            self._passed, self._ended = np.zeros((2, *shape), dtype=np.intp)
            self._drawn, self._drawn_on, self._judged_by = 0, points, None
        looks, self._drawn = self._looks[self._drawn :], len(self._looks)
        origins, headings = self._poses(looks)
        sights = np.array([look.sight for look in looks]).reshape(-1, SECTORS)
        look, sector = np.nonzero(sights)
        starts, rays, room = (
            origins[look],
            headings[look] * DIRECTIONS[sector],
            sights[look, sector],
        )
        ray, step = np.nonzero(np.where(room > 0, room - CELL, -room)[:, None] > STEPS)
        self._count(self._passed, starts[ray] + rays[ray] * STEPS[step])
        self._count(self._passed, (starts - rays * room)[room < 0])
        self._count(self._ended, (starts + rays * room)[room > 0])

    def _poses(self, looks: list[Look]) -> tuple[Points, Points]:
        """Their points, and their directions as unit numbers."""
        stations = [look.station for look in looks]
        offsets, angles = np.array([look.pose for look in looks]).reshape(-1, 2).T
        turns = np.exp(1j * self._chart.normals[stations])
        return self._chart.points[stations] + offsets * turns, turns * np.exp(1j * angles)

    def _cells(self, points: Points) -> Ints:
        """Flat indices; -1 off the grid."""
        place = (points - self._corner) / CELL
        rows, columns = np.floor(place.real).astype(int), np.floor(place.imag).astype(int)
        height, width = self._passed.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        return np.where(inside, rows * width + columns, -1)

    def _count(self, grid: Ints, points: Points) -> None:
        cells = self._cells(points)
        grid += np.bincount(cells[cells >= 0], minlength=grid.size).reshape(grid.shape)
