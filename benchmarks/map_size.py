"""How the mapper's time and memory grow with the number of places.

Run as `python benchmarks/map_size.py [ROOMS ...]`.
"""

import gc
import sys
import time

from ssh_bootstrap.agent.mapper import Mapper
from ssh_bootstrap.evaluation.scores import score
from ssh_bootstrap.evaluation.sweep.plan import Sweep, jobs_of

SWEEP = Sweep(
    robots=["tank_plain"],
    worlds=["random"],
    faults={"noise and lag": {"noise": 0.01, "lag": 0.2}},
    seeds=1,
    first_seed=2000,
    until="map",
)


def size_of(root):
    """The bytes of all the data that it holds."""
    seen, waiting, size = set(), [root], 0
    while waiting:
        item = waiting.pop()
        if id(item) not in seen and not (isinstance(item, type) or callable(item)):
            seen.add(id(item))
            size += sys.getsizeof(item)
            waiting += gc.get_referents(item)
    return size


def measure(rooms):
    (job,) = jobs_of(SWEEP)
    trial = job.but(world=job.world.but(plan={"rooms": rooms})).trial()
    mapper = next(stage for stage in trial.agent._stages if isinstance(stage, Mapper))
    step, spent = mapper.step, []

    def timed(board):
        start = time.process_time()
        step(board)
        spent.append(time.process_time() - start)

    mapper.step, start = timed, time.process_time()
    trial.finish()
    total = time.process_time() - start
    scores = score(trial.log, trial.simulator, trial.agent.status())
    figures = trial.simulator.seconds, total, sum(spent), size_of(mapper) / 1e6, scores["effort"]
    return scores["places"], scores["map_right"], *(f"{figure:.1f}" for figure in figures)


if __name__ == "__main__":
    print(
        "rooms",
        "places",
        "right",
        "robot-s",
        "CPU-s",
        "mapper CPU-s",
        "mapper MB",
        "effort",
        sep="\t",
    )
    for rooms in map(int, sys.argv[1:] or (5, 15, 48)):
        print(rooms, *measure(rooms), sep="\t", flush=True)
