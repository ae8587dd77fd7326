"""CPU time, which a busy machine disturbs far less than it does the clock on the wall."""

import time
from collections.abc import Callable, Mapping

Step = Callable[[], object]

ROUNDS = 10


def cpu_seconds(work: Step, times: int = 1) -> float:
    began = time.process_time()
    for _ in range(times):
        work()
    return time.process_time() - began


def rates(steps: Mapping[str, Step], count: float) -> dict[str, float]:
    """Steps a CPU-second. They take turns, so that a change in the load falls on all alike."""
    each = max(1, round(count / ROUNDS))
    spent = dict.fromkeys(steps, 0.0)
    for _ in range(ROUNDS):
        for name, step in steps.items():
            spent[name] += cpu_seconds(step, each)
    return {name: ROUNDS * each / seconds for name, seconds in spent.items()}
