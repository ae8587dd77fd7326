"""The abstract motor interface of section 3.5: one signal a primitive."""

import cmath
import operator
from collections.abc import Sequence

import numpy as np

from ssh_bootstrap.core.models import MotorModel
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.language import Frames


def taking_effect(applied: Floats, response: Sequence[float] | Floats) -> Floats:
    """What acts in each step, when every command is spread over time by `response`."""
    effect = np.zeros(applied.shape)
    for delay, share in enumerate(response[: len(applied)]):
        if share:
            effect[delay:] += share * applied[: len(applied) - delay]
    return effect


def within_limits(motors: list[float]) -> Floats:
    """The motor vector, slowed as a whole if a motor would clip, so its path is kept."""
    largest = max(map(abs, motors))
    return np.array([motor / largest for motor in motors] if largest > 1.0 else motors)


class Signals:
    """Converts between raw motor vectors and the primitives' signals."""

    # As a tracker's predictor, it knows only how turning carries the image round.
    trust = 0.0
    memory = 0

    def __init__(self, model: MotorModel) -> None:
        self.model = model
        self.vectors = np.array([primitive.vector for primitive in model.primitives])
        self.decompose: Floats = np.linalg.pinv(self.vectors)
        # A primitive's largest signal that no motor clips.
        self.top: list[float] = (1.0 / np.abs(self.vectors).max(axis=1)).tolist()
        self._spins = [primitive.spin for primitive in model.primitives]

    def command(self, signals: Sequence[float]) -> Floats:
        return within_limits(np.dot(signals, self.vectors).tolist())

    def frames(self, experience: Experience) -> Frames:
        effect = taking_effect(experience.applied, self.model.response)
        return Frames(experience.steps, experience.senses, effect @ self.decompose)

    def expect(
        self, value: float, position: complex, signals: Sequence[float], seen: bool = True
    ) -> tuple[float, complex]:
        turned = sum(map(operator.mul, self._spins, signals))
        return value, position * cmath.rect(1.0, turned)

    def hides(self, expected: float, value: float) -> bool:
        return False
