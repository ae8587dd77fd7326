"""A simulated robot that has bootstrapped itself, driven one option at a time."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from pydantic import Field

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.agent.executor import PAUSE
from ssh_bootstrap.agent.keeper import SavedModel
from ssh_bootstrap.agent.stage import find_method
from ssh_bootstrap.causal.states import States
from ssh_bootstrap.causal.views import MAX_VIEWS
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import PathLike
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.schema import Schema, parse
from ssh_bootstrap.evaluation.trial import Trial
from ssh_bootstrap.gym.task import Task
from ssh_bootstrap.sim.robot import Robot, load_robot
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import World, load_world
from ssh_bootstrap.soda.body import Body

BEHAVIORS = ("follow+", "follow-", "turn+", "turn-", "home", "wander")
SECONDS = 180.0  # of an episode
HALT_SECONDS = 2.0  # for the motors to stop between episodes

Info = dict[str, Any]


class NoActionsError(InputError):
    """The robot got stuck before it had learned any."""


class Settings(Schema):
    seed: int = Field(ge=0)
    goal: tuple[float, float] | None
    seconds: float = Field(gt=0)


class SshBootstrapEnv(gymnasium.Env[np.int64, np.int64]):
    """An observation is a view, or 0 for none. The reward is 1 at the goal, and otherwise 0.

    An action takes `info["seconds"]`. One that `info["action_mask"]` rules out stands still for
    a step. With `primitives`, an action is one step of a primitive, between the same states.
    """

    def __init__(
        self,
        world: PathLike | World = "t",
        robot: PathLike | Robot = "tank",
        method: str | None = None,
        primitives: bool = False,
        model: PathLike | SavedModel | None = None,
        seed: int = 0,
        goal: tuple[float, float] | None = None,
        seconds: float = SECONDS,
        render_mode: None = None,
    ) -> None:
        if render_mode is not None:
            raise InputError(f"render_mode: there is none to choose, so not {render_mode!r}")
        settings = parse(Settings, {"seed": seed, "goal": goal, "seconds": seconds}, "SshBootstrap")
        self._world = world if isinstance(world, World) else load_world(world)
        self._robot = robot if isinstance(robot, Robot) else load_robot(robot)
        self._seed, self._harness = settings.seed, self._robot.harness()
        dimensions = self._robot.dimensions()
        self._limit = dimensions.steps(settings.seconds)
        self.simulator = Simulator(self._world, self._robot, self._seed)
        self.task = Task.of(self.simulator, settings.goal)

        if model is None:
            method = method or ("soda" if primitives else "fast")
            self.agent = Agent(**dict(dimensions), seed=self._seed, method=method)
        elif isinstance(model, SavedModel):
            self.agent = Agent.restore(model)
        else:
            self.agent = Agent.restore(SavedModel.load(model, dimensions, method))
        self.learned = self._bootstrap()

        knowledge = self.agent.board.knowledge()
        self._states = States(knowledge.gas) if knowledge.gas else None
        self._commands: dict[str, Floats] = {}
        self.actions = list(BEHAVIORS)
        if options := find_method(self.agent.method).options:
            self.actions = list(options(dimensions, knowledge, np.random.default_rng()).behaviors)
        if primitives:
            if not (knowledge.motor and self._states):
                raise InputError("primitives need distinctive states; use the method soda")
            body = Body(knowledge.motor, dimensions)
            self._commands = {name: body.command(move) for name, move in body.moves.items()}
        self.action_space = Discrete(len(self.actions))
        views = len(self._states.prototypes) if self._states else MAX_VIEWS
        self.observation_space = Discrete(1 + views)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[np.int64, Info]:
        """Views keep their numbers from one episode to the next."""
        super().reset(seed=seed)
        if seed is not None:
            self.simulator = Simulator(self._world, self._robot, self._seed)
        for _ in range(self.agent.dimensions.steps(HALT_SECONDS)):
            self.simulator.drive(np.zeros(self.agent.dimensions.n_motors))
        self.task.put_back(self.simulator, self.np_random)

        views = self.agent.board.views()
        # A repair that began in an episode is abandoned with it.
        if views and views.parent == self.learned.board().knowledge().revision:
            self.learned = self.learned.but(
                causal_model=views.but(current=None), steps=self.agent.steps
            )
        self.agent = Agent.restore(
            self.learned.but(seed=int(self.np_random.integers(2**31))), maps=False
        )
        self.agent.act(PAUSE)
        self._read()
        self.agent.step(self._sense)
        self._steps, self._reached = 0, False
        return self._observe(), self._info(0)

    def step(self, action: np.int64) -> tuple[np.int64, float, bool, bool, Info]:
        if not self.action_space.contains(action):
            raise InputError(f"action: expected 0 to {len(self.actions) - 1}, not {action!r}")
        name, began = self.actions[action], self._steps
        if self._commands:
            self._drive(self._commands[name])
        else:
            if name in self.agent.actions():
                self.agent.act(name)
            self._drive(self.agent.step(self._sense))
            while not (self._reached or self._is_cut_short() or self._is_idle()):
                self._drive(self.agent.step(self._sense))
        truncated = self._is_cut_short() and not self._reached
        info = self._info(self._steps - began)
        return self._observe(), float(self._reached), self._reached, truncated, info

    def _bootstrap(self) -> SavedModel:
        """Let the agent learn until it has actions."""
        trial, board = Trial(self.simulator, self.agent), self.agent.board
        while not board.knowledge().dynamic:
            trial.step()
            if board.progress and board.progress.reason:
                raise NoActionsError(f"stuck in the {board.progress.reason}")
        return self.agent.snapshot().but(map_model=None)

    def _read(self) -> None:
        self._sense = self._harness.sense(self.simulator.read())

    def _drive(self, command: Floats) -> None:
        self.simulator.drive(self._harness.motors(command))
        self._read()
        self._steps += 1
        self._reached = self.task.is_reached(self.simulator)

    def _is_idle(self) -> bool:
        activity = self.agent.board.activity
        return not (activity and activity.action)

    def _is_cut_short(self) -> bool:
        return self._steps >= self._limit

    def _observe(self) -> np.int64:
        if self._states:
            return np.int64(1 + self._states.winner(self._sense))
        views = self.agent.board.views()
        return np.int64(views.current or 0 if views else 0)

    def _info(self, steps: int) -> Info:
        offered = self._commands or self.agent.actions()
        return {
            "action_mask": np.array([name in offered for name in self.actions], dtype=np.int8),
            "seconds": steps * self.agent.dimensions.period,
        }
