"""Which behaviour runs next, when nobody else is choosing."""

import math

import numpy as np

from ssh_bootstrap.control.behaviors import Behavior, Home, MakeLaws, Wander
from ssh_bootstrap.control.paths import ClosedLoopFollow, Path, Turn
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.probes import SELF_TEST, SelfTest
from ssh_bootstrap.core.models import Model
from ssh_bootstrap.core.numeric import TAU
from ssh_bootstrap.core.samples import Features

MAX_FUMBLES = 7  # actions in a row that lead along no path


class Policy:
    """Named behaviours in order of preference. The last must always be applicable."""

    def __init__(self, behaviors: dict[str, Behavior]) -> None:
        self.behaviors = behaviors

    def advise(self, draft: Model) -> None:
        """Hear of the latest unsettled model, in case it suggests better experiments."""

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
        self._wander = Wander(plant, make_laws, rng)
        super().__init__(
            {
                "follow+": ClosedLoopFollow(plant, make_laws, 1),
                "follow-": ClosedLoopFollow(plant, make_laws, -1),
                "turn+": Turn(plant, make_laws, 1),
                "turn-": Turn(plant, make_laws, -1),
                "home": Home(plant, make_laws),
                SELF_TEST: SelfTest(plant, make_laws),
                "wander": self._wander,
            }
        )
        self._chosen: Behavior | None = None
        self._fumbles = 0
        self._winding = 0.0  # the turning away from corners since it joined this contour

    def choose(self, now: Features, last: str | None) -> str:
        name = self._next(now, last)
        self._chosen = self.behaviors[name]
        return name

    def _next(self, now: Features, last: str | None) -> str:
        self._fumbles += 1
        least = 1.0  # margins of travel that count as progress
        if last == SELF_TEST:
            # What twice looks like a fault, and is none, is better left behind.
            self._fumbles, least = self._fumbles + MAX_FUMBLES // 2, 4.0
        if isinstance(path := self._chosen, Path):
            cornerward = math.copysign(1.0, self._plant.spin) * path.turned
            self._winding = min(0.0, self._winding + cornerward)
            if isinstance(path, ClosedLoopFollow):
                least = TAU if abs(path.turned) > TAU else least  # a lap round a speck is none
                if path.travelled * self._plant.speed > least * self._plant.dynamic.margin:
                    self._fumbles = 0
        if self._fumbles > MAX_FUMBLES or self._winding < -1.05 * TAU:
            self._fumbles, self._winding = 0, 0.0
            self._wander.turn_back = last == SELF_TEST
            return "wander"
        applicable = self.applicable(now)
        on_path = last in ("follow+", "turn+", "home", SELF_TEST)
        order = ("follow+", "turn+", "home") if on_path else ("home", "follow+", "turn+")
        return next(
            (name for name in order if name in applicable and not name == last == "home"), "wander"
        )
