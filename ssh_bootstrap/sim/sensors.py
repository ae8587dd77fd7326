"""The sensors that a robot file can list. Readings are in physical units."""

import math

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.numeric import TAU, Floats
from ssh_bootstrap.core.samples import MAX_SENSES
from ssh_bootstrap.core.schema import Schema, require


class Ranges(Schema):
    """Evenly spaced rays from the robot's centre, in metres."""

    count: int = Field(ge=1, le=MAX_SENSES)
    max_range: float = Field(gt=0, le=1000)
    first: float = 0.0  # degrees anticlockwise from the front
    step: float | None = None  # degrees from one to the next; a full clockwise ring when absent
    stuck: dict[int, float] = Field(default_factory=dict)  # ray number -> its constant reading

    def check(self) -> None:
        require(all(0 <= ray < self.count for ray in self.stuck), "stuck: no such ray")
        within = all(0 <= value <= self.max_range for value in self.stuck.values())
        require(within, "stuck: a reading must lie between 0 and max_range")
        require(
            0 < abs(self.increment) * (self.count - 1) <= TAU + 1e-9 or self.count == 1,
            "step: the rays must span more than 0 and at most 360 degrees",
        )

    @property
    def increment(self) -> float:
        return -TAU / self.count if self.step is None else math.radians(self.step)

    def angles(self) -> Floats:
        return math.radians(self.first) + self.increment * np.arange(self.count, dtype=float)


class Battery(Schema):
    """The share of charge left, which falls steadily from 1."""

    hours: float = Field(default=10.0, gt=0)

    def read(self, seconds: float) -> Floats:
        return np.array([max(0.0, 1.0 - seconds / (3600.0 * self.hours))])


class Compass(Schema):
    """One channel a direction, anticlockwise from east; the one most nearly faced reads 1."""

    directions: int = Field(default=4, ge=2, le=64)

    def read(self, heading: float) -> Floats:
        reading = np.zeros(self.directions)
        reading[round(heading / TAU * self.directions) % self.directions] = 1.0
        return reading


class Sensor(Schema):
    """Exactly one of the kinds."""

    ranges: Ranges | None = None
    battery: Battery | None = None
    compass: Compass | None = None

    def check(self) -> None:
        kinds = [kind for kind, _ in self]
        given = [value for _, value in self if value is not None]
        require(len(given) == 1, f"give exactly one of {', '.join(kinds)}, with its settings")

    def full_scale(self) -> Floats:
        """The largest reading of each of its channels."""
        if self.ranges:
            return np.full(self.ranges.count, self.ranges.max_range)
        return np.ones(self.compass.directions if self.compass else 1)
