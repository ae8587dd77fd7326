"""Where an episode starts and where it is rewarded. The learner is told neither."""

import cmath
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.evaluation.contours import contours_of
from ssh_bootstrap.sim.simulator import Simulator

REACH = 0.5  # metres from the goal at which it is reached
CLEARANCE = 0.35  # of the default goal, beyond the body
DISTANCE = 4.0  # from the start to the default goal, as nearly as the room allows
SCATTER, ASKEW = 0.1, np.radians(10)  # of one start from the next


class Task(NamedTuple):
    start: complex
    heading: float
    goal: complex

    @classmethod
    def of(cls, simulator: Simulator, goal: tuple[float, float] | None) -> "Task":
        """By default the goal is a corner, where every kind of action can go."""
        start = simulator.position
        if goal is None:
            contours = contours_of(simulator.walls, simulator.radius + CLEARANCE, start)
            if not contours:
                raise InputError("the room is too tight for the default goal; give one")
            spots = np.concatenate([contour.corners for contour in contours])
            spots = spots if len(spots) else contours[0].points
            spot = complex(spots[np.abs(np.abs(spots - start) - DISTANCE).argmin()])
        elif simulator.world.is_free(*goal):
            spot = complex(*goal)
        else:
            raise InputError(f"goal: {goal} is outside the room or inside an obstacle")
        return cls(start, simulator.heading, spot)

    def put_back(self, simulator: Simulator, rng: np.random.Generator) -> None:
        """Near the start, so that no fixed sequence of actions is a solution."""
        room = min(SCATTER, simulator.walls.clearance(self.start) - simulator.radius)
        simulator.put(
            self.start + cmath.rect(rng.uniform(0, room), rng.uniform(0, cmath.tau)),
            self.heading + rng.uniform(-ASKEW, ASKEW),
        )

    def is_reached(self, simulator: Simulator) -> bool:
        to_goal = self.goal - simulator.position
        if not 0 < (distance := abs(to_goal)) < REACH:
            return not distance
        # Not through a wall.
        sight = simulator.walls.cast(simulator.position, np.array([to_goal / distance]), 2 * REACH)
        return bool(sight[0] >= distance)
