"""The image, read as how much room there is in each direction."""

from bisect import bisect
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Bools, Floats, bearings_of, wrap

SECTORS = 48  # evenly round from straight ahead
REACH = 6.0  # margins; further out, the learned scale of distance is too rough
NEAR = 1.5
GONE = 0.6  # margins by which a reading must leap, for what it met to have gone
DIRECTIONS = np.exp(1j * TAU * np.arange(SECTORS) / SECTORS)
WAY_OUT = 0.5, 2.5  # the stretch of a straight line on which its clearance counts


def way_out(sight: list[float]) -> tuple[complex, float]:
    """The direction, from straight ahead, that keeps furthest from things; and how far it keeps."""
    room = np.array(sight)
    things = (room * DIRECTIONS)[room > 0, None] / DIRECTIONS
    clearances = np.abs(things - things.real.clip(*WAY_OUT)).min(axis=0, initial=REACH)
    seen = maximum_filter1d(np.abs(room), SECTORS // 8 + 1, mode="wrap") > 0
    best = (clearances * seen).argmax()
    return complex(DIRECTIONS[best]), float(clearances[best])


class Scene(NamedTuple):
    distances: Floats
    walls: Bools  # the elements that fall on those that the robot stands beside


class Sight:
    """A sector holds the distance to what is there, or minus the distance seen to be clear.

    It is 0 where no element looks. The robot follows walls at a distance of 1.
    """

    def __init__(self, plant: Plant, array: SensorArray) -> None:
        self._channels = np.array(array.channels)
        self._bearings = bearings_of(array.positions) - plant.ahead
        polarity = plant.polarity
        self._values = np.linspace(0.0, 1.0, 1025)
        distances = polarity * np.array([plant.ruler.distance(v) for v in self._values.tolist()])
        target = polarity * plant.ruler.distance(plant.dynamic.target)
        self._distances = 1.0 + (distances - target) / plant.margin
        self.noise = plant.noise / plant.ruler.gain(plant.dynamic.target) / plant.margin
        furthest = self._distance(np.array(array.limits)).max()
        self._reach = min(REACH, 0.95 * float(furthest) - 3 * self.noise)
        self._polarity, self._unseen = polarity, np.full(SECTORS, np.nan)
        self._few = max(2, len(self._channels) // 12)
        self._leap = np.array(GONE / np.abs(np.gradient(self._distances, self._values)).max())
        # The elements in order of bearing, three times round, so that no span of them has to wrap.
        order = np.argsort(wrap(self._bearings))
        self._order = np.tile(order, 3)
        self._round = np.add.outer([-TAU, 0.0, TAU], wrap(self._bearings)[order]).ravel().tolist()

    def distances(self, sense: Floats) -> Floats:
        """Along each element; NaN for no reading."""
        return self._distance(sense.take(self._channels))

    def sectors(self, distances: Floats, turned: float) -> list[float]:
        """`turned` is how far the robot has turned since those distances were true."""
        sector = np.rint((self._bearings - turned) * (SECTORS / TAU)).astype(int) % SECTORS
        nearest = self._unseen.copy()
        np.fmin.at(nearest, sector, np.maximum(distances, 0.1))
        reach = self._reach
        return [r if r < reach else -reach if r >= reach else 0.0 for r in nearest.tolist()]

    def is_solid(self, distances: Floats, bearing: float) -> bool:
        """Whether something is really near that way, and is not only a tracker's memory."""
        return any(distance < NEAR for distance in self._around(distances, bearing))

    def shows(self, distances: Floats, bearing: float, distance: float) -> bool:
        """Whether something is there that is near enough to be measured."""
        return distance < self._reach and any(
            abs(other - distance) < 0.3 for other in self._around(distances, bearing)
        )

    def _around(self, distances: Floats, bearing: float) -> list[float]:
        spread = TAU / min(16, len(distances))
        span = slice(bisect(self._round, bearing - spread), bisect(self._round, bearing + spread))
        return list(distances.take(self._order[span]).tolist())

    def scene(self, distances: Floats, bearings: list[float]) -> Scene:
        """What it sees while it stands beside the walls at these bearings."""
        aside = np.abs(wrap(self._bearings[:, None] - np.array(bearings))).min(axis=1)
        return Scene(np.minimum(distances, self._reach), (aside < TAU / 8) & (distances < NEAR))

    def has_shifted(self, scene: Scene, distances: Floats) -> bool:
        """Whether its walls have moved, which nobody can hide, or more than somebody could fill."""
        changes = np.abs(np.minimum(distances, self._reach) - scene.distances) - 4 * self.noise
        moved = np.count_nonzero(changes[scene.walls] > 0.06)
        return bool(
            moved > 0.35 * np.count_nonzero(scene.walls)
            or np.count_nonzero(changes > 0.3) > 0.33 * len(changes)
        )

    def has_gone(self, before: Floats, after: Floats) -> bool:
        """Whether much of what was near in one sense vector is no longer there in the next."""
        rises = after - before if self._polarity > 0 else before - after
        if np.count_nonzero(rises > self._leap) <= self._few:
            return False
        before, after = self.distances(before), self.distances(after)
        near = before < NEAR
        count = np.count_nonzero(near)
        enough = max(2.0, 0.45 * count) if count > 0.2 * len(near) else len(near)
        further = before + GONE + 5 * self.noise
        if np.count_nonzero(near & (after > further)) <= enough:
            return False
        # Rays slip in and out between the bars of a shelf, but their neighbours still meet them.
        around = minimum_filter1d(
            np.nan_to_num(after, nan=np.inf), 3 + len(near) // 12, mode="wrap"
        )
        return bool(np.count_nonzero(near & (around > further)) > enough)

    def carried_round(self, before: Floats, after: Floats, guess: float) -> float:
        """How much further than the guess the image has gone round, up to a third of a turn."""
        errors = np.arange(-SECTORS // 3, SECTORS // 3 + 1) * TAU / SECTORS
        before, after = np.fmin(before, self._reach), np.fmin(after, self._reach)
        bearings = self._bearings + guess + errors[:, None]
        mismatch = np.abs(np.interp(bearings, self._bearings, after, period=TAU) - before)
        return float(errors[mismatch.mean(axis=1).argmin()])

    def _distance(self, values: Floats) -> Floats:
        return np.asarray(np.interp(values, self._values, self._distances))
