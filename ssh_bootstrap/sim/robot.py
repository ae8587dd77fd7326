"""Robot files: a body, its motors, its sensors and its faults."""

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.files import PathLike, locate, read_yaml
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import MAX_MOTORS, MAX_SENSES, Dimensions
from ssh_bootstrap.core.schema import Schema, parse, require
from ssh_bootstrap.robot.harness import Harness
from ssh_bootstrap.sim.sensors import Sensor


class Motor(Schema):
    """The body's velocity when this motor alone gets a signal of 1. Motors add up."""

    forward: float = Field(default=0.0, ge=-10, le=10)  # m/s
    left: float = Field(default=0.0, ge=-10, le=10)  # m/s
    turn: float = Field(default=0.0, ge=-1000, le=1000)  # degrees/s, anticlockwise


class Faults(Schema):
    scramble: int | None = Field(default=None, ge=0)  # a seed: shuffles senses, rewires motors
    noise: float = Field(default=0.0, ge=0, le=10)  # metres, standard deviation of a range
    lag: float = Field(default=0.0, ge=0, le=10)  # seconds from a command to its effect


class Robot(Schema):
    motors: list[Motor]
    sensors: list[Sensor]
    period: float = Field(default=0.1, ge=0.005, le=2.0)
    radius: float = Field(default=0.0, ge=0, le=10)
    faults: Faults = Faults()

    def check(self) -> None:
        require(1 <= len(self.motors) <= MAX_MOTORS, f"motors: give 1 to {MAX_MOTORS}")
        channels = sum(len(sensor.full_scale()) for sensor in self.sensors)
        require(1 <= channels <= MAX_SENSES, f"sensors: give 1 to {MAX_SENSES} channels in all")

    def drive_matrix(self) -> Floats:
        """(3, n_motors): from motor signals to forward and left m/s and turn rad/s."""
        return np.array([(m.forward, m.left, np.radians(m.turn)) for m in self.motors]).T

    def top_speeds(self) -> tuple[float, float]:
        """The fastest that it goes without turning, in m/s, and turns on the spot, in rad/s."""
        drive = self.drive_matrix()
        pure = np.abs(np.linalg.pinv(drive)).max(axis=0)
        return 1.0 / (float(pure[0]) or np.inf), 1.0 / (float(pure[2]) or np.inf)

    def harness(self) -> Harness:
        full_scale = np.concatenate([sensor.full_scale() for sensor in self.sensors])
        return Harness.wire(full_scale, len(self.motors), self.faults.scramble)

    def dimensions(self) -> Dimensions:
        n_senses = len(self.harness().order)
        return Dimensions(n_senses=n_senses, n_motors=len(self.motors), period=self.period)


def load_robot(name_or_path: PathLike) -> Robot:
    path = locate(name_or_path, "config/robots")
    return parse(Robot, read_yaml(path), path)
