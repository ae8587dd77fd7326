"""The learner on a real robot with no ROS: readings in metres in, safe commands out."""

from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Sample
from ssh_bootstrap.robot.driver import Driver
from ssh_bootstrap.robot.governor import Governor
from ssh_bootstrap.robot.sampler import MAX_LATE_STEPS, Reading, Sampler
from ssh_bootstrap.robot.scans import Scan


class Pilot:
    """Wires a sampler, an agent and a governor as the ROS nodes are wired.

    The agent runs on `worker`, where a slow fit cannot hold up the guard. Call it only from there.
    With `lockstep`, `hear` waits for the agent, which is safe only if the robot is simulated.
    """

    def __init__(self, driver: Driver, agent: Agent, *, lockstep: bool = False) -> None:
        if agent.dimensions != driver.dimensions():
            raise InputError(f"the agent is for {agent.dimensions}, not {driver.dimensions()}")
        self.agent, self.governor = agent, Governor(driver)
        self._sampler = Sampler(driver)
        self._sampler.step = agent.steps
        self.worker, self._lockstep = ThreadPoolExecutor(1, "agent"), lockstep
        self._answers: SimpleQueue[tuple[int, Future[Floats]]] = SimpleQueue()
        self._repairs = 0

    def hear(self, index: int, reading: Reading, now: float) -> None:
        """A reading of the sense at this place in the driver's list."""
        if isinstance(reading, Scan) and index in self.governor.sensors:
            self.governor.see(index, reading, now)
        for sample in self._sampler.hear(index, reading, now):
            answer = self.worker.submit(self._think, sample)
            if self._lockstep:
                answer.result()
            self._await(sample.step, answer)

    def update(self, now: float) -> Floats | None:
        """What to send the base now, as `Governor.update` gives it."""
        while not self._answers.empty():
            step, answer = self._answers.get()
            motor = answer.result()
            if self._sampler.step - 1 - step <= MAX_LATE_STEPS:
                self.governor.ask(motor, now)
        progress = self.agent.board.progress
        if progress and len(progress.repairs) > self._repairs:
            self._repairs = len(progress.repairs)
            self.governor.suspect(progress.repairs[-1].cause)
        self.governor.heartbeat.feed(now)
        outputs = self.governor.update(now)
        self._sampler.note(self.governor.applied(), now)
        return outputs

    def _await(self, step: int, answer: Future[Floats]) -> None:
        answer.add_done_callback(lambda done: self._answers.put((step, done)))

    def _think(self, sample: Sample) -> Floats:
        self.agent.steps = sample.step
        return self.agent.step(sample.sense, sample.applied)
