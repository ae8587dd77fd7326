"""The whole learner in one process."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ssh_bootstrap.agent.board import STAGES, Board
from ssh_bootstrap.agent.executor import BehaviorExecutor
from ssh_bootstrap.agent.keeper import SavedModel
from ssh_bootstrap.agent.mapper import Mapper
from ssh_bootstrap.agent.stage import Setup, find_method
from ssh_bootstrap.agent.status import status_of
from ssh_bootstrap.agent.supervisor import Supervisor
from ssh_bootstrap.agent.wiring import WIRING
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import PathLike
from ssh_bootstrap.core.numeric import Floats, is_outside
from ssh_bootstrap.core.samples import Dimensions, Sample
from ssh_bootstrap.core.schema import parse


class Agent:
    """Learns to use a robot, knowing only how many numbers go in and out and how often.

    The same seed and the same senses give the same run. A call that raises ValueError has
    changed nothing. Without `maps` it stops at views, whatever its method.
    """

    def __init__(
        self,
        n_senses: int,
        n_motors: int,
        period: float = 0.1,
        seed: int = 0,
        method: str = "fast",
        *,
        maps: bool = True,
    ) -> None:
        sizes = {"n_senses": n_senses, "n_motors": n_motors, "period": period}
        self.dimensions = parse(Dimensions, sizes, "Agent")
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"Agent: seed must be a whole number from 0, not {seed!r}")
        self.method, self.seed = method, int(seed)
        self.steps = 0
        self.board = Board()
        parts = find_method(method)
        setup = Setup(self.dimensions, parts if maps else replace(parts, maps=False), self.seed)
        self._stages = [wiring.stage(setup) for wiring in WIRING.values()]
        self._executor = next(s for s in self._stages if isinstance(s, BehaviorExecutor))
        self._mapper = next(s for s in self._stages if isinstance(s, Mapper))
        self._supervisor = next(s for s in self._stages if isinstance(s, Supervisor))
        self._sent: Floats = np.zeros(self.dimensions.n_motors)

    def step(self, sense: ArrayLike, applied: ArrayLike | None = None) -> Floats:
        """Take a sense vector (0..1, NaN for no reading) and return a motor vector (-1..1).

        `applied` is what the motors were sent since the last sense, if not what was returned.
        """
        senses = _vector("sense", sense, self.dimensions.n_senses)
        if is_outside(senses):
            raise InputError("sense: values must lie in 0..1, or be NaN for no reading")
        sent = self._sent
        if applied is not None:
            sent = _vector("applied", applied, self.dimensions.n_motors)
            if not np.abs(sent).max() <= 1:
                raise InputError("applied: values must lie in -1..1")

        self.board.raw_sense = Sample(self.steps, senses, sent)
        for stage in self._stages:
            stage.step(self.board)
        self.steps += 1
        assert self.board.raw_motor
        self._sent = self.board.raw_motor.motor
        return self._sent.copy()

    def status(self) -> dict[str, Any]:
        """What has been learned and what the robot is doing, ready for JSON."""
        return status_of(self.board) | {"actions": self.actions()}

    def actions(self) -> list[str]:
        """The actions of section 7 that `act` would take now; none while a picked one runs."""
        return self._executor.offered(self.board)

    def act(self, action: str) -> None:
        """From now on `step` runs this action to its end, then stands still.

        "pause" stops at the next view instead, and "resume" lets the agent choose again.
        """
        self._executor.request(self.board, action)

    def go_to(self, place: int | str | None) -> None:
        """From now on `step` drives to the place, by id or name, then stands still.

        None cancels. `status()["goal"]` says how it goes.
        """
        self._mapper.go_to(self.board, place)

    def name_place(self, place: int | str, name: str) -> None:
        self._mapper.name(self.board, place, name)

    def forget(self, stage: str) -> None:
        """Erase what was learned from this stage on, and learn it again."""
        if stage not in STAGES:
            raise InputError(f"cannot forget '{stage}'; give sensory, motor, control or mapping")
        self._supervisor.retract(self.board, self.steps, STAGES.index(stage), "asked to forget")
        self._mapper.forget(self.board)

    def snapshot(self) -> SavedModel:
        return SavedModel.of(self.board, self.dimensions, self.method, self.seed, self.steps)

    def save(self, path: PathLike) -> None:
        """Write every settled model and the map, atomically."""
        self.snapshot().save(path)

    def export_map(self, path: PathLike) -> None:
        """Write the places and paths as GraphML."""
        self.snapshot().export_map(path)

    @classmethod
    def load(cls, path: PathLike, method: str | None = None) -> "Agent":
        """An agent that carries on from a saved model.

        A file never causes an import: a user's own method must be named again, as `method`.
        """
        return cls.restore(SavedModel.load(path, method=method))

    @classmethod
    def restore(cls, saved: SavedModel, maps: bool = True) -> "Agent":
        agent = cls(**dict(saved.dimensions), seed=saved.seed, method=saved.method, maps=maps)
        agent.board, agent.steps = saved.board(), saved.steps
        return agent


def _vector(name: str, values: ArrayLike, size: int) -> Floats:
    try:
        vector = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name}: expected {size} numbers") from None
    if vector.shape != (size,):
        raise InputError(f"{name}: expected {size} numbers, not shape {vector.shape}")
    return vector
