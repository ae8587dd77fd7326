"""Local minima of a noisy one-dimensional image, located between its elements."""

import numpy as np
from scipy.ndimage import minimum_filter1d

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Floats, bearings_of, bridge_gaps, on_circle
from ssh_bootstrap.features.language import Trace

MIN_CELLS = 72
DOMINANCE = TAU / 14  # a minimum is the lowest value this far to either side
REACH = TAU / 6  # and its basin is looked at this far
SIGMAS = 4.0  # a rise of this many deviations is not noise
DEPTH = 0.15  # the share of the basin's height whose centroid is the position


class Resampler:
    """Puts a ring or arc on evenly spaced cells, which bridges dead elements and uneven gaps."""

    def __init__(self, array: SensorArray, polarity: int, cells: int) -> None:
        self.elements = bearings = bearings_of(array.positions)
        self.bearings = bearings[0] + TAU / cells * np.arange(cells)
        turn = np.append(np.unwrap(bearings), bearings[0] + TAU)
        place = np.interp(self.bearings, turn, np.arange(len(turn)))
        self._before = place.astype(int)
        self._after = (self._before + 1) % len(bearings)
        self._share = place - self._before
        # At or beyond the end of an arc, a minimum cannot be told from a slope.
        self.visible = (array.shape == "ring") | ((place > 0.5) & (place < len(bearings) - 1.5))
        self._nearest = np.round((turn[:-1] - turn[0]) * cells / TAU).astype(int) % cells
        self._dense = 2 * len(bearings) > cells
        self.far = 1.0 if polarity > 0 else 0.0  # the end of the scale, once maxima are negated

    def bridged(self, values: Floats) -> Floats:
        """With dropouts filled in. Where several neighbours have no reading, nothing is near."""
        return bridge_gaps(values, 3 + values.shape[1] // 36, self.far)

    def __call__(self, values: Floats) -> Floats:
        before = values.take(self._before, axis=1)
        return np.asarray(before + self._share * (values.take(self._after, axis=1) - before))

    def keeping_minima(self, values: Floats) -> Floats:
        """With cells as wide as elements, a chair leg would be blended with what lies behind."""
        image = self(values)
        if self._dense:
            np.minimum.at(image.T, self._nearest, values.T)
        return image


class Basins:
    """Finds each minimum's value, as the mean of its floor, and position, as its centroid."""

    def __init__(self, array: SensorArray, polarity: int) -> None:
        cells = max(MIN_CELLS, len(array.channels))
        self._resample = Resampler(array, polarity, cells)
        self._width = TAU / cells
        self._significant = SIGMAS * array.noise_near(polarity) + 1e-9
        self._window = 2 * round(DOMINANCE / self._width) + 1
        outward = np.arange(round(REACH / self._width) + 1)
        self._offsets = np.stack([-outward, outward])
        self._once = np.where(self._offsets == 0, 0.5, 1.0)  # the centre is on both sides
        self._previous = np.arange(cells) - 1
        ceiling = min(max(polarity * limit for limit in array.limits), self._resample.far)
        self._ceilings = np.where(self._resample.visible, ceiling, -np.inf)

    def __call__(self, values: Floats) -> Trace:
        """It runs every step on a few numbers, so it calls ufuncs and not their slower wrappers."""
        least, most, total = np.minimum, np.maximum, np.add.reduce
        image = self._resample.keeping_minima(self._resample.bridged(values))
        lowest = minimum_filter1d(image, self._window, output=np.empty(image.shape), mode="wrap")
        # Of equal neighbours, only the first counts.
        first = image < least(image.take(self._previous, axis=1), self._ceilings)
        frames, cells = ((image == lowest) & first).nonzero()

        around = (cells[:, None, None] + self._offsets) % image.shape[1]
        profile = image[frames[:, None, None], around]
        rise = profile - profile[:, :1, :1]
        rim = most.accumulate(rise, axis=2)
        # Past the first lower value, it is another's basin.
        beyond = least.accumulate(rise, axis=2) < 0
        left, right = most.reduce(rim, axis=2, where=~beyond, initial=0.0).T
        height = least(left, right)
        rim[beyond] = np.inf

        # The level must clear the noise, but not spill over into the next basin.
        significant = self._significant
        level = most(DEPTH * height, least(most(height, significant / 2), significant))[
            :, None, None
        ]
        water = most(level - rim, 0.0) * self._once
        offset = total(water * self._offsets, (1, 2)) / total(water, (1, 2))
        flat = rim < least(level, significant)
        value = profile[:, 0, 0] + total(rise * flat, (1, 2)) / total(flat, (1, 2), float)
        bearings = self._resample.bearings[cells] + offset * self._width

        # Behind a low ridge it may be a ripple on a slope, unless nothing about it is lower.
        real = height > significant
        if not all(real.tolist()):
            real |= ~beyond[:, :, -1].any(axis=1) & (most(left, right) > significant)
            frames, cells, value, bearings = frames[real], cells[real], value[real], bearings[real]
        return Trace(frames, cells, value, on_circle(bearings))
