"""The image, read as how much room there is in each direction."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter1d

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Bools, Floats, bearings_of, wrap

SECTORS = 48  # evenly round from straight ahead
REACH = 6.0  # margins; further out, the learned scale of distance is too rough
NEAR = 1.5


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
        polarity = plant.variable.polarity
        self._values = np.linspace(0.0, 1.0, 1025)
        distances = polarity * np.array([plant.ruler.distance(v) for v in self._values.tolist()])
        target = polarity * plant.ruler.distance(plant.dynamic.target)
        self._distances = 1.0 + (distances - target) / plant.dynamic.margin
        self.noise = plant.noise / plant.ruler.gain(plant.dynamic.target) / plant.dynamic.margin
        furthest = self._distance(np.array(array.limits)).max()
        self._reach = min(REACH, 0.95 * furthest - 3 * self.noise)

    def distances(self, sense: Floats) -> Floats:
        """Along each element; NaN for no reading."""
        return self._distance(sense[self._channels])

    def sectors(self, distances: Floats, turned: float) -> list[float]:
        """`turned` is how far the robot has turned since those distances were true."""
        sector = np.round((self._bearings - turned) * SECTORS / TAU).astype(int) % SECTORS
        nearest = np.full(SECTORS, np.nan)
        np.fmin.at(nearest, sector, np.maximum(distances, 0.1))
        room = np.where(nearest >= self._reach, -self._reach, nearest)
        return list(np.nan_to_num(room).round(2).tolist())

    def is_solid(self, distances: Floats, bearing: float) -> bool:
        """Whether something is really near that way, and is not only a tracker's memory."""
        return bool((self._around(distances, bearing) < NEAR).any())

    def shows(self, distances: Floats, bearing: float, distance: float) -> bool:
        """Whether something is there that is near enough to be measured."""
        errors = np.abs(self._around(distances, bearing) - distance)
        return distance < self._reach and bool((errors < 0.3).any())

    def _around(self, distances: Floats, bearing: float) -> Floats:
        spread = max(TAU / 16, TAU / len(distances))
        return distances[np.abs(wrap(self._bearings - bearing)) < spread]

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
        """Whether much of what was near is no longer there."""
        near = before < NEAR
        count = np.count_nonzero(near)
        enough = max(2.0, 0.45 * count) if count > 0.2 * len(near) else len(near)
        further = before + 0.6 + 5 * self.noise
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
