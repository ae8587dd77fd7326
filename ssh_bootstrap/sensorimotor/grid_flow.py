"""Optical flow on an array that fills an area: the image slides and turns as a whole."""

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Floats, Ints, Points, bridge_gaps, pairs_of, quarter_turn
from ssh_bootstrap.features.patches import local_planes
from ssh_bootstrap.sensorimotor.flow import Comparison

MAX_POINTS = 36
MAX_MOVE = 0.2  # in radii of the array, of an element in one correction
BLUR = 0.35  # in radii of the array: wide enough that a step's motion stays linear


class GridFlow:
    gap = None
    widest = 1.0

    def __init__(self, array: SensorArray, senses: Floats) -> None:
        self._array = array
        self._chosen = np.random.default_rng(0).permutation(len(array.channels))[:MAX_POINTS]
        self._values = bridge_gaps(senses[:, array.channels].T).T
        self._lay_out(np.array(array.positions))

    def compare(self, starts: Ints, ends: Ints, turned: Floats) -> Comparison:
        before, after = self._planes[starts], self._planes[ends]
        # Averaged over the window, the gradient accounts for a long motion as well as a short one.
        totals = np.cumsum(self._planes[:, :, 1:], axis=0)
        inner = totals[ends] - totals[starts]
        gradient = (inner + (before - after)[:, :, 1:] / 2) / (ends - starts)[:, None, None]
        self._gradient = gradient @ np.array([1, 1j])
        around = (gradient * quarter_turn(self._points)).sum(axis=2, keepdims=True)
        basis = -np.concatenate([around, gradient], axis=2).reshape(-1, 3).T
        steepness = np.linalg.norm(gradient, axis=2) + np.linalg.norm(
            (after - before)[:, :, 1:], axis=2
        )
        return Comparison(
            np.repeat(np.arange(len(starts)), len(self._points)),
            (after - before)[:, :, 0].ravel(),
            basis,
            self._array.noise + 0.05 * steepness.ravel(),
        )

    def sensitivities(self, motion: Floats) -> list[Floats]:
        """The unknowns are a smooth warp of the layout, which makes a slide look like a turn."""
        motions = motion.T.reshape(*self._gradient.shape, 3)
        spin, points = motions[..., :1], self._points @ np.array([1, 1j])
        velocity = 1j * spin * points[:, None] + motions[..., 1:] @ np.array([[1], [1j]])
        warps = _warps(points)
        across, up = ((_warps(points + step) - warps) / abs(step) for step in (1e-6, 1e-6j))
        extra = 1j * spin * warps - across * velocity.real - up * velocity.imag
        change = -(self._gradient.conj()[..., None] * extra).real
        return [change.reshape(motion.shape[1], -1).T]

    def damping(self, gaps: int) -> float:
        return 0.0

    def adjust(self, corrections: Floats) -> None:
        points = self._positions @ np.array([1, 1j])
        moves = _warps(points) @ corrections
        points = points + moves * MAX_MOVE / max(np.abs(moves).max(), MAX_MOVE)
        self._lay_out(pairs_of((points - points.mean()) / points.std()))

    def image(self) -> SensorArray:
        return self._array.but(positions=self._positions.tolist())

    def field(self, motion: Floats) -> Floats:
        return np.asarray(motion[0] * quarter_turn(self._positions) + motion[1:])

    def heading(self, motion: Floats) -> None:
        """A grid has no poles."""

    def _lay_out(self, positions: Floats) -> None:
        self._positions, self._points = positions, positions[self._chosen]
        # (frames, points, 3): a value and its gradient.
        masks = local_planes(positions, self._points, BLUR)
        self._planes = np.tensordot(self._values, masks, (1, 2))


def _warps(points: Points) -> Points:
    """(n, k): cubic displacements, less the shifts, turns and scalings, which change nothing."""
    powers = [(0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3)]
    terms = np.column_stack([points**a * points.conj() ** b for a, b in powers])
    return np.hstack([terms, 1j * terms])
