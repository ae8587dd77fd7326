"""How an image on a ring or arc changes under the three motions of a plane.

Rotation carries the image along the array. Translation raises values on one side and lowers
them on the other, and carries the image away from one pole: both are first harmonics of
position. How much of each there is at a given value is learned, as the `profile`, so nothing
says that a value is a distance.
"""

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import (
    TAU,
    Bools,
    Floats,
    Ints,
    bearings_of,
    clip,
    hat_functions,
    on_circle,
    quarter_turn,
    wrap,
)
from ssh_bootstrap.sensorimotor.flow import Comparison

MAX_BINS = 48  # a denser array is averaged down: single beams are too noisy to differentiate
KNOTS = 5


class RingFlow:
    """Compares pairs of frames, midway between neighbouring elements.

    `leeway` is the factor by which a gap may come to differ from the array's.
    """

    def __init__(self, array: SensorArray, senses: Floats, leeway: float = 1.7) -> None:
        self._array, self._leeway = array, leeway
        self._closed = array.shape == "ring"
        self._element_bearings = np.unwrap(bearings_of(array.positions))
        count = len(array.channels)
        edges = np.linspace(0, count, min(count, MAX_BINS) + 1).astype(int)[:-1]
        sizes = np.diff(edges, append=count)
        self._bearings = np.add.reduceat(self._element_bearings, edges) / sizes
        self._first_bearings, self._first_gaps = self._bearings, self._gaps()

        values = senses[:, array.channels]
        known = ~np.isnan(values)
        counts = np.add.reduceat(known, edges, axis=1, dtype=float)
        counts[counts == 0] = np.nan
        binned = np.add.reduceat(np.where(known, values, 0.0), edges, axis=1) / counts
        beyond = binned[:, :1] if self._closed else np.full((len(binned), 1), np.nan)
        self._values = np.hstack([binned, beyond])
        self._noise = array.noise / np.sqrt(sizes.mean())

        usable = binned[self._in_range(binned)]
        self._knots = np.quantile(usable if len(usable) else [0, 1], np.linspace(0.02, 0.98, KNOTS))
        self._profile = np.array([np.ones(KNOTS), np.zeros(KNOTS)])  # direct effect, parallax
        self._parallax_use = np.ones(KNOTS)  # how much each knot was seen of

    @property
    def gap(self) -> float:
        return float(np.median(self._gaps()))

    def compare(self, starts: Ints, ends: Ints, turned: Floats) -> Comparison:
        gaps = self._gaps()
        middles = self._bearings + gaps / 2
        before, slope_before, whole_before = self._sample(starts, middles - turned[:, None] / 2)
        after, slope_after, whole_after = self._sample(ends, middles + turned[:, None] / 2)
        points = pairs, self._gap = np.nonzero(self._in_range(before) & self._in_range(after))
        self._slope = (slope_before + slope_after)[points] / 2
        self._value = (before + after)[points] / 2
        self._facing = on_circle(middles)[self._gap]
        change = (after - before)[points] - turned[pairs] * self._slope

        direct, parallax = (np.interp(self._value, self._knots, row) for row in self._profile)
        past = (parallax * self._slope)[:, None] * quarter_turn(self._facing)
        basis = np.column_stack([-self._slope, direct[:, None] * self._facing + past])

        # Interpolation errs where the image is steep, or bends, or runs into saturation. It errs
        # alike in both frames after a turn of a whole number of gaps.
        roughness = np.abs(self._slope) + np.abs(slope_after - slope_before)[points]
        roughness[~(whole_before & whole_after)[points]] *= 4.0
        period = gaps[self._gap] / np.pi
        askew = period * np.abs(np.sin(turned[pairs] / period)) + 0.05 * np.abs(turned[pairs])
        return Comparison(pairs, change, basis, self._noise + roughness * (0.02 + 0.6 * askew))

    def sensitivities(self, motion: Floats) -> Floats:
        """The unknowns are the profile, the span of an arc, and the haste of each gap."""
        toward = np.einsum("ij,ij->i", self._facing, motion[:, 1:])
        sideways = np.einsum("ij,ij->i", quarter_turn(self._facing), motion[:, 1:])
        past = sideways * self._slope
        hats = hat_functions(self._value, self._knots)
        self._parallax_use = np.abs(np.tanh(self._slope) * sideways) @ hats
        direct, parallax = self._profile @ hats.T
        outward = (self._bearings + self._gaps() / 2 - self._middle())[self._gap] * (
            not self._closed
        )
        stretch = outward * (direct * sideways - parallax * self._slope * toward)
        # Between elements that are closer than was thought, the image passes sooner.
        gaps = self._gaps()
        middles = self._bearings + gaps / 2
        turn = np.abs(motion[:, 0])
        haste = (gaps / 2 - np.abs(wrap(middles[:, None] - middles)))[self._gap]
        haste += turn[:, None] / 2
        haste[np.arange(len(turn)), self._gap] = turn
        np.minimum(
            np.maximum(haste, 0.0, out=haste), gaps, out=haste
        )  # how much of each it crossed
        haste *= -(np.sign(motion[:, 0]) * self._slope)[:, None]
        return np.column_stack([hats * toward[:, None], hats * past[:, None], stretch, haste])

    def adjust(self, corrections: Floats) -> None:
        profile, (stretch,), haste = np.split(corrections, [2 * KNOTS, 2 * KNOTS + 1])
        self._profile = self._profile + profile.reshape(2, KNOTS)
        middle = self._middle()
        gaps = self._gaps() / (1 + (haste - np.median(haste)).clip(-0.4, 0.4))
        gaps = gaps.clip(self._first_gaps / self._leeway, self._first_gaps * self._leeway)
        spread = np.cumsum(gaps) - gaps
        if self._closed:
            self._bearings = self._bearings[0] + spread * TAU / gaps.sum()
        else:
            span = min(np.ptp(self._bearings) * (1 + clip(stretch, 0.15)), 0.95 * TAU)
            self._bearings = middle + (spread / spread[-1] - 0.5) * span

    def image(self) -> SensorArray:
        bearings = self._element_bearings + np.interp(
            self._element_bearings,
            self._first_bearings,
            self._bearings - self._first_bearings,
            period=TAU if self._closed else None,
        )
        # What looked like the ends of an arc may prove to be a few dead elements apart.
        closes = TAU - np.ptp(bearings) < max(TAU / 6.5, 2.4 * np.median(np.diff(bearings)))
        shape = "ring" if self._closed or closes else "arc"
        return self._array.but(positions=on_circle(bearings).tolist(), shape=shape)

    def field(self, motion: Floats) -> Floats:
        """The flow along the array, plus the change in value drawn outward."""
        facing = np.array(self.image().positions)
        across = quarter_turn(facing)
        direct, parallax = np.median(self._profile, axis=1)
        along = motion[0] - parallax * (across @ motion[1:])
        return np.asarray(across * along[:, None] + facing * direct * (facing @ motion[1:, None]))

    def heading(self, motion: Floats) -> Floats:
        sign = np.sign(self._parallax_use @ self._profile[1])
        return np.asarray(sign * motion[1:] / np.linalg.norm(motion[1:]))

    def _middle(self) -> float:
        return float(self._bearings[0] + self._bearings[-1]) / 2

    def _gaps(self) -> Floats:
        return np.diff(self._bearings, append=self._bearings[0] + TAU)

    def _in_range(self, values: Floats) -> Bools:
        return (values > self._array.limits[0]) & (values < self._array.limits[1])

    def _sample(self, rows: Ints, bearings: Floats) -> tuple[Floats, Floats, Bools]:
        """The value and slope at each bearing, and whether both its elements are in range."""
        first = self._bearings[0]
        bearings = first + (bearings - first) % TAU
        gap = np.searchsorted(self._bearings, bearings, side="right") - 1
        left, right = self._values[rows[:, None], gap], self._values[rows[:, None], gap + 1]
        slope = (right - left) / self._gaps()[gap]
        whole = self._in_range(left) & self._in_range(right)
        return left + slope * (bearings - self._bearings[gap]), slope, whole
