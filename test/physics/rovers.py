"""Other builds than a TurtleBot, in the project's own simulator, each with its driver file."""

import cmath
import math

import numpy as np

from physics.bodies import TICK
from ssh_bootstrap.robot.driver import Driver
from ssh_bootstrap.robot.scans import Scan, interpret
from ssh_bootstrap.sim.robot import Robot
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world

RADIUS = 0.15
TWIST = [{"forward": 0.3}, {"left": 0.3}, {"turn": math.degrees(2.0)}]
TWO_WHEELS = [{"forward": 1, "turn": -0.1}, {"forward": 1, "turn": 0.1}]
MECANUM = [{"forward": 1, "left": a, "turn": 0.2 * b} for a in (1, -1) for b in (1, -1)]
LIDAR = {"count": 180, "max_range": 4.0}
BUILDS = {
    "lidar": ([LIDAR], {}),
    "half a lidar": ([{"count": 91, "max_range": 4.0, "first": -90, "step": 2}], {}),
    "two scanners": (
        [{"count": 101, "max_range": 4.0, "first": first, "step": 2} for first in (-100, 80)],
        {},
    ),
    "holonomic": ([LIDAR], {"holonomic": True}),
    "two wheels": ([LIDAR], {"wheels": TWO_WHEELS}),
    "mecanum": ([LIDAR], {"holonomic": True, "wheels": MECANUM}),
    "sonar": ([{"count": 12, "max_range": 3.0, "cone": 25}], {}),
    "sonar and wheels": ([{"count": 12, "max_range": 3.0, "cone": 25}], {"wheels": TWO_WHEELS}),
}


class Rover:
    """The seed reverses motors, and turns and mirrors each scan, behind the driver file's back."""

    def __init__(self, build, seed=0, world="cluttered", **faults):
        rays, base = BUILDS[build]
        rng = np.random.default_rng(seed)
        ring = {"ranges": [f"range_{n}" for n in range(rays[0]["count"])]}
        senses = [ring] if "cone" in rays[0] else [{"scan": f"scan_{n}"} for n in range(len(rays))]
        self.driver = Driver(radius=RADIUS, senses=senses, base=base)
        motors, self._full = TWIST, np.array([0.3, 0.3, 2.0])
        if self.driver.base.wheels:
            self._full = np.full(len(base["wheels"]), 0.3)
            effects = 0.3 * np.linalg.pinv(self.driver.base.mixer()).T
            motors = [{"forward": x, "left": y, "turn": math.degrees(z)} for x, y, z in effects]
        sensors = [{"ranges": each} for each in rays]
        faults = {"noise": 0.01, "lag": 0.12} | faults
        robot = Robot(motors=motors, sensors=sensors, period=TICK, radius=RADIUS, faults=faults)
        self.simulator = Simulator(load_world(world), robot, seed)
        self.signs = rng.choice([-1, 1], len(motors))
        self._mountings = [(rng.uniform(0, math.tau), rng.choice([-1, 1])) for _ in rays]
        self.seed, self.contacts, self.outputs = seed, 0, np.zeros(len(motors))

    @property
    def seconds(self):
        return self.simulator.seconds

    @property
    def pose(self):
        return self.simulator.position, cmath.phase(cmath.rect(1, self.simulator.heading))

    def readings(self):
        parts = self.simulator.robot.sensors, self.simulator.read(), self._mountings
        return [
            Scan(yaw + hand * sensor.ranges.angles(), interpret(metres, 0, sensor.ranges.max_range))
            for sensor, metres, (yaw, hand) in zip(*parts, strict=True)
        ]

    def send(self, outputs):
        self.outputs = outputs

    def tick(self):
        self.simulator.drive(self.signs * self.outputs / self._full)
        self.contacts += self.simulator.contact
