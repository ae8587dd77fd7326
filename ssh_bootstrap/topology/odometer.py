"""Dead reckoning from the robot's own commands, kept true by the walls that it follows."""

import cmath
import math
from collections import deque

import numpy as np

from ssh_bootstrap.core.maps import Calibration, Compass
from ssh_bootstrap.core.numeric import TAU, Floats, wrap

HEADING, VEER, SPIN, STEER = range(4)  # the filter's state; the directions of walls follow
# What the learned primitives leave open: the turn in a margin of "straight" travel, and the
# share by which turns are misjudged, and how much more so under way.
DOUBTS = (0.0, 0.04, 0.008, 0.025)
KNOWN = 0.25  # the share of that which a calibration leaves
DRIFT = math.radians(0.8)  # of the heading, over a margin
TURN_DRIFT = 0.02  # and over a radian
# So many strides are straight if they keep this near their chord. A rough wall takes more.
WINDOWS = ((25, 0.25), (7, 0.05))
CHORD_ERROR = math.radians(1.5)
GATE = (math.radians(5), math.radians(20))
MAX_DIRECTIONS = 6


class Odometer:
    """A wall that is nearly straight is taken to be so, and to be square to any it nearly is.

    That measures how the robot veers and how far it really turns. A Kalman filter holds both.
    """

    def __init__(self, noise: float, calibration: Calibration | None) -> None:
        self.point, self.heading, self.travel = 0j, 0.0, 0.0
        self._noise = noise
        self._drifted = self._turned = 0.0
        self._state: Floats = np.array([0.0, *(calibration or (0.0, 0.0, 0.0))])
        self._doubt: Floats = np.diag(np.square(DOUBTS)) * (KNOWN**2 if calibration else 1.0)
        self._rates = self._state[1:].tolist()
        self._since = [0.0, 0.0, 0.0]  # what each of those has acted on since the last stride
        self._line: deque[complex] = deque(maxlen=WINDOWS[0][0])
        self._direction: int | None = None  # of the wall alongside, in the state

    @property
    def calibration(self) -> Calibration:
        veer, spin, steer = self._rates
        return veer, spin, steer

    @property
    def compass(self) -> Compass:
        return Compass(float(self._doubt[HEADING, HEADING]), self._drifted, self._turned)

    def move(self, advance: float, turn: float) -> None:
        under_way = abs(advance) > 0.1 * abs(turn)
        parts = advance, turn, turn * under_way
        turned = turn + sum(rate * part for rate, part in zip(self._rates, parts, strict=True))
        self._since = [total + part for total, part in zip(self._since, parts, strict=True)]
        self.point += cmath.rect(advance, self.heading + turned / 2)
        self.heading += turned
        self.travel += abs(advance)

    def spun(self, commanded: float, turned: float) -> None:
        """Hear how far it really turned on the spot."""
        self._rates[SPIN - VEER] = self._state[SPIN] = turned / commanded - 1
        self._rates[STEER - VEER] = self._state[STEER] = 0.0

    def veered(self, more: float, error: float) -> None:
        """Hear how much more it really turns in a margin."""
        self._rates[0] = self._state[VEER] = self._rates[0] + more
        self._state = self._state[: len(DOUBTS)]
        self._doubt = np.diag(np.square([0.0, error, *DOUBTS[SPIN:]]))
        self._line.clear()

    def stride(self, beside: complex | None) -> None:
        """`beside` leads from the robot to the contour, if it is following one."""
        advance, turn, _ = self._since
        spread, before = np.eye(len(self._state)), self.compass.doubt
        spread[HEADING, VEER : STEER + 1] = self._since
        self._doubt = spread @ self._doubt @ spread.T
        self._doubt[HEADING, HEADING] += DRIFT**2 * abs(advance) + TURN_DRIFT**2 * abs(turn)
        self._drifted += self.compass.doubt - before
        self._since = [0.0, 0.0, 0.0]
        if beside is None:
            self._line.clear()
        elif not advance:
            return
        else:
            self._line.append(self.point + beside)
        if chord := next(filter(None, (self._chord(*window) for window in WINDOWS)), None):
            self._square_up(chord, math.copysign(1.0, advance))
        else:
            self._direction = None

    def _chord(self, strides: int, sag: float) -> complex | None:
        """Across the last so many strides, if they are straight."""
        if len(self._line) < strides:
            return None
        first, *points = list(self._line)[-strides:]
        chord = points[-1] - first
        aside = max(abs(((point - first) * chord.conjugate()).imag) for point in points)
        veering = 2 * math.sqrt(self._doubt[VEER, VEER]) * abs(chord) ** 2 / 8
        straight = aside < abs(chord) * (sag + self._noise + veering)
        return chord if straight and abs(chord) > 0.4 * (strides - 1) else None

    def _square_up(self, chord: complex, forward: float) -> None:
        # The chord has the direction that the robot had halfway along it.
        halfway = np.zeros(len(self._state))
        halfway[[HEADING, VEER]] = 1.0, -forward * abs(chord) / 2
        if self._direction is None:
            self._direction = self._recall(cmath.phase(chord), halfway)
        if self._direction is None:
            self._remember(cmath.phase(chord), halfway)
            return
        error, row, variance = self._against(self._direction, cmath.phase(chord), halfway)
        gain = self._doubt @ row / variance
        self._state += gain * error
        self._doubt -= np.outer(gain, gain) * variance
        correction, self._state[HEADING] = float(self._state[HEADING]), 0.0
        self.heading += correction
        self._turned += correction
        self._rates = self._state[VEER : STEER + 1].tolist()
        veered = float(gain[VEER] * error) * forward
        for index, point in enumerate(list(self._line)):
            behind = point - self.point
            turn = correction - veered * abs(behind) / 2
            self._line[index] = self.point + behind * cmath.rect(1.0, turn)

    def _against(self, index: int, seen: float, halfway: Floats) -> tuple[float, Floats, float]:
        row = halfway.copy()
        row[index] = -1.0
        error = wrap(4 * (float(self._state[index]) - seen)) / 4
        return error, row, float(row @ self._doubt @ row) + CHORD_ERROR**2

    def _recall(self, seen: float, halfway: Floats) -> int | None:
        """The oldest known direction that this wall may have, to within quarter turns."""
        for index in range(len(DOUBTS), len(self._state)):
            error, _, variance = self._against(index, seen, halfway)
            if abs(error) < np.clip(2.5 * math.sqrt(variance), *GATE):
                return index
        return None

    def _remember(self, seen: float, halfway: Floats) -> None:
        if len(self._state) == len(DOUBTS):
            # Headings count from the first wall; what went before is no longer corrected.
            self._doubt[HEADING] = self._doubt[:, HEADING] = 0.0
        kept = min(len(self._state), len(DOUBTS) + MAX_DIRECTIONS - 1)
        grow = np.vstack([np.eye(len(self._state))[:kept], halfway])
        self._state = np.append(self._state[:kept], seen % (TAU / 4))
        self._doubt = grow @ self._doubt @ grow.T
        self._doubt[-1, -1] += CHORD_ERROR**2
        self._direction = kept
