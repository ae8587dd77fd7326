"""The local minima of an image, at its own elements (section 4.1.1)."""

import numpy as np
from scipy.spatial.distance import cdist

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.features.language import Trace

GRID_NEIGHBOURS = 4


class StrictMinima:
    """Elements below all their neighbours. A plateau, as at maximum range, has none."""

    def __init__(self, array: SensorArray, _polarity: int) -> None:
        self._positions = positions = np.array(array.positions)
        if array.shape == "grid":
            self._neighbours = cdist(positions, positions).argsort()[:, 1 : GRID_NEIGHBOURS + 1]
        else:
            self._neighbours = (np.arange(len(positions))[:, None] + [-1, 1]) % len(positions)

    def __call__(self, values: Floats) -> Trace:
        frames, elements = np.nonzero(values < values.take(self._neighbours, axis=1).min(axis=2))
        return Trace(frames, elements, values[frames, elements], self._positions[elements])
