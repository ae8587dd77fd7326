"""Tabular learning over options, whose durations differ (Sutton, Precup and Singh 1999)."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from ssh_bootstrap.core.errors import InputError


class Outcome(NamedTuple):
    reached: bool
    decisions: int
    seconds: float


class SmdpLearner:
    """Sarsa(λ), discounted by the second. Traces help where different spots share a view.

    Every value starts high, so that what has not been tried is tried.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        seed: int = 0,
        rate: float = 0.2,
        discount: float = 0.99,
        trace: float = 0.9,
        epsilon: float = 0.02,
        optimism: float = 1.0,
    ) -> None:
        states, actions = env.observation_space, env.action_space
        if not (isinstance(states, Discrete) and isinstance(actions, Discrete)):
            raise InputError("a tabular learner needs discrete observations and actions")
        self.values = np.full((states.n, actions.n), optimism)
        self._env, self._rng, self._seed = env, np.random.default_rng(seed), seed
        self._rate, self._discount, self._trace, self._epsilon = rate, discount, trace, epsilon
        self._episodes = 0

    def episode(self) -> Outcome:
        """Run one episode, learning from it."""
        state, info = self._env.reset(seed=None if self._episodes else self._seed)
        self._episodes += 1
        values, traces = self.values, np.zeros_like(self.values)
        action, decisions, seconds = self.choose(state, info), 0, 0.0
        while True:
            after, reward, reached, truncated, info = self._env.step(action)
            decisions, seconds = decisions + 1, seconds + info["seconds"]
            following = self.choose(after, info)
            fading = self._discount ** info["seconds"]
            target = fading * (float(reward) + (0.0 if reached else values[after, following]))
            traces[state] = 0.0
            traces[state, action] = 1.0
            values += self._rate * (target - values[state, action]) * traces
            traces *= fading * self._trace
            if reached or truncated:
                return Outcome(reached, decisions, round(seconds, 6))
            state, action = after, following

    def choose(self, state: int, info: dict[str, Any]) -> int:
        """The best of the applicable actions, or now and then any of them."""
        mask = info["action_mask"]
        offered = np.flatnonzero(mask) if mask.any() else np.arange(len(mask))
        if self._rng.uniform() >= self._epsilon:
            worth = self.values[state, offered]
            offered = offered[worth == worth.max()]
        return int(offered[self._rng.integers(len(offered))])
