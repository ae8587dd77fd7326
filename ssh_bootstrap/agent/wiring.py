"""The stages in order, with the fields of the board that each reads and writes.

`Agent` and the ROS nodes are both built from this table.
"""

from typing import NamedTuple

from ssh_bootstrap.agent.board import MODELS
from ssh_bootstrap.agent.executor import BehaviorExecutor
from ssh_bootstrap.agent.feature_generator import FeatureGenerator
from ssh_bootstrap.agent.mapper import Mapper
from ssh_bootstrap.agent.modelers import ActionModelLearner, MotorModeler, SensoryModeler
from ssh_bootstrap.agent.stage import Stage
from ssh_bootstrap.agent.supervisor import Supervisor
from ssh_bootstrap.agent.view_abstractor import ViewAbstractor


class Wiring(NamedTuple):
    stage: type[Stage]
    reads: tuple[str, ...]  # besides the models, which every stage may read
    writes: tuple[str, ...]

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(name for name in (*MODELS, *self.reads) if name not in self.writes)


WIRING = {
    "sensory_modeler": Wiring(SensoryModeler, ("progress", "raw_sense"), ("sensory_model",)),
    "motor_modeler": Wiring(MotorModeler, ("progress", "raw_sense"), ("motor_model",)),
    "feature_generator": Wiring(
        FeatureGenerator, ("progress", "raw_sense"), ("feature_model", "features")
    ),
    "action_model_learner": Wiring(
        ActionModelLearner, ("progress", "episode", "raw_sense"), ("static_model", "dynamic_model")
    ),
    "behavior_executor": Wiring(
        BehaviorExecutor,
        ("progress", "map_model", "order", "features"),
        ("episode", "stride", "activity", "raw_motor"),
    ),
    "view_abstractor": Wiring(ViewAbstractor, ("progress", "episode"), ("causal_model",)),
    "mapper": Wiring(Mapper, ("progress", "stride"), ("map_model", "whereabouts", "order")),
    "supervisor": Wiring(
        Supervisor, ("activity", "map_model", "whereabouts", "raw_sense"), ("progress",)
    ),
}
