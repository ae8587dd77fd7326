"""Keeps track of the robot on one site, lays a trail off its chart, and closes loops."""

import copy
import math
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.maps import Stride
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.topology.chart import FACING, FRESH, Pose
from ssh_bootstrap.topology.ground import Ground
from ssh_bootstrap.topology.rivals import SLIPS, Rivals, Sighting, odds_near

MAX_LINK = 3.0  # margins of travel between two stations of one contour
CHART_DRIFT = 10.0  # the older part of a chart is as good as a trail this long
# A whole turn on, a wall may be the same one however far the reckoning has drifted.
LAP_ODDS = -18.0
SHORT_TRAIL = 16  # stations
SQUARE = math.radians(6)  # the odometer's heading is better than a closure's, up to this


class Mark(NamedTuple):
    """A wall, as it was seen and where that was taken to be."""

    pose: Pose
    stride: Stride
    normal: float  # in the odometer's frame


class Visit(NamedTuple):
    station: int
    stride: Stride

    def leads_to(self, stride: Stride) -> bool:
        """Whether the robot has kept to one contour since."""
        return stride.leg == self.stride.leg and stride.travel - self.stride.travel < MAX_LINK


class Locator:
    def __init__(self, ground: Ground) -> None:
        self.ground = ground
        self.here, self._closures = Rivals(ground.chart), Rivals(ground.chart)
        self.here.place(Pose(0j, 0.0))
        self.station: int | None = None  # where it is, while it is on the chart
        self.latest: int | None = None  # the last that it was at, or laid
        self.trail: list[Mark] = []  # one for each of the chart's newest stations
        self.closing = True
        self._left: Visit | None = None  # the station before the trail
        self._misfits: list[Mark] = []
        self._travel = 0.0

    @property
    def pose(self) -> Pose:
        return self.here.pose()

    @property
    def doubt(self) -> float:
        """The standard deviation of its position."""
        return float(np.sqrt(np.trace(self.here.all["doubt"][0, :2, :2])))

    @property
    def is_sure(self) -> bool:
        return self.station is not None and not self._misfits

    @property
    def has_strayed(self) -> bool:
        """Whether a contour has led it off the chart, as against its having crossed to one."""
        return bool(self.trail and self._left and self._left.leads_to(self.trail[0].stride))

    def put(self, rivals: Rivals, stride: Stride) -> None:
        """Be where the best of these is."""
        self.here.all = rivals.all[:1].copy()
        self.station = self.latest = int(rivals.all["station"][0])
        self._left, self._travel = Visit(self.station, stride), stride.travel

    def hear(self, stride: Stride, shift: complex, walls: list[Sighting]) -> None:
        self.here.move(shift)
        if len(self._closures):
            self._closures.move(shift)
        if not walls and self._left and not self._left.leads_to(stride):
            self.station = None
        for wall in walls:
            evidence = wall.surprise(min(stride.travel - self._travel, 1.0))
            self._travel = stride.travel
            if not self.trail:
                self.here.see(wall, evidence)
            mark = Mark(Pose(self.pose.point, self.pose.angle + wall.normal), stride, wall.normal)
            if self.trail:
                self._lay(mark)
                self._look_for_closures(wall, evidence)
            elif self.here.all["fits"][0]:
                self._misfits = []
                self.put(self.here, stride)
            else:
                self._misfit(mark)

    def is_closing(self) -> bool:
        if not (self.trail and self._closures.is_won()):
            return False
        # Along one straight wall there is no telling how far the reckoning has slid.
        turned = abs(self.trail[-1].normal - self._birth().normal) > TAU / 8
        return turned or len(self.trail) < SHORT_TRAIL

    def close(self) -> None:
        """Take the best rival's word that the trail has run onto the chart, and join the two."""
        ground, chart, was, now = self.ground, self.ground.chart, self.pose, self._closures.pose()
        if abs(wrap(now.angle - was.angle)) < SQUARE:
            now = Pose(now.point, was.angle)
        first_laid, mark = len(chart) - len(self.trail), self.trail[-1]
        seen = Pose(now.point, now.angle + mark.normal)
        station = self._nearest(seen, max(first_laid, len(chart) - FRESH))
        if station >= first_laid:
            # Of a stretch laid twice, the later copy is the truer. The earlier is left loose.
            self._link(Visit(len(chart) - 1, mark.stride), seen, station, mark.stride)
            lap = mark.normal - self.trail[station - first_laid].normal
            ground.enclosed |= mark.stride.way * lap < -TAU / 2
        else:
            born, birth = int(self._closures.all["born"][0]), self._birth()
            last = self._left
            if born > first_laid:
                last = Visit(born - 1, self.trail[born - first_laid - 1].stride)
            joined = self._nearest(now.of(was.to(birth.pose)), first_laid)
            ground.truncate(born)
            if last and last.station != joined:
                self._link(last, now.of(was.to(chart.pose(last.station))), joined, birth.stride)

        local = chart.pose(station).to(now)
        chart.relax()
        ground.tidy()
        self.here.place(chart.pose(station).of(local), doubt=0.2)
        self.trail, self._closures, self.station = [], Rivals(chart), None
        if len(chart.stations):
            self.here.all["station"] = self._nearest(self.pose.turned(mark.normal))
            self.put(self.here, mark.stride)

    def _birth(self) -> Mark:
        """Where the best rival first took the trail for the chart."""
        return self.trail[int(self._closures.all["born"][0]) - len(self.ground.chart)]

    def would_leap(self) -> float:
        return abs(self._closures.pose().point - self.pose.point)

    def doubting(self) -> "Locator":
        """A copy that does not take the closure at hand, or any other until told that it may."""
        other = copy.deepcopy(self)
        other.closing, other._closures = False, Rivals(other.ground.chart)
        return other

    def _nearest(self, pose: Pose, before: int | None = None) -> int:
        chart = self.ground.chart
        askew = np.abs(wrap(chart.normals - pose.angle))
        unlike = np.hypot(np.abs(chart.points - pose.point), FACING * askew)
        return int(np.where(chart.kept, unlike, np.inf)[:before].argmin())

    def _misfit(self, mark: Mark) -> None:
        self._misfits.append(mark)
        if len(self._misfits) > SLIPS or self.station is None:
            self.station = None
            misfits, self._misfits = self._misfits, []
            if not self.ground.complete:
                for misfit in misfits:
                    self._lay(misfit)

    def _lay(self, mark: Mark) -> None:
        chart = self.ground.chart
        last = Visit(len(chart) - 1, self.trail[-1].stride) if self.trail else self._left
        self.latest = chart.lay(mark.pose)
        if last:
            self._link(last, chart.pose(last.station), self.latest, mark.stride)
        self.trail.append(mark)

    def _link(self, last: Visit, seen: Pose, end: int, stride: Stride) -> None:
        """`seen` is the pose that the last station has, in the frame of `end`."""
        chart, start, wall = self.ground.chart, last.station, last.leads_to(stride)
        if stride.way > 0:
            chart.link(start, end, seen.to(chart.pose(end)), wall)
        else:
            chart.link(end, start, chart.pose(end).to(seen), wall)

    def _look_for_closures(self, wall: Sighting, evidence: float) -> None:
        if not self.closing:
            return
        chart, rivals, mark = self.ground.chart, self._closures, self.trail[-1]
        first_laid = len(chart) - len(self.trail)
        rivals.see(wall, evidence)
        stations = chart.stations
        stations = stations[stations < max(first_laid, len(chart) - FRESH)]
        stations = stations[np.abs(wrap(chart.normals[stations] - mark.pose.angle)) < 0.6]

        laid = np.maximum(stations - first_laid, 0)
        own = stations >= first_laid
        start = self._left.stride.travel if self._left else 0.0
        then = np.array([self.trail[index].stride.travel for index in laid.tolist()])
        travelled = mark.stride.travel - np.where(own, then, start - CHART_DRIFT)
        odds = odds_near(chart.points[stations] - mark.pose.point, travelled)
        turns = np.full(len(stations), self.pose.angle)
        if wall.bend > 1.0 or len(self.trail) % 16 == 0:
            normals = np.array([self.trail[index].normal for index in laid.tolist()])
            a_lap_on = own & (np.abs(np.abs(mark.normal - normals) - TAU) < 1.0)
            turns = np.where(
                a_lap_on & (odds < LAP_ODDS), chart.normals[stations] - wall.normal, turns
            )
            odds = np.where(a_lap_on, np.maximum(odds, LAP_ODDS), odds)
        likely = odds >= LAP_ODDS
        rivals.spawn(stations[likely], turns[likely], odds[likely], len(chart) - 1)
        rivals.thin(LAP_ODDS - 4)
