"""A robot in a world. It takes motor signals and gives readings, as a driver does."""

import cmath
import math
from collections import deque
from collections.abc import Callable

import numpy as np

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import PathLike
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.sim.robot import Robot, load_robot
from ssh_bootstrap.sim.sensors import Ranges, Sensor
from ssh_bootstrap.sim.world import World, load_world

POINT_RADIUS = 0.005  # a point robot still has to stay on its own side of a wall


class Simulator:
    """Kinematic motion. Against a wall the robot can turn, and move only away (section 3)."""

    def __init__(self, world: World, robot: Robot, seed: int = 0) -> None:
        self.world, self.robot = world, robot
        self.walls = world.walls()
        self.radius = max(robot.radius, POINT_RADIUS)
        # Its own stream, so that the robot's luck is not tied to the agent's of the same seed.
        self._rng = np.random.default_rng([seed, 1])
        self.position, self.heading = world.draw_start(self.radius, self._rng)
        self.steps = 0
        self.contact = False  # a wall stopped the last move
        self._step_matrix = robot.drive_matrix() * robot.period
        self._in_flight = deque([[0.0] * 3] * round(robot.faults.lag / robot.period))
        self._free_run = 0.0  # how far it can surely go without meeting a wall
        self._readers = [self._reader(sensor) for sensor in robot.sensors]

    @classmethod
    def from_files(cls, world: PathLike, robot: PathLike, seed: int = 0) -> "Simulator":
        """From paths, or the names of shipped files."""
        loaded = load_world(world), load_robot(robot)
        try:
            return cls(*loaded, seed)
        except ValueError as error:
            raise InputError(f"{world}: {error}") from None

    @property
    def seconds(self) -> float:
        return self.steps * self.robot.period

    def read(self) -> list[Floats]:
        """The readings of each sensor, in the robot file's order."""
        return [read() for read in self._readers]

    def drive(self, motors: Floats) -> None:
        """Hold these motor signals, each in -1..1, for one period."""
        self._in_flight.append((self._step_matrix @ motors).tolist())
        forward, left, turn = self._in_flight.popleft()
        chord = math.sin(turn / 2) / (turn / 2) if turn else 1.0
        self._move(complex(forward, left) * cmath.rect(chord, self.heading + turn / 2))
        self.heading += turn
        self.steps += 1

    def _move(self, shift: complex) -> None:
        self.contact = False
        self._free_run -= abs(shift)
        if self._free_run > 0:
            self.position += shift
            return
        # Pieces shorter than the radius cannot jump a thin wall.
        pieces = math.ceil(abs(shift) / self.radius)
        for _ in range(pieces):
            self._free_run = self.walls.clearance(self.position + shift / pieces) - self.radius
            if self._free_run < 0:
                self.contact = True
                return
            self.position += shift / pieces

    def _reader(self, sensor: Sensor) -> Callable[[], Floats]:
        if battery := sensor.battery:
            return lambda: battery.read(self.seconds)
        if compass := sensor.compass:
            return lambda: compass.read(self.heading)
        assert sensor.ranges
        return self._range_reader(sensor.ranges)

    def _range_reader(self, ranges: Ranges) -> Callable[[], Floats]:
        directions = np.exp(1j * ranges.angles())
        noise = self.robot.faults.noise

        def read() -> Floats:
            turned = directions * cmath.rect(1.0, self.heading)
            reading = self.walls.cast(self.position, turned, ranges.max_range)
            if noise:
                reading += self._rng.normal(0.0, noise, len(reading))
                reading = reading.clip(0.0, ranges.max_range)
            for ray, value in ranges.stuck.items():
                reading[ray] = value
            return reading

        return read
