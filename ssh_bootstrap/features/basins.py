"""Local minima of a noisy one-dimensional image, located between its elements."""

import cmath
from collections.abc import Iterable

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Floats, bearings_of, bridge_gaps
from ssh_bootstrap.features.language import Foci, Focus

DOMINANCE = TAU / 14  # a minimum is the lowest value this far to either side
REACH = TAU / 6  # and its basin is looked at this far
SIGMAS = 4.0  # a rise of this many deviations is not noise
DEPTH = 0.15  # the share of the basin's height whose centroid is the position

Side = list[tuple[int, float]]  # from an element outward, one way: the others, with their bearings


def far_end(polarity: int) -> float:
    """The end of the scale, once maxima are negated."""
    return 1.0 if polarity > 0 else 0.0


def without_dropouts(values: Floats, polarity: int) -> Floats:
    """Where several neighbours have no reading, nothing is near."""
    return bridge_gaps(values, 3 + values.shape[1] // 36, far_end(polarity))


class Basins:
    """Finds each minimum's value, as the mean of its floor, and position, as its centroid.

    The image runs straight from each element to the next, which bridges dead ones and uneven gaps.
    """

    def __init__(self, array: SensorArray, polarity: int) -> None:
        self._polarity = polarity
        self._significant = SIGMAS * array.noise_near(polarity) + 1e-9
        self._ceiling = min(max(polarity * limit for limit in array.limits), far_end(polarity))
        bearings = bearings_of(array.positions)
        count, turned = len(bearings), (bearings - bearings[0]) % TAU
        # At the end of an arc, a minimum cannot be told from a slope.
        self._ends = () if array.shape == "ring" else (0, count - 1)
        # Only the lowest element of a block can be a minimum.
        _, starts, sizes = np.unique(turned // DOMINANCE, return_index=True, return_counts=True)
        self._starts = starts[None]
        self._blocks = starts[:, None] + np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)

        # Three times round, so that no side has to wrap.
        laps = np.add.outer(bearings[0] + [-TAU, 0.0, TAU], turned).ravel()
        self._laps = [(index % count, bearing) for index, bearing in enumerate(laps.tolist())]
        middle, halfway = np.arange(count, 2 * count), (laps[1:] + laps[:-1]) / 2
        # One element on each side would not show which way a sparse array's basin leans.
        firsts = np.minimum(halfway.searchsorted(laps[middle] - REACH), middle - 2)
        lasts = np.maximum(halfway.searchsorted(laps[middle] + REACH), middle + 2)
        self._spans = np.column_stack([firsts, middle, lasts]).tolist()

    def __call__(self, values: Floats) -> Foci:
        images = without_dropouts(values, self._polarity)
        lowest = images.take(self._blocks, axis=1).argmin(axis=2) + self._starts
        return [self._minima(images[k].tolist(), lowest[k].tolist()) for k in range(len(images))]

    def _minima(self, image: list[float], lowest: list[int]) -> list[Focus]:
        minima = []
        for element in lowest:
            if (floor := image[element]) < self._ceiling and element not in self._ends:
                before, after = image[element - 1], image[(element + 1) % len(image)]
                # Of equal neighbours, only the first counts.
                if floor < before and floor <= after and (minimum := self._basin(image, element)):
                    minima.append(minimum)
        return minima

    def _basin(self, image: list[float], element: int) -> Focus | None:
        (first, middle, last), laps = self._spans[element], self._laps
        floor, centre, significant = image[element], laps[middle][1], self._significant
        sides = laps[first:middle][::-1], laps[middle + 1 : last + 1]
        left, left_end = _ridge(image, floor, centre, sides[0])
        right, right_end = _ridge(image, floor, centre, sides[1])
        height, highest = (left, right) if left < right else (right, left)
        narrowest = left_end if left_end < right_end else right_end
        # Behind a low ridge it may be a ripple on a slope, unless nothing about it is lower.
        if narrowest <= DOMINANCE or (height if narrowest < REACH else highest) <= significant:
            return None
        # The level must clear the noise, but not spill over into the next basin.
        level = DEPTH * height
        if level < significant:
            level = min(max(height, significant / 2), significant)
        return self._flood(image, floor, centre, sides, level)

    def _flood(
        self, image: list[float], floor: float, centre: float, sides: Iterable[Side], level: float
    ) -> Focus:
        """The mean of the readings that are within noise of the floor, and the water's centroid."""
        water = moment = rises = 0.0
        flat = 2  # the lowest counts for both sides
        for side in sides:
            start, depth = centre, level
            for element, end in side:
                rise = image[element] - floor
                if rise < 0.0:
                    break
                # A hollow behind a ripple counts as no deeper than the ripple.
                further = level - rise if level - rise < depth else depth
                if further <= 0.0:
                    end, further = start + (end - start) * depth / (depth - further), 0.0
                elif level - further < self._significant:
                    rises, flat = rises + rise, flat + 1
                width = abs(end - start)
                water += width * 3.0 * (depth + further)
                moment += width * (depth * (2.0 * start + end) + further * (start + 2.0 * end))
                if further == 0.0:
                    break
                start, depth = end, further
        return floor + rises / flat, cmath.rect(1.0, moment / water if water else centre)


def _ridge(image: list[float], floor: float, centre: float, side: Side) -> tuple[float, float]:
    """How high the image rises, and the angle at which it falls into a deeper basin, or TAU."""
    top, last, start = floor, floor, centre
    for element, end in side:
        value = image[element]
        if value < floor:
            crossing = start + (end - start) * (last - floor) / (last - value)
            return top - floor, abs(crossing - centre)
        if value > top:
            top = value
        last, start = value, end
    return top - floor, TAU
