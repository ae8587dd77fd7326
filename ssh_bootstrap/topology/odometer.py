"""Dead reckoning from the robot's own commands, kept true by the walls that it follows."""

import cmath
import math
from collections import deque

import numpy as np

from ssh_bootstrap.core.maps import Calibration, Compass
from ssh_bootstrap.core.numeric import TAU, Floats, wrap

HEADING, VEER, SPIN, STEER, WALL = range(5)  # the filter's state; earlier walls' directions follow
# What the learned primitives leave open: the turn in a margin of "straight" travel, and the
# share by which turns are misjudged, and how much more so under way.
DOUBTS = (0.0, 0.04, 0.005, 0.018, 0.0)
KNOWN = (0.0, 0.003, 0.003, 0.006, 0.0)  # and what a saved calibration leaves
UNSPUN = 0.03  # the second of them, if the spin has told nothing
DRIFT = math.radians(0.45)  # of the heading, over a margin
TURN_DRIFT = 0.012  # and over a radian
WINDOW, SAG = 7, 0.05  # so many strides are straight if they keep this near their chord
CHORD_ERROR = math.radians(1.5)
SETTLED = 3  # chords, after which a wall's direction is compared with earlier ones
OFF_SQUARE = math.radians(2)
# The weight of a known direction is the count of its walls less RARE, which goes to a new one.
RARE, NOVEL = 0.6, 0.3
ASKEW = math.radians(13)  # any more may be furniture, however vague the heading
CLEARLY = 1.5
MAX_DIRECTIONS = 6


def drift(distance: float, turning: float) -> float:
    """The variance that a move adds to the heading, however well it is calibrated."""
    return DRIFT**2 * distance + TURN_DRIFT**2 * turning


class Odometer:
    """A wall that is nearly straight is taken to be so, and to be square to any it nearly is.

    That measures how the robot veers and how far it really turns. A Kalman filter holds both.
    """

    def __init__(self, noise: float, calibration: Calibration | None) -> None:
        self.point, self.heading, self.travel = 0j, 0.0, 0.0
        self.has_spun = self.has_veered = calibration is not None
        self._noise = noise
        self._drifted = self._turned = self._advanced = self._steered = 0.0
        self._state: Floats = np.array([0.0, *(calibration or (0.0, 0.0, 0.0)), 0.0])
        self._doubt: Floats = np.diag(np.square(KNOWN if calibration else DOUBTS))
        self._rates = self._state[VEER:WALL].tolist()
        self._since = 0.0, 0.0, 0.0  # what each of those has acted on since the last stride
        self._line: deque[complex] = deque(maxlen=WINDOW)
        self._chords = 0  # along the wall alongside
        self._counts: list[int] = []  # of the walls that have had each earlier direction

    @property
    def calibration(self) -> Calibration:
        veer, spin, steer = self._rates
        return veer, spin, steer

    @property
    def compass(self) -> Compass:
        doubt = self._doubt.item(HEADING, HEADING)
        return Compass(doubt, self._drifted, self._turned, self._advanced, self._steered)

    def move(self, advance: float, turn: float) -> None:
        steer = turn * (abs(advance) > 0.1 * abs(turn))
        (veering, spinning, steering), (advances, turns, steers) = self._rates, self._since
        turned = turn + veering * advance + spinning * turn + steering * steer
        self._since = advances + advance, turns + turn, steers + steer
        self.point += cmath.rect(advance, self.heading + turned / 2)
        self.heading += turned
        self.travel += abs(advance)

    def spun(self, commanded: float, turned: float) -> None:
        """Hear how far it really turned on the spot."""
        self._rates[SPIN - VEER] = self._state[SPIN] = turned / commanded - 1
        self._rates[STEER - VEER] = self._state[STEER] = 0.0
        self.has_spun = True

    def veered(self, more: float, error: float) -> None:
        """Hear how much more it really turns in a margin."""
        self._rates[0] = self._state[VEER] = self._rates[0] + more
        self._state = self._state[: len(DOUBTS)]
        spin = DOUBTS[SPIN] if self.has_spun else UNSPUN
        self._doubt = np.diag(np.square([0.0, error, spin, *DOUBTS[STEER:]]))
        self._line.clear()
        self._counts, self.has_veered = [], True

    def stride(self, beside: complex | None) -> None:
        """`beside` leads from the robot to the contour, if it is following one."""
        advance, turn, steered = self._since
        self._advanced, self._steered = self._advanced + advance, self._steered + steered
        doubt, weights = self._doubt, np.array((1.0, advance, turn, steered))
        row = weights.dot(doubt[:WALL])
        row[HEADING] = weights.dot(row[:WALL]) + drift(abs(advance), abs(turn))
        self._drifted += row.item(HEADING) - doubt.item(HEADING, HEADING)
        doubt[HEADING] = doubt[:, HEADING] = row
        self._since = 0.0, 0.0, 0.0
        if beside is None:
            self._line.clear()
        elif not advance:
            return
        else:
            self._line.append(self.point + beside)
        if chord := self._chord():
            self._straighten(*chord, math.copysign(1.0, advance))
        else:
            self._chords = 0

    def _chord(self) -> tuple[complex, float] | None:
        """Across the last few strides, if they are straight; and the error of its direction."""
        if len(self._line) < WINDOW:
            return None
        first, *points = self._line
        chord = points[-1] - first
        if (length := abs(chord)) < 0.4 * (WINDOW - 1):
            return None
        aside = max(abs(((point - first) * chord.conjugate()).imag) for point in points) / length
        veering = 2 * math.sqrt(self._doubt[VEER, VEER]) * length**2 / 8
        straight = aside < SAG + self._noise + veering
        return (chord, math.hypot(CHORD_ERROR, 5 * aside / length)) if straight else None

    def _straighten(self, chord: complex, error: float, forward: float) -> None:
        # The chord has the direction that the robot had halfway along it.
        halfway = np.zeros(len(self._state))
        halfway[HEADING], halfway[VEER] = 1.0, -forward * abs(chord) / 2
        if not self._chords:
            self._meet(cmath.phase(chord), error, halfway)
        else:
            halfway[WALL] = -1.0
            self._update(halfway, wrap(self._state.item(WALL) - cmath.phase(chord)), error)
        self._chords += 1
        if self._chords == SETTLED:
            self._square_up()

        correction, self._state[HEADING] = float(self._state[HEADING]), 0.0
        self.heading += correction
        self._turned += correction
        veered = float(self._state[VEER] - self._rates[0]) * forward
        self._rates = self._state[VEER : STEER + 1].tolist()
        for index, point in enumerate(list(self._line)):
            behind = point - self.point
            turn = correction - veered * abs(behind) / 2
            self._line[index] = self.point + behind * cmath.rect(1.0, turn)

    def _meet(self, seen: float, error: float, halfway: Floats) -> None:
        if not self._counts:
            # Headings count from the first wall; what went before is no longer corrected.
            self._doubt[HEADING] = self._doubt[:, HEADING] = 0.0
        spread = np.eye(len(self._state))
        spread[WALL], self._state[WALL] = halfway, seen
        self._doubt = spread @ self._doubt @ spread.T
        self._doubt[WALL, WALL] += error**2

    def _square_up(self) -> None:
        """Take the wall to be square to earlier ones, if that is likelier than a new direction.

        The more walls share a direction, the likelier it is; the more there are, the less so.
        """
        count, known = len(self._counts), np.arange(WALL + 1, len(self._state))
        errors = wrap(4 * (self._state[known] - self._state[WALL])) / 4
        doubts = self._doubt[known, known] - 2 * self._doubt[WALL, known] + self._doubt[WALL, WALL]
        doubts += OFF_SQUARE**2
        fits = np.exp(-(errors**2) / doubts / 2) / np.sqrt(TAU * doubts)
        fits *= np.abs(errors) < ASKEW
        odds = (np.array(self._counts) - RARE) * fits / ((NOVEL + RARE * count) / (TAU / 4))
        if count and odds.max() > CLEARLY * max(1.0, odds.sum() - odds.max()):
            row, best = np.zeros(len(self._state)), int(odds.argmax())
            row[[WALL, known[best]]] = 1.0, -1.0
            self._update(row, float(errors[best]), OFF_SQUARE)
            self._counts[best] += 1
            return
        kept = [*range(len(self._state)), WALL]
        if count == MAX_DIRECTIONS:
            rarest = int(np.argmin(self._counts))
            del kept[known[rarest]], self._counts[rarest]
        self._state, self._doubt = self._state[kept], self._doubt[np.ix_(kept, kept)]
        self._counts.append(1)

    def _update(self, row: Floats, error: float, noise: float) -> None:
        pull = self._doubt.dot(row)
        gain = pull / (row.dot(pull) + noise**2)
        self._state += gain * error
        self._doubt -= gain[:, None].dot(pull[None])
