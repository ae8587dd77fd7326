"""The action models in the form that control laws use: quick questions about one track."""

import math

import numpy as np

from ssh_bootstrap.control.gain import Ruler
from ssh_bootstrap.core.models import DynamicModel, Knowledge
from ssh_bootstrap.core.numeric import TAU, Floats, bearings_of, on_circle, wrap
from ssh_bootstrap.core.samples import Experience, Features, Track
from ssh_bootstrap.sensorimotor.signals import Signals, taking_effect, within_limits

TABLE = 720
BODY = 0.25  # a guess at how far the variable's end is from the robot's centre, in margins
WEAKEST = 0.2  # the least that a short position may scale a slope by


class Plant:
    """Here `advance` and `turn` run from -1 to 1, where 1 is as fast as the motors allow.

    "Near" is toward the extreme that the variable follows: low for a minimum, high for a maximum.
    Distances are values with the sensor's gain taken out.
    """

    def __init__(self, knowledge: Knowledge, period: float) -> None:
        assert knowledge.motor
        assert knowledge.static
        assert knowledge.static.variable
        self.period = period
        self.variable = variable = knowledge.static.variable
        self.dynamic = knowledge.dynamic or DynamicModel()
        self.margin, self.polarity = self.dynamic.margin, variable.polarity
        self.signals = Signals(knowledge.motor)
        self.top_advance = self.signals.top[variable.advance]
        self.top_turn = self.signals.top[variable.turn]
        self.spin = variable.spin * self.top_turn  # of a bearing, per step
        self._fastest = list(
            zip(
                (self.top_advance * self.signals.vectors[variable.advance]).tolist(),
                (self.top_turn * self.signals.vectors[variable.turn]).tolist(),
                strict=True,
            )
        )
        scales = 1 / self.top_advance, variable.spin
        self._acting = self.signals.decompose[:, [variable.advance, variable.turn]] * scales
        self._applied: Floats | None = None
        self._acted = [0.0, 0.0]

        # A grid sees what passes beneath it, so no value of its variable is in the robot's way.
        self.solid = not (knowledge.motor.image and knowledge.motor.image.shape == "grid")
        self.ruler = Ruler(self.dynamic.gain or variable.gain)
        self.noise = max(array.noise_near(variable.polarity) for array in knowledge.arrays)
        self._target = self.ruler.distance(self.dynamic.target)
        radius = float(np.linalg.norm(variable.contexts, axis=1).mean())
        self._radius = radius if variable.gain else None

        around = np.arange(TABLE) * TAU / TABLE
        slopes = np.interp(around, bearings_of(variable.contexts), variable.slopes, period=TAU)
        closing = -variable.polarity * self.top_advance * slopes
        self._closing: list[float] = closing.tolist()
        self.speed = float(np.abs(closing).max())  # distance per step, head on
        self.ahead = float(bearings_of(closing @ on_circle(around)))  # where advancing nears most
        self.sides: list[float] = bearings_of(variable.constant_contexts).tolist()

    def command(self, advance: float, turn: float) -> Floats:
        return within_limits([advance * ahead + turn * about for ahead, about in self._fastest])

    def acted(self, now: Features) -> list[float]:
        """The advance in the last command applied, and how far it carries a bearing."""
        if (applied := now.sample.applied) is not self._applied:
            self._applied, self._acted = applied, applied.dot(self._acting).tolist()
        return self._acted

    def acted_in(self, seen: Experience) -> Floats:
        """(rows, 2): the same for what took effect in each step."""
        return taking_effect(seen.applied.dot(self._acting), self.signals.model.response)

    def steps(self, seconds: float) -> float:
        return seconds / self.period

    def nearest(self, now: Features) -> Track | None:
        return min(now.tracks, key=self.excess, default=None)

    def excess(self, track: Track) -> float:
        """How much further off than the target it is."""
        distance = self.polarity * (self.ruler.distance(track.value) - self._target)
        share = track.radius / self._radius if self._radius else 1.0
        return distance / (share if share > WEAKEST else WEAKEST)

    def radius(self, value: float) -> float:
        """About how far from the robot's centre a thing of this value is."""
        beyond = self.polarity * (self.ruler.distance(value) - self._target)
        return max(beyond + self.margin, 0.0) + BODY * self.margin

    def error(self, track: Track) -> float:
        """The excess as a share of the margin: -1 where the variable ends."""
        return self.excess(track) / self.margin

    def closing(self, track: Track) -> float:
        """How much nearer a step of full advance brings it; negative if it recedes."""
        return self.closing_at(track.bearing)

    def off(self, track: Track, bearing: float) -> float:
        """The turn of the image that would bring the track to a bearing."""
        return wrap(bearing - track.bearing)

    def closing_at(self, bearing: float) -> float:
        return self._closing[math.floor(bearing * (TABLE / TAU) + 0.5) % TABLE]
