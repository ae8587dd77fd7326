"""A stretch of contour that is on no chart yet, and whether it has come round to itself."""

import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Floats, Points, wrap
from ssh_bootstrap.topology.chart import Chart, Pose, far_outside
from ssh_bootstrap.topology.hearing import Heard, Sighting
from ssh_bootstrap.topology.rivals import Rivals, odds_near
from ssh_bootstrap.topology.sight import way_out

FRESH = 6  # so many of the newest stations are not yet looked for: the robot is still at them
# A whole turn on, a wall may be the same one however far the reckoning has drifted.
LAP_ODDS = -18.0
SHORT_LAP = 100.0  # margins
SQUARE = np.radians(6)  # the odometer's heading is better than a lap's, up to this
ROUND = np.radians(30)  # and up to this on an island, which may look the same all round
ALIKE = 0.6  # radians between the directions of two walls that may be one
DRIFT = 0.1  # the most that dead reckoning is out by, as a share of the travel
TINY = 1.0  # margins from its centre
PASSABLE = 0.75  # margins to either side
MAX_SNARES = 5
SHORT = 16  # stations


Fix = tuple[complex, float]  # a point of the odometer's frame, and the travel there


class Loop(NamedTuple):
    """The trail from one of its stations on, bent so as to close; in the odometer's frame."""

    first: int
    points: Points
    normals: Floats
    robot: Pose  # its position, and the turn that the odometer has missed
    is_island: bool


class Trail:
    """It is laid in the odometer's frame."""

    def __init__(self, left: int | None, frame: Pose, earlier: Sequence[Fix] = ()) -> None:
        """`earlier` is where the robot has been, while no contour is known to enclose it."""
        self.left = left  # the station from which a contour led onto it
        self.frame = frame  # the odometer's on the chart, at the start
        self.chart = Chart()
        self.heard: list[Heard] = []  # one for each station
        self.laps = Rivals(self.chart)
        self.mouths: list[complex] = []  # of the gaps that have stopped it
        self.squeezes_until = 0  # the station up to which it passes any gap that it can
        self._snares: list[complex] = []
        self._earlier = np.array([point for point, _ in earlier], complex)
        self._earlier_travel = np.array([travel for _, travel in earlier], float)
        self._travel = array("d")
        self._span = math.inf, -math.inf  # of the normals

    def __len__(self) -> int:
        return len(self.heard)

    @property
    def winding(self) -> float:
        """How far it has turned toward its wall, as it does round an island."""
        return self.heard[-1].stride.way * (
            self.chart.normals.item(-1) - self.chart.normals.item(0)
        )

    @property
    def _lapped(self) -> int:
        """The station that the best of the laps is at."""
        return int(self.laps.all["station"][0])

    @property
    def is_snared(self) -> bool:
        """Whether the best lap is round a nook or a post, which has caught it after a long way."""
        normals, first = self.chart.normals, self._lapped
        if self.heard[-1].stride.way * (normals[-1] - normals[first]) < 0:
            return self._is_a_pocket()
        # An island may be met from anywhere, but hardly by following one wall for long.
        return first > 4 * SHORT and self._has_been_outside(earlier=False)

    def _is_a_pocket(self) -> bool:
        """Whether the best lap is too small to be all that the robot can reach."""
        loop = self.chart.points[self._lapped :]
        tiny = np.abs(loop - loop.mean()).max() < TINY
        open_ = tiny and any(
            way_out(h.stride.sight)[1] > PASSABLE for h in self.heard[self._lapped :]
        )
        return open_ or self._has_been_outside()

    def _has_been_outside(self, earlier: bool = True) -> bool:
        """Of the best lap. What encloses the robot takes in all that it has driven over."""
        before, loop = np.split(self.chart.points, [self._lapped])
        outside = np.count_nonzero(far_outside(before, loop, 2))
        if earlier:
            drifts = DRIFT * (self._travel[-1] - self._earlier_travel)
            outside += np.count_nonzero(far_outside(self._earlier, loop, 2, drifts))
        return bool(outside > SHORT)

    def press_on(self) -> None:
        """Overlook the lap in the hope of getting out, unless that has been tried enough."""
        here = self.heard[-1].point
        if sum(abs(snare - here) < SHORT for snare in self._snares) < MAX_SNARES:
            self._snares.append(here)
            self.squeezes_until = len(self) + 2 * (len(self) - self._lapped)
            self.laps = Rivals(self.chart)

    def leads_to(self, heard: Heard) -> bool:
        last = self.heard[-1]
        return last.leads_to(heard) and (last.stride.way == heard.stride.way or not heard.walls)

    def lay(self, heard: Heard, wall: Sighting) -> None:
        normal = wall.normal
        if self.heard:
            # The robot may have spun on the spot. A contour turns sharply only away from its wall.
            before, cornerward = self.chart.normals.item(-1), heard.stride.way * TAU / 6
            normal = before + wrap(normal - before + cornerward) - cornerward
        self.chart.extend(np.array([heard.point]), np.array([normal]), 0)
        self.heard.append(heard)
        self.mouths += [heard.point] * heard.is_pinched
        self._travel.append(heard.stride.travel)
        self._span = min(self._span[0], normal), max(self._span[1], normal)
        if len(self) - len(self.chart.stations) > 1.5 * FRESH:
            self.chart.use(np.arange(len(self) - FRESH))

    def is_due(self, wall: Sighting) -> bool:
        """Whether to start the long shots, which are too many to start at every stride."""
        return wall.bend > 1.0 or len(self) % SHORT == 1

    def look_for_laps(self, wall: Sighting) -> None:
        self.laps.see(wall)
        travelled = self._travel[-1] - self._travel[0]
        if self._span[1] - self._span[0] > TAU - ALIKE or travelled > 2 * SHORT_LAP:
            self._start_laps(wall)
        self.laps.thin(LAP_ODDS - 4)

    def _start_laps(self, wall: Sighting) -> None:
        chart, here = self.chart, self.chart.pose(len(self) - 1)
        # A contour turns once round, however it winds. A nook may add turns to a long one.
        turned = np.abs(here.angle - chart.normals[: len(chart.stations)])
        since = self._travel[-1] - np.array(self._travel)[: len(turned)]
        askew = np.where(since > 2 * SHORT_LAP, wrap(turned), turned - TAU)
        (stations,) = (np.abs(askew) < ALIKE).nonzero()
        if not len(stations):
            return
        travelled = since[stations]
        odds = odds_near(chart.points[stations] - here.point, travelled)
        likely = odds >= LAP_ODDS
        self.laps.spawn(stations[likely], 0.0, odds[likely], len(self) - 1)
        if self.is_due(wall):
            far = ~likely
            turns = wrap(chart.normals[stations[far]] - here.angle)
            # Rooms repeat, so the longer the lap, the more of it must match to outweigh reckoning.
            trust = np.minimum(1.0, SHORT_LAP / travelled[far]) ** 0.7
            self.laps.spawn(stations[far], turns, LAP_ODDS, len(self) - 1, trust)

    def pins(self, rivals: Rivals) -> bool:
        """Along one straight wall there is no telling how far the reckoning has slid."""
        normals = self.chart.normals[int(rivals.all["born"][0]) :]
        return bool(np.ptp(normals) > TAU / 8) or len(self) < SHORT

    def has_overlapped(self) -> bool:
        """Whether the best of the laps has held for so long that nothing more will decide."""
        return bool(len(self) - self.laps.all["born"][0] > (len(self) - self._lapped) / 3)

    def loop(self) -> Loop:
        """By the best of the laps. Of a stretch laid twice, the later copy is the truer."""
        chart, (point, turn) = self.chart, self.laps.pose()
        turn = wrap(turn)
        turn *= abs(turn) > (ROUND if self.winding > TAU / 2 else SQUARE)
        first = self._lapped
        steps = np.diff(chart.points[first:])
        shares = np.append(0.0, np.abs(steps).cumsum()) / (np.abs(steps).sum() or 1.0)
        bent = steps * np.exp(1j * turn * (shares[1:] + shares[:-1]) / 2)
        points = chart.points[first] + np.append(0.0, bent.cumsum())
        points += (point - points[-1]) * shares
        area = (points.conj() * np.roll(points, -1)).imag.sum()
        normals = chart.normals[first:] + turn * shares
        is_island = bool(self.heard[-1].stride.way * area > 0 or self._is_a_pocket())
        return Loop(first, points[:-1], normals[:-1], Pose(point, turn), is_island)
