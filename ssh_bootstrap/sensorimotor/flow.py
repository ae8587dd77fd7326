"""How an image on a ring or arc changes under the three motions of a plane.

Rotation carries the image along the array. Translation raises values on one side and lowers
them on the other, and carries the image away from one pole: both are first harmonics of
position. How much of each there is at a given value is learned, as the `profile`, so nothing
says that a value is a distance.
"""

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Floats, Ints, bearings_of, on_circle, weighted_fit

MAX_BINS = 48  # a denser array is averaged down: single beams are too noisy to differentiate
KNOTS = 5


class RingFlow:
    """Compares pairs of frames, midway between neighbouring elements."""

    def __init__(self, array: SensorArray, senses: Floats) -> None:
        self.array = array
        self.closed = array.shape == "ring"
        self._element_bearings = np.unwrap(bearings_of(array.positions))
        count = len(array.channels)
        edges = np.linspace(0, count, min(count, MAX_BINS) + 1).astype(int)[:-1]
        sizes = np.diff(edges, append=count)
        self._first_bearings = np.add.reduceat(self._element_bearings, edges) / sizes
        self._bearings = self._first_bearings

        values = senses[:, array.channels]
        known = ~np.isnan(values)
        saturated = (values < array.limits[0]) | (values > array.limits[1])
        counts = np.add.reduceat(known, edges, axis=1, dtype=float)
        counts[(counts == 0) | np.logical_or.reduceat(saturated, edges, axis=1)] = np.nan
        binned = np.add.reduceat(np.where(known, values, 0.0), edges, axis=1) / counts
        beyond = binned[:, :1] if self.closed else np.full((len(binned), 1), np.nan)
        self._values = np.hstack([binned, beyond])

        usable = binned[~np.isnan(binned)]
        self._knots = np.quantile(usable, np.linspace(0.02, 0.98, KNOTS)) if len(usable) else None
        self.noise = array.noise / np.sqrt(sizes.mean())
        self.profile = np.array([np.ones(KNOTS), np.zeros(KNOTS)])  # direct effect, parallax

    def compare(self, starts: Ints, length: int, turned: Floats) -> tuple[Ints, Floats, Floats]:
        """Linearise each pair of frames about the rotation that is expected between them.

        Returns, for each usable point: its pair, its change in value, and (points, 3) the change
        for a unit of rotation and of translation along each axis.
        """
        edges = np.append(self._bearings, self._bearings[0] + TAU)
        middles = (edges[:-1] + edges[1:]) / 2
        before, slope_before = self._sample(starts, middles - turned[:, None] / 2, edges)
        after, slope_after = self._sample(starts + length, middles + turned[:, None] / 2, edges)
        pairs, self._gap = np.nonzero(~np.isnan(after - before))
        points = pairs, self._gap
        self._slope = (slope_before + slope_after)[points] / 2
        self._value = (before + after)[points] / 2
        self._facing = on_circle(middles)[self._gap]
        self._across = self._facing @ np.array([[0.0, 1.0], [-1.0, 0.0]])
        # Where the two frames disagree about the slope, or it is steep, one is looking at an edge.
        self.roughness = np.abs(self._slope) + np.abs(slope_after - slope_before)[points]
        return pairs, (after - before)[points] - turned[pairs] * self._slope, self._basis()

    def refine(self, change: Floats, motion: Floats, weights: Floats) -> None:
        """Improve the profile and the spacing, given each point's motion in the last comparison."""
        assert self._knots is not None
        carried = -motion[:, 0] * self._slope
        toward = np.einsum("ij,ij->i", self._facing, motion[:, 1:])
        past = np.einsum("ij,ij->i", self._across, motion[:, 1:]) * self._slope
        hats = np.stack([np.interp(self._value, self._knots, row) for row in np.eye(KNOTS)], axis=1)
        design = np.hstack([hats * toward[:, None], hats * past[:, None]])
        profile = weighted_fit(design, change - carried, weights)
        residual = change - carried - design @ profile
        self.profile = profile.reshape(2, KNOTS) / (np.abs(profile[:KNOTS].mean()) + 1e-12)

        # Between elements that are closer than was thought, the image passes sooner.
        bins = len(self._bearings)
        excess = np.bincount(self._gap, weights * residual * carried, bins)
        evidence = np.bincount(self._gap, weights * carried**2, bins)
        haste = excess / (evidence + 0.05 * evidence.mean() + 1e-12)
        gaps = np.diff(self._bearings, append=self._bearings[0] + TAU) / (1 + haste.clip(-0.4, 0.4))
        self._bearings = self._bearings[0] + (np.cumsum(gaps) - gaps) * TAU / gaps.sum()

    def image(self) -> SensorArray:
        """The array with its refined spacing."""
        shift = np.interp(
            self._element_bearings,
            self._first_bearings,
            self._bearings - self._first_bearings,
            period=TAU,
        )
        return self.array.but(positions=on_circle(self._element_bearings + shift).tolist())

    def field(self, motion: Floats) -> Floats:
        """(n, 2): a motion's flow along the array, plus its change in value drawn outward."""
        facing = np.array(self.image().positions)
        across = facing @ np.array([[0.0, 1.0], [-1.0, 0.0]])
        direct, parallax = np.median(self.profile, axis=1)
        along = motion[0] - parallax * (across @ motion[1:])
        return np.asarray(across * along[:, None] + facing * direct * (facing @ motion[1:, None]))

    def heading(self, motion: Floats) -> Floats:
        """The pole that the image flows away from, which is where the robot is going."""
        return np.asarray(np.sign(np.median(self.profile[1])) * motion[1:])

    def _basis(self) -> Floats:
        if self._knots is None:
            return np.zeros((0, 3))
        direct, parallax = (np.interp(self._value, self._knots, row) for row in self.profile)
        moved = direct[:, None] * self._facing + (parallax * self._slope)[:, None] * self._across
        return np.column_stack([-self._slope, moved])

    def _sample(self, rows: Ints, bearings: Floats, edges: Floats) -> tuple[Floats, Floats]:
        bearings = edges[0] + (bearings - edges[0]) % TAU
        gap = (np.searchsorted(edges, bearings, side="right") - 1).clip(0, len(edges) - 2)
        left = self._values[rows[:, None], gap]
        slope = (self._values[rows[:, None], gap + 1] - left) / np.diff(edges)[gap]
        return left + slope * (bearings - edges[gap]), slope
