"""The default method, with commands chosen by learning progress until the robot can steer."""

from dataclasses import replace
from functools import partial

import numpy as np

from ssh_bootstrap.agent.fast import FAST, explorer
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.curiosity.chooser import Curiosity
from ssh_bootstrap.sensorimotor.babbling import Babbler

TRIAL_SECONDS = 0.5


class CuriousBabbler(Babbler):
    """It holds and undoes commands as the random babbler does. Only the choice differs."""

    def __init__(self, dimensions: Dimensions, rng: np.random.Generator, circling: float) -> None:
        super().__init__(dimensions, rng, circling)
        self._curiosity = Curiosity(dimensions.n_senses, dimensions.n_motors, rng)
        self._length = dimensions.steps(TRIAL_SECONDS)
        self._trial: list[tuple[Floats, Floats]] = []  # senses, each with the command that followed
        self._sense: Floats = np.zeros(dimensions.n_senses)

    def __call__(self, sense: Floats) -> Floats:
        self._sense = sense
        if len(self._trial) == self._length:
            self._curiosity.learn(*self._trial[0], sense)
            self._trial = []
        command = super().__call__(sense)
        if self._trial and not np.array_equal(command, self._trial[0][1]):
            self._trial = []
        self._trial.append((sense, command))
        return command

    def _direction(self) -> Floats:
        return self._curiosity.choose(self._sense, super()._direction)


CURIOUS = replace(FAST, explorer=partial(explorer, babbler=CuriousBabbler))
