"""The primitives as moves: all that SODA knows of how to drive."""

from abc import abstractmethod
from collections.abc import Generator

import numpy as np

from ssh_bootstrap.control.behaviors import Behavior
from ssh_bootstrap.core.models import MotorModel
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Dimensions, Features
from ssh_bootstrap.sensorimotor.signals import Signals
from ssh_bootstrap.soda.stillness import Stall

# It yields motor vectors, is sent the senses after each, and returns the last of those.
Routine = Generator[Floats, Floats, Floats]

STRIDE_SECONDS = 0.1
ACTED = 0.8  # the share of a command after which its effect can be judged


class Body:
    def __init__(self, motor: MotorModel, dimensions: Dimensions) -> None:
        assert motor.image
        self.dimensions, self._image, self._signals = dimensions, motor.image, Signals(motor)
        self.top = np.array(self._signals.top)
        self.stride = dimensions.steps(STRIDE_SECONDS)
        self._delay = int(np.searchsorted(np.cumsum(motor.response), ACTED))
        # Each primitive, either way, as shares of the top speeds.
        self.moves: dict[str, Floats] = {}
        translations = iter(("advance", "sidestep"))
        for index, (primitive, move) in enumerate(
            zip(motor.primitives, np.eye(len(self.top)), strict=True)
        ):
            name = "turn" if primitive.kind == "rotate" else next(translations, "")
            name = name if name and f"{name}+" not in self.moves else f"primitive{index}"
            self.moves |= {f"{name}+": move, f"{name}-": -move}

    def command(self, move: Floats) -> Floats:
        return self._signals.command((move * self.top).tolist())

    def stall(self, sense: Floats) -> Stall:
        return Stall(self._image, self.dimensions, self._delay, sense)

    def step(self, move: Floats, sense: Floats) -> Routine:
        """One stride, and the wait for it to show."""
        for _ in range(self.stride):
            sense = yield self.command(move)
        return (yield from self.coast(sense))

    def coast(self, sense: Floats) -> Routine:
        for _ in range(self._delay):
            sense = yield np.zeros(self.dimensions.n_motors)
        return sense


class Scripted(Behavior):
    """A behaviour written as a routine, which must yield at least once."""

    @abstractmethod
    def routine(self, sense: Floats) -> Routine: ...

    def init(self, now: Features) -> None:
        self._routine = self.routine(now.sample.sense)
        self._command, self._sent = next(self._routine), False

    def output(self, now: Features) -> Floats:
        self._sent = True
        return self._command

    def done(self, now: Features) -> bool:
        try:
            if self._sent:
                self._command = self._routine.send(now.sample.sense)
        except StopIteration:
            return True
        return False
