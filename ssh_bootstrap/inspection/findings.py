"""The answers of an inspection. What a recording cannot tell has a reason in place of a value."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple


class Lack(Enum):
    COMMANDS = auto()  # none were recorded
    ODOMETRY_ONLY = auto()
    DRIVING = auto()  # the robot was hardly told to move while the sensor was read
    ADVANCING = auto()
    TURNING = auto()
    CHANGES = auto()  # too few changes of command, or too gradual
    SLOW_COMMANDS = auto()
    SCENERY = auto()  # too little in range to measure motion by
    OBEDIENCE = auto()  # the motion does not follow the commands
    STRAIGHT_RUNS = auto()  # advancing always came with the same turn or sidestep
    VARIETY = auto()  # too little for the learner's motor stage
    LAYOUT = auto()  # no array was found to measure motion with
    ORDER = auto()  # the beams are not in their declared order
    ANGLES = auto()  # the format declares none
    CLOCK = auto()


class Estimate(NamedTuple):
    value: float
    error: float  # the truth is this near, nine times in ten
    sure: bool  # and not only likely


class DeadBand(NamedTuple):
    motor: str
    ignored: float  # the largest command that did nothing; 0 if there was none
    obeyed: float  # the smallest that moved the robot
    sure: bool


class Effect(NamedTuple):
    """A command that makes one pure motion, in the recording's own units."""

    kind: str
    vector: list[float]
    toward: int | None  # the channel that a translation heads for


@dataclass(frozen=True)
class Driving:
    forward: Estimate | Lack  # radians of declared angle
    turn: Estimate | Lack  # radians turned in the declared angles for each one commanded
    latency: Estimate | Lack  # seconds
    dead_bands: list[DeadBand] | Lack
    speed: float | None = None  # metres travelled for each one commanded
    crossed: bool = False  # advancing turns the robot, as when one wheel runs backward
    effects: list[Effect] = field(default_factory=list)

    @classmethod
    def lacking(cls, lack: Lack) -> "Driving":
        return cls(lack, lack, lack, lack)
