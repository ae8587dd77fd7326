"""One agent driving one simulated robot, with a record of what truly happened."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.sim.simulator import Simulator


class Moment(NamedTuple):
    """Where the robot was when it sensed, and what it then did."""

    position: complex
    heading: float
    stage: str
    behavior: str
    contact: bool  # that move was stopped by a wall


class Arrival(NamedTuple):
    """An action ended at a view."""

    moment: int
    action: str
    view: int
    known: bool


@dataclass
class Log:
    """Ground truth. Only scores and pictures read it."""

    moments: list[Moment] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)


class Trial:
    def __init__(self, simulator: Simulator, agent: Agent) -> None:
        self.simulator, self.agent = simulator, agent
        self.harness = simulator.robot.harness()
        self.log = Log()

    def step(self) -> None:
        simulator, board, log = self.simulator, self.agent.board, self.log
        position, heading, before = simulator.position, simulator.heading, board.causal_model
        simulator.drive(self.harness.motors(self.agent.step(self.harness.sense(simulator.read()))))

        after = board.causal_model
        if after is not before and after and after.current and board.episode:
            known = before is not None and len(before.views) == len(after.views)
            log.arrivals.append(
                Arrival(len(log.moments), board.episode.action, after.current, known)
            )
        assert board.progress
        assert board.activity
        stage, behavior = board.progress.stage, board.activity.behavior
        log.moments.append(Moment(position, heading, stage, behavior, simulator.contact))
