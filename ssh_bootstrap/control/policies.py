"""Which behaviour runs next, when nobody else is choosing."""

import math

import numpy as np

from ssh_bootstrap.control.behaviors import Behavior, Home, MakeLaws, Wander
from ssh_bootstrap.control.paths import ClosedLoopFollow, Path, Turn
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.probes import SELF_TEST, SelfTest
from ssh_bootstrap.core.models import Model
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.core.samples import Features

MAX_FUMBLES = 7  # actions in a row that lead along no path
# An island with corners shows only in the turning, and branching walls can wind over one turn.
ISLAND_TURNS = 2.3


class Policy:
    """Named behaviours in order of preference. The last must always be applicable."""

    def __init__(self, behaviors: dict[str, Behavior]) -> None:
        self.behaviors = behaviors

    def advise(self, draft: Model) -> None:
        """Hear of the latest unsettled model, in case it suggests better experiments."""

    def blocked(self) -> None:
        """Hear that something unseen is holding the robot back."""

    def applicable(self, now: Features) -> list[str]:
        return [name for name, behavior in self.behaviors.items() if behavior.app(now) > 0]

    def begin(self, action: str, now: Features) -> Behavior:
        self.behaviors[action].init(now)
        return self.behaviors[action]

    def choose(self, now: Features, last: str | None) -> str:
        """`last` is the behaviour that has just ended, if one has."""
        return self.applicable(now)[0]


class Repertoire(Policy):
    """The learned behaviours, which are the actions of section 7."""

    def __init__(self, plant: Plant, make_laws: MakeLaws, rng: np.random.Generator) -> None:
        self._plant = plant
        self.wander = Wander(plant, make_laws, rng)
        super().__init__(
            {
                "follow+": ClosedLoopFollow(plant, make_laws, 1),
                "follow-": ClosedLoopFollow(plant, make_laws, -1),
                "turn+": Turn(plant, make_laws, 1),
                "turn-": Turn(plant, make_laws, -1),
                "home": Home(plant, make_laws),
                SELF_TEST: SelfTest(plant, make_laws),
                "wander": self.wander,
            }
        )

    def blocked(self) -> None:
        self.wander.turn_back = True


class Tour(Repertoire):
    """Follow a contour round, always turning the same way at its corners. It makes no map.

    An island is left after a lap or two. The contour that encloses the robot is followed for ever.
    """

    def __init__(self, plant: Plant, make_laws: MakeLaws, rng: np.random.Generator) -> None:
        super().__init__(plant, make_laws, rng)
        self._chosen: Behavior | None = None
        # With a choice of sides either turn will do, but a lone side needs the one that is short.
        lone = len(plant.sides) == 1
        self._way = -1 if lone and wrap(plant.sides[0] - plant.ahead) * plant.spin < 0 else 1
        self._fumbles = 0
        self._winding = 0.0  # the turning away from corners since it joined this contour

    def choose(self, now: Features, last: str | None) -> str:
        name = self._next(now, last)
        self._chosen = self.behaviors[name]
        return name

    def _next(self, now: Features, last: str | None) -> str:
        self._fumbles += 1
        island = False
        if isinstance(path := self._chosen, Path):
            cornerward = self._way * math.copysign(1.0, self._plant.spin) * path.turned
            self._winding = min(0.0, self._winding + cornerward)
            island = cornerward < -TAU or self._winding < -ISLAND_TURNS * TAU
            if isinstance(path, ClosedLoopFollow):
                margins = TAU if abs(path.turned) > TAU else 1.0  # a lap round a speck is no path
                if path.travelled * self._plant.speed > margins * self._plant.margin:
                    self._fumbles = 0
        if island or self.wander.turn_back or self._fumbles > MAX_FUMBLES:
            self._fumbles, self._winding = 0, 0.0
            return "wander"
        applicable = self.applicable(now)
        turn = "turn+" if self._way > 0 else "turn-"
        on_path = last in ("follow+", turn, "home", SELF_TEST)
        order = ("follow+", turn, "home") if on_path else ("home", "follow+", turn)
        return next(
            (name for name in order if name in applicable and not name == last == "home"), "wander"
        )
