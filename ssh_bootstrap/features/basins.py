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


class Basins:
    """Finds each minimum's value, as the mean of its floor, and position, as its centroid.

    The image is first resampled evenly, which bridges dead elements and uneven spacing.
    """

    def __init__(self, array: SensorArray, polarity: int) -> None:
        bearings = bearings_of(array.positions)
        cells = max(MIN_CELLS, len(bearings))
        self._width = TAU / cells
        self._cell_bearings = bearings[0] + self._width * np.arange(cells)
        place = np.interp(
            self._cell_bearings,
            np.append(np.unwrap(bearings), bearings[0] + TAU),
            np.arange(len(bearings) + 1),
        )
        self._before = place.astype(int)
        self._after = (self._before + 1) % len(bearings)
        self._share = place - self._before
        # At or beyond the end of an arc, a minimum cannot be told from a slope.
        closed = array.shape == "ring"
        self._visible = closed | ((place > 0.5) & (place < len(bearings) - 1.5))
        self._ceiling = max(polarity * limit for limit in array.limits)
        self._significant = SIGMAS * array.noise + 1e-9
        self._window = 2 * round(DOMINANCE / self._width) + 1
        outward = np.arange(round(REACH / self._width) + 1)
        self._offsets = np.stack([-outward, outward])
        self._once = np.where(self._offsets == 0, 0.5, 1.0)  # the centre is on both sides

    def __call__(self, values: Floats) -> Trace:
        if np.isnan(values).any():
            values = np.nan_to_num(bridge_gaps(values), nan=self._ceiling)
        before = values.take(self._before, axis=1)
        image = before + self._share * (values.take(self._after, axis=1) - before)
        lowest = minimum_filter1d(image, self._window, mode="wrap")
        # Of equal neighbours, only the first counts.
        first = image < np.concatenate([image[:, -1:], image[:, :-1]], axis=1)
        frames, cells = np.nonzero(
            (image == lowest) & first & (image < self._ceiling) & self._visible
        )

        around = (cells[:, None, None] + self._offsets) % image.shape[1]
        floor = image[frames, cells]
        rise = image[frames[:, None, None], around] - floor[:, None, None]
        rim = np.maximum.accumulate(rise, axis=2)
        height = rim[:, :, -1].min(axis=1)

        level = np.maximum(DEPTH * height, self._significant)
        water = np.maximum(level[:, None, None] - rim, 0.0) * self._once
        offset = (water * self._offsets).sum(axis=(1, 2)) / water.sum(axis=(1, 2))
        flat = rim < self._significant
        value = floor + (rise * flat).sum(axis=(1, 2)) / flat.sum(axis=(1, 2))

        real = height > self._significant
        bearings = self._cell_bearings[cells] + offset * self._width
        return Trace(frames[real], cells[real], value[real], on_circle(bearings[real]))
