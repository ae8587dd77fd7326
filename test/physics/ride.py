"""A pilot on a body, in lock step, so that a run takes less than real time."""

from physics.bodies import TICK
from physics.scenes import SCAN_SECONDS
from ssh_bootstrap import Agent
from ssh_bootstrap.robot.pilot import Pilot


class Ride:
    def __init__(self, body, driver=None, agent=None):
        self.body, driver = body, driver or body.driver
        self.agent = agent or Agent(**dict(driver.dimensions()), seed=body.seed)
        self.pilot = Pilot(driver, self.agent, lockstep=True)
        self.governor = self.pilot.governor
        self.scanning = True
        self.trace = []  # (seconds, position, heading, stage, behavior), a scan apart

    def start(self):
        while self.governor.start(self.body.seconds):
            self.step()
        return self

    def step(self):
        body = self.body
        for index, reading in enumerate(body.readings() if self.scanning else []):
            self.pilot.hear(index, reading, body.seconds)
        for _ in range(round(SCAN_SECONDS / TICK)):
            if (outputs := self.pilot.update(body.seconds)) is not None:
                body.send(outputs)
            body.tick()
        progress, activity = self.agent.board.progress, self.agent.board.activity
        doing = progress and progress.stage, activity and activity.behavior
        self.trace.append((body.seconds, *body.pose, *doing))

    def until(self, condition, seconds):
        """Whether the condition came true within so many seconds, with the robot not stopped."""
        deadline = self.body.seconds + seconds
        while self.body.seconds < deadline and not condition():
            self.step()
            if self.governor.state == "stopped":
                break
        return bool(condition())
