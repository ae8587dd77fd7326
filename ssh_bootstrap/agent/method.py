"""A method is a bundle of the parts that differ between ways of learning."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np

from ssh_bootstrap.causal.views import Matcher
from ssh_bootstrap.control.behaviors import MakeLaws
from ssh_bootstrap.control.monitor import Monitor
from ssh_bootstrap.control.policies import Policy
from ssh_bootstrap.core.models import (
    CausalModel,
    DynamicModel,
    Knowledge,
    MotorModel,
    SensoryModel,
    StaticModel,
)
from ssh_bootstrap.core.samples import Dimensions, Experience
from ssh_bootstrap.core.schema import S
from ssh_bootstrap.features.language import Generator

MakePolicy = Callable[[Dimensions, Knowledge, np.random.Generator], Policy]


@dataclass(frozen=True)
class Method:
    """An estimator is a pure function; its model's confidence is the rule for stopping."""

    sensory: Callable[[Experience, Knowledge], SensoryModel]
    motor: Callable[[Experience, Knowledge], MotorModel]
    static: Callable[[Experience, Knowledge, Sequence[Generator]], StaticModel]
    dynamic: Callable[[Experience, Knowledge, Sequence[Generator]], DynamicModel]
    generators: Sequence[Generator]
    # What drives until the dynamic model is known. It is made anew whenever knowledge grows.
    explorer: MakePolicy
    laws: MakeLaws | None  # none, if it has `options` instead
    matcher: Matcher
    filtered: bool  # trackers blend each reading with the static model's prediction
    patience: float  # robot-seconds that a stage may take before it is stuck
    memory: float  # robot-seconds of history that the estimators get
    # Whether a settled sensory model gives way to a later fit, if learning above it drags on.
    supersedes: Callable[[SensoryModel, SensoryModel], bool] | None = None
    # Watches for faults once the behaviours are in use; it is given the step period.
    monitor: Callable[[Knowledge, float], Monitor] | None = None
    maps: bool = False  # it goes on from views to a map, if its image is a ring or an arc
    # Its own actions, in place of the behaviours that are built on `laws`.
    options: MakePolicy | None = None
    # For one that makes no map: how well its schemas cover what there is. At 1 it is ready.
    explored: Callable[[CausalModel], float] | None = None


@dataclass(frozen=True)
class Configurable(Generic[S]):
    """A method that is built from the settings after its name."""

    settings: type[S]
    build: Callable[[S], Method]
