"""The wiring between a robot and its learner, where units and channel names are dropped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssh_bootstrap.core.numeric import ZERO, Floats, Ints


@dataclass(frozen=True)
class Harness:
    """Sense channel i carries reading `order[i]`; the motors get `mix @ u`."""

    full_scale: Floats  # the reading that counts as 1, for each reading in the robot's own order
    order: Ints
    mix: Floats

    @classmethod
    def wire(
        cls, full_scale: Floats, n_motors: int, scramble: int | None = None, mix: float = 0.0
    ) -> "Harness":
        """Wire straight through or, given a seed, shuffle senses and swap and negate motors.

        `mix` is the condition number of a random matrix that mixes the motors instead.
        """
        rng = np.random.default_rng(scramble or 0)
        order, matrix = np.arange(len(full_scale)), np.eye(n_motors)
        if scramble is not None:
            matrix = rng.permutation(matrix) * rng.choice([-1.0, 1.0], n_motors)
            order = rng.permutation(order)
        if mix:
            left, _, right = np.linalg.svd(rng.normal(size=matrix.shape))
            matrix = left * np.geomspace(1.0, mix, n_motors) @ right
            matrix /= np.abs(matrix).sum(axis=1).max()  # so that no motor is driven past its limit
        return cls(full_scale, order, matrix)

    def sense(self, readings: Sequence[Floats]) -> Floats:
        """The raw sense vector, from each sensor's readings. NaN stays NaN."""
        held = np.minimum(np.concatenate(readings), self.full_scale)
        return np.maximum(held / self.full_scale, ZERO).take(self.order)

    def motors(self, command: Floats) -> Floats:
        """Each motor's signal, from the raw motor vector."""
        signals: Floats = self.mix.dot(command)
        return signals
