"""People who walk about, and turn aside from walls and from the robot."""

import cmath

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Floats, Points
from ssh_bootstrap.sim.walls import Walls

RADIUS = 0.2
SPEED = 0.5
PERSONAL_SPACE = 0.2  # the gap that they keep from the robot


class People:
    def __init__(self, starts: list[complex], walls: Walls, rng: np.random.Generator) -> None:
        self.positions = starts
        self._headings = rng.uniform(0, TAU, len(starts)).tolist()
        self._walls, self._rng = walls, rng

    def walk(self, seconds: float, robot: complex, radius: float) -> None:
        for index, here in enumerate(self.positions):
            self._headings[index] += self._rng.normal(0.0, 0.3 * seconds**0.5)
            there = here + cmath.rect(SPEED * seconds, self._headings[index])
            crowding = abs(there - robot) < min(RADIUS + radius + PERSONAL_SPACE, abs(here - robot))
            if crowding or self._walls.clearance(there, RADIUS) < RADIUS:
                self._headings[index] = self._rng.uniform(0, TAU)
            else:
                self.positions[index] = there

    def clearance(self, point: complex) -> float:
        return min(abs(position - point) for position in self.positions) - RADIUS

    def cast(self, origin: complex, directions: Points) -> Floats:
        """How far each ray runs before a person; infinity if it meets none."""
        local = (np.array(self.positions) - origin)[:, None] * directions.conj()
        chord = RADIUS**2 - local.imag**2
        ranges = local.real - np.sqrt(np.abs(chord))
        return np.asarray(np.where((chord > 0) & (ranges > 0), ranges, np.inf).min(axis=0))
