"""Robot files: a body, its motors, its sensors and its faults."""

import itertools

import numpy as np
from pydantic import Field

from ssh_bootstrap.core.files import PathLike, locate, read_yaml
from ssh_bootstrap.core.numeric import Floats, Ints
from ssh_bootstrap.core.samples import MAX_MOTORS, MAX_SENSES, Dimensions
from ssh_bootstrap.core.schema import Schema, parse, require
from ssh_bootstrap.robot.harness import Harness
from ssh_bootstrap.sim.faults import Faults
from ssh_bootstrap.sim.sensors import Sensor


class Motor(Schema):
    """The body's velocity when this motor alone gets a signal of 1. Motors add up."""

    forward: float = Field(default=0.0, ge=-10, le=10)  # m/s
    left: float = Field(default=0.0, ge=-10, le=10)  # m/s
    turn: float = Field(default=0.0, ge=-1000, le=1000)  # degrees/s, anticlockwise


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
        victims = self.faults.dead + self.faults.stuck + self.faults.jammed
        victims += 2 * bool(self.faults.mishap)
        require(victims <= len(self.working_channels()), "faults: too few channels to spoil")

    def drive_matrix(self) -> Floats:
        """(3, n_motors): from motor signals to forward and left m/s and turn rad/s."""
        return np.array([(m.forward, m.left, np.radians(m.turn)) for m in self.motors]).T

    def top_speeds(self, wired: bool = True) -> tuple[float, float]:
        """The fastest that it goes straight ahead, in m/s, and turns on the spot, in rad/s.

        Mixed motors cannot be driven to their limits; `wired=False` leaves that aside.
        """
        drive = self.drive_matrix() @ self.harness().mix if wired else self.drive_matrix()
        pure = np.abs(np.linalg.pinv(drive)).max(axis=0)
        return 1.0 / (float(pure[0]) or np.inf), 1.0 / (float(pure[2]) or np.inf)

    def full_scale(self) -> Floats:
        return np.concatenate([sensor.full_scale() for sensor in self.sensors])

    def channels(self) -> list[slice]:
        """Each sensor's place when all readings are laid end to end."""
        ends = itertools.accumulate((len(s.full_scale()) for s in self.sensors), initial=0)
        return [slice(*pair) for pair in itertools.pairwise(ends)]

    def working_channels(self) -> Ints:
        """Those of its arrays, less the ones that the file says are stuck."""
        working = [
            span.start + element
            for sensor, span in zip(self.sensors, self.channels(), strict=True)
            for element in range(span.stop - span.start)
            if sensor.is_array and not (sensor.rays and element in sensor.rays.stuck)
        ]
        return np.array(working, dtype=int)

    def harness(self) -> Harness:
        faults = self.faults
        return Harness.wire(self.full_scale(), len(self.motors), faults.scramble, faults.mix)

    def dimensions(self) -> Dimensions:
        n_senses = len(self.harness().order)
        return Dimensions(n_senses=n_senses, n_motors=len(self.motors), period=self.period)


def load_robot(name_or_path: PathLike) -> Robot:
    path = locate(name_or_path, "config/robots")
    return parse(Robot, read_yaml(path), path)
