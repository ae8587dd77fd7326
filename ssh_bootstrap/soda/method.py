"""SODA as a bundle: the default's senses and motors, and no control law above them."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from ssh_bootstrap.agent import fast
from ssh_bootstrap.agent.method import Configurable, Method
from ssh_bootstrap.control.policies import Policy
from ssh_bootstrap.core.models import Knowledge
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.core.schema import Schema
from ssh_bootstrap.soda.body import Body, Routine, Scripted
from ssh_bootstrap.soda.climbing import CLIMBS
from ssh_bootstrap.soda.options import Options, explored
from ssh_bootstrap.soda.states import SECONDS_PER_UNIT, fit_slopes, fit_states, mismatch

TURN_SECONDS, RUN_SECONDS, RETREAT_SECONDS = (0.3, 3.0), (1.0, 10.0), (1.0, 2.0)
LIVELY = 0.25  # it waits long enough for a robot whose senses change for this share of the time


class Settings(Schema):
    units: int = Field(default=30, ge=4, le=400)  # the most distinctive states
    climb: Literal["model", "sampling"] = "model"


class Roam(Scripted):
    """A turn and a straight run, each of a random length, to show the gas what there is."""

    distinctive = False

    def __init__(self, body: Body, rng: np.random.Generator) -> None:
        self._body, self._rng = body, rng

    def routine(self, sense: Floats) -> Routine:
        body, rng = self._body, self._rng
        for turning, seconds in ((True, TURN_SECONDS), (False, RUN_SECONDS)):
            moves = [m for name, m in body.moves.items() if name.startswith("turn") == turning]
            command, stall = body.command(moves[rng.integers(len(moves))]), body.stall(sense)
            for _ in range(body.dimensions.steps(rng.uniform(*seconds))):
                if stall(sense := (yield command)):
                    # Turning against a wall would draw the prototypes, and so every climb, to it.
                    for _ in range(body.dimensions.steps(rng.uniform(*RETREAT_SECONDS))):
                        sense = yield -command
                    break
        return sense


def explorer(dimensions: Dimensions, knowledge: Knowledge, rng: np.random.Generator) -> Policy:
    if not knowledge.motor:
        return fast.explorer(dimensions, knowledge, rng)
    return Policy({"wander": Roam(Body(knowledge.motor, dimensions), rng)})


def soda_method(settings: Settings) -> Method:
    patience = max(fast.FAST.patience, settings.units * SECONDS_PER_UNIT / LIVELY)
    return replace(
        fast.FAST,
        static=partial(fit_states, units=settings.units),
        dynamic=fit_slopes,
        generators=(),
        explorer=explorer,
        laws=None,
        options=partial(Options, climb=CLIMBS[settings.climb]),
        explored=explored,
        matcher=mismatch,
        filtered=False,
        patience=patience,
        memory=patience,
        monitor=None,
        maps=False,
    )


SODA = Configurable(Settings, soda_method)
