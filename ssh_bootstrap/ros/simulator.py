"""The simulator node: a driver for a simulated robot, paced by the learner."""

import cmath
import time

from ssh_bootstrap.core.samples import Command
from ssh_bootstrap.ros.base_topics import Pose, cmd_vel_topic, odom_topic
from ssh_bootstrap.ros.broadcaster import Broadcaster
from ssh_bootstrap.ros.node import COMPLAINT_SECONDS, Node
from ssh_bootstrap.ros.pacing import Pacer, Ready, ready_topic
from ssh_bootstrap.ros.sensor_topics import Reading, sensor_topics
from ssh_bootstrap.sim.simulator import Simulator

REPEAT_SECONDS = 0.2
TICK_SECONDS = 0.005
CATCH_UP_SECONDS = 0.5  # so much delay, as by a fit, is made good in the steps that follow


class SimulatorNode(Node):
    def open(self) -> None:
        settings = self.settings
        self._simulator = Simulator.from_files(settings.world, settings.robot, settings.seed)
        robot = self._simulator.robot
        self._pacer = Pacer(robot.dimensions())
        self._pose: Pose | None = None  # at the current step; None until the learner is ready
        self._readings: list[Reading] = []
        self._command: Command | None = None  # the answer to those readings
        self._sensed_at = time.monotonic()

        self._sensors = [self.advertise(topic) for topic in sensor_topics(robot)]
        self._publish_pose = self.advertise(odom_topic(robot))
        self._broadcaster = Broadcaster(self, robot.period)
        self.subscribe(cmd_vel_topic(robot), self._on_command)
        self.subscribe(ready_topic(robot.dimensions()), self._on_ready)
        self.every(REPEAT_SECONDS, self._on_stall)
        self._interval = robot.period / settings.speed if settings.speed else 0.0
        self._due = 0.0  # the next step may not come before this
        if self._interval:
            self.every(max(self._interval, TICK_SECONDS), self._advance)

    def _on_ready(self, ready: Ready) -> None:
        self._pacer.hear(ready)
        if self._pose:
            self._advance()
        elif not self._pacer.absent():
            simulator = self._simulator
            self._sense(Pose(self._pacer.first_step(), simulator.position, simulator.heading))

    def _on_command(self, command: Command) -> None:
        if self._pose and command.step == self._pose.step:
            self._command = command
            self._advance()

    def _advance(self) -> None:
        before, command, simulator = self._pose, self._command, self._simulator
        early = time.monotonic() < self._due
        if not (before and command) or early or self._pacer.behind(before.step + 1):
            return
        simulator.drive(command.motor.clip(-1.0, 1.0))
        period = simulator.robot.period
        turn = simulator.heading - before.heading
        shift = (simulator.position - before.position) / cmath.rect(1.0, before.heading + turn / 2)
        velocity = shift.real / period, shift.imag / period, turn / period
        self._sense(Pose(before.step + 1, simulator.position, simulator.heading, velocity))

    def _sense(self, pose: Pose) -> None:
        now = time.monotonic()
        self._due = max(self._due if self._pose else now, now - CATCH_UP_SECONDS) + self._interval
        self._pose, self._command, self._sensed_at = pose, None, now
        self._readings = [Reading(pose.step, values) for values in self._simulator.read()]
        self._publish_pose(pose)
        self._publish_readings()
        self._broadcaster.show(pose)

    def _publish_readings(self) -> None:
        for publish, reading in zip(self._sensors, self._readings, strict=True):
            publish(reading)

    def _on_stall(self) -> None:
        waited = time.monotonic() - self._sensed_at
        if not self._pose:
            awaited = self._pacer.absent()
        elif self._command:
            awaited = self._pacer.behind(self._pose.step + 1)
        else:
            awaited = ["a command on cmd_vel"]
            # Readings are not latched, so those sent before discovery were lost.
            if waited > REPEAT_SECONDS:
                self._publish_readings()
        if awaited and waited > COMPLAINT_SECONDS:
            self.complain(f"Waiting for {', '.join(awaited)}")
