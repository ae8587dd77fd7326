"""Range readings as drivers really send them, put in fixed bins with one meaning for each value.

Afterwards a finite value is a distance above zero, +inf is nothing in range, and NaN is unknown.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ssh_bootstrap.core.numeric import TAU, Floats, Ints, wrap

ERROR_CODES_BELOW = 0.02  # metres; drivers report a failed beam as zero or a few millimetres
EDGE = 0.013  # of a bin; it keeps round angles off the edges, where rounding would pick the side


def interpret(ranges: ArrayLike, range_min: float = 0.0, range_max: float = 0.0) -> Floats:
    """Metres, with every way of saying "no return" made far, near or unknown.

    A limit of zero is taken as undeclared. -inf, REP 117's "too close", becomes the least range.
    """
    metres = np.array(ranges, dtype=float)
    too_close = np.isneginf(metres)
    metres[metres < ERROR_CODES_BELOW] = np.nan
    if range_max > max(range_min, 0.0):
        # Limits and readings are rounded to 32 bits, and not always alike.
        metres[metres >= range_max * (1 - 1e-6)] = np.inf
    metres[too_close] = max(ERROR_CODES_BELOW, range_min)
    return metres


class Scan(NamedTuple):
    """Beams at their declared angles, in radians, with ranges as `interpret` gives them."""

    angles: Floats
    ranges: Floats
    limit: float = np.inf  # the declared greatest range, if there is one

    @classmethod
    def of(
        cls,
        ranges: ArrayLike,
        angle_min: float,
        angle_increment: float,
        range_min: float = 0.0,
        range_max: float = 0.0,
    ) -> "Scan":
        """From the fields of a LaserScan."""
        metres = interpret(ranges, range_min, range_max)
        if not (len(metres) and np.isfinite([angle_min, angle_increment]).all()):
            raise ValueError("the scan has no beams, or angles that are not finite")
        angles = angle_min + angle_increment * np.arange(len(metres), dtype=float)
        return cls(angles, metres, range_max if range_max > max(range_min, 0.0) else np.inf)


class Bins(NamedTuple):
    """Equal sectors of a full turn, the first centred on angle zero.

    They stay put while the beam count and the first angle change from scan to scan.
    """

    size: int

    @classmethod
    def fitting(cls, scan: Scan, most: int) -> "Bins":
        """As many as `most`, but no more than a sparse scan has beams to a turn."""
        step = abs(scan.angles[-1] - scan.angles[0]) / max(len(scan.angles) - 1, 1)
        return cls(max(1, round(TAU / max(step, TAU / most))))

    def angles(self) -> Floats:
        """Of each bin's centre, in [-pi, pi)."""
        return wrap(TAU / self.size * np.arange(self.size, dtype=float))

    def holding(self, angles: Floats) -> Ints:
        return np.floor(angles * self.size / TAU + 0.5 + EDGE).astype(np.intp) % self.size

    def nearest(self, scan: Scan) -> Floats:
        """Each bin's least range, which keeps a chair leg. A bin with no known beam is NaN."""
        least = np.full(self.size, np.nan)
        np.fmin.at(least, self.holding(scan.angles), scan.ranges)
        return least

    def mean(self, scan: Scan) -> Floats:
        """The mean of each bin's returns, which is less noisy; as `nearest` where it has none."""
        returned = np.isfinite(scan.ranges)
        index = self.holding(scan.angles[returned])
        counts = np.bincount(index, minlength=self.size)
        totals = np.bincount(index, scan.ranges[returned], self.size)
        return np.where(counts > 0, totals / np.maximum(counts, 1), self.nearest(scan))


def scale(ranges: Floats, reach: float) -> Floats:
    """Senses in 0..1, where 1 is `reach` or further. Unknown stays NaN.

    Take `reach` from the readings or the room: `range_max` may be 0, or 100 m on a 3.5 m lidar.
    """
    return np.minimum(ranges / reach, 1.0)
