"""Turns the raw motor vector into a driver's command, and reports what was really sent."""

import numpy as np

from ssh_bootstrap.core.samples import Command
from ssh_bootstrap.ros.base_topics import cmd_vel_topic
from ssh_bootstrap.ros.hardware.motors import RealMotors
from ssh_bootstrap.ros.learner_topics import applied_motor_topic, board_topics
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.sim.robot import load_robot


class MotorAdapter(Node):
    def open(self) -> None:
        self._motors = RealMotors(self) if self.settings.driver else PacedMotors(self)

    def close(self) -> None:
        self._motors.close()


class PacedMotors:
    """The simulator waits for each command, and cannot be harmed, so it needs no governor."""

    def __init__(self, node: Node) -> None:
        self._node = node
        robot = load_robot(node.settings.robot)
        dimensions = robot.dimensions()
        self._harness = robot.harness()
        self._still = np.zeros(dimensions.n_motors)
        self._step = 0

        self._drive = node.advertise(cmd_vel_topic(robot))
        self._report = node.advertise(applied_motor_topic(dimensions))
        node.subscribe(board_topics(dimensions)["raw_motor"], self._on_command)

    def close(self) -> None:
        self._send(Command(self._step, self._still))
        self._node.flush()

    def _on_command(self, command: Command) -> None:
        if command.motor.shape != self._still.shape or not (np.abs(command.motor) <= 1).all():
            self._node.complain(f"Stopping: raw_motor needs {len(self._still)} velocities in -1..1")
            command = Command(command.step, self._still)
        self._send(command)

    def _send(self, command: Command) -> None:
        self._step = command.step
        self._drive(Command(command.step, self._harness.motors(command.motor)))
        self._report(command)
