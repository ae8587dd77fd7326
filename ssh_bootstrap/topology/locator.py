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

MAX_LINK = 3.0  # margins between two stations of one contour
CHART_DRIFT = 10.0  # the older part of a chart is as good as a trail this long
# A whole turn on, a wall may be the same one however far the reckoning has drifted.
LAP_ODDS = -18.0
SHORT_LAP = 100.0  # margins
OUTER_ODDS = -14.0
IMPOSSIBLE = 0.7  # against being somewhere new, for a stride that would be inside a known wall
TURNING = 4.0  # margins of travel that blur the reckoning as much as a radian of turning
ROUND = math.radians(30)  # and up to this on an island, which may look the same all round
SHORT_TRAIL = 16  # stations
SQUARE = math.radians(6)  # the odometer's heading is better than a closure's, up to this


class Mark(NamedTuple):
    """A wall, as it was seen and where that was taken to be."""

    pose: Pose
    stride: Stride
    normal: float  # in the odometer's frame; along a trail, it counts the contour's whole turns


class Visit(NamedTuple):
    station: int
    stride: Stride

    def leads_to(self, stride: Stride) -> bool:
        """Whether the robot has kept to one contour since."""
        apart = abs(complex(*stride.point) - complex(*self.stride.point))
        return stride.leg == self.stride.leg and apart < MAX_LINK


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
        self._travel = self._remote = 0.0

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
    def is_remote(self) -> bool:
        return self._remote > 0

    @property
    def has_strayed(self) -> bool:
        """Whether a contour has led it off the chart, as against its having crossed to one."""
        return bool(self.trail and self._left and self._left.leads_to(self.trail[0].stride))

    def has_left(self, stride: Stride) -> bool:
        """Whether it has gone into the open since the last wall."""
        last = self.trail[-1].stride if self.trail else self._left and self._left.stride
        return bool(last and last.leg != stride.leg)

    def give_up_trail(self) -> None:
        """Forget it, and be in the open."""
        assert self._left
        self.ground.truncate(len(self.ground.chart) - len(self.trail))
        self.trail, self._closures, self.latest = [], Rivals(self.ground.chart), self._left.station

    def winding(self) -> float:
        """How far the trail has turned toward its wall, as it does round an island."""
        first, last = self.trail[0], self.trail[-1]
        return last.stride.way * (last.normal - first.normal)

    def put(self, rivals: Rivals, stride: Stride) -> None:
        """Be where the best of these is."""
        self.here.all = rivals.all[:1].copy()
        self.station = self.latest = int(rivals.all["station"][0])
        self._remote = float(self.ground.chart.remoteness[self.station])
        self._left, self._travel = Visit(self.station, stride), stride.travel

    def hear(self, stride: Stride, shift: complex, walls: list[Sighting]) -> None:
        self.here.move(shift)
        if self.ground.enclosed:
            self._remote += abs(shift) + TURNING * sum(
                wall.bend > 0.15 and wall.bend for wall in walls
            )
        if len(self._closures):
            self._closures.move(shift)
        if self.ground.enclosed:
            for x, y, normal in stride.glimpses:
                self.here.glimpse(complex(x, y), normal)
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
        rivals = self._closures
        if not (self.trail and rivals.is_ahead()):
            return False
        # Whatever else the trail looks like, having come round to its own start explains it best.
        lapped = rivals.all["station"][0] >= len(self.ground.chart) - len(self.trail)
        if rivals.contenders() > 1 and not (lapped and self.winding() > TAU):
            return False
        # Along one straight wall there is no telling how far the reckoning has slid.
        turned = abs(self.trail[-1].normal - self._birth().normal) > TAU / 8
        return turned or len(self.trail) < SHORT_TRAIL

    def close(self) -> None:
        """Take the best rival's word that the trail has run onto the chart, and join the two."""
        ground, chart, was, now = self.ground, self.ground.chart, self.pose, self._closures.pose()
        if abs(wrap(now.angle - was.angle)) < (ROUND if self.winding() > TAU / 2 else SQUARE):
            now = Pose(now.point, was.angle)
        first_laid, mark = len(chart) - len(self.trail), self.trail[-1]
        seen = Pose(now.point, now.angle + mark.normal)
        station = self._nearest(seen, max(first_laid, len(chart) - FRESH))
        if station >= first_laid:
            # Of a stretch laid twice, the later copy is the truer. The earlier is left loose.
            self._link(Visit(len(chart) - 1, mark.stride), seen, station, mark.stride)
            lap = chart.points[station:]
            area = (lap.conj() * np.roll(lap, -1)).imag.sum()
            ground.enclosed |= bool(mark.stride.way * area < 0)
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
        askew = math.sqrt(self.here.all["doubt"][0, 2, 2]) if station >= first_laid else 0.05
        self.here.place(chart.pose(station).of(local), min(askew, 0.12))
        self.trail, self._closures, self.station = [], Rivals(chart), None
        ground.enclosed &= len(chart.stations) >= FRESH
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
        self.latest = chart.lay(mark.pose, self._remote)
        if last:
            self._link(last, chart.pose(last.station), self.latest, mark.stride)
        if self.trail:
            # The robot may have spun on the spot. A contour turns sharply only away from its wall.
            before, way = self.trail[-1].normal, mark.stride.way
            turn = wrap(mark.normal - before + way * TAU / 6) - way * TAU / 6
            mark = mark._replace(normal=before + turn)
        self.trail.append(mark)

    def _link(self, last: Visit, seen: Pose, end: int, stride: Stride) -> None:
        """`seen` is the pose that the last station has, in the frame of `end`."""
        chart, start, wall = self.ground.chart, last.station, last.leads_to(stride)
        if stride.way > 0:
            chart.link(start, end, seen.to(chart.pose(end)), wall)
        else:
            chart.link(end, start, chart.pose(end).to(seen), wall)

    def _is_in_a_wall(self, point: complex) -> bool:
        roads, points = self.ground.roads, np.array([point])
        depth = abs(self.ground.chart.points[roads.nearest(points)[0]] - point)
        return bool(depth > 0.5 and not roads.are_open(points, 0.0)[0])

    def _look_for_closures(self, wall: Sighting, evidence: float) -> None:
        if not self.closing:
            return
        chart, rivals, mark = self.ground.chart, self._closures, self.trail[-1]
        first_laid = len(chart) - len(self.trail)
        rivals.see(wall, evidence)
        if self.ground.enclosed and not self.has_strayed and self._is_in_a_wall(mark.pose.point):
            rivals.all["score"][rivals.all["fits"] & (rivals.all["station"] < first_laid)] += (
                IMPOSSIBLE
            )
        stations = chart.stations
        stations = stations[stations < max(first_laid, len(chart) - FRESH)]
        now_and_then = wall.bend > 1.0 or len(self.trail) % 16 == 1
        if now_and_then and self.ground.enclosed and not self.has_strayed:
            # However far out the reckoning is, the enclosing contour can be recognised.
            outer = stations[(chart.remoteness[stations] == 0) & (stations < first_laid)]
            odds = np.full(len(outer), OUTER_ODDS)
            rivals.spawn(outer, chart.normals[outer] - wall.normal, odds, len(chart) - 1)
        stations = stations[np.abs(wrap(chart.normals[stations] - mark.pose.angle)) < 0.6]

        laid = np.maximum(stations - first_laid, 0)
        own = stations >= first_laid
        then = np.array([self.trail[index].stride.travel for index in laid.tolist()])
        since = mark.stride.travel - (self._left or Visit(0, mark.stride)).stride.travel
        apart = np.maximum(since, np.abs(self._remote - chart.remoteness[stations])) + CHART_DRIFT
        travelled = np.where(own, mark.stride.travel - then, apart)
        odds = odds_near(chart.points[stations] - mark.pose.point, travelled)
        turns = np.full(len(stations), self.pose.angle)
        trust = np.ones(len(stations))
        if now_and_then:
            normals = np.array([self.trail[index].normal for index in laid.tolist()])
            a_lap_on = own & (np.abs(np.abs(mark.normal - normals) - TAU) < 1.0)
            turns = np.where(
                a_lap_on & (odds < LAP_ODDS), chart.normals[stations] - wall.normal, turns
            )
            # Rooms repeat, so the longer the lap, the more of it must match to outweigh reckoning.
            trust[odds < LAP_ODDS] = np.minimum(1.0, SHORT_LAP / travelled[odds < LAP_ODDS]) ** 0.7
            odds = np.where(a_lap_on, np.maximum(odds, LAP_ODDS), odds)
        likely = odds >= LAP_ODDS
        rivals.spawn(stations[likely], turns[likely], odds[likely], len(chart) - 1, trust[likely])
        rivals.thin(LAP_ODDS - 4)
