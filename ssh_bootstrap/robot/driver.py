"""Driver files: what a real robot publishes and listens to, and how far it may be trusted to go."""

import re

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.files import PathLike, locate, read_yaml
from ssh_bootstrap.core.numeric import TAU, Bools, Floats
from ssh_bootstrap.core.samples import MAX_SENSES, Dimensions
from ssh_bootstrap.core.schema import Schema, parse, require

MIN_RING = 4  # fewer range sensors cannot show which way the robot goes
MAX_WHEELS = 4
TOPIC = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


def _require_topics(*names: str) -> None:
    for name in names:
        require(TOPIC.fullmatch(name), f"'{name}' is not a topic's name")


class Sense(Schema):
    """Exactly one of `scan`, `ranges` and `topic`."""

    scan: str = ""  # a LaserScan topic
    bins: int = Field(default=72, ge=5, le=720)
    ranges: list[str] = Field(default_factory=list)  # Range topics, in order round the robot
    angles: list[float] | None = None  # theirs, in degrees; an even ring when absent
    reach: float = Field(default=3.0, gt=0, le=100)  # metres; further off reads the same
    radius: float | None = Field(default=None, ge=0, le=5)  # if not the robot's, from this sensor
    guard: bool = True  # false for a sensor that does not look out level with the floor
    topic: str = ""  # any topic, with `count` numbers in `field` that lie in `low`..`high`
    field: str = "data"
    count: int = Field(default=1, ge=1, le=MAX_SENSES)
    low: float = 0.0
    high: float = 1.0

    def check(self) -> None:
        kinds = bool(self.scan) + bool(self.ranges) + bool(self.topic)
        require(kinds == 1, "give exactly one of scan, ranges and topic")
        _require_topics(*self.topics)
        require(self.low < self.high, "low must be less than high")
        require(
            self.angles is None or len(self.angles) == len(self.ranges), "give an angle a range"
        )

    @property
    def topics(self) -> list[str]:
        return self.ranges or [self.scan or self.topic]

    @property
    def size(self) -> int:
        return self.bins if self.scan else len(self.ranges) or self.count

    @property
    def guards(self) -> bool:
        return self.guard and (bool(self.scan) or len(self.ranges) >= MIN_RING)

    def bearings(self) -> Floats:
        """Of `ranges`, in radians."""
        even = np.linspace(0.0, TAU, len(self.ranges), endpoint=False)
        return even if self.angles is None else np.radians(self.angles)


class Wheel(Schema):
    """What this wheel is sent for the body to move at 1 m/s, or to turn at 1 rad/s."""

    forward: float = 0.0
    left: float = 0.0
    turn: float


class Base(Schema):
    topic: str = "cmd_vel"
    type: str = "auto"
    holonomic: bool = False
    wheels: list[Wheel] = Field(default_factory=list)  # if given, it takes a Float64MultiArray
    onboard: bool = False  # it keeps its last command for ever, so no network may lie between

    def check(self) -> None:
        _require_topics(self.topic)
        require(
            self.takes("Twist") or self.takes("TwistStamped"), "type: use Twist or TwistStamped"
        )
        if self.wheels:
            require(len(self.wheels) <= MAX_WHEELS, f"wheels: give at most {MAX_WHEELS}")
            require(self.type.lower() == "auto", "type: wheels are always sent a Float64MultiArray")
            free = np.linalg.matrix_rank(self.mixer()[:, self.axes]) == len(self.axes)
            require(free, "wheels: they cannot drive and turn the body independently")

    @property
    def axes(self) -> list[int]:
        """Which of a velocity's (forward, left, turn) it has."""
        return [0, 1, 2] if self.holonomic else [0, 2]

    def takes(self, message: str) -> bool:
        return self.type.lower() in ("auto", message.lower())

    def mixer(self) -> Floats:
        """From a velocity to the numbers that the base is sent."""
        if not self.wheels:
            return np.eye(3)
        return np.array([(wheel.forward, wheel.left, wheel.turn) for wheel in self.wheels])


class Limits(Schema):
    speed: float = Field(default=0.15, ge=0.02, le=1.0)  # m/s
    turn: float = Field(default=1.0, ge=0.1, le=3.0)  # rad/s
    acceleration: float = Field(default=0.5, ge=0.05, le=5.0)  # m/s²
    turn_acceleration: float = Field(default=3.0, ge=0.2, le=20.0)  # rad/s²
    margin: float = Field(default=0.06, ge=0.02, le=2.0)  # metres kept free beyond the radius
    reverse: float | None = Field(default=None, ge=0.08)  # metres, if the base refuses more
    seconds: float = Field(default=1800.0, gt=0)  # a run's budgets, from each start
    metres: float = Field(default=200.0, gt=0)

    def top(self) -> Floats:
        return np.array([self.speed, self.speed, self.turn])


class Stop(Schema):
    """The robot stops when a number in the field meets every condition; with none, is not zero."""

    topic: str
    field: str = "data"
    above: float | None = None
    below: float | None = None
    equals: list[float] | None = None
    required: bool = True  # it will not move while nobody publishes the topic

    def check(self) -> None:
        _require_topics(self.topic)

    def is_met(self, values: Floats) -> bool:
        tests: list[Bools] = []
        if self.above is not None:
            tests.append(values > self.above)
        if self.below is not None:
            tests.append(values < self.below)
        if self.equals is not None:
            tests.append(np.isin(values, self.equals))
        return bool(np.all(tests or [np.abs(values) > 0], axis=0).any())


USUAL_STOPS = [
    Stop(topic="bumper", required=False),
    Stop(topic="cliff", required=False),
    # A Create 3's bump, cliff and wheel drop.
    Stop(topic="hazard_detection", field="detections.type", equals=[1, 2, 4], required=False),
    # Drivers that do not measure the charge leave it at zero.
    Stop(topic="battery_state", field="percentage", above=0, below=0.1, required=False),
]


class Driver(Schema):
    """The defaults suit a robot with `scan` and `cmd_vel`."""

    # Metres from the sensor to the furthest that the body sweeps, turning on the spot.
    radius: float = Field(default=0.22, ge=0, le=5)
    period: float = Field(default=0.2, ge=0.05, le=2.0)
    senses: list[Sense] = Field(default_factory=lambda: [Sense(scan="scan")])
    base: Base = Base()
    limits: Limits = Limits()
    stops: list[Stop] = Field(default_factory=list)  # besides the usual ones on other topics

    def check(self) -> None:
        require(
            self.guarding(),
            f"senses: the guard needs a scan, or {MIN_RING} or more ranges in a list",
        )
        channels = sum(sense.size for sense in self.senses)
        require(channels <= MAX_SENSES, f"senses: give at most {MAX_SENSES} channels in all")
        blind = any(s.reach <= self.radius_from(s) for s in self.senses if not s.topic)
        require(not blind, "senses: reach must be more than the radius")

    def guarding(self) -> list[int]:
        """The places in `senses` of those that the guard looks through."""
        return [index for index, sense in enumerate(self.senses) if sense.guards]

    def radius_from(self, sense: Sense) -> float:
        return self.radius if sense.radius is None else sense.radius

    def all_stops(self) -> list[Stop]:
        given = {stop.topic.lstrip("/") for stop in self.stops}
        return [*self.stops, *(stop for stop in USUAL_STOPS if stop.topic not in given)]

    def dimensions(self) -> Dimensions:
        n_senses = sum(sense.size for sense in self.senses)
        return Dimensions(n_senses=n_senses, n_motors=len(self.base.axes), period=self.period)


def load_driver(name_or_path: PathLike) -> Driver:
    path = locate(name_or_path, "config/drivers")
    return parse(Driver, read_yaml(path), path)
