"""Rays and distances against line segments. Points are complex numbers, x + iy."""

import math

import numpy as np
from numpy.typing import NDArray

from ssh_bootstrap.core.numeric import Floats

Points = NDArray[np.complex128]

CELL = 0.5  # metres; positions in one cell share their list of nearby segments
NEARBY = 1.0


class Walls:
    def __init__(self, starts: Points, ends: Points) -> None:
        real = starts != ends
        self.starts, self.ends = starts[real], ends[real]
        self._nearby: dict[tuple[int, int, float], tuple[Points, Points]] = {}

    def bounds(self) -> tuple[complex, complex]:
        """The lower left and upper right corners of a box round them all."""
        points = np.concatenate([self.starts, self.ends])
        x, y = points.real, points.imag
        return complex(x.min(), y.min()), complex(x.max(), y.max())

    def clearance(self, point: complex) -> float:
        """The distance to the nearest wall."""
        near = _distances(point, *self._within(point, NEARBY)).min(initial=np.inf)
        return float(near if near <= NEARBY else _distances(point, self.starts, self.ends).min())

    def cast(
        self, origin: complex, directions: Points, reach: float, glancing: float = 0.0
    ) -> Floats:
        """How far each unit direction runs before a wall; `reach` if it meets none by then.

        A ray is lost, too, where the cosine of its incidence is below `glancing`.
        """
        starts, ends = self._within(origin, reach)
        a, b = starts - origin, ends - origin
        # In the basis (a, b), a ray's coordinates are both positive just when it hits, and then
        # sum to one over the distance.
        area = (a.conj() * b).imag + 1e-100
        rays = directions.view(float).reshape(-1, 2).T
        along_a = (-1j * b / area).view(float).reshape(-1, 2) @ rays
        along_b = (1j * a / area).view(float).reshape(-1, 2) @ rays
        nearness = (along_a + along_b) * (np.minimum(along_a, along_b) >= -1e-9)
        nearest: Floats = nearness.max(axis=0, initial=1.0 / reach)
        if glancing and len(area):
            height = np.abs(area / (b - a))[nearness.argmax(axis=0)]
            nearest[nearest * height < glancing] = 1.0 / reach
        return 1.0 / nearest

    def _within(self, point: complex, reach: float) -> tuple[Points, Points]:
        key = (math.floor(point.real / CELL), math.floor(point.imag / CELL), reach)
        if key not in self._nearby:
            centre = complex(key[0] + 0.5, key[1] + 0.5) * CELL
            near = _distances(centre, self.starts, self.ends) <= reach + CELL
            self._nearby[key] = self.starts[near], self.ends[near]
        return self._nearby[key]


def _distances(point: complex, starts: Points, ends: Points) -> Floats:
    offset, along = point - starts, ends - starts
    return np.asarray(np.abs(offset - (offset / along).real.clip(0.0, 1.0) * along))
