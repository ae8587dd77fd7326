"""From a real robot's readings, each at its own rate, to one unlabelled sample a step."""

import math

import numpy as np

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Sample
from ssh_bootstrap.robot.driver import Driver, Sense
from ssh_bootstrap.robot.scans import Bins, Scan, scale
from ssh_bootstrap.robot.watchdog import Watchdog

Reading = Scan | Floats

SHORTEST = 0.8  # of the period, that a step may last
MAX_MISSED = 4  # steps; by then the watchdog has stopped the robot, so the rest hold nothing
MAX_LATE_STEPS = 2  # a command that answers an older sample is not obeyed
SILENCE_SECONDS = 1.5  # with no word of the motors for so long, what they did is unknown


def senses_of(sense: Sense, reading: Reading, radius: float) -> Floats:
    """One sensor's channels, in 0..1. A return from within `radius` is of the body, so unknown."""
    if not isinstance(reading, Scan):
        values = np.where(np.isfinite(reading), reading, np.nan)
        return ((values - sense.low) / (sense.high - sense.low)).clip(0.0, 1.0)
    outside = reading._replace(ranges=np.where(reading.ranges < radius, np.nan, reading.ranges))
    ranges = Bins(sense.bins).nearest(outside) if sense.scan else outside.ranges
    return scale(ranges, min(sense.reach, reading.limit))


class Sampler:
    """A step ends on a reading of the first sense that guards; the others give their latest.

    Steps pass only while the motors are being reported. After a pause one number is skipped, so
    that no learner takes a difference across it.
    """

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._pacing = driver.guarding()[0]
        self._senses = [np.full(sense.size, np.nan) for sense in driver.senses]
        self._watchdogs = [Watchdog() for _ in driver.senses]
        self._motors: list[tuple[float, Floats]] = []  # from the one in force at the last sample
        self._sampled: float | None = None
        self._noted = -math.inf
        self._stride = 1
        self.step = 0  # of the next sample

    def note(self, motor: Floats | None, now: float) -> None:
        """The motor vector in force from now on, or None while the learner is to see nothing."""
        self._noted = now
        if motor is None:
            self.step += self._sampled is not None
            self._motors, self._sampled = [], None
        elif not self._motors or self._sampled is None:
            self._motors = [(now, motor)]
        elif not np.array_equal(motor, self._motors[-1][1]):
            self._motors.append((now, motor))

    def hear(self, index: int, reading: Reading, now: float) -> list[Sample]:
        """The samples that this reading completes: more than one if readings were lost."""
        sense, watchdog = self._driver.senses[index], self._watchdogs[index]
        self._senses[index] = senses_of(sense, reading, self._driver.radius_from(sense))
        watchdog.feed(now)
        if now - self._noted > SILENCE_SECONDS:
            self.note(None, now)
        if index != self._pacing or not (self._motors and watchdog.period):
            return []
        if self._sampled is None:
            self._stride = math.ceil(SHORTEST * self._driver.period / watchdog.period)
            self._sampled = now - self._stride * watchdog.period
        elapsed = (now - self._sampled) / watchdog.period
        if elapsed < self._stride - 0.5:
            return []

        steps = max(1, round(elapsed / self._stride))
        edges = np.linspace(self._sampled, now, steps + 1)
        # Blank samples carry the commands of the steps that were missed, for dead reckoning.
        kept = [*range(min(steps - 1, MAX_MISSED)), -1]
        applied = self._mean_motors(edges[:-1][kept], edges[1:][kept])
        senses = np.full((len(applied), sum(map(len, self._senses))), np.nan)
        senses[-1] = self._sense_vector(now)
        numbers = range(self.step, self.step + len(applied))
        self._motors, self._sampled, self.step = self._motors[-1:], now, numbers.stop
        return list(map(Sample, numbers, senses, applied))

    def _sense_vector(self, now: float) -> Floats:
        """A distance goes stale. Any other number holds, as it may be sent only on a change."""
        parts = zip(self._driver.senses, self._senses, self._watchdogs, strict=True)
        return np.concatenate(
            [
                values if sense.topic or watchdog.is_fresh(now) else np.full_like(values, np.nan)
                for sense, values, watchdog in parts
            ]
        )

    def _mean_motors(self, starts: Floats, ends: Floats) -> Floats:
        times, motors = map(np.array, zip(*self._motors, strict=True))
        held = np.diff(np.append(times, np.inf).clip(starts[:, None], ends[:, None]))
        return np.asarray(held @ motors / (ends - starts)[:, None]).clip(-1.0, 1.0)
