"""The wiring between a robot and its learner, where units and channel names are dropped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ssh_bootstrap.core.numeric import Floats, Ints


@dataclass(frozen=True)
class Harness:
    """Sense channel i carries reading `order[i]`; the motors get `mix @ u`."""

    full_scale: Floats  # the reading that counts as 1, for each reading in the robot's own order
    order: Ints
    mix: Floats

    @classmethod
    def wire(cls, full_scale: Floats, n_motors: int, scramble: int | None = None) -> "Harness":
        """Wire straight through or, given a seed, shuffle senses and swap and negate motors."""
        if scramble is None:
            return cls(full_scale, np.arange(len(full_scale)), np.eye(n_motors))
        rng = np.random.default_rng(scramble)
        mix = rng.permutation(np.eye(n_motors)) * rng.choice([-1.0, 1.0], n_motors)
        return cls(full_scale, rng.permutation(len(full_scale)), mix)

    def sense(self, readings: Sequence[Floats]) -> Floats:
        """The raw sense vector, from each sensor's readings. NaN stays NaN."""
        scaled: Floats = np.concatenate(readings) / self.full_scale
        return scaled.clip(0.0, 1.0)[self.order]

    def motors(self, command: Floats) -> Floats:
        """Each motor's signal, from the raw motor vector."""
        return self.mix @ command
