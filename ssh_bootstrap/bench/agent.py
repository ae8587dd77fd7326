"""The simulator and the learner together, and the rest of the Python interface."""

import itertools
from collections.abc import Iterator
from functools import partial

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.agent.stage import METHODS
from ssh_bootstrap.bench import peers
from ssh_bootstrap.bench.figures import Figure, Options
from ssh_bootstrap.bench.scenes import ROOM, Learner, scanner
from ssh_bootstrap.bench.timing import Step, cpu_seconds, rates
from ssh_bootstrap.sim.robot import Robot, load_robot
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import World, load_world

STEPS = 10_000
CALLS = 20


def measure(options: Options) -> Iterator[Figure]:
    room, tank, seed = load_world(ROOM), load_robot("tank"), options.seed
    robots = {"tank": tank, "360 beams": scanner(360)}
    lives = {f"tank, {method}": _lives(room, tank, seed, method) for method in METHODS}
    lives["360 beams, fast"] = _lives(room, robots["360 beams"], seed, "fast")
    steps: dict[str, Step] = {name: life.__next__ for name, life in lives.items()}
    if make := peers.installed().get("ir-sim"):
        steps["ir-sim alone"] = make(Simulator(room, scanner(24, reach=1.0), seed), options)
    speeds = rates(steps, STEPS * options.scale)
    for name, speed in speeds.items():
        yield Figure(name, speed, "steps/CPU-s")
    if make:
        ratio = speeds["tank, fast"] / speeds["ir-sim alone"]
        yield Figure("tank, fast, speed against ir-sim alone", ratio, "x", least=2)

    path = options.folder / "model.json"
    for robot in robots:
        learner = next(lives[f"{robot}, fast"])
        learner.run_until("ready")
        agent = learner.agent
        calls: dict[str, Step] = {
            "status": agent.status,
            "actions": agent.actions,
            "save": partial(agent.save, path),
            "load": partial(Agent.load, path),
        }
        for name, call in calls.items():
            yield Figure(f"{robot}, {name}()", 1e6 * cpu_seconds(call, CALLS) / CALLS, "CPU-µs")


def _lives(world: World, robot: Robot, first_seed: int, method: str) -> Iterator[Learner]:
    """Step by step from power-on. Standing still is cheap, so then another robot takes over."""
    for seed in itertools.count(first_seed):
        learner = Learner(world, robot, seed, method)
        while learner.stage not in ("ready", "stuck"):
            learner.step()
            yield learner
