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
        bearings = bearings_of(array.positions)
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
        self._ceiling = min(max(polarity * limit for limit in array.limits), self._resample.far)
        self._significant = SIGMAS * array.noise_near(polarity) + 1e-9
        self._window = 2 * round(DOMINANCE / self._width) + 1
        outward = np.arange(round(REACH / self._width) + 1)
        self._offsets = np.stack([-outward, outward])
        self._once = np.where(self._offsets == 0, 0.5, 1.0)  # the centre is on both sides

    def __call__(self, values: Floats) -> Trace:
        image = self._resample.keeping_minima(self._resample.bridged(values))
        lowest = minimum_filter1d(image, self._window, mode="wrap")
        # Of equal neighbours, only the first counts.
        first = image < np.concatenate([image[:, -1:], image[:, :-1]], axis=1)
        frames, cells = np.nonzero(
            (image == lowest) & first & (image < self._ceiling) & self._resample.visible
        )

        around = (cells[:, None, None] + self._offsets) % image.shape[1]
        floor = image[frames, cells]
        rise = image[frames[:, None, None], around] - floor[:, None, None]
        rim = np.maximum.accumulate(rise, axis=2)
        # Past the first lower value, it is another's basin.
        beyond = np.minimum.accumulate(rise, axis=2) < 0
        sides = np.where(beyond, 0.0, rim).max(axis=2)
        height = sides.min(axis=1)
        rim[beyond] = np.inf

        # The level must clear the noise, but not spill over into the next basin.
        level = np.maximum(DEPTH * height, height.clip(self._significant / 2, self._significant))
        water = np.maximum(level[:, None, None] - rim, 0.0) * self._once
        offset = (water * self._offsets).sum(axis=(1, 2)) / water.sum(axis=(1, 2))
        flat = rim < np.minimum(level, self._significant)[:, None, None]
        value = floor + (rise * flat).sum(axis=(1, 2)) / flat.sum(axis=(1, 2))

        # Behind a low ridge it may be a ripple on a slope, unless nothing about it is lower.
        deepest = ~beyond[:, :, -1].any(axis=1) & (sides.max(axis=1) > self._significant)
        real = deepest | (height > self._significant)
        bearings = self._resample.bearings[cells] + offset * self._width
        return Trace(frames[real], cells[real], value[real], on_circle(bearings[real]))
