"""The robots and worlds that are timed. The seed draws them, so none has been tuned to."""

from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image
from scipy import ndimage

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.bench.figures import Options
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.sim.robot import Robot, load_robot
from ssh_bootstrap.sim.sensors import Ranges, Sensor
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import World, load_world

ROOM = "cluttered"
HOLD_STEPS = 20
OFFICES, OFFICE_CELLS, CELL = 12, 50, 0.1


def scanner(beams: int, reach: float = 8.0, period: float = 0.1) -> Robot:
    """The shipped lidar robot, with another scanner."""
    sensor = Sensor(ranges=Ranges(count=beams, max_range=reach, step=360 / beams))
    return load_robot("lidar").but(sensors=[sensor], period=period)


def scan_fields(robot: Robot) -> dict[str, float]:
    """Those of a LaserScan that stay the same."""
    rays = robot.sensors[0].ranges
    assert rays
    return {
        "angle_min": 0.0,
        "angle_max": rays.increment * (rays.count - 1),
        "angle_increment": rays.increment,
        "time_increment": 0.0,
        "scan_time": robot.period,
        "range_min": 0.0,
        "range_max": rays.max_range,
    }


def large_world(options: Options) -> World:
    """The map that was asked for, or 60 m square of offices with walls as ragged as a scan's."""
    if options.map:
        return load_world(options.map)
    rng = np.random.default_rng(options.seed)
    along = np.arange(OFFICES * OFFICE_CELLS + 1) % OFFICE_CELLS
    door = np.abs(along - OFFICE_CELLS // 2) < 7
    solid = np.outer(along == 0, ~door) | np.outer(~door, along == 0)
    solid |= rng.random(solid.shape) < 0.001
    solid |= ndimage.binary_dilation(solid) & (rng.random(solid.shape) < 0.4)
    Image.fromarray(~solid).save(options.folder / "offices.png")
    path = options.folder / "offices.yaml"
    path.write_text(
        f"{{image: offices.png, resolution: {CELL}, origin: [0, 0, 0], negate: 0, "
        "occupied_thresh: 0.65, free_thresh: 0.25}"
    )
    return load_world(path)


def random_motors(seed: int) -> Iterator[Floats]:
    rng = np.random.default_rng(seed)
    while True:
        yield from [rng.uniform(-1.0, 1.0, 2)] * HOLD_STEPS


def roaming(simulator: Simulator, seed: int) -> Callable[[], list[Floats]]:
    """A step of the simulator alone: it moves, checks for contact and reads every sensor."""
    motors = random_motors(seed)

    def step() -> list[Floats]:
        simulator.drive(next(motors))
        return simulator.read()

    return step


class Learner:
    """The simulator and an `Agent`, in the loop that a user would write."""

    def __init__(self, world: World, robot: Robot, seed: int, method: str = "fast") -> None:
        self.simulator = Simulator(world, robot, seed)
        self.agent = Agent(**dict(robot.dimensions()), seed=seed, method=method)
        self._harness = robot.harness()

    def step(self) -> None:
        simulator, harness = self.simulator, self._harness
        simulator.drive(harness.motors(self.agent.step(harness.sense(simulator.read()))))

    @property
    def stage(self) -> str:
        return self.agent.board.progress.stage if self.agent.board.progress else "sensory"

    def run_until(self, *stages: str) -> None:
        """Or until it is stuck, which comes within a budget."""
        while self.stage not in (*stages, "stuck"):
            self.step()
