"""Puts a ring or arc on evenly spaced cells, so that a turn is a shift."""

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Floats, bearings_of

CELLS = 72


class Resampler:
    """It bridges dead elements and uneven gaps."""

    def __init__(self, array: SensorArray) -> None:
        self.elements = bearings = bearings_of(array.positions)
        turn = np.append(np.unwrap(bearings), bearings[0] + TAU)
        place = np.interp(bearings[0] + TAU / CELLS * np.arange(CELLS), turn, np.arange(len(turn)))
        self._before = place.astype(int)
        self._after = (self._before + 1) % len(bearings)
        self._share = place - self._before
        self.visible = (array.shape == "ring") | ((place > 0.5) & (place < len(bearings) - 1.5))

    def __call__(self, values: Floats) -> Floats:
        before = values.take(self._before, axis=1)
        return np.asarray(before + self._share * (values.take(self._after, axis=1) - before))
