"""Everything that the stages tell each other. Each field of `Board` is also a ROS topic."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from ssh_bootstrap.core.maps import MapModel, Order, Stride, Whereabouts
from ssh_bootstrap.core.models import (
    CausalModel,
    DynamicModel,
    FeatureModel,
    Knowledge,
    Model,
    MotorModel,
    SensoryModel,
    StaticModel,
)
from ssh_bootstrap.core.samples import Command, Episode, Features, Sample
from ssh_bootstrap.core.schema import Schema

StageName = Literal["sensory", "motor", "control", "mapping", "ready", "stuck"]

# Each is built on the one before.
MODELS = (
    "sensory_model",
    "motor_model",
    "feature_model",
    "static_model",
    "dynamic_model",
    "causal_model",
)
NOTHING_RETRACTED = [0] * len(MODELS)
# The stage, by the number of models in force.
STAGES: tuple[StageName, ...] = ("sensory", "motor", "control", "control", "control", "mapping")


class Repair(Schema):
    seconds: float
    stage: StageName  # the one that learning went back to
    cause: str


class Progress(Schema):
    stage: StageName = "sensory"
    reached: dict[StageName, float] = Field(default_factory=dict)
    confidence: float = 0.0  # of the stage's draft
    reason: str | None = None
    # For each model, the step before which fits and experience are void.
    retracted: list[int] = Field(default_factory=NOTHING_RETRACTED.copy)
    repairs: list[Repair] = Field(default_factory=list)
    doubted: int | None = None  # the step at which a self-test was last called for
    blocked: bool = False  # and whether that was because the robot made no headway


POWER_ON = Progress()


class Activity(Schema):
    behavior: str = "wander"
    action: str | None = None  # the one that is running
    actions: list[str] = Field(default_factory=list)  # those that could be picked now
    manual: bool = False  # somebody else picks the actions


@dataclass
class Board:
    """The latest of each. A value is never changed in place, only replaced."""

    raw_sense: Sample | None = None
    features: Features | None = None
    raw_motor: Command | None = None
    episode: Episode | None = None
    activity: Activity | None = None
    progress: Progress | None = None
    sensory_model: SensoryModel | None = None
    motor_model: MotorModel | None = None
    feature_model: FeatureModel | None = None
    static_model: StaticModel | None = None
    dynamic_model: DynamicModel | None = None
    causal_model: CausalModel | None = None
    stride: Stride | None = None
    order: Order | None = None
    map_model: MapModel | None = None
    whereabouts: Whereabouts | None = None

    def __post_init__(self) -> None:
        # Every stage asks for the knowledge at every step, and it seldom changes.
        self._sources: tuple[object, ...] = ()
        self._knowledge, self._since = Knowledge(), 0

    def knowledge(self, step: float = math.inf) -> Knowledge:
        """The models in force at a step: settled before it, on parents that are in force.

        Taking effect a step late makes the run independent of the order in which stages hear.
        """
        chain = (
            self.sensory_model,
            self.motor_model,
            self.feature_model,
            self.static_model,
            self.dynamic_model,
        )
        before, self._sources = self._sources, (chain, self.progress)
        if self._sources != before:
            self._knowledge = self._in_force(chain, math.inf)
            self._since = max((model.revision for model in self._knowledge if model), default=-1)
        return self._knowledge if self._since < step else self._in_force(chain, step)

    def _in_force(self, chain: Sequence[Model | None], step: float) -> Knowledge:
        models: list[Model] = []
        revision = 0
        retracted = self.progress.retracted if self.progress else NOTHING_RETRACTED
        for model in chain:
            if not model or model.confidence < 1 or model.parent != revision:
                break
            revision = model.revision
            if not retracted[len(models)] <= revision < step:
                break
            models.append(model)
        return Knowledge(*models)  # type: ignore[arg-type]

    def draft(self, knowledge: Knowledge) -> Model | None:
        """The latest fit of the model that comes next, whether or not it is settled."""
        depth = knowledge.depth
        model: Model | None = getattr(self, MODELS[depth])
        void = self.progress.retracted[depth] if self.progress else 0
        fresh = model and model.parent == knowledge.revision and model.revision >= void
        return model if fresh else None

    def stage(self) -> StageName:
        return STAGES[self.knowledge().depth]

    def mapping_since(self) -> int:
        """The step at which the map was last retracted."""
        return self.progress.retracted[-1] if self.progress else 0

    def map(self) -> MapModel | None:
        """The map, if it rests on the behaviours that are in force."""
        model, dynamic = self.map_model, self.knowledge().dynamic
        fresh = model and dynamic and model.parent == dynamic.revision
        return model if model and fresh and model.revision >= self.mapping_since() else None

    def located(self) -> Whereabouts | None:
        """The whereabouts, unless they are on a map that has since been retracted."""
        return self.whereabouts if self.map() else None

    def views(self) -> CausalModel | None:
        """The causal model, if it rests on the behaviours that are in force."""
        causal, dynamic = self.causal_model, self.knowledge().dynamic
        fresh = causal and dynamic and causal.parent == dynamic.revision
        return causal if causal and fresh and causal.revision >= self.mapping_since() else None
