"""What drives the robot while each model is being learned."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ssh_bootstrap.control.behaviors import Babble, Behavior, Home, Wander
from ssh_bootstrap.control.laws import Drive
from ssh_bootstrap.control.paths import OpenLoopFollow, Turn
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.policies import Policy
from ssh_bootstrap.core.models import Knowledge
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Dimensions, Features
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.dynamic import OPEN_LOOP, target_model
from ssh_bootstrap.paper.laws import PaperLaws, drive_of
from ssh_bootstrap.paper.motion import representative_vectors
from ssh_bootstrap.sensorimotor.signals import Signals

WHIM = 0.1  # how often it wanders although something else is applicable (figure 24)


class Held:
    """Draws a command, keeps it for so many steps, and draws again."""

    def __init__(self, draw: Callable[[], Floats], steps: int) -> None:
        self._draw, self._steps = draw, steps
        self._age = 0

    def __call__(self, _sense: Floats) -> Floats:
        if self._age % self._steps == 0:
            self._command = self._draw()
        self._age += 1
        return self._command


class PerturbedFollow(OpenLoopFollow):
    """Figure 15: the base action, plus a small turn whose sign is drawn again every few seconds."""

    def __init__(
        self, plant: Plant, direction: int, constants: Constants, rng: np.random.Generator
    ) -> None:
        super().__init__(plant, partial(PaperLaws, constants=constants), direction)
        self._draw = partial(_pick, constants.perturbation * np.array([[1.0], [-1.0]]), rng)
        self._steps = max(1, round(plant.steps(constants.perturbation_seconds)))

    def init(self, now: Features) -> None:
        super().init(now)
        self._perturbation = Held(self._draw, self._steps)

    def steer(self, now: Features) -> Drive:
        return drive_of(self.plant, self.direction, self._perturbation(now.sample.sense).item())


class AtRandom(Policy):
    """Any applicable behaviour. Paths come first, as only they teach anything; wandering, last."""

    def __init__(self, behaviors: dict[str, Behavior], rng: np.random.Generator) -> None:
        super().__init__(behaviors)
        self._rng = rng

    def choose(self, now: Features, last: str | None) -> str:
        *purposeful, wander = self.applicable(now)
        if not purposeful or self._rng.random() < WHIM:
            return wander
        choices = [name for name in purposeful if name in OPEN_LOOP] or purposeful
        return choices[self._rng.integers(len(choices))]


def explorer(
    dimensions: Dimensions, knowledge: Knowledge, rng: np.random.Generator, constants: Constants
) -> Policy:
    """Random vectors, then representative ones, then primitives, then open-loop behaviours."""
    if knowledge.static:
        plant = Plant(knowledge._replace(dynamic=target_model(constants)), dimensions.period)
        return _open_loop(plant, constants, rng)
    draw: Callable[[], Floats]
    if knowledge.motor:
        primitives = Signals(knowledge.motor).vectors
        draw = partial(_pick, np.vstack([primitives, -primitives]), rng)
    elif knowledge.sensory:
        draw = partial(_pick, representative_vectors(dimensions.n_motors, constants.vectors), rng)
    else:
        draw = partial(_uniform, dimensions.n_motors, rng)
    return Policy({"wander": Babble(Held(draw, dimensions.steps(constants.hold_seconds)))})


def _uniform(size: int, rng: np.random.Generator) -> Floats:
    return rng.uniform(-1.0, 1.0, size)


def _pick(vectors: Floats, rng: np.random.Generator) -> Floats:
    return np.asarray(vectors[rng.integers(len(vectors))].clip(-1.0, 1.0))


def _open_loop(plant: Plant, constants: Constants, rng: np.random.Generator) -> Policy:
    laws = partial(PaperLaws, constants=constants)
    behaviors: dict[str, Behavior] = {
        **{name: PerturbedFollow(plant, way, constants, rng) for name, way in OPEN_LOOP.items()},
        "turn+": Turn(plant, laws, 1),
        "turn-": Turn(plant, laws, -1),
        "home": Home(plant, laws),
        "wander": Wander(plant, laws, rng),
    }
    return AtRandom(behaviors, rng)
