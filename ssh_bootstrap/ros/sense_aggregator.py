"""Joins a driver's readings into the raw sense vector. Units and names stop here."""

from functools import partial

import numpy as np

from ssh_bootstrap.core.samples import Command, Sample
from ssh_bootstrap.ros.hardware.senses import RealSenses
from ssh_bootstrap.ros.learner_topics import DIMENSIONS, applied_motor_topic, board_topics
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.sensor_topics import Reading, sensor_topics
from ssh_bootstrap.sim.robot import load_robot


class SenseAggregator(Node):
    def open(self) -> None:
        self._senses = RealSenses(self) if self.settings.driver else PacedSenses(self)


class PacedSenses:
    """The simulator stamps each reading with its step, so nothing need be timed."""

    def __init__(self, node: Node) -> None:
        robot = load_robot(node.settings.robot)
        dimensions = robot.dimensions()
        self._harness = robot.harness()
        self._readings = [Reading(-1, np.zeros(0))] * len(robot.sensors)
        self._applied = Command(-1, np.zeros(dimensions.n_motors))
        self._published = -1  # the step of the last sample

        self._publish = node.advertise(board_topics(dimensions)["raw_sense"])
        node.advertise(DIMENSIONS)(dimensions)
        node.subscribe(applied_motor_topic(dimensions), self._on_applied)
        for index, topic in enumerate(sensor_topics(robot)):
            node.subscribe(topic, partial(self._on_reading, index))

    def _on_reading(self, index: int, reading: Reading) -> None:
        self._readings[index] = reading
        self._publish_if_complete()

    def _on_applied(self, applied: Command) -> None:
        self._applied = applied
        self._publish_if_complete()

    def _publish_if_complete(self) -> None:
        """A sample needs news from every sensor, and what was done about the sample before."""
        step = min(reading.step for reading in self._readings)
        if step > self._published and self._applied.step >= self._published:
            self._published = step
            sense = self._harness.sense([reading.values for reading in self._readings])
            self._publish(Sample(step, sense, self._applied.motor))
