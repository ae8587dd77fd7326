"""The metrical level: stations along the contours, and the links between them."""

import cmath
import itertools
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.maps import Link, Way
from ssh_bootstrap.core.numeric import Bools, Floats, Ints, Points
from ssh_bootstrap.topology.index import Index

FACING = 0.8  # margins that a radian between two walls' directions counts for
STALE = 0.2  # margins that stations may move before it counts as a revision


class Pose(NamedTuple):
    point: complex
    angle: float

    def of(self, local: "Pose") -> "Pose":
        """A pose given relative to this one, in this one's frame."""
        return Pose(self.point + local.point * cmath.rect(1, self.angle), self.angle + local.angle)

    def carry(self, points: Points) -> Points:
        """The same for many points."""
        return self.point + points * cmath.rect(1, self.angle)

    def frame_with(self, point: complex) -> "Pose":
        """The frame, turned as this pose is, in which the pose lies at that point."""
        return self.of(Pose(-point, 0.0))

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
        self.pieces: Ints = np.zeros(0, dtype=np.intp)  # the stations of one move together
        self.stations: Ints = np.zeros(0, dtype=np.intp)  # those where the robot may find itself
        self.links: list[Link] = []
        self.revision = 0
        self._revised = self.points

    def __len__(self) -> int:
        return len(self.points)

    def pose(self, station: int) -> Pose:
        return Pose(self.points.item(station), self.normals.item(station))

    def extend(self, points: Points, normals: Floats, piece: int) -> Ints:
        """The new stations, which are not looked for until they are linked or `use`d."""
        first = len(self.points)
        self.points = np.concatenate([self.points, points])
        self.normals = np.concatenate([self.normals, normals])
        self.pieces = np.concatenate([self.pieces, [piece] * len(points)], dtype=np.intp)
        return np.arange(first, len(self.points))

    def link(self, stations: Ints, way: Way) -> None:
        """Following in this way leads through these in turn."""
        self.links += itertools.pairwise(stations[::way].tolist())
        self.use(np.union1d(self.stations, stations))

    def drop(self, stations: Ints) -> None:
        gone = set(stations.tolist())
        self.links = [link for link in self.links if gone.isdisjoint(link)]
        self.use(np.setdiff1d(self.stations, stations))

    def slide(self, station: int, pose: Pose) -> None:
        """Move one station a little way along its contour."""
        self.points[station], self.normals[station] = pose
        self.use(self.stations)

    def use(self, stations: Ints) -> None:
        self.stations, self._revised = stations, self.points
        self.revision += 1
        self.__dict__.pop("_index", None)

    def move(self, shifts: Points, turns: Floats) -> None:
        """Turn each piece about the origin, and then shift it."""
        self.points = self.points * np.exp(1j * turns)[self.pieces] + shifts[self.pieces]
        self.normals = self.normals + turns[self.pieces]
        if np.abs(self.points - self._revised).max() > STALE:
            self.use(self.stations)

    def nearest(self, points: Points, normals: Floats) -> Ints:
        """The station most like each, in position and in the direction of its wall."""
        return self.stations.take(self._index.nearest(_keys(points, normals)))

    def nearest_to(self, pose: Pose) -> int:
        point, facing = pose.point, cmath.rect(FACING, pose.angle)
        key = np.array((point.real, point.imag, facing.real, facing.imag))
        return int(self.stations[self._index.nearest(key)])

    @cached_property
    def _index(self) -> Index:
        return Index(_keys(self.points.take(self.stations), self.normals.take(self.stations)))


def far_outside(points: Points, loop: Points, reaches: float, slack: Floats | float = 0.0) -> Bools:
    """Whether each is more than so many times as far from the loop's centre as the loop gets."""
    centre = loop.mean()
    return np.asarray(np.abs(points - centre) > reaches * np.abs(loop - centre).max() + slack)


def _keys(points: Points, normals: Floats) -> Floats:
    keys = np.empty((len(points), 2), complex)
    keys[:, 0], keys[:, 1] = points, FACING * np.exp(1j * normals)
    return keys.view(float)
