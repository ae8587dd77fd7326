"""Holds simulated time back for the learner. A real robot's driver takes no part in this.

Each stage says which step it is ready for: once it has found its peers, and again after each
step at which models may be fitted. The simulator waits for all of them at just those points.
"""

from typing import NamedTuple

from std_msgs.msg import Header

from ssh_bootstrap.agent.stage import fit_interval
from ssh_bootstrap.agent.wiring import WIRING
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.ros.topic import EVERY, LATEST, Timebase, Topic


class Ready(NamedTuple):
    stage: str
    step: int


def ready_topic(dimensions: Dimensions) -> Topic[Ready]:
    time = Timebase(dimensions.period)
    return Topic(
        "ready",
        Header,
        EVERY,
        lambda ready: time.header(ready.step, ready.stage),
        lambda header: Ready(header.frame_id, time.step(header)),
    )


def roll_call_topic(dimensions: Dimensions) -> Topic[int]:
    """The step that the source of events is ready for. It paces those that hear nothing else."""
    time = Timebase(dimensions.period)
    return Topic("roll_call", Header, LATEST, time.header, time.step)


def follows_fit(step: int, dimensions: Dimensions) -> bool:
    """Whether models may have been fitted at the step before, to take effect at this one."""
    return (step - 1) % fit_interval(dimensions) == 0


class Pacer:
    """The simulator's side."""

    def __init__(self, dimensions: Dimensions) -> None:
        self._dimensions = dimensions
        self._ready: dict[str, int] = {}

    def hear(self, ready: Ready) -> None:
        self._ready[ready.stage] = ready.step

    def absent(self) -> list[str]:
        """The stages not yet heard from."""
        return [stage for stage in WIRING if stage not in self._ready]

    def first_step(self) -> int:
        """A saved model carries on from the step at which it was saved."""
        return max(self._ready.values())

    def behind(self, step: int) -> list[str]:
        """The stages that must catch up before this step is sensed."""
        if not follows_fit(step, self._dimensions):
            return []
        return [stage for stage in WIRING if self._ready[stage] < step]
