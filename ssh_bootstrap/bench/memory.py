"""Ten robot-hours of errands on a finished map."""

import gc
import multiprocessing
from collections.abc import Iterator
from functools import partial

import numpy as np
import psutil

from ssh_bootstrap.bench.figures import Figure, Options
from ssh_bootstrap.bench.scenes import ROOM, Learner
from ssh_bootstrap.bench.timing import cpu_seconds
from ssh_bootstrap.sim.robot import load_robot
from ssh_bootstrap.sim.world import load_world

HOURS = 10
LOOK_STEPS = 10


def measure(options: Options) -> Iterator[Figure]:
    """In a new process: this one would grow unseen into what the other parts have freed."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        yield from pool.apply(_figures, [options])


def _figures(options: Options) -> list[Figure]:
    learner = Learner(load_world(ROOM), load_robot("tank"), options.seed)
    learner.run_until("ready")
    rng, ends = np.random.default_rng(options.seed), list[str]()

    def errands() -> None:
        status = learner.agent.status()
        if status["places"] and (goal := status["goal"] or {}).get("state") != "driving":
            ends.append(goal.get("state", ""))
            learner.agent.go_to(int(rng.choice(status["places"])))
        for _ in range(LOOK_STEPS):
            learner.step()

    looks = max(1, learner.agent.dimensions.steps(360 * HOURS * options.scale) // LOOK_STEPS)
    tenth = partial(cpu_seconds, errands, looks)
    sizes, costs = [_megabytes()], []
    for _ in range(10):
        costs.append(tenth())
        sizes.append(_megabytes())
    return [
        Figure("time on errands", HOURS * options.scale, "robot-hours"),
        Figure("trips that arrived", ends.count("arrived"), f"of {len(ends[1:])}"),
        Figure("resident when the map is done", sizes[0], "MB"),
        Figure("growth in the first tenth, as the histories fill", sizes[1] - sizes[0], "MB"),
        Figure("growth in the other nine", sizes[-1] - sizes[1], "MB", most=2),
        Figure("cost of the last tenth against the first", costs[-1] / costs[0], "x"),
    ]


def _megabytes() -> float:
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6
