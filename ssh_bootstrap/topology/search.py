"""Finds a lost robot on a site that it knows."""

import math

import numpy as np

from ssh_bootstrap.core.maps import Stride
from ssh_bootstrap.core.numeric import wrap
from ssh_bootstrap.topology.chart import Pose
from ssh_bootstrap.topology.ground import Ground
from ssh_bootstrap.topology.hearing import Heard, Sighting
from ssh_bootstrap.topology.recognition import Mismatch, Recogniser
from ssh_bootstrap.topology.rivals import Rivals, odds_near
from ssh_bootstrap.topology.spots import SAME

ANYWHERE = -11.0  # the odds on any one station, at first
LATE = -3.0  # and on a story that explains only the later part of the journey
FALSE_ALARM = 4.0  # margins
UNLIKE = -3.5
IN_A_WALL = -2.5
PROMISING = -6.0
UNLIKE_BY = 0.8  # margins
BEYOND = 1.3  # so far into an island shows that it is not there
AT_FIRST, LATELY, NEARBY = range(3)  # how a rival was born


class Search:
    def __init__(self, ground: Ground, mismatch: Mismatch, odds: float) -> None:
        self.ground, self.rivals = ground, Rivals(ground.chart)
        self._recognise = Recogniser(ground.spots.named, mismatch)
        self._odds = odds
        self._reckoned: Pose | None = None  # where it is if it has only strayed
        self._strayed = self._handicap = 0.0
        self._fresh = True
        self._probes = 3

    def remember(self, pose: Pose, handicap: float) -> None:
        self._reckoned, self._handicap = pose, handicap

    def is_near(self) -> bool:
        """Whether the best rival is where the robot would be if it had only strayed."""
        return bool(self.rivals.all["born"][0] == NEARBY)

    def is_hopeful(self) -> bool:
        """Whether some rival explains the whole journey, or else much of its later part."""
        rivals = self.rivals.all
        needed = np.where(rivals["born"] == LATELY, 0.0, self._odds)
        return bool((rivals["score"] > needed).any())

    def hear(self, heard: Heard) -> None:
        rivals, stride, shift = self.rivals, heard.stride, heard.shift
        rivals.move(shift)
        self._strayed += abs(shift)
        if self._reckoned:
            self._reckoned = self._reckoned.of(Pose(shift, 0.0))
        for wall in heard.walls:
            rivals.see(wall)
            if self._fresh or wall.bend > 1.0 or not len(rivals):
                self._spawn_anywhere(wall)
            self._spawn_near(wall)
        if len(rivals) and not heard.walls:
            rivals.all["score"] += IN_A_WALL * self.ground.roads.are_in_walls(rivals.all["point"])
        for x, y, normal in stride.glimpses:
            rivals.glimpse(complex(x, y), normal)
        if stride.corner is not None and stride.way > 0:
            self._look(stride)
        rivals.thin(self._odds + LATE - 3)

    def probe(self) -> complex | None:
        """The way to an island that only the best rival expects, in the odometer's frame.

        It is for when the enclosing contour is symmetric, so that following would never decide.
        """
        poses = self.rivals.contenders()
        if not (self._probes and self.rivals.best > PROMISING and 1 < len(poses) <= 4):
            return None
        chart, (best, other, *_) = self.ground.chart, poses
        swap = other.of(best.to(Pose(0j, 0.0)))
        points = swap.carry(chart.points)
        twins = chart.nearest(points, chart.normals + swap.angle)
        unlike = np.abs(chart.points[twins] - points) > UNLIKE_BY
        if unlike[self.ground.outer].any():
            return None
        telling = chart.stations[unlike[chart.stations]]
        for station in telling[np.abs(chart.points[telling] - best.point).argsort()[:12]].tolist():
            if self.ground.roads.is_clear(best.point, complex(chart.points[station])):
                self._probes -= 1
                return best.to(chart.pose(station).of(Pose(BEYOND + 0j, 0.0))).point
        return None

    def _spawn_anywhere(self, wall: Sighting) -> None:
        chart = self.ground.chart
        # On an unfinished map, an island may only be the twin of one that is charted.
        stations = chart.stations if self.ground.complete else self.ground.outer
        odds = np.full(len(stations), self._odds + LATE * (not self._fresh))
        self.rivals.spawn(
            stations,
            chart.normals[stations] - wall.normal,
            odds,
            AT_FIRST if self._fresh else LATELY,
        )
        self._fresh = False

    def _spawn_near(self, wall: Sighting) -> None:
        # A false alarm shows at once. Later on, such rivals would only delay the answer.
        if not self._reckoned or (self._handicap and self._strayed > FALSE_ALARM):
            return
        chart, (point, turn) = self.ground.chart, self._reckoned
        stations = chart.stations
        odds = odds_near(chart.points[stations] - point, self._strayed) + self._handicap
        likely = (np.abs(wrap(chart.normals[stations] - turn - wall.normal)) < 0.5) & (odds > -8)
        self.rivals.spawn(stations[likely], turn, odds[likely], NEARBY)

    def _look(self, stride: Stride) -> None:
        """A view that few places share is strong evidence."""
        known, rivals = self._recognise.known, self.rivals.all
        alike = self._recognise(stride.sense)
        for place in known:
            there = np.abs(rivals["point"] - self.ground.chart.points[place.station]) < SAME
            evidence = 2 * math.log(len(known) / len(alike)) if place in alike else UNLIKE
            rivals["score"][there & rivals["fits"]] += evidence * bool(alike)
