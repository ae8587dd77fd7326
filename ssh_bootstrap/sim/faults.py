"""What can be wrong with any robot. Faults compose; the run's seed picks their victims."""

import math
from collections import deque
from typing import Literal

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.numeric import Floats, Ints
from ssh_bootstrap.core.schema import Schema, require

SHOWS = 0.1  # of full scale


class Mishap(Schema):
    """A fault that strikes in mid-run."""

    at: float = Field(ge=0)  # robot-seconds
    kind: Literal["sensor dies", "channels swap", "motor reverses"]


class Faults(Schema):
    scramble: int | None = Field(default=None, ge=0)  # a seed: shuffles senses, rewires motors
    mix: float = Field(default=0.0, ge=0, le=100)  # mixes the motors, with this condition number
    distortion: float = Field(default=0.0, ge=0, le=10)  # an array's readings go to this power
    noise: float = Field(default=0.0, ge=0, le=10)  # deviation of a range (m) or of a brightness
    dropouts: float = Field(default=0.0, ge=0, le=1)  # the share of readings that are NaN
    dead: int = Field(default=0, ge=0)  # array channels that read 0
    stuck: int = Field(default=0, ge=0)  # that read some other constant
    jammed: int = Field(default=0, ge=0)  # that read pure noise
    lag: float = Field(default=0.0, ge=0, le=10)  # seconds from a command to its effect
    inertia: float = Field(default=0.0, ge=0, le=10)  # the motors' time constant, in seconds
    dead_band: float = Field(default=0.0, ge=0, lt=1)  # a smaller signal does nothing
    slip: float = Field(default=0.0, ge=0, le=0.5)  # each step, a motor loses up to twice this
    people: int = Field(default=0, ge=0, le=50)
    mishap: Mishap | None = None

    def check(self) -> None:
        require(self.mix == 0 or self.mix >= 1, "mix: a condition number is at least 1")

    def strikes(self, kind: str, seconds: float) -> bool:
        return self.mishap is not None and self.mishap.kind == kind and seconds >= self.mishap.at


class SenseFaults:
    """Spoils the readings of all sensors, laid end to end."""

    def __init__(
        self, faults: Faults, full_scale: Floats, in_arrays: Ints, rng: np.random.Generator
    ) -> None:
        self._faults, self._full_scale, self._in_arrays, self._rng = (
            faults,
            full_scale,
            in_arrays,
            rng,
        )
        counts = np.cumsum([faults.dead, faults.stuck, faults.jammed, 2 * bool(faults.mishap)])
        dead, stuck, self.jammed, self._doomed, _ = np.split(rng.permutation(in_arrays), counts)
        self.constant = dict.fromkeys(dead.tolist(), 0.0)
        self.constant |= {channel: rng.uniform(0.1, 0.9) for channel in stuck.tolist()}
        self.sources = np.arange(len(full_scale))  # the sensor that each channel is wired to
        # Two channels that read alike can be swapped with nothing to show for it, for a while.
        self.shown_at: float | None = None
        self.any = bool(counts[-1] or faults.distortion or faults.dropouts)

    def __call__(self, readings: Floats, seconds: float) -> Floats:
        faults, rng = self._faults, self._rng
        if faults.strikes("sensor dies", seconds):
            self.constant[int(self._doomed[0])] = 0.0
        if faults.strikes("channels swap", seconds):
            self.sources[self._doomed] = self._doomed[::-1]
        shares = readings / self._full_scale
        if faults.mishap and seconds >= faults.mishap.at and self.shown_at is None:
            swapped = np.abs(shares[self.sources] - shares).max() > SHOWS
            if swapped or faults.mishap.kind != "channels swap":
                self.shown_at = seconds
        if faults.distortion:
            shares[self._in_arrays] = shares[self._in_arrays].clip(0.0) ** faults.distortion
        shares[list(self.constant)] = list(self.constant.values())
        shares[self.jammed] = rng.uniform(size=len(self.jammed))
        if faults.dropouts:
            shares[rng.uniform(size=len(shares)) < faults.dropouts] = np.nan
        return (shares * self._full_scale)[self.sources]


class MotorFaults:
    """From the signals that the motors are sent to what they do."""

    def __init__(self, faults: Faults, count: int, period: float, rng: np.random.Generator) -> None:
        self._faults, self._rng = faults, rng
        self._in_flight = deque([np.zeros(count)] * round(faults.lag / period))
        self._keep = math.exp(-period / faults.inertia) if faults.inertia else 0.0
        self._speeds: Floats = np.zeros(count)
        self._doomed = rng.integers(count)
        self.signs = np.ones(count)
        self.any = any((faults.lag, faults.dead_band, faults.mishap, faults.inertia, faults.slip))

    def __call__(self, signals: Floats, seconds: float) -> Floats:
        faults = self._faults
        self._in_flight.append(signals)
        signals = self._in_flight.popleft()
        if faults.dead_band:
            signals = np.where(np.abs(signals) < faults.dead_band, 0.0, signals)
        if faults.strikes("motor reverses", seconds):
            self.signs[self._doomed] = -1.0
            signals = signals * self.signs
        if self._keep:
            signals = self._speeds = signals + self._keep * (self._speeds - signals)
        if faults.slip:
            signals = signals * (1.0 - self._rng.uniform(0, 2 * faults.slip, len(signals)))
        return signals
