"""SODA's actions, as options: `app` is the initiation set, `output` the policy, `done` the end."""

from collections import Counter

import numpy as np

from ssh_bootstrap.causal.states import States
from ssh_bootstrap.control.policies import Policy
from ssh_bootstrap.core.models import CausalModel, Knowledge
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Dimensions, Features
from ssh_bootstrap.soda.body import Body, Routine, Scripted
from ssh_bootstrap.soda.climbing import Climb, Hill

LONGEST_TURN_SECONDS, LONGEST_RUN_SECONDS = 4.0, 30.0
CLEARLY = 0.97  # a new winner's distance as a share of the old one's, so that noise is not enough
FAMILIAR = 0.7


class Option(Scripted):
    """Follow a primitive until another unit wins, then climb to that unit's prototype."""

    def __init__(self, name: str, options: "Options") -> None:
        self._name, self._options = name, options

    def app(self, now: Features) -> float:
        return float(self._options.stalled != self._name)

    def routine(self, sense: Floats) -> Routine:
        options, turning = self._options, self._name.startswith("turn")
        body, states = options.body, options.states
        self.label, options.stalled = "turn" if turning else "wander", None
        command, stall = body.command(body.moves[self._name]), body.stall(sense)
        start = states.winner(sense)
        seconds = LONGEST_TURN_SECONDS if turning else LONGEST_RUN_SECONDS
        for _ in range(body.dimensions.steps(seconds)):
            sense = yield command
            distances = states.distances(sense)
            if distances.min() < CLEARLY * distances[start]:
                break
            if stall(sense):
                options.stalled = self._name
                break
        sense = yield from body.coast(sense)
        self.label, unit = "home", states.winner(sense)
        return (yield from options.climb(body, Hill(states, unit, options.slopes[unit]), sense))


class Options(Policy):
    """Left to itself, it takes the action that it has tried least in the present state."""

    def __init__(
        self, dimensions: Dimensions, knowledge: Knowledge, rng: np.random.Generator, climb: Climb
    ) -> None:
        assert knowledge.motor
        assert knowledge.dynamic
        self.body, self.states = Body(knowledge.motor, dimensions), States.of(knowledge)
        self.slopes, self.climb = np.array(knowledge.dynamic.slopes), climb
        self.stalled: str | None = None  # the last action, if something stopped it
        self._rng = rng
        self._tried: Counter[tuple[int, str]] = Counter()
        super().__init__({name: Option(name, self) for name in self.body.moves})

    def choose(self, now: Features, last: str | None) -> str:
        unit = self.states.winner(now.sample.sense)
        name = min(self.applicable(now), key=lambda a: self._tried[unit, a] + self._rng.uniform())
        self._tried[unit, name] += 1
        return name


def explored(model: CausalModel) -> float:
    """1 once few of the actions taken were the only try of that action in that state.

    That share is the Good-Turing estimate of the chance that the next is a first try.
    """
    tries: Counter[tuple[int, str]] = Counter()
    for schema in model.schemas:
        tries[schema.start, schema.action] += schema.count
    repeated = sum(count for count in tries.values() if count > 1)
    return min(1.0, repeated / (FAMILIAR * max(tries.total(), 2 * len(model.views))))
