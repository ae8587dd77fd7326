"""Keeps the body off obstacles, whatever it is told to do (the paper's footnote 9).

It knows metres, which the learner never does, but it measures how the sensors are mounted and
which way the motors run. Velocities are (forward, left, turn), in m/s and rad/s.
"""

import math

import numpy as np

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.robot.driver import Driver
from ssh_bootstrap.robot.lookout import Lookout
from ssh_bootstrap.robot.scans import Scan
from ssh_bootstrap.robot.survey import Steps, Survey

BLIND_METRES = 0.1  # that it may go where no sensor looks, as in backing up; earned back by sight
SHORT_REVERSE = 0.08  # metres
EVIDENCE = 0.006  # squared metres, over scans; about three seconds at full speed
CRAWL = 0.005  # m/s; any slower is stopped
SURPRISE = 0.6  # of the top speed
LONGEST_LAG_SECONDS = 0.4
LONGEST_RAMP_SECONDS = 0.25  # a late call must not become a leap


class Guard:
    """It always allows turning on the spot, so the robot is never trapped."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self._limits = driver, driver.limits
        self._mixer = driver.base.mixer()
        self._lookouts = {
            index: Lookout(driver.radius_from(driver.senses[index]), driver.limits.margin)
            for index in driver.guarding()
        }
        self.velocity: Floats = np.zeros(3)  # the one in force
        self.reverse = driver.limits.reverse  # the metres that the base will back up, if limited
        self._reversing: Floats = np.zeros(2)
        self._reversed = 0.0  # metres, not yet made good by going forward
        self.holding = False  # whether it slowed the last command
        self.distrust()

    @property
    def surveying(self) -> bool:
        """While this is so it makes its own moves, and ignores what is wanted."""
        return not self._surveyed

    def distrust(self) -> None:
        """Survey again before anything else."""
        self._survey = Survey(self._driver, list(self._lookouts.values()))
        self._steps: Steps | None = None
        self._surveyed = False
        self._blind = BLIND_METRES

    def see(self, index: int, scan: Scan) -> None:
        """A reading of the sense at this place in the driver's list."""
        self._lookouts[index].see(scan)
        if self.velocity[0] < 0 and self._reversed > 1.5 * SHORT_REVERSE:
            # Some bases ignore a command to back up far, which shows as nothing changing.
            expected, seen = self._lookouts[index].approach
            self._reversing += expected * expected, expected * seen
            asked, done = self._reversing
            if asked > EVIDENCE and done < 0.35 * asked:
                self.reverse, self._reversed = SHORT_REVERSE, SHORT_REVERSE

    def allow(self, wanted: Floats, seconds: float, period: float) -> Floats:
        """The velocity to send, `seconds` after the last, with a scan every `period` seconds.

        Raises SurveyError if it cannot find out how the robot moves.
        """
        self._reckon(seconds)
        if self._surveyed and any(map(self._needs_survey, self._lookouts.values())):
            self.distrust()
            self.velocity = np.zeros(3)
        if self.surveying:
            self.velocity = self._ramped(self._explore(seconds), seconds)
            return self.velocity
        velocity = self._ramped(wanted, seconds)
        speed = math.hypot(*velocity[:2])
        safe = self._safe_speed(velocity, period) if speed else 0.0
        self.holding = safe < speed
        if self.holding:
            velocity[:2] *= safe / speed if safe > CRAWL else 0.0
        self.velocity = velocity
        return velocity

    def overrule(self, velocity: Floats, seconds: float) -> None:
        """Something else has set the velocity: a stop, or a person."""
        self._reckon(seconds)
        self.velocity, self.holding = velocity, False

    def outputs(self) -> Floats:
        """The velocity in force as the base takes it: itself, or a number for each wheel."""
        return self._survey.signs * (self._mixer @ self.velocity)

    def velocity_of(self, outputs: Floats) -> Floats:
        return np.linalg.pinv(self._mixer) @ (self._survey.signs * outputs)

    def _reckon(self, seconds: float) -> None:
        for lookout in self._lookouts.values():
            lookout.move(self.velocity, seconds)
        self._reversed = max(0.0, self._reversed - self.velocity[0] * seconds)
        if self._surveyed and (metres := math.hypot(*self.velocity[:2]) * seconds):
            self._blind += metres if self._is_in_view(self.velocity) else -metres
            self._blind = min(self._blind, BLIND_METRES)

    def _needs_survey(self, lookout: Lookout) -> bool:
        if lookout.mounting:
            return lookout.is_surprised(SURPRISE * self._limits.speed)
        # It had nothing in range to go by, and now it has.
        return lookout.nearest() < lookout.clearance + self._limits.margin

    def _explore(self, seconds: float) -> Floats:
        if not self._steps:
            self._steps = self._survey.run()
            return next(self._steps)
        try:
            return self._steps.send((self.velocity, seconds))
        except StopIteration:
            self._steps, self._surveyed = None, True
            return np.zeros(3)

    def _ramped(self, wanted: Floats, seconds: float) -> Floats:
        limits, seconds = self._limits, min(seconds, LONGEST_RAMP_SECONDS)
        before = _within(self.velocity, limits.speed, limits.turn)
        change = _within(wanted, limits.speed, limits.turn) - before
        most = limits.acceleration * seconds, limits.turn_acceleration * seconds
        return before + _within(change, *most)

    def _safe_speed(self, velocity: Floats, period: float) -> float:
        """Slow enough to stop short, though the scan is old and the next may never come."""
        reaction = LONGEST_LAG_SECONDS + 2 * period
        room = min(lookout.room(velocity, reaction / 2) for lookout in self._lookouts.values())
        if self._blind <= 0 and not self._is_in_view(velocity):
            return 0.0
        # The base would ignore the command, and the learner be told of a motion that never was.
        if velocity[0] < 0 and self._reversed >= (self.reverse or math.inf):
            return 0.0
        braking = math.sqrt(2 * self._limits.acceleration * max(room, 0.0))
        return min(room / reaction, braking)

    def _is_in_view(self, velocity: Floats) -> bool:
        return any(lookout.covers(velocity) for lookout in self._lookouts.values())


def _within(velocity: Floats, speed: float, turn: float) -> Floats:
    forward, left, turning = velocity.tolist()
    share = min(1.0, speed / (math.hypot(forward, left) or 1.0))
    return np.array([share * forward, share * left, max(-turn, min(turn, turning))])
