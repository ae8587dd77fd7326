"""Decides who moves a real robot, if anybody: the learner through the guard, or a person."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.robot.driver import Driver
from ssh_bootstrap.robot.guard import Guard
from ssh_bootstrap.robot.scans import Scan
from ssh_bootstrap.robot.survey import SurveyError
from ssh_bootstrap.robot.watchdog import Watchdog

State = Literal["stopped", "waiting", "surveying", "driving", "teleoperated"]

TELEOP_SECONDS = 1.0  # a person has the robot until so long after their last command
LONGEST_WAIT_SECONDS = 60.0  # after which nobody expects it to set off by itself
NOT_STARTED = "it has not been started"


class Governor:
    """Call `update` often, and send what it returns. Times are seconds on a steady clock."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._top = driver.limits.top()
        self.guard = Guard(driver)
        self.state: State = "stopped"
        self.reason = NOT_STARTED  # why it is stopped, or what it is waiting for
        self.metres = 0.0  # since the last start
        self.sensors = {index: Watchdog() for index in driver.guarding()}
        self._learner = Watchdog(driver.period)
        self.heartbeat = Watchdog(driver.period)  # the learner's, which has no say in a survey
        self._wanted: Floats = np.zeros(3)
        self._started: float | None = None
        self._stopped_by = NOT_STARTED
        self.hazards: dict[object, str] = {}
        self._teleop: tuple[float, Floats] = -math.inf, np.zeros(3)
        self._waiting_since = 0.0
        self._updated: float | None = None

    def start(self, now: float) -> str | None:
        """Begin a run, with fresh budgets. Returns the reason if it will not."""
        if refusal := next(iter(self.hazards.values()), None) or self._silent_sensor(now):
            return refusal
        if self._started is None:
            self._started, self._waiting_since, self.metres = now, now, 0.0
        return None

    def stop(self, reason: str) -> None:
        """Stand still until started again."""
        if self._started is not None:
            self._started, self._stopped_by = None, reason
        # A survey must be made from one spot, and a stopped robot may be carried off.
        if self.guard.surveying:
            self.guard.distrust()

    def suspect(self, fault: str) -> None:
        """The learner has found that the robot changed, so the guard may be wrong about it too."""
        self.stop(f"{fault}; relearning moves at random, so it waits for a start")
        self.guard.distrust()

    def warn(self, source: object, hazard: str | None) -> None:
        """A hazard stops the robot, and forbids a start until its source reports None."""
        if hazard:
            self.hazards[source] = hazard
            self.stop(hazard)
        else:
            self.hazards.pop(source, None)

    def see(self, index: int, scan: Scan, now: float) -> None:
        self.sensors[index].feed(now)
        self.guard.see(index, scan)

    def ask(self, motor: ArrayLike, now: float) -> None:
        """The learner's motor vector. An unsound one means zero, and raises ValueError."""
        axes, vector = self._driver.base.axes, np.asarray(motor, dtype=float)
        self._wanted = np.zeros(3)
        if vector.shape != (len(axes),) or not (np.abs(vector) <= 1).all():
            self.guard.overrule(np.zeros(3), 0.0)
            raise ValueError(f"a command needs {len(axes)} numbers in -1..1")
        self._wanted[axes] = vector * self._top[axes]
        self._learner.feed(now)

    def give_way(self, outputs: Floats, now: float) -> None:
        """Somebody else has sent the base this."""
        sound = outputs.shape == self.guard.outputs().shape and np.isfinite(outputs).all()
        if sound:
            self._teleop = now, self.guard.velocity_of(outputs)
        else:
            self.stop("somebody else sent the base a malformed command")

    def update(self, now: float) -> Floats | None:
        """What to send the base; None while a person is driving it."""
        seconds, self._updated = now - (now if self._updated is None else self._updated), now
        self.metres += math.hypot(*self.guard.velocity[:2]) * seconds
        self._check_budgets(now)
        self.state, self.reason = self._decide(now)
        if self.state != "waiting":
            self._waiting_since = now
        if self.state == "teleoperated":
            if self.guard.surveying and self._teleop[1].any():
                self.guard.distrust()
            self.guard.overrule(self._teleop[1], seconds)
            return None
        if self.state in ("stopped", "waiting"):
            self.guard.overrule(np.zeros(3), seconds)
            return self.guard.outputs()
        try:
            period = max(watchdog.period or 0.0 for watchdog in self.sensors.values())
            self.guard.allow(self._wanted, seconds, period)
        except SurveyError as error:
            self.stop(str(error))
            return self.update(now)
        return self.guard.outputs()

    def applied(self) -> Floats | None:
        """The motor vector in force; None while there is nothing for the learner to learn from."""
        axes = self._driver.base.axes
        motor: Floats = self.guard.velocity[axes] / self._top[axes]
        if self.state == "stopped" or np.abs(motor).max() > 1.001:
            return None
        # Before a start, a person's driving counts; but wheels mean nothing until they are signed.
        if self.guard.surveying and (self._started is not None or self._driver.base.wheels):
            return None
        return motor.clip(-1.0, 1.0)

    def _check_budgets(self, now: float) -> None:
        limits = self._driver.limits
        if self._started is not None and now - self._started >= limits.seconds:
            self.stop(f"the run's {limits.seconds:g} s are used up")
        if now - self._waiting_since > LONGEST_WAIT_SECONDS:
            self.stop(f"there were {self.reason} for {LONGEST_WAIT_SECONDS:g} s")
        if self.metres >= limits.metres:
            self.stop(f"the run's {limits.metres:g} m are used up")

    def _decide(self, now: float) -> tuple[State, str]:
        if now - self._teleop[0] < TELEOP_SECONDS:
            return "teleoperated", "somebody else is commanding the base"
        if self._started is None:
            return "stopped", self._stopped_by
        if silent := self._silent_sensor(now):
            return "waiting", silent
        surveying = self.guard.surveying
        if not (self._learner.is_fresh(now) or (surveying and self.heartbeat.is_fresh(now))):
            return "waiting", "no commands from the learner"
        if surveying:
            return "surveying", "the guard is finding out how the robot moves"
        return "driving", "the learner is in charge"

    def _silent_sensor(self, now: float) -> str | None:
        for index, watchdog in self.sensors.items():
            if not watchdog.is_fresh(now):
                return f"no fresh readings on {', '.join(self._driver.senses[index].topics)}"
        return None
