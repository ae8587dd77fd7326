"""The sensors that a robot file can list. Readings are in physical units."""

import itertools
import math

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.numeric import TAU, Floats
from ssh_bootstrap.core.samples import MAX_SENSES
from ssh_bootstrap.core.schema import Schema, require


class Ranges(Schema):
    """Rays from the robot's centre, in metres."""

    count: int = Field(ge=1, le=MAX_SENSES)
    max_range: float = Field(gt=0, le=1000)
    first: float = 0.0  # degrees anticlockwise from the front
    step: float | None = None  # degrees from one to the next; a full clockwise ring when absent
    at: list[float] | None = None  # or each one's own angle, in order round the robot
    stuck: dict[int, float] = Field(default_factory=dict)  # ray number -> its constant reading
    cone: float = Field(default=0.0, ge=0, le=90)  # degrees; the nearest echo within it counts
    oblique: float = Field(default=90.0, gt=0, le=90)  # degrees of incidence that lose the echo
    turns: int = Field(default=1, ge=1, le=10)  # each fires every so many steps, and holds
    fixed: bool = False  # they keep their directions in the room as the body turns (section 6.7)

    def check(self) -> None:
        require(all(0 <= ray < self.count for ray in self.stuck), "stuck: no such ray")
        within = all(0 <= value <= self.max_range for value in self.stuck.values())
        require(within, "stuck: a reading must lie between 0 and max_range")
        require(self.at is None or len(self.at) == self.count, "at: give one angle a ray")
        angles = self.angles()
        one_way = {math.copysign(1, b - a) if b != a else 0 for a, b in itertools.pairwise(angles)}
        in_order = one_way in ({1}, {-1}, set()) and np.ptp(angles) <= TAU + 1e-9
        require(in_order, "the rays must run one way round, and span at most 360 degrees")

    @property
    def increment(self) -> float:
        return -TAU / self.count if self.step is None else math.radians(self.step)

    def angles(self) -> Floats:
        if self.at is not None:
            return np.radians(self.at)
        return math.radians(self.first) + self.increment * np.arange(self.count, dtype=float)


class Proximity(Ranges):
    """Infrared sensors: 1 on touching, falling with the square of distance to 0 at max_range."""

    def respond(self, ranges: Floats) -> Floats:
        floor = 1 / 10
        return (1 / (1 + (3 * ranges / self.max_range) ** 2) - floor) / (1 - floor)


class Eye(Schema):
    """A square of photoreceptors that looks down at the world's picture, row by row."""

    size: int = Field(ge=2, le=64)  # receptors along a side
    width: float = Field(gt=0, le=100)  # metres of floor that it sees

    def offsets(self) -> Floats:
        """(size², 2): each receptor's place, forward and left of the centre."""
        along = (np.arange(self.size)[::-1] - (self.size - 1) / 2) * self.width / self.size
        return np.array(list(itertools.product(along, along)))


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
    proximity: Proximity | None = None
    eye: Eye | None = None
    battery: Battery | None = None
    compass: Compass | None = None

    def check(self) -> None:
        kinds = [kind for kind, _ in self]
        given = [value for _, value in self if value is not None]
        require(len(given) == 1, f"give exactly one of {', '.join(kinds)}, with its settings")

    @property
    def rays(self) -> Ranges | None:
        return self.ranges or self.proximity

    @property
    def is_array(self) -> bool:
        return bool(self.rays or self.eye)

    def full_scale(self) -> Floats:
        """The largest reading of each of its channels."""
        if self.rays:
            return np.full(self.rays.count, self.ranges.max_range if self.ranges else 1.0)
        if self.eye:
            return np.ones(self.eye.size**2)
        return np.ones(self.compass.directions if self.compass else 1)
