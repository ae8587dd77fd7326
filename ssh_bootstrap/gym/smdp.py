"""Tabular learning over options, whose durations differ (Sutton, Precup and Singh 1999)."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.numeric import Floats

DISCOUNT = 0.95  # a second
TRACE = 0.9
VIEW_RATE, HABIT_RATE = 0.3, 0.1
# Values start here and fade until a reward is found, so that what has been tried least is tried.
OPTIMISM = 0.02
PERSISTENCE = 1.3  # favours the last action, or that would undo each move with the next
EPSILON = 0.01
LEAST = 1e-30


class Outcome(NamedTuple):
    reached: bool
    decisions: int
    seconds: float


class Table:
    """Action values by Sarsa(λ), with replacing traces, discounted by the time an action took."""

    def __init__(self, states: int, actions: int, rate: float) -> None:
        self.values: Floats = np.full((states, actions), OPTIMISM)
        self.traces: Floats = np.zeros((states, actions))
        self._rate = rate

    def learn(
        self, did: tuple[int, int], seconds: float, reward: float, then: tuple[int, int] | None
    ) -> None:
        """`did` and `then` are (state, action). The reward came as the action ended."""
        fading = DISCOUNT**seconds
        error = fading * (reward + (self.values[then] if then else 0.0)) - self.values[did]
        self.traces[did[0]] = 0.0
        self.traces[did] = 1.0
        self.values = np.maximum(self.values + self._rate * error * self.traces, LEAST)
        self.traces *= fading * TRACE


class SmdpLearner:
    """Learns to reach a reward, which must not be negative, by the product of two tables.

    Different spots share a view, and some views are seen only once. So beside the values by view
    it keeps habits: values by the last action, which hold anywhere, such as "after turning, go on".
    """

    def __init__(self, env: gymnasium.Env[Any, Any], seed: int = 0) -> None:
        states, actions = env.observation_space, env.action_space
        if not (isinstance(states, Discrete) and isinstance(actions, Discrete)):
            raise InputError("a tabular learner needs discrete observations and actions")
        self._no_action = int(actions.n)
        self.by_view = Table(int(states.n), int(actions.n), VIEW_RATE)
        self.habits = Table(int(actions.n) + 1, int(actions.n), HABIT_RATE)
        self._env, self._rng = env, np.random.default_rng(seed)
        self._seed: int | None = seed

    def episode(self) -> Outcome:
        """Run one episode, learning from it."""
        view, info = self._env.reset(seed=self._seed)
        self._seed, last = None, self._no_action
        self.by_view.traces[:] = self.habits.traces[:] = 0.0
        action, decisions, seconds = self._choose(view, last, info), 0, 0.0
        while True:
            after, reward, reached, truncated, info = self._env.step(action)
            decisions, seconds = decisions + 1, seconds + info["seconds"]
            following = self._choose(after, action, info)
            for table, old, new in ((self.by_view, view, after), (self.habits, last, action)):
                then = None if reached else (new, following)
                table.learn((old, action), info["seconds"], float(reward), then)
            if reached or truncated:
                return Outcome(reached, decisions, round(seconds, 6))
            view, last, action = after, action, following

    def _choose(self, view: int, last: int, info: dict[str, Any]) -> int:
        """The best of the applicable actions, or now and then any of them."""
        mask = info["action_mask"]
        offered = np.flatnonzero(mask) if mask.any() else np.arange(len(mask))
        if self._rng.uniform() >= EPSILON:
            worth = (self.by_view.values[view] * self.habits.values[last])[offered]
            worth[offered == last] *= PERSISTENCE
            offered = offered[worth == worth.max()]
        return int(offered[self._rng.integers(len(offered))])
