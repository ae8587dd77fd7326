"""What more channels cost the learner."""

from collections.abc import Iterator
from functools import partial

from ssh_bootstrap.bench.figures import Figure, Options
from ssh_bootstrap.bench.scenes import ROOM, Learner, scanner
from ssh_bootstrap.bench.timing import cpu_seconds
from ssh_bootstrap.sim.world import load_world

BEAMS = (144, 1440)
STEPS = 1000


def measure(options: Options) -> Iterator[Figure]:
    steps, costs = max(1, round(STEPS * options.scale)), []
    for beams in BEAMS:
        learner = Learner(load_world(ROOM), scanner(beams), options.seed)
        learning = cpu_seconds(partial(learner.run_until, "mapping"))
        yield Figure(f"{beams} beams, learning to follow", learning, "CPU-s")
        yield Figure(f"{beams} beams, which took", learner.simulator.seconds, "robot-s")
        mapping = cpu_seconds(learner.step, steps) / steps
        yield Figure(f"{beams} beams, a step in the {learner.stage} stage", 1e6 * mapping, "CPU-µs")
        costs.append((learning, mapping))
    for job, few, many in zip(("learning", "a step"), *costs, strict=True):
        yield Figure(f"cost of {job} with ten times the beams", many / few, "x", most=10)
