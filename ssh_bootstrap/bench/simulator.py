"""The simulator alone: beside its peers, and in a large map."""

from collections.abc import Iterator

from ssh_bootstrap.bench import peers
from ssh_bootstrap.bench.figures import Figure, Options
from ssh_bootstrap.bench.scenes import ROOM, large_world, roaming, scanner
from ssh_bootstrap.bench.timing import Step, rates
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world

STEPS = 4000


def measure(options: Options) -> Iterator[Figure]:
    room, large, seed = load_world(ROOM), large_world(options), options.seed
    for beams in (24, 360):
        robot, others = scanner(beams), peers.installed()
        steps: dict[str, Step] = {
            "room": roaming(Simulator(room, robot, seed), seed),
            "large map": roaming(Simulator(large, robot, seed), seed),
        }
        steps |= {
            name: make(Simulator(room, robot, seed), options) for name, make in others.items()
        }
        speeds = rates(steps, STEPS * options.scale)
        for name, speed in speeds.items():
            yield Figure(f"{beams} beams, {name}", speed, "steps/CPU-s")
        ours = speeds["room"]
        for name in others:
            least = 10 if name == "ir-sim" else 2
            yield Figure(f"{beams} beams, speed against {name}", ours / speeds[name], "x", least)
        cost = ours / speeds["large map"]
        yield Figure(f"{beams} beams, cost of the large map against the room", cost, "x", most=3)
