"""Which behaviour runs next, when nobody else is choosing."""

import math

import numpy as np

from ssh_bootstrap.control.behaviors import Behavior, Home, MakeLaws, Wander
from ssh_bootstrap.control.paths import ClosedLoopFollow, Turn
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.numeric import TAU
from ssh_bootstrap.core.samples import Features

MAX_FUMBLES = 7  # actions in a row that lead along no path
REAL_PATH_SECONDS = 1.5


class Policy:
    """Named behaviours in order of preference. The last must always be applicable."""

    def __init__(self, behaviors: dict[str, Behavior]) -> None:
        self.behaviors = behaviors

    def applicable(self, now: Features) -> list[str]:
        return [name for name, behavior in self.behaviors.items() if behavior.app(now) > 0]

    def choose(self, now: Features, last: str | None) -> str:
        """`last` is the behaviour that has just ended, if one has."""
        return self.applicable(now)[0]


class Tour(Policy):
    """Follow a contour round, always turning the same way at its corners.

    An island is left after one lap. The contour that encloses the robot is followed for ever.
    """

    def __init__(self, plant: Plant, make_laws: MakeLaws, rng: np.random.Generator) -> None:
        self._plant = plant
        self._follow = ClosedLoopFollow(plant, make_laws, 1)
        super().__init__(
            {
                "follow+": self._follow,
                "follow-": ClosedLoopFollow(plant, make_laws, -1),
                "turn+": Turn(plant, make_laws, 1),
                "turn-": Turn(plant, make_laws, -1),
                "home": Home(plant, make_laws),
                "wander": Wander(plant, make_laws, rng),
            }
        )
        self._fumbles = 0
        self._winding = 0.0  # the turning away from corners since it joined this contour

    def choose(self, now: Features, last: str | None) -> str:
        self._fumbles += 1
        corner_sense = math.copysign(1.0, self._plant.spin)
        if last == "follow+":
            self._winding = min(0.0, self._winding + corner_sense * self._follow.turned)
            if self._follow.seconds(now) > REAL_PATH_SECONDS:
                self._fumbles = 0
        elif last == "turn+":
            self._winding = min(0.0, self._winding + TAU / 4)
        if self._fumbles > MAX_FUMBLES or self._winding < -1.05 * TAU:
            self._fumbles, self._winding = 0, 0.0
            return "wander"
        applicable = self.applicable(now)
        on_path = last in ("follow+", "turn+", "home")
        order = ("follow+", "turn+", "home") if on_path else ("home", "follow+", "turn+")
        return next((name for name in order if name in applicable), "wander")
