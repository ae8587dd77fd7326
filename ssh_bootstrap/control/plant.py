"""The action models in the form that control laws use: quick questions about one track."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from ssh_bootstrap.core.models import DynamicModel, Knowledge
from ssh_bootstrap.core.numeric import TAU, Floats, bearings_of, on_circle, wrap
from ssh_bootstrap.core.samples import Features, Track
from ssh_bootstrap.sensorimotor.signals import Signals

TABLE = 720


class Plant:
    """Here `advance` and `turn` run from -1 to 1, where 1 is as fast as the motors allow.

    "Near" is toward the extreme that the variable follows: low for a minimum, high for a maximum.
    """

    trust = 0.5  # as a tracker's predictor

    def __init__(self, knowledge: Knowledge, period: float) -> None:
        assert knowledge.motor
        assert knowledge.static
        assert knowledge.static.variable
        self.period = period
        self.variable = variable = knowledge.static.variable
        self.dynamic = knowledge.dynamic or DynamicModel()
        self.signals = Signals(knowledge.motor)
        self.top_advance = self.signals.top[variable.advance]
        self.top_turn = self.signals.top[variable.turn]
        self.spin = variable.spin * self.top_turn  # of a bearing, per step

        around = np.arange(TABLE) * TAU / TABLE
        slopes = np.interp(around, bearings_of(variable.contexts), variable.slopes, period=TAU)
        closing = -variable.polarity * self.top_advance * slopes
        self._closing: list[float] = closing.tolist()
        self.speed = float(np.abs(closing).max())  # of the value, per step, head on
        self.ahead = float(bearings_of(closing @ on_circle(around)))  # where advancing nears most
        self.sides: list[float] = bearings_of(variable.constant_contexts).tolist()

    def command(self, advance: float, turn: float) -> Floats:
        signals = [0.0] * len(self.signals.top)
        signals[self.variable.advance] = advance * self.top_advance
        signals[self.variable.turn] = turn * self.top_turn
        return self.signals.command(signals)

    def turned(self, now: Features) -> float:
        """How far the last command applied carries a bearing."""
        signal = now.sample.applied @ self.signals.decompose[:, self.variable.turn]
        return float(signal) * self.variable.spin

    def steps(self, seconds: float) -> float:
        return seconds / self.period

    def nearest(self, now: Features) -> Track | None:
        return min(now.tracks, key=self.excess, default=None)

    def excess(self, track: Track) -> float:
        """How much further off than the target it is."""
        return self.variable.polarity * (track.value - self.dynamic.target)

    def error(self, track: Track) -> float:
        """The excess as a share of the margin: -1 where the variable ends."""
        return self.excess(track) / self.dynamic.margin

    def closing(self, track: Track) -> float:
        """How much nearer a step of full advance brings it; negative if it recedes."""
        return self.closing_at(track.bearing)

    def off(self, track: Track, bearing: float) -> float:
        """The turn of the image that would bring the track to a bearing."""
        return wrap(bearing - track.bearing)

    def __call__(
        self, value: float, position: complex, signals: Sequence[float]
    ) -> tuple[float, complex]:
        variable = self.variable
        turned = variable.spin * signals[variable.turn]
        nearing = self.closing_at(cmath.phase(position) + turned / 2) / self.top_advance
        value -= variable.polarity * nearing * signals[variable.advance]
        return value, position * cmath.rect(1.0, turned)

    def closing_at(self, bearing: float) -> float:
        return self._closing[math.floor(bearing * TABLE / TAU + 0.5) % TABLE]
