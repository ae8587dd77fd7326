"""Optical flow on an array that fills an area: the image slides and turns as a whole."""

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Floats, Ints, bridge_gaps, quarter_turn
from ssh_bootstrap.features.patches import local_planes
from ssh_bootstrap.sensorimotor.flow import Comparison

MAX_POINTS = 36
BLUR = 0.35  # in radii of the array: wide enough that a step's motion stays linear


class GridFlow:
    gap = None

    def __init__(self, array: SensorArray, senses: Floats) -> None:
        self._array = array
        positions = np.array(array.positions)
        chosen = np.random.default_rng(0).permutation(len(positions))[:MAX_POINTS]
        self._points = positions[chosen]
        values = bridge_gaps(senses[:, array.channels].T).T
        # (frames, points, 3): a value and its gradient.
        self._planes = np.tensordot(values, local_planes(positions, self._points, BLUR), (1, 2))

    def compare(self, starts: Ints, ends: Ints, turned: Floats) -> Comparison:
        before, after = self._planes[starts], self._planes[ends]
        # Averaged over the window, the gradient accounts for a long motion as well as a short one.
        totals = np.cumsum(self._planes[:, :, 1:], axis=0)
        inner = totals[ends] - totals[starts]
        gradient = (inner + (before - after)[:, :, 1:] / 2) / (ends - starts)[:, None, None]
        around = (gradient * quarter_turn(self._points)).sum(axis=2, keepdims=True)
        basis = -np.concatenate([around, gradient], axis=2).reshape(-1, 3)
        steepness = np.linalg.norm(gradient, axis=2) + np.linalg.norm(
            (after - before)[:, :, 1:], axis=2
        )
        return Comparison(
            np.repeat(np.arange(len(starts)), len(self._points)),
            (after - before)[:, :, 0].ravel(),
            basis,
            self._array.noise + 0.05 * steepness.ravel(),
        )

    def sensitivities(self, motion: Floats) -> Floats:
        return np.zeros((len(motion), 0))

    def adjust(self, corrections: Floats) -> None:
        """The layout stays as it was learned."""

    def image(self) -> SensorArray:
        return self._array

    def field(self, motion: Floats) -> Floats:
        return np.asarray(motion[0] * quarter_turn(np.array(self._array.positions)) + motion[1:])

    def heading(self, motion: Floats) -> None:
        """A grid has no poles."""
