"""What the learner experiences: one sample a step, and snapshots of many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.numeric import Floats, Ints
from ssh_bootstrap.core.schema import Schema

MAX_SENSES = 4096
MAX_MOTORS = 16


class Dimensions(Schema):
    """All that the learner is told about its robot."""

    n_senses: int = Field(ge=1, le=MAX_SENSES)
    n_motors: int = Field(ge=1, le=MAX_MOTORS)
    period: float = Field(ge=0.005, le=2.0)

    def steps(self, seconds: float) -> int:
        """The whole number of steps, at least one, nearest to a duration."""
        return max(1, round(seconds / self.period))


class Sample(NamedTuple):
    """A sense vector, and the motor vector that was applied since the one before."""

    step: int
    sense: Floats
    applied: Floats


class Track(NamedTuple):
    """One tracked element of an image. Its position in the array is its context."""

    feature: str
    id: int
    value: float
    radius: float  # from the array's centre
    bearing: float

    @property
    def position(self) -> tuple[float, float]:
        return self.radius * math.cos(self.bearing), self.radius * math.sin(self.bearing)


class Features(NamedTuple):
    """A sample with the features tracked in it."""

    sample: Sample
    tracks: tuple[Track, ...]


class Command(NamedTuple):
    """The motor vector chosen in answer to a step's sample."""

    step: int
    motor: Floats


def readings_of(sense: Floats) -> list[float | None]:
    """Ready for JSON, with None for no reading."""
    return [None if math.isnan(value) else value for value in sense.tolist()]


class Episode(Schema):
    """One behaviour, run to its end."""

    action: str
    started: int
    ended: int
    sense: list[float | None]  # at the end; None for no reading
    chained: bool  # it began where the episode before it ended
    context: list[float] | None = None  # the position of its track when it began
    value: float | None = None  # the value of its track when it ended


@dataclass(frozen=True)
class Experience:
    """A snapshot of history. Row t of `applied` acted between rows t - 1 and t of `senses`."""

    dimensions: Dimensions
    steps: Ints  # (T,), increasing, with gaps where samples were lost
    senses: Floats  # (T, n_senses)
    applied: Floats  # (T, n_motors)
    episodes: tuple[Episode, ...] = ()

    @classmethod
    def of(
        cls, dimensions: Dimensions, samples: Sequence[Sample], episodes: Sequence[Episode] = ()
    ) -> "Experience":
        shape = len(samples), -1
        steps = np.array([sample.step for sample in samples])
        senses = np.concatenate([sample.sense for sample in samples]).reshape(shape)
        applied = np.concatenate([sample.applied for sample in samples]).reshape(shape)
        return cls(dimensions, steps, senses, applied, tuple(episodes))

    def __len__(self) -> int:
        return len(self.steps)

    def windows(self, length: int) -> Ints:
        """The rows t from which row t + length is reached with no gap in the data."""
        return np.flatnonzero(self.steps[length:] - self.steps[:-length] == length)
