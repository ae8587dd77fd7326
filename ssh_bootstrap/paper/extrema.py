"""The local minima of an image, at its own elements (section 4.1.1)."""

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.features.language import Foci


class StrictMinima:
    """Elements of a ring below both their neighbours. A plateau, as at maximum range, has none."""

    def __init__(self, array: SensorArray, _polarity: int) -> None:
        self._positions = [complex(*position[:2]) for position in array.positions]
        count = len(self._positions)
        self._neighbours = np.add.outer(np.arange(count), [-1, 1]) % count

    def __call__(self, values: Floats) -> Foci:
        frames, elements = np.nonzero(values < values.take(self._neighbours, axis=1).min(axis=2))
        foci: Foci = [[] for _ in range(len(values))]
        for frame, element in zip(frames.tolist(), elements.tolist(), strict=True):
            foci[frame].append((values.item(frame, element), self._positions[element]))
        return foci
