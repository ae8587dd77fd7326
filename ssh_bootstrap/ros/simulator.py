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
        # While this timer runs, the step has not yet lasted as long as `speed` asks.
        self._cap = (
            self.every(robot.period / settings.speed, self._on_due) if settings.speed else None
        )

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

    def _on_due(self) -> None:
        assert self._cap
        self._cap.cancel()
        self._advance()

    def _advance(self) -> None:
        before, command, simulator = self._pose, self._command, self._simulator
        early = self._cap and not self._cap.is_canceled()
        if not (before and command) or early or self._pacer.behind(before.step + 1):
            return
        simulator.drive(command.motor.clip(-1.0, 1.0))
        period = simulator.robot.period
        turn = simulator.heading - before.heading
        shift = (simulator.position - before.position) / cmath.rect(1.0, before.heading + turn / 2)
        velocity = shift.real / period, shift.imag / period, turn / period
        self._sense(Pose(before.step + 1, simulator.position, simulator.heading, velocity))

    def _sense(self, pose: Pose) -> None:
        if self._cap:
            self._cap.reset()
        self._pose, self._command, self._sensed_at = pose, None, time.monotonic()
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
