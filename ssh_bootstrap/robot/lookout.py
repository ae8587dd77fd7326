"""What one range sensor tells the guard: how far the body can go, and whether it goes as told.

Points are complex numbers in the sensor's own frame, however that is turned or mirrored.
"""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ssh_bootstrap.core.numeric import TAU, Bools, Floats
from ssh_bootstrap.robot.scans import Bins, Scan

BINS = Bins(72)
RAYS = np.exp(1j * BINS.angles())
ABEAM = math.radians(75)  # a point further than this from the direction of travel is being passed
AHEAD = math.radians(45)  # so much must be in view, to either side of the direction of travel
SHADOW = math.radians(15)  # a gap in the view up to twice this is bridged by memory
LAG_SECONDS = 0.25  # the usual time from a command to the scan that shows it
REMEMBERED_METRES, REMEMBERED_RADIANS = 0.8, 1.25 * TAU  # of motion; then a point is too unsure
HOLD_SECONDS = 2.0
SAME_THING = 0.08  # metres
SURPRISE_SECONDS = 0.8
SURPRISE_METRES = 0.25  # beyond the clearance; what nears the robot further off is no danger yet
FROZEN_METRES, DENSE = 0.04, 20


class Mounting(NamedTuple):
    """How the body's motions look to the sensor."""

    forward: complex
    left: complex
    turn: float  # 1 or -1

    def shift(self, velocity: Floats) -> complex:
        return complex(velocity[0] * self.forward + velocity[1] * self.left)


class Lookout:
    def __init__(self, radius: float, margin: float) -> None:
        self.radius, self.clearance = radius, radius + margin
        self.image = np.full(BINS.size, np.nan)  # the latest scan, less the body
        self.scans = 0
        self.spread = 0.0  # half the angle between beams
        self.approach = 0.0, 0.0  # of the nearest thing at the last scan: expected, and seen
        self._last: Scan | None = None
        self.forget()

    def forget(self) -> None:
        """Drop all that a survey found."""
        self.mounting: Mounting | None = None
        self.body = np.zeros(BINS.size, dtype=bool)  # where a return within the radius is its own
        self.in_view = np.zeros(BINS.size, dtype=bool)
        self._points, self._ages = np.zeros(0, dtype=complex), np.zeros(0)
        self._velocity: Floats = np.zeros(3)  # as commanded, with the usual lag
        self._moved, self._seconds = np.zeros(3), 0.0  # since the last scan
        self._unexplained: deque[tuple[float, float]] = deque()  # seconds, and m/s of approach
        self._unchanged = 0.0  # metres commanded since a scan last differed

    def move(self, velocity: Floats, seconds: float) -> None:
        self._velocity += (velocity - self._velocity) * -math.expm1(-seconds / LAG_SECONDS)
        self._moved += self._velocity * seconds
        self._seconds += seconds

    def see(self, scan: Scan) -> None:
        self.approach = 0.0, 0.0
        own = (scan.ranges < self.radius) & self.body[BINS.holding(scan.angles)]
        before = self.image
        self.image = BINS.nearest(scan._replace(ranges=np.where(own, np.nan, scan.ranges)))
        self.spread = float(np.median(np.abs(np.diff(scan.angles)))) / 2 if len(own) > 1 else 0.0
        self.scans += 1
        repeated = self._last and np.array_equal(scan.ranges, self._last.ranges, equal_nan=True)
        frozen = repeated and np.count_nonzero(np.isfinite(scan.ranges)) >= DENSE
        self._unchanged = self._unchanged + math.hypot(*self._moved[:2]) if frozen else 0.0
        self._last = scan
        self._compare(before)
        self._remember()
        self._moved, self._seconds = np.zeros(3), 0.0

    def nearest(self) -> float:
        return float(np.fmin.reduce(self.image, initial=np.inf))

    def room(self, velocity: Floats, seconds: float) -> float:
        """The metres that it may go, straight on or where so many seconds of turning point it."""
        if self._unchanged > FROZEN_METRES:
            return 0.0
        if not self.mounting:
            return self.nearest() - self.clearance
        heading = cmath.phase(self.mounting.shift(velocity))
        headings = heading + self.mounting.turn * velocity[2] * seconds * np.array([[0.0], [1.0]])
        off = (np.abs(np.angle(self._points * np.exp(-1j * headings))) - self.spread).clip(0.0)
        along, across = np.abs(self._points) * [np.cos(off), np.sin(off)]
        hit = (off < ABEAM) & (across < self.clearance)
        gaps = along[hit] - np.sqrt(self.clearance**2 - across[hit] ** 2)
        return float(gaps.min(initial=np.inf))

    def covers(self, velocity: Floats) -> bool:
        """Whether it looks where the robot is going."""
        covered = self._covered()
        if self.mounting:
            covered = covered[
                np.abs(np.angle(RAYS * self.mounting.shift(velocity).conjugate())) <= AHEAD
            ]
        return bool(covered.all() and not np.isnan(self.image).all())

    def is_surprised(self, speed: float) -> bool:
        """Whether something close keeps nearing, faster by `speed` than the commands explain."""
        if not self._unexplained or self.nearest() > self.clearance + SURPRISE_METRES:
            return False
        seconds, approach = np.array(self._unexplained).T
        return bool(seconds[approach > speed].sum() >= 0.95 * SURPRISE_SECONDS)

    def _covered(self) -> Bools:
        bridged = max(self.spread + TAU / BINS.size, SHADOW)
        return ~widened(~widened(self.in_view, bridged), bridged)

    def _compare(self, before: Floats) -> None:
        gained = float(np.fmin.reduce(before, initial=np.inf)) - self.nearest()
        if not (self.mounting and self._seconds and math.isfinite(gained)):
            return
        where = np.nanargmin(self.image)
        expected = (self.mounting.shift(self._moved) / RAYS[where]).real
        # At rest, what comes nearer does so by itself. At the edge of the view, it is turning up.
        moving = np.abs(self._moved).max() > 0.02 * self._seconds
        telling = moving and not widened(~self._covered(), SHADOW)[where]
        if telling and self.spread < SHADOW / 3 and abs(gained) < abs(expected) + SAME_THING / 2:
            self.approach = expected, gained
        self._unexplained.append((self._seconds, telling * (gained - expected) / self._seconds))
        while sum(s for s, _ in self._unexplained) - self._unexplained[0][0] >= SURPRISE_SECONDS:
            self._unexplained.popleft()

    def _remember(self) -> None:
        """Keep the points that have passed where there is no return, by dead reckoning."""
        returned = np.isfinite(self.image)
        points, ages = self.image[returned] * RAYS[returned], np.zeros(np.count_nonzero(returned))
        if self.mounting:
            shift, turn = self.mounting.shift(self._moved), self.mounting.turn * self._moved[2]
            old = (self._points - shift) * cmath.rect(1.0, -turn)
            aged = self._ages + abs(shift) / REMEMBERED_METRES + abs(turn) / REMEMBERED_RADIANS
            bins = BINS.holding(np.angle(old))
            # Where a lidar's beams all say that the way is clear, somebody has walked off.
            aged += ~widened(~np.isinf(self.image), SHADOW / 3)[bins] * self._seconds / HOLD_SECONDS
            # Reckoning is rough, so a point just beside a shadow may really be in it.
            beside = widened(~returned, SHADOW)[bins] & (self.image[bins] > abs(old) + SAME_THING)
            kept = np.flatnonzero((~returned[bins] | beside) & (aged < 1))
            kept = kept[np.argsort(np.abs(old[kept]))]
            kept = kept[np.unique(bins[kept], return_index=True)[1]]
            points, ages = np.append(points, old[kept]), np.append(ages, aged[kept])
        self._points, self._ages = points, ages


def widened(bins: Bools, angle: float) -> Bools:
    return np.asarray(maximum_filter1d(bins, 2 * round(angle * BINS.size / TAU) + 1, mode="wrap"))
