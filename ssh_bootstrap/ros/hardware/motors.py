"""The adapter on a real robot: a `Governor` between `raw_motor` and the base."""

import time
from functools import partial
from typing import Any

import numpy as np
from std_srvs.srv import Trigger

from ssh_bootstrap.agent.board import Progress, Repair
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Command, Sample
from ssh_bootstrap.robot.driver import Stop, load_driver
from ssh_bootstrap.robot.governor import Governor
from ssh_bootstrap.robot.sampler import MAX_LATE_STEPS, MAX_MISSED, Reading
from ssh_bootstrap.robot.scans import Scan
from ssh_bootstrap.ros.hardware.base import BasePort, ThisHost
from ssh_bootstrap.ros.hardware.diagnostics import Health, report_health
from ssh_bootstrap.ros.hardware.sources import Source, listen, numbers_in
from ssh_bootstrap.ros.learner_topics import HEARTBEAT, applied_motor_topic, board_topics
from ssh_bootstrap.ros.node import Node

TICK_SECONDS = 0.02
REPEAT_SECONDS = 0.09  # an unchanged command is sent again, for bases that time out
ZEROS = 20  # after which a stopped robot's topic is left to others
INSPECT_SECONDS = 0.25


class RealMotors:
    def __init__(self, node: Node) -> None:
        driver = load_driver(node.settings.driver)
        self._node, self._governor = node, Governor(driver)
        self._base = BasePort(node, driver.base, self._on_other)
        self._this_host = ThisHost() if driver.base.onboard else None
        self._sensors = [
            source
            for index in driver.guarding()
            for source in listen(node, driver.senses[index], partial(self._on_scan, index))
        ]
        self._stops = [
            (stop, Source(node, stop.topic, partial(self._on_stop_topic, stop)))
            for stop in driver.all_stops()
        ]
        self._step = 0  # of the latest sample
        self._repair: Repair | None = None
        self._sent: tuple[float, list[float] | None] = 0.0, None
        self._zeros_due = ZEROS

        topics = board_topics(driver.dimensions())
        self._report = node.advertise(applied_motor_topic(driver.dimensions()))
        node.subscribe(topics["raw_sense"].live(), self._on_sample)
        node.subscribe(topics["raw_motor"].live(), self._on_command)
        node.subscribe(topics["progress"], self._on_progress)
        node.subscribe(HEARTBEAT, lambda _: self._governor.heartbeat.feed(time.monotonic()))
        node.create_service(Trigger, "start", self._on_start)
        node.create_service(Trigger, "stop", self._on_stop)
        node.every(TICK_SECONDS, self._tick)
        node.every(INSPECT_SECONDS, self._inspect)
        report_health(node, self._health)
        node.get_logger().info(
            f"Taking the body to lie within {driver.radius:g} m of the sensor. To set off at up to "
            f"{driver.limits.speed:g} m/s: ros2 service call {node.resolve_service_name('start')} "
            "std_srvs/srv/Trigger"
        )

    def close(self) -> None:
        self._base.send(self._base.zero)
        self._node.flush()
        if self._this_host:
            self._this_host.close()

    def _tick(self) -> None:
        now, governor = time.monotonic(), self._governor
        outputs = governor.update(now)
        # A new listener may still hold the last command of an adapter that was killed.
        if governor.state != "stopped" or self._base.problem:
            self._zeros_due = ZEROS
        then, before = self._sent
        sending = None if outputs is None else outputs.tolist()
        if sending == before and now - then < REPEAT_SECONDS:
            return
        self._sent = now, sending
        if outputs is not None and self._zeros_due:
            self._zeros_due -= 1
            self._base.send(outputs)
        applied = governor.applied()
        self._report(Command(self._step, np.zeros(0) if applied is None else applied))

    def _on_scan(self, index: int, scan: Reading) -> None:
        assert isinstance(scan, Scan)
        self._governor.see(index, scan, time.monotonic())

    def _on_sample(self, sample: Sample) -> None:
        self._step = sample.step

    def _on_command(self, command: Command) -> None:
        # Commands held up by the network arrive in a rush when it is back.
        if (late := self._step - command.step) > MAX_LATE_STEPS:
            if late > MAX_MISSED:
                self._node.complain(f"Ignored a command that came {late} steps late")
            return
        try:
            self._governor.ask(command.motor, time.monotonic())
        except ValueError as error:
            self._node.complain(f"Sending zero: {error}")
        self._tick()

    def _on_progress(self, progress: Progress) -> None:
        if progress.repairs and progress.repairs[-1] != self._repair:
            self._repair = progress.repairs[-1]
            self._governor.suspect(self._repair.cause)
            self._tick()

    def _on_other(self, outputs: Floats) -> None:
        self._governor.give_way(outputs, time.monotonic())
        self._tick()

    def _on_stop_topic(self, stop: Stop, message: Any) -> None:
        met = stop.is_met(numbers_in(message, stop.field))
        hazard = f"{stop.field} on {stop.topic} says to stop" if met else None
        self._governor.warn((stop.topic, stop.field), hazard)
        self._tick()

    def _on_start(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        refusal = (
            self._inspect() or self._sensor_problem() or self._governor.start(time.monotonic())
        )
        response.success = not refusal
        response.message = f"Refused: {refusal}" if refusal else "Started"
        return response

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._governor.stop("it was told to stop")
        self._base.send(self._base.zero)
        self._tick()
        response.success, response.message = True, "Stopped"
        return response

    def _inspect(self) -> str | None:
        """What in the ROS graph forbids driving, if anything."""
        problems = [self._base.problem]
        if (
            self._this_host
            and not self._base.problem
            and not self._this_host.listens_to(self._base.name)
        ):
            problems.append(
                "the base is not seen on this machine, and would drive on if the network failed; "
                "launch part:=robot on the robot, and part:=learner here"
            )
        checked = [(stop, source.check()) for stop, source in self._stops]
        problems += [problem for stop, problem in checked if stop.required]
        problem = next(filter(None, problems), None)
        self._governor.warn(self, problem)
        return problem

    def _sensor_problem(self) -> str | None:
        return next(filter(None, (source.check() for source in self._sensors)), None)

    def _health(self) -> Health:
        governor = self._governor
        reasons = [governor.reason, *governor.hazards.values()]
        if governor.state in ("stopped", "waiting") and (problem := self._sensor_problem()):
            reasons.append(problem)
        if governor.guard.reverse:
            reasons.append(f"the base backs up only {governor.guard.reverse:g} m at a time")
        unheeded = [
            f"not heeding {problem}"
            for stop, source in self._stops
            if not stop.required and source.is_published() and (problem := source.check())
        ]
        return Health(
            governor.state not in ("stopped", "waiting") and not unheeded,
            f"{governor.state.capitalize()}: {'; '.join(dict.fromkeys(reasons + unheeded))}",
            {
                "state": governor.state,
                "guard is holding it back": governor.guard.holding,
                "metres": round(governor.metres, 2),
            },
        )
