"""Picks, of several commands, the one from which most is being learned."""

from collections.abc import Callable

import numpy as np

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.curiosity.regions import Region

CANDIDATES = 12
AT_RANDOM = 0.3  # the share of choices, so that progress elsewhere is found
SENSES_TRIED = 4  # for each cut, besides the motors


class Curiosity:
    def __init__(
        self,
        n_senses: int,
        n_motors: int,
        rng: np.random.Generator,
        interest: Callable[[Region], float] = Region.progress,
    ) -> None:
        self._n_senses, self._rng, self._interest = n_senses, rng, interest
        self._motors = n_senses + np.arange(n_motors)
        self._root = Region.empty(n_senses + n_motors, n_senses)

    def choose(self, sense: Floats, draw: Callable[[], Floats]) -> Floats:
        """`draw` makes a random command."""
        if self._rng.uniform() < AT_RANDOM:
            return draw()
        return max(
            (draw() for _ in range(CANDIDATES)),
            key=lambda command: self._interest(self._root.find(self._situation(sense, command))),
        )

    def learn(self, before: Floats, command: Floats, after: Floats) -> None:
        situation = self._situation(before, command)
        # Among hundreds of senses, one would always divide a dozen trials well by luck.
        dimensions = np.append(self._motors, self._rng.integers(self._n_senses, size=SENSES_TRIED))
        self._root.find(situation).learn(situation, np.nan_to_num(after - before), dimensions)

    def _situation(self, sense: Floats, command: Floats) -> Floats:
        """Scaled so that all the senses together count about as much as a motor."""
        return np.append(np.nan_to_num(sense, nan=0.5) / np.sqrt(self._n_senses), command)
