"""What a tracker can expect of the state variable, once the static action model is known."""

import cmath
import math
from collections.abc import Sequence

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.models import Knowledge

MEMORY_SECONDS = 2.5
GATE_SECONDS = 0.15  # a reading further off than this much travel has missed what was tracked
GATE_SIGMAS = 2.5


class Forecast:
    """A track in sight is taken for a wall, which keeps its bearing as the robot passes.

    One that has slipped out of sight is remembered as a point, which drops behind.
    """

    def __init__(self, knowledge: Knowledge, period: float) -> None:
        self._plant = plant = Plant(knowledge, period)
        # While the robot may still push against walls, the readings must have the last word.
        remembers = knowledge.dynamic is not None
        self.memory = round(plant.steps(MEMORY_SECONDS)) if remembers else 2
        # The noisier a reading is beside a step's travel, the more the model is believed.
        step = plant.speed * plant.ruler.gain(plant.dynamic.target)
        self.trust = 0.5 + 0.2 * min(1.0, plant.noise / step) * remembers
        self._gate = plant.steps(GATE_SECONDS) * plant.speed
        self._noise = GATE_SIGMAS * plant.noise if remembers else math.inf
        self._roles = plant.variable.advance, plant.variable.turn, plant.variable.spin

    def expect(
        self, value: float, position: complex, signals: Sequence[float], seen: bool = True
    ) -> tuple[float, complex]:
        plant, (advancing, turning, spin) = self._plant, self._roles
        advance, turned = signals[advancing] / plant.top_advance, spin * signals[turning]
        bearing = cmath.phase(position) + turned / 2
        if not seen:
            drift = advance * plant.speed * math.sin(bearing - plant.ahead) / plant.radius(value)
            turned, bearing = turned + drift, bearing + drift / 2
        nearing = advance * plant.closing_at(bearing) * plant.ruler.gain(value)
        return value - plant.polarity * nearing, position * cmath.rect(1.0, turned)

    def hides(self, expected: float, value: float) -> bool:
        beyond = self._plant.polarity * (value - expected) - self._noise
        return beyond > 0 and beyond > self._gate * self._plant.ruler.gain(expected)
