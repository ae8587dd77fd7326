"""How the odometer's frame lies on a chart, and how well each piece of the chart is placed.

One Kalman filter holds both, so finding one island again moves all that were charted by way of it.
Every error is a twist about the chart's origin: a point p is out by (x + iy) + i * turn * p. In
that form driving only adds noise, and a new piece has just the error that the robot has.
"""

import math

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Floats, wrap
from ssh_bootstrap.topology.chart import Chart, Pose
from ssh_bootstrap.topology.hearing import Heard, Sighting
from ssh_bootstrap.topology.matching import ASIDE, GATE, SLIP, blur_of, match, slack_for
from ssh_bootstrap.topology.odometer import drift

ROBOT = slice(0, 3)
TURN = 2
RATES = slice(3, 5)  # how much more it turns than the odometer thinks: in a margin, and a radian
NORTH = 5  # what the turn would be if the odometer's heading were right
PIECES = 2  # twists before the first piece's
RATE_DOUBTS = np.diag([0.003, 0.012]) ** 2
WANDERING = np.array([math.radians(0.3), 1e-4, 3e-4])  # of north and of the rates, over a margin
SQUARE = math.radians(1.0)  # no wall's direction is better known
SURE = 0.6  # margins; with more doubt than this, the nearest station may not be the right one
STIR = 0.003  # a piece is not moved for less


class Reckoning:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self.frame = Pose(0j, 0.0)  # the odometer's, on the chart
        self._point = 0j  # the robot's, in the odometer's frame
        self._north, self._rates = 0.0, np.zeros(2)
        self._doubt = np.zeros((3 * (PIECES + 1),) * 2)

    @property
    def pose(self) -> Pose:
        """The robot's position on the chart, and the turn from the odometer's frame."""
        return self.frame.of(Pose(self._point, 0.0))

    def doubts(self) -> Floats:
        """For each piece, the covariance of the robot's position relative to it: (pieces, 2, 2)."""
        count = len(self._doubt) // 3
        blocks = self._doubt.reshape(count, 3, count, 3).swapaxes(1, 2)
        pieces = np.arange(PIECES, count)
        relative = blocks[0, 0] + blocks[pieces, pieces] - blocks[0, pieces] - blocks[pieces, 0]
        lever = _lever(self.pose.point)[:2]
        return np.asarray(lever @ relative @ lever.T)

    def start(self, heard: Heard, pose: Pose, piece: int, doubt: Floats) -> None:
        """Be at this pose on a piece, whatever was believed before."""
        self._point, self._north = heard.point, pose.angle
        self.frame = pose.frame_with(heard.point)
        lever = _lever(-pose.point)
        self._doubt[RATES] = self._doubt[:, RATES] = self._rates[:] = 0.0
        self._doubt[RATES, RATES] = RATE_DOUBTS
        self._copy(_rows(piece), ROBOT)
        self._doubt[ROBOT, ROBOT] += lever @ doubt @ lever.T
        self._copy(slice(TURN, TURN + 1), slice(NORTH, NORTH + 1))
        self._doubt[NORTH, NORTH] += heard.stride.compass.doubt

    def add_piece(self, leap: Pose) -> int:
        """One charted just now. `leap` is the robot's pose on it, in the odometer's frame."""
        self.frame = self.frame.of(leap).frame_with(self._point)
        self._north += leap.angle
        self._doubt = np.pad(self._doubt, (0, 3))
        piece = len(self._doubt) // 3 - PIECES - 1
        self._copy(ROBOT, _rows(piece))
        return piece

    def freeze(self) -> None:
        """From now on the chart is taken to be exact."""
        self._doubt = np.pad(self._doubt[: 3 * PIECES, : 3 * PIECES], (0, 3))
        self._chart.pieces[:] = 0

    def move(self, heard: Heard) -> None:
        stride, before = heard.stride, heard.before
        if stride.calibration and before.calibration:
            veer, spin, steer = np.subtract(stride.calibration, before.calibration)
            self._rates -= veer, spin + steer
        now, then = stride.compass, before.compass
        self._point, acted = heard.point, (now.advanced - then.advanced, now.steered - then.steered)
        self._turn(float(self._rates @ acted))
        correction = now.turned - then.turned
        self._blur(acted, abs(heard.shift), abs(stride.heading - before.heading - correction))
        expected = then.doubt + now.drifted - then.drifted
        if 0 < now.doubt < 0.95 * expected and not stride.carried:
            self._square_up(correction, 1 - now.doubt / expected, now.doubt)
        self._turn(-correction)

    def _blur(self, acted: tuple[float, float], distance: float, turning: float) -> None:
        """`acted` is what each of the rates has acted on."""
        doubt, lever = self._doubt, _lever(-self.pose.point)
        spread = np.outer(lever[:, TURN], acted)
        doubt[ROBOT] += spread @ doubt[RATES]
        doubt[:, ROBOT] += doubt[:, RATES] @ spread.T
        # A column for each source of noise: the robot's three, north, and the rates.
        noise = np.zeros((NORTH + 1, 6))
        noise[ROBOT, :3] = lever * np.sqrt([SLIP**2 * distance] * 2 + [drift(distance, turning)])
        noise[ROBOT, 3], noise[NORTH, 3] = lever[:, TURN], 1.0
        noise[RATES, 4:] = np.eye(2)
        noise[:, 3:] *= WANDERING * math.sqrt(distance)
        doubt[: NORTH + 1, : NORTH + 1] += noise @ noise.T

    def _square_up(self, correction: float, gain: float, doubt: float) -> None:
        """A straight wall has corrected the odometer's own filter. What it saw is news here too."""
        row = np.zeros((1, len(self._doubt)))
        row[0, [TURN, NORTH]] = 1.0, -1.0
        error = np.array([correction / gain - (self.frame.angle - self._north)])
        if not self._update(row, error, np.array([[doubt / gain + SQUARE**2]]), GATE**2 / 2):
            self._north -= correction  # the wall was not square after all

    def _turn(self, angle: float) -> None:
        self.frame = self.pose.turned(angle).frame_with(self._point)

    def see(self, wall: Sighting, known: bool) -> int | None:
        """The station that the robot is at, if any. `known`: it was on that contour just before."""
        # Round a post, the same small error repeats all the way, and would pass for a turn.
        error = ASIDE * (2.5 if wall.bent > TAU / 4 else 1.0)
        return self._see(0j, wall.normal, error, slack_for(wall), math.inf if known else SURE)

    def glimpse(self, offset: complex, normal: float) -> None:
        """Of a contour that is further off."""
        self._see(offset, normal, *blur_of(offset), 2 * SURE)

    def _see(
        self, offset: complex, normal: float, error: float, slack: float, limit: float
    ) -> int | None:
        seen = self.pose.of(Pose(offset, normal))
        found = match(self._chart, np.array([seen.point]), np.array([seen.angle]))
        station = int(found.stations[0])
        rows = self._relative(seen.point, int(self._chart.pieces[station]))[:2]
        spread = rows @ self._doubt @ rows.T
        across = np.array([found.across[0].real, found.across[0].imag])
        aside, total = float(across @ spread @ across), float(spread[0, 0] + spread[1, 1])
        if total > 2 * limit**2 or not found.fits(aside + error**2, total - aside, slack)[0]:
            return None
        # The vaguer it is along the contour, the less the nearest station stands for the true one.
        error = math.hypot(error, 0.2 * (total - aside))
        self._update((across @ rows)[None], -found.off.real, np.array([[error**2]]))
        return station

    def fix(self, heard: Heard, pose: Pose, piece: int, doubt: Floats) -> None:
        """Hear that the robot is at this pose on a piece."""
        here = self.pose
        rows, leap = self._relative(here.point, piece), pose.point - here.point
        errors = np.array([leap.real, leap.imag, wrap(pose.angle - here.angle)])
        if not self._update(rows, errors, doubt, 1.5 * GATE**2):
            # Something has happened that nobody noticed. An island is no guide to the heading.
            self.start(heard, Pose(pose.point, here.angle) if piece else pose, piece, doubt)

    def _relative(self, point: complex, piece: int) -> Floats:
        """How errors move the robot's idea of a pose at this point, against a piece's."""
        rows = np.zeros((3, len(self._doubt)))
        rows[:, ROBOT] = lever = _lever(point)
        rows[:, _rows(piece)] = -lever
        return rows

    def _copy(self, source: slice, target: slice) -> None:
        self._doubt[target] = self._doubt[source]
        self._doubt[:, target] = self._doubt[:, source]

    def _update(self, rows: Floats, errors: Floats, noise: Floats, gate: float = math.inf) -> bool:
        """False, with nothing changed, if the errors are more squared deviations than `gate`."""
        pull = rows @ self._doubt
        weights = np.linalg.inv(pull @ rows.T + noise)
        if errors @ weights @ errors > gate:
            return False
        gain = pull.T @ weights
        doubt = self._doubt - gain @ pull
        self._doubt = (doubt + doubt.T) / 2
        twists = (gain @ errors).reshape(-1, 3)
        self._rates += twists.flat[RATES]
        turns = twists[:, TURN]
        shifts = (twists[:, 0] + 1j * twists[:, 1]) * np.exp(0.5j * turns)
        self.frame = Pose(complex(shifts[0]), float(turns[0])).of(self.frame)
        self._north += float(turns[1])
        if np.abs(shifts[PIECES:]).max() > STIR:
            self._chart.move(shifts[PIECES:], turns[PIECES:])
        return True


def _rows(piece: int) -> slice:
    return slice(3 * (PIECES + piece), 3 * (PIECES + piece + 1))


def _lever(point: complex) -> Floats:
    """From a twist about the origin to the change in a pose at this point."""
    return np.array([[1.0, 0.0, -point.imag], [0.0, 1.0, point.real], [0.0, 0.0, 1.0]])
