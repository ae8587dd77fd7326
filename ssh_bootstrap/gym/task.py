"""Where an episode starts and where it is rewarded. The learner is told neither."""

import cmath
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.evaluation.contours import contours_of
from ssh_bootstrap.sim.simulator import Simulator

REACH = 0.5  # metres from the goal at which it is reached
CLEARANCE = 0.35  # of the default goal, beyond the body
DISTANCE = 4.0  # from the start to the default goal, as nearly as the corners allow
DETOUR = 1.5  # by which a corner in sight may miss that distance and still be preferred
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
            walls = simulator.walls
            contours = contours_of(walls, simulator.radius + CLEARANCE, start)
            contours = contours or contours_of(walls, walls.clearance(start) / 2, start)
            corners = [complex(corner) for contour in contours for corner in contour.corners]
            spot = min(
                corners or map(complex, contours[0].points),
                key=lambda at: (
                    abs(abs(at - start) - DISTANCE) + DETOUR * (not walls.are_clear_of(start, at))
                ),
            )
        elif simulator.world.is_free(*goal):
            spot = complex(*goal)
        else:
            raise InputError(f"goal: {goal} is outside the room or inside an obstacle")
        if abs(spot - start) < REACH + SCATTER:
            raise InputError(
                f"goal: within reach of the start, ({start.real:.2f}, {start.imag:.2f})"
            )
        return cls(start, simulator.heading, spot)

    def put_back(self, simulator: Simulator, rng: np.random.Generator) -> None:
        """Near the start, so that no fixed sequence of actions is a solution."""
        room = min(SCATTER, simulator.walls.clearance(self.start) - simulator.radius)
        simulator.put(
            self.start + cmath.rect(rng.uniform(0, room), rng.uniform(0, cmath.tau)),
            self.heading + rng.uniform(-ASKEW, ASKEW),
        )

    def is_reached(self, simulator: Simulator) -> bool:
        here = simulator.position
        return abs(self.goal - here) < REACH and simulator.walls.are_clear_of(here, self.goal)
