"""Rays and distances against line segments. Points are complex numbers, x + iy."""

import math

import numpy as np
from numpy.typing import NDArray

from ssh_bootstrap.core.numeric import Floats

Points = NDArray[np.complex128]

CELL = 0.5  # metres; positions in one cell share their list of nearby segments


class Walls:
    def __init__(self, starts: Points, ends: Points) -> None:
        real = starts != ends
        self.starts, self.ends = starts[real], ends[real]
        self._along = self.ends - self.starts
        self._nearby: dict[tuple[int, int, float], tuple[Points, Points]] = {}

    def clearance(self, point: complex) -> float:
        """The distance to the nearest wall."""
        return float(self._distances(point).min())

    def cast(self, origin: complex, directions: Points, reach: float) -> Floats:
        """How far each unit direction runs before a wall; `reach` if it meets none by then."""
        starts, ends = self._within(origin, reach)
        a, b = starts - origin, ends - origin
        # Scaled by the triangle's area, the ray's coordinates in the basis (a, b) are both
        # positive just when it hits, and then sum to one over the distance.
        area = (a.conj() * b).imag + 1e-300
        across = directions.conj()
        along_a = ((b / area)[:, None] * across).imag
        along_b = ((a / -area)[:, None] * across).imag
        nearness = (along_a + along_b) * (np.minimum(along_a, along_b) >= -1e-9)
        ranges: Floats = 1.0 / nearness.max(axis=0, initial=1.0 / reach)
        return ranges

    def _within(self, point: complex, reach: float) -> tuple[Points, Points]:
        key = (math.floor(point.real / CELL), math.floor(point.imag / CELL), reach)
        if key not in self._nearby:
            centre = complex(key[0] + 0.5, key[1] + 0.5) * CELL
            near = self._distances(centre) <= reach + CELL
            self._nearby[key] = self.starts[near], self.ends[near]
        return self._nearby[key]

    def _distances(self, point: complex) -> Floats:
        offset = point - self.starts
        share = (offset / self._along).real.clip(0.0, 1.0)
        return np.asarray(np.abs(offset - share * self._along))
