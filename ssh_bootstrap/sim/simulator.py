"""A robot in a world. It takes motor signals and gives readings, as a driver does."""

import cmath
import math

import numpy as np

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import PathLike
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.sim import people
from ssh_bootstrap.sim.faults import MotorFaults, SenseFaults
from ssh_bootstrap.sim.readers import reader
from ssh_bootstrap.sim.robot import Robot, load_robot
from ssh_bootstrap.sim.walls import NEARBY
from ssh_bootstrap.sim.world import World, load_world

POINT_RADIUS = 0.005  # a point robot still has to stay on its own side of a wall


class Simulator:
    """Kinematic motion. Against a wall the robot can turn, and move only away (section 3)."""

    def __init__(self, world: World, robot: Robot, seed: int = 0) -> None:
        self.world, self.robot = world.built(seed), robot
        self.walls = self.world.walls()
        self.radius = max(robot.radius, POINT_RADIUS)
        # Its own stream, so that the robot's luck is not tied to the agent's of the same seed.
        rng = np.random.default_rng([seed, 1])
        self.position, self.heading = self.world.draw_start(self.walls, self.radius, rng)
        self.steps = 0
        self.contact = False  # a wall or a person stopped the last move

        faults = robot.faults
        self.people = self._populate(faults.people, rng) if faults.people else None
        self.sense_faults = SenseFaults(faults, robot.full_scale(), robot.working_channels(), rng)
        self.motor_faults = MotorFaults(faults, len(robot.motors), robot.period, rng)
        noise = (lambda count: rng.normal(0.0, faults.noise, count)) if faults.noise else None
        self._readers = [reader(sensor, self, noise) for sensor in robot.sensors]
        self._channels = robot.channels()
        self._step_matrix = robot.drive_matrix() * robot.period
        self._free_run = 0.0  # how far it can surely go without meeting a wall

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
        readings = [read() for read in self._readers]
        if not self.sense_faults.any:
            return readings
        spoilt = self.sense_faults(np.concatenate(readings), self.seconds)
        return [spoilt[channels] for channels in self._channels]

    def drive(self, motors: Floats) -> None:
        """Hold these motor signals, each in -1..1, for one period."""
        if self.motor_faults.any:
            motors = self.motor_faults(motors, self.seconds)
        forward, left, turn = self._step_matrix.dot(motors).tolist()
        chord = math.sin(half) / half if (half := turn / 2) else 1.0
        self._move(complex(forward, left) * cmath.rect(chord, self.heading + half))
        self.heading += turn
        self.steps += 1
        if self.people:
            self.people.walk(self.robot.period, self.position, self.radius)

    def carry(self, rng: np.random.Generator) -> None:
        """Pick the robot up, and put it down anywhere."""
        anywhere = self.world.but(start=None, heading=None)
        self.put(*anywhere.draw_start(self.walls, self.radius, rng))

    def put(self, position: complex, heading: float) -> None:
        self.position, self.heading, self._free_run = position, heading, 0.0

    def _move(self, shift: complex) -> None:
        self.contact = False
        if crowd := self.people:
            gap = crowd.clearance(self.position + shift)
            if gap < min(self.radius, crowd.clearance(self.position)):
                self.contact = True
                return
        self._free_run -= abs(shift)
        if self._free_run > 0:
            self.position += shift
            return
        # Pieces shorter than the radius cannot jump a thin wall.
        pieces = math.ceil(abs(shift) / self.radius)
        for _ in range(pieces):
            room = self.walls.clearance(
                self.position + shift / pieces, max(NEARBY, 2 * self.radius)
            )
            self._free_run = room - self.radius
            if self._free_run < 0:
                self.contact = True
                return
            self.position += shift / pieces

    def _populate(self, count: int, rng: np.random.Generator) -> people.People:
        anywhere = self.world.but(start=None)
        spots = (anywhere.draw_start(self.walls, people.RADIUS, rng)[0] for _ in range(count + 50))
        clear = (spot for spot in spots if abs(spot - self.position) > people.RADIUS + self.radius)
        return people.People(
            [spot for _, spot in zip(range(count), clear, strict=False)], self.walls, rng
        )
