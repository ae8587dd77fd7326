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
    median,
    on_circle,
    quantiles,
    quarter_turn,
    wrap,
)
from ssh_bootstrap.sensorimotor.flow import Comparison

MAX_BINS = 48  # a denser array is averaged down: single beams are too noisy to differentiate
KNOTS = 5
WIDE = 1.3  # usual gaps


class RingFlow:
    """Compares pairs of frames, midway between neighbouring elements.

    `leeway` is the factor by which a gap may come to differ from the array's.
    """

    def __init__(self, array: SensorArray, senses: Floats, leeway: float = 2.5) -> None:
        self._array, self._leeway = array, leeway
        self._closed = array.shape == "ring"
        self._element_bearings = np.unwrap(bearings_of(array.positions))
        count = len(array.channels)
        edges = np.linspace(0, count, min(count, MAX_BINS) + 1).astype(int)[:-1]
        sizes = np.diff(edges, append=count)
        self._lay_out(np.add.reduceat(self._element_bearings, edges) / sizes)
        self._first_bearings, self._first_gaps = self._bearings, self._gaps

        values = senses[:, array.channels]
        if count > MAX_BINS:
            known = ~np.isnan(values)
            counts = np.add.reduceat(known, edges, axis=1, dtype=float)
            counts[counts == 0] = np.nan
            values = np.add.reduceat(np.where(known, values, 0.0), edges, axis=1) / counts
        following = np.roll(values, -1, axis=1)
        if not self._closed:
            following[:, -1] = np.nan
        # (frames, gaps), flattened
        self._values, self._rises = values.ravel(), (following - values).ravel()
        self._unresolved = _unresolved(following - values, self._gaps / self.gap).ravel()
        self._whole = (self._in_range(values) & self._in_range(following)).ravel()
        self._noise = array.noise / np.sqrt(sizes.mean())

        usable = values[self._in_range(values)]
        shares = np.linspace(0.02, 0.98, KNOTS)
        self._knots = quantiles(usable, *shares) if len(usable) else shares
        self._profile = np.array([np.ones(KNOTS), np.zeros(KNOTS)])  # direct effect, parallax
        self._parallax_use = np.ones(KNOTS)  # how much each knot was seen of

    @property
    def gap(self) -> float:
        return median(self._gaps)

    @property
    def widest(self) -> float:
        return float(self._gaps[: None if self._closed else -1].max()) / self.gap

    def compare(self, starts: Ints, ends: Ints, turned: Floats) -> Comparison:
        before, slope_before, cells_before = self._sample(starts, -turned / 2)
        after, slope_after, cells_after = self._sample(ends, turned / 2)
        points = np.flatnonzero(self._in_range(before) & self._in_range(after))
        pairs = points // len(self._gaps)
        self._gap = points - pairs * len(self._gaps)
        before, after, turned = before[points], after[points], turned[pairs]
        cells = np.array([cells_before[points], cells_after[points]])
        self._slope = slope = (slope_before + slope_after)[points] / 2

        knot = np.interp((before + after) / 2, self._knots, np.arange(KNOTS))
        self._hats = np.maximum(1 - np.abs(knot - np.arange(KNOTS)[:, None]), 0.0)
        self._facing = across, up = on_circle(self._middles).T.take(self._gap, axis=1)
        direct, parallax = self._profile @ self._hats
        past = parallax * slope
        basis = np.array([-slope, direct * across - past * up, direct * up + past * across])

        # Interpolation errs where the image is steep, or runs into saturation. It errs alike in
        # both frames after a turn of a whole number of gaps.
        roughness = np.abs(slope) * (4.0 - 3.0 * self._whole[cells].all(axis=0))
        period = self._gaps[self._gap] / np.pi
        askew = period * np.abs(np.sin(turned / period, dtype=np.float32)) + 0.05 * np.abs(turned)
        spread = self._noise + roughness * (0.02 + 0.6 * askew)
        spread += 0.35 * self._unresolved[cells].sum(axis=0)
        return Comparison(pairs, after - before - turned * slope, basis, spread)

    def sensitivities(self, motion: Floats) -> list[Floats]:
        """The unknowns are the profile, the span of an arc, and the haste of each gap."""
        (across, up), hats, slope = self._facing, self._hats, self._slope
        toward, sideways = across * motion[1] + up * motion[2], across * motion[2] - up * motion[1]
        self._parallax_use = hats @ np.abs(np.tanh(slope) * sideways)
        stretch = np.zeros_like(slope)
        if not self._closed:
            direct, parallax = self._profile @ hats
            outward = (self._middles - self._middle())[self._gap]
            stretch = outward * (direct * sideways - parallax * slope * toward)
        # Between elements that are closer than was thought, the image passes sooner.
        gaps, turn = self._gaps[:, None], np.abs(motion[0])
        margins = gaps / 2 - np.abs(wrap(self._middles[:, None] - self._middles))
        crossed = margins.take(self._gap, axis=1)
        crossed += turn / 2
        crossed[self._gap, np.arange(len(turn))] = turn
        crossed.clip(0.0, gaps, out=crossed)
        crossed *= -np.sign(motion[0]) * slope
        return [hats * toward, hats * (sideways * slope), stretch[None], crossed]

    def damping(self, gaps: int) -> Floats:
        """A turn across several gaps shows their sum, and hardly how it is shared among them."""
        return np.append(np.zeros(2 * KNOTS + 1), np.full(len(self._gaps), 0.065 * gaps**2))

    def adjust(self, corrections: Floats) -> None:
        self._profile = self._profile + corrections[: 2 * KNOTS].reshape(2, KNOTS)
        stretch, haste = corrections[2 * KNOTS], corrections[2 * KNOTS + 1 :]
        gaps = self._gaps / (1 + (haste - median(haste)).clip(-0.4, 0.4))
        gaps = gaps.clip(self._first_gaps / self._leeway, self._first_gaps * self._leeway)
        spread = np.cumsum(gaps) - gaps
        if self._closed:
            self._lay_out(self._bearings[0] + spread * TAU / gaps.sum())
        else:
            span = min(np.ptp(self._bearings) * (1 + clip(stretch, 0.15)), 0.95 * TAU)
            self._lay_out(self._middle() + (spread / spread[-1] - 0.5) * span)

    def image(self) -> SensorArray:
        bearings = self._refined_bearings()
        # What looked like the ends of an arc may prove to be a few dead elements apart.
        gaps = np.diff(bearings)
        closes = TAU - gaps.sum() < max(TAU / 6.5, 2.4 * median(gaps), 1.3 * gaps.max())
        shape = "ring" if self._closed or closes else "arc"
        return self._array.but(positions=on_circle(bearings).tolist(), shape=shape)

    def field(self, motion: Floats) -> Floats:
        """The flow along the array, plus the change in value drawn outward."""
        facing = on_circle(self._refined_bearings())
        across = quarter_turn(facing)
        direct, parallax = map(median, self._profile)
        along = motion[0] - parallax * (across @ motion[1:])
        return np.asarray(across * along[:, None] + facing * direct * (facing @ motion[1:, None]))

    def heading(self, motion: Floats) -> Floats:
        sign = np.sign(self._parallax_use @ self._profile[1])
        return np.asarray(sign * motion[1:] / np.linalg.norm(motion[1:]))

    def _middle(self) -> float:
        return float(self._bearings[0] + self._bearings[-1]) / 2

    def _lay_out(self, bearings: Floats) -> None:
        self._bearings = bearings
        self._gaps = np.append(bearings[1:], bearings[0] + TAU) - bearings
        self._middles = bearings + self._gaps / 2

    def _refined_bearings(self) -> Floats:
        """Of the elements, where the others are of bins."""
        moves, period = self._bearings - self._first_bearings, TAU if self._closed else None
        bearings = self._element_bearings
        return bearings + np.interp(bearings, self._first_bearings, moves, period=period)

    def _in_range(self, values: Floats) -> Bools:
        return (values > self._array.limits[0]) & (values < self._array.limits[1])

    def _sample(self, rows: Ints, turned: Floats) -> tuple[Floats, Floats, Ints]:
        """The value and slope so far from each middle, and the frame's gap that it lies in."""
        count = len(self._gaps)
        twice = np.concatenate([self._bearings, self._bearings + TAU, self._bearings[:1] + 2 * TAU])
        places = np.interp(self._middles + (turned % TAU)[:, None], twice, np.arange(len(twice)))
        below = places.astype(int)
        gap = (np.arange(len(twice)) % count)[below]
        cells = (gap + count * rows[:, None]).ravel()
        rises = self._rises[cells]
        values = self._values[cells] + rises * (places - below).ravel()
        return values, rises / self._gaps[gap.ravel()], cells


def _unresolved(rises: Floats, widths: Floats) -> Floats:
    """(frames, gaps): how much of each rise could lie anywhere in its gap.

    An edge seems to stand still until it jumps a whole gap. Were it trusted as a slope is, the
    jumps would be shed as outliers, and it would prove any slow turn to be none.
    """
    rises = np.nan_to_num(rises)
    beside = 2 * np.array([np.roll(rises, 1, axis=1), np.roll(rises, -1, axis=1)])
    edges = rises - rises.clip(beside.min(axis=0, initial=0.0), beside.max(axis=0, initial=0.0))
    return np.asarray(np.abs(edges) + np.abs(rises) * (widths - WIDE).clip(0.0, 1.0))
