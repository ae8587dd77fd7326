"""The default method: the paper's hierarchy, with estimators that need far less experience."""

import numpy as np

from ssh_bootstrap.agent.method import Method
from ssh_bootstrap.causal.views import robust_mismatch
from ssh_bootstrap.control.behaviors import Babble, Wander
from ssh_bootstrap.control.dynamic import fit_dynamic
from ssh_bootstrap.control.laws import SteeringLaws
from ssh_bootstrap.control.monitor import Monitor
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.policies import Policy
from ssh_bootstrap.control.probes import PROBE, Probe
from ssh_bootstrap.control.static import fit_static
from ssh_bootstrap.core.models import Knowledge, Model, MotorModel
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.features.basins import Basins
from ssh_bootstrap.features.generators import standard_generators
from ssh_bootstrap.sensorimotor.babbling import Babbler
from ssh_bootstrap.sensorimotor.layout import differs, fit_layout
from ssh_bootstrap.sensorimotor.primitives import fit_primitives

# The share of long commands, by the models known: circles show the layout, many short commands show
# the motors, and long runs reach the walls that a state variable needs.
CIRCLING = (0.5, 0.0, 0.3)


class Babbling(Policy):
    """Once there is a guess at the primitives it favours them: a motion shows best alone."""

    def __init__(self, babbler: Babbler) -> None:
        super().__init__({"wander": Babble(babbler)})
        self._babbler = babbler

    def advise(self, draft: Model) -> None:
        if isinstance(draft, MotorModel) and draft.confidence > 0.2:
            self._babbler.favour(draft.primitives)


def explorer(
    dimensions: Dimensions,
    knowledge: Knowledge,
    rng: np.random.Generator,
    babbler: type[Babbler] = Babbler,
) -> Policy:
    if not knowledge.static:
        policy = Babbling(babbler(dimensions, rng, circling=CIRCLING[min(knowledge.depth, 2)]))
        if knowledge.motor:
            policy.advise(knowledge.motor)
        return policy
    plant = Plant(knowledge, dimensions.period)
    return Policy({PROBE: Probe(plant, SteeringLaws), "wander": Wander(plant, SteeringLaws, rng)})


FAST = Method(
    sensory=fit_layout,
    motor=fit_primitives,
    static=fit_static,
    dynamic=fit_dynamic,
    generators=standard_generators(Basins),
    explorer=explorer,
    laws=SteeringLaws,
    matcher=robust_mismatch,
    filtered=True,
    patience=600.0,
    memory=600.0,
    supersedes=differs,
    monitor=Monitor,
    maps=True,
)
