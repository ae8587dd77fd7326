"""The metrical level: stations along the contours, and the measured steps between them."""

import cmath
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from ssh_bootstrap.core.maps import Link
from ssh_bootstrap.core.numeric import Bools, Floats, Ints, Points, on_circle, pairs_of, wrap

FACING = 0.8  # margins that a radian between two walls' directions counts for
FRESH = 6  # so many of the newest stations are not yet looked for: the robot is still at them


class Pose(NamedTuple):
    point: complex
    angle: float

    def of(self, local: "Pose") -> "Pose":
        """A pose given relative to this one, in this one's frame."""
        return Pose(self.point + local.point * cmath.rect(1, self.angle), self.angle + local.angle)

    def turned(self, angle: float) -> "Pose":
        return Pose(self.point, self.angle + angle)

    def to(self, other: "Pose") -> "Pose":
        """Another pose, relative to this one."""
        offset = (other.point - self.point) * cmath.rect(1, -self.angle)
        return Pose(offset, other.angle - self.angle)


class Chart:
    """A station is a point on a contour, with the direction of its wall: its normal."""

    def __init__(self) -> None:
        self.points: Points = np.zeros(0, dtype=complex)
        self.normals: Floats = np.zeros(0)
        self.kept: Bools = np.zeros(0, dtype=bool)  # the others proved not to be there
        self.remoteness: Floats = np.zeros(0)  # the travel to it from the enclosing contour
        self.links: list[Link] = []
        self.revision = 0  # counts every change but the laying of a trail
        self._searched = 0  # how many stations `nearest` looks among

    def __len__(self) -> int:
        return len(self.points)

    def pose(self, station: int) -> Pose:
        return Pose(complex(self.points[station]), float(self.normals[station]))

    def lay(self, pose: Pose, remoteness: float) -> int:
        self.points = np.append(self.points, pose.point)
        self.normals = np.append(self.normals, pose.angle)
        self.kept, self.remoteness = (
            np.append(self.kept, True),
            np.append(self.remoteness, remoteness),
        )
        if len(self) - self._searched > 1.5 * FRESH:
            self._search(len(self) - FRESH)
        return len(self) - 1

    def link(self, start: int, end: int, step: Pose, wall: bool) -> None:
        offset = step.point.real, step.point.imag
        self.links.append(Link(start=start, end=end, offset=offset, turn=step.angle, wall=wall))

    def truncate(self, count: int) -> None:
        self.points, self.normals = self.points[:count], self.normals[:count]
        self.kept, self.remoteness = self.kept[:count], self.remoteness[:count]
        while self.links and max(self.links[-1].start, self.links[-1].end) >= count:
            self.links.pop()
        self.changed()

    def drop(self, stations: Ints) -> None:
        self.kept[stations] = False
        self.changed()

    def changed(self) -> None:
        self.revision += 1
        self._search(len(self))

    def _search(self, count: int) -> None:
        self._searched = count
        self.__dict__.pop("_index", None)

    @property
    def stations(self) -> Ints:
        """Those that the robot might find itself at."""
        return np.flatnonzero(self.kept[: self._searched])

    @cached_property
    def _index(self) -> tuple[KDTree, Ints]:
        stations = self.stations
        keys = _keys(self.points[stations], self.normals[stations])
        return KDTree(keys, balanced_tree=False, compact_nodes=False), stations

    def nearest(self, points: Points, normals: Floats) -> Ints:
        """The station most like each, in position and in the direction of its wall."""
        tree, stations = self._index
        return np.asarray(stations[tree.query(_keys(points, normals))[1]])

    def relax(self) -> None:
        """Spread each loop's error over its links, in direction and then in position."""
        starts, ends = np.array([(link.start, link.end) for link in self.links]).T
        offsets = np.array([complex(*link.offset) for link in self.links])
        turns = np.array([link.turn for link in self.links])
        rows = np.tile(np.arange(len(starts)), 2)
        steps = sparse.csr_array(
            (np.repeat([-1.0, 1.0], len(starts)), (rows, np.append(starts, ends))),
            shape=(len(starts), len(self)),
        )
        weighted = steps.T.multiply(1.0 / np.maximum(np.abs(offsets), 0.3)).tocsr()
        # The slight pull on each station keeps the whole where it is.
        solve = splu((weighted @ steps + 1e-9 * sparse.identity(len(self))).tocsc()).solve
        self.normals = self.normals + solve(weighted @ wrap(turns - steps @ self.normals))
        errors = offsets * np.exp(1j * self.normals[starts]) - steps @ self.points
        self.points = self.points + solve(weighted @ pairs_of(errors)) @ np.array([1, 1j])
        self.changed()


def _keys(points: Points, normals: Floats) -> Floats:
    return np.hstack([pairs_of(points), FACING * on_circle(normals)])
