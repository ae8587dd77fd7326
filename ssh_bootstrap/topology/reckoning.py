"""How the odometer's frame lies on a chart, and how well each piece of the chart is placed.

One Kalman filter holds both, so finding one island again moves all that were charted by way of it.
Every error is a twist about the chart's origin: a point p is out by (x + iy) + i * turn * p. In
that form driving only adds noise, and a new piece has just the error that the robot has.
"""

import cmath
import math
from operator import sub

import numpy as np
from numpy.typing import ArrayLike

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
WANDERING = math.radians(0.3), 1e-4, 3e-4  # of north and of the rates, over a margin
SQUARE = math.radians(1.0)  # no wall's direction is better known
SURE = 0.6  # margins; with more doubt than this, the nearest station may not be the right one
STIR = 0.003  # a piece is not moved for less


class Reckoning:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self.pose = Pose(0j, 0.0)  # the robot's position, and the turn from the odometer's frame
        self._point = 0j  # the robot's, in the odometer's frame
        self._north = self._veer = self._spin = 0.0
        self._doubt = np.zeros((3 * (PIECES + 1),) * 2)

    @property
    def frame(self) -> Pose:
        """The odometer's, on the chart."""
        return self.pose.frame_with(self._point)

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
        self.pose, self._point, self._north = pose, heard.point, pose.angle
        lever = _lever(-pose.point)
        self._doubt[RATES] = self._doubt[:, RATES] = self._veer = self._spin = 0.0
        self._doubt[RATES, RATES] = RATE_DOUBTS
        self._copy(_rows(piece), ROBOT)
        self._doubt[ROBOT, ROBOT] += lever @ doubt @ lever.T
        self._copy(slice(TURN, TURN + 1), slice(NORTH, NORTH + 1))
        self._doubt[NORTH, NORTH] += heard.stride.compass.doubt

    def add_piece(self, leap: Pose) -> int:
        """One charted just now. `leap` is the robot's pose on it, in the odometer's frame."""
        self.pose = self.frame.of(leap)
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
        if not len(self._chart):
            self.pose, self._point = Pose(heard.point, 0.0), heard.point
            return
        stride, before = heard.stride, heard.before
        if (rates := stride.calibration) and (earlier := before.calibration):
            veer, spin, steer = map(sub, rates, earlier)
            self._veer, self._spin = self._veer - veer, self._spin - spin - steer
        now, then = stride.compass, before.compass
        acted = now.advanced - then.advanced, now.steered - then.steered
        turn = self._veer * acted[0] + self._spin * acted[1]
        self.pose, self._point = self.pose.of(Pose(heard.point - self._point, turn)), heard.point
        correction = now.turned - then.turned
        self._blur(acted, abs(heard.shift), abs(stride.heading - before.heading - correction))
        expected = then.doubt + now.drifted - then.drifted
        if 0 < now.doubt < 0.95 * expected and not stride.carried:
            self._square_up(correction, 1 - now.doubt / expected, now.doubt)
        self.pose = self.pose.turned(-correction)

    def _blur(self, acted: tuple[float, float], distance: float, turning: float) -> None:
        """`acted` is what each of the rates has acted on."""
        doubt, point, root = self._doubt, self.pose.point, math.sqrt(distance)
        x, y = point.imag, -point.real  # of the twist that turns the robot where it stands
        spread = np.array([[x], [y], [1.0]]).dot([acted])
        doubt[ROBOT] += spread.dot(doubt[RATES])
        doubt[:, ROBOT] += doubt[:, RATES].dot(spread.T)
        slip, turn = SLIP * root, math.sqrt(drift(distance, turning))
        north, veer, spin = (rate * root for rate in WANDERING)
        sources = np.array(
            [
                (slip, 0.0, 0.0, 0.0, 0.0, 0.0),
                (0.0, slip, 0.0, 0.0, 0.0, 0.0),
                (turn * x, turn * y, turn, 0.0, 0.0, 0.0),
                (north * x, north * y, north, 0.0, 0.0, north),
                (0.0, 0.0, 0.0, veer, 0.0, 0.0),
                (0.0, 0.0, 0.0, 0.0, spin, 0.0),
            ]
        )
        doubt[: NORTH + 1, : NORTH + 1] += sources.T.dot(sources)

    def _square_up(self, correction: float, gain: float, doubt: float) -> None:
        """A straight wall has corrected the odometer's own filter. What it saw is news here too."""
        pull = self._doubt[TURN] - self._doubt[NORTH]
        deviation = math.sqrt(pull[TURN] - pull[NORTH] + doubt / gain + SQUARE**2)
        error = (correction / gain - (self.pose.angle - self._north)) / deviation
        if error**2 > GATE**2 / 2:
            self._north -= correction  # the wall was not square after all
        else:
            self._update(pull[None] / deviation, [error])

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
        chart, seen = self._chart, self.pose.of(Pose(offset, normal))
        station = chart.nearest_to(seen)
        found = match(*seen, *chart.pose(station))
        if not found.fits(found.misfit(math.inf, slack), math.inf):
            return None
        across, lever = found.across, seen.point / found.across
        rows = np.array(
            [(across.real, across.imag, -lever.imag), (-across.imag, across.real, lever.real)]
        )
        pulls, spread = self._relative(rows, chart.pieces.item(station))
        aside, along = spread.item(0), spread.item(3)
        misfit = found.misfit(aside + error**2, slack)
        if aside + along > 2 * limit**2 or not found.fits(misfit, along):
            return None
        # The vaguer it is along the contour, the less the nearest station stands for the true one.
        deviation = math.sqrt(aside + error**2 + (0.2 * along) ** 2)
        self._update(pulls[:1] / deviation, [-found.off.real / deviation])
        return station

    def fix(self, heard: Heard, pose: Pose, piece: int, doubt: Floats) -> None:
        """Hear that the robot is at this pose on a piece."""
        here = self.pose
        pulls, spread = self._relative(_lever(here.point), piece)
        whiten, leap = np.linalg.inv(np.linalg.cholesky(spread + doubt)), pose.point - here.point
        errors = whiten @ (leap.real, leap.imag, wrap(pose.angle - here.angle))
        if errors @ errors <= 1.5 * GATE**2:
            self._update(whiten @ pulls, errors)
        else:
            # Something has happened that nobody noticed. An island is no guide to the heading.
            self.start(heard, Pose(pose.point, here.angle) if piece else pose, piece, doubt)

    def _relative(self, rows: Floats, piece: int) -> tuple[Floats, Floats]:
        """Of some measures of the robot's twist less a piece's, two covariances.

        The first is with all that the filter holds, and the second with each other.
        """
        other = _rows(piece)
        pulls = rows.dot(self._doubt[ROBOT] - self._doubt[other])
        return pulls, rows.dot((pulls[:, ROBOT] - pulls[:, other]).T)

    def _copy(self, source: slice, target: slice) -> None:
        self._doubt[target] = self._doubt[source]
        self._doubt[:, target] = self._doubt[:, source]

    def _update(self, pulls: Floats, errors: ArrayLike) -> None:
        """A Kalman update by measurements that are independent, with errors of unit variance."""
        self._doubt -= pulls.T.dot(pulls)
        changes = pulls.T.dot(errors)
        x, y, turn, veer, spin, north, *others = changes.tolist()
        self.pose = Pose(complex(x, y) * cmath.rect(1.0, turn / 2), turn).of(self.pose)
        self._veer, self._spin, self._north = (
            self._veer + veer,
            self._spin + spin,
            self._north + north,
        )
        if max(map(math.hypot, others[::3], others[1::3])) > STIR:
            xs, ys, turns = changes.reshape(-1, 3)[PIECES:].T
            self._chart.move((xs + 1j * ys) * np.exp(0.5j * turns), turns)


def _rows(piece: int) -> slice:
    return slice(3 * (PIECES + piece), 3 * (PIECES + piece + 1))


def _lever(point: complex) -> Floats:
    """From a twist about the origin to the change in a pose at this point."""
    return np.array([[1.0, 0.0, -point.imag], [0.0, 1.0, point.real], [0.0, 0.0, 1.0]])
