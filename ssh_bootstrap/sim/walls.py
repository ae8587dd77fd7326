"""Line segments, and which of them are near a point. Points are complex numbers, x + iy."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np

from ssh_bootstrap.core.numeric import Bools, Floats, Points

T = TypeVar("T")

CELL = 0.5  # metres; positions in one cell share their list of nearby segments
CORNER = 0.71 * CELL  # from its centre
BLOCK = 8  # cells along the side of a block, whose list each of its cells picks from
KEPT = 512  # lists, so that a long run in a large map takes no more memory than a short one
NEARBY = 1.0


class Walls:
    """A `one_sided` segment has solid ground on its right, so is seen only from its left."""

    def __init__(self, starts: Points, ends: Points, one_sided: Bools) -> None:
        real = starts != ends
        self.starts, self.ends, self._one_sided = starts[real], ends[real], one_sided[real]
        self._nearby = Nearby(self.starts, self.ends, NEARBY, lambda a, b, _: (a, b))

    def bounds(self) -> tuple[complex, complex]:
        """The lower left and upper right corners of a box round them all."""
        points = np.concatenate([self.starts, self.ends])
        x, y = points.real, points.imag
        return complex(x.min(), y.min()), complex(x.max(), y.max())

    def clearance(self, point: complex, most: float = math.inf) -> float:
        """The distance to the nearest wall, or `most` if that is less, which can be quicker."""
        near = np.minimum.reduce(_distances(point, *self._nearby(point)), initial=most)
        return float(
            near if near <= NEARBY else _distances(point, self.starts, self.ends).min(initial=most)
        )

    def are_clear_of(self, here: complex, there: complex) -> bool:
        """Whether none crosses the line from one point to the other."""
        onward = (there - here).conjugate()
        a, b = (self.starts - here) * onward, (self.ends - here) * onward
        across = (a.imag > 0) != (b.imag > 0)
        along = (a.conj() * b).imag[across] / (b - a).imag[across]
        return not ((along > 0) & (along < abs(onward) ** 2)).any()

    def faces(self) -> tuple[Points, Points]:
        """The starts and ends of every side that can be seen, each from its left."""
        back = ~self._one_sided
        return np.append(self.starts, self.ends[back]), np.append(self.ends, self.starts[back])


class Nearby(Generic[T]):
    """For a point, what `prepare` makes of the segments in reach of its cell, and of its centre."""

    def __init__(
        self,
        starts: Points,
        ends: Points,
        reach: float,
        prepare: Callable[[Points, Points, complex], T],
    ) -> None:
        @lru_cache(KEPT // BLOCK)
        def in_block(x: int, y: int) -> tuple[Points, Points]:
            side = BLOCK * CELL
            near = _distances(complex(x + 0.5, y + 0.5) * side, starts, ends) <= reach + side
            return starts[near], ends[near]

        @lru_cache(KEPT)
        def in_cell(x: int, y: int) -> T:
            centre, (a, b) = complex(x + 0.5, y + 0.5) * CELL, in_block(x // BLOCK, y // BLOCK)
            near = _distances(centre, a, b) <= reach + CORNER
            return prepare(a[near], b[near], centre)

        self._in_cell = in_cell

    def __call__(self, point: complex) -> T:
        return self._in_cell(math.floor(point.real / CELL), math.floor(point.imag / CELL))


def _distances(point: complex, starts: Points, ends: Points) -> Floats:
    offset, along = point - starts, ends - starts
    share = np.minimum(np.maximum((offset / along).real, 0.0), 1.0)
    return np.asarray(np.abs(offset - share * along))
