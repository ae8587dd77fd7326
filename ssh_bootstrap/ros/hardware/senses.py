"""The aggregator on a real robot: a `Sampler` between the driver's topics and `raw_sense`."""

import time
from functools import partial

from ssh_bootstrap.agent.stage import fit_interval
from ssh_bootstrap.core.samples import Command
from ssh_bootstrap.robot.driver import load_driver
from ssh_bootstrap.robot.sampler import Reading, Sampler
from ssh_bootstrap.ros.hardware.base import BasePort
from ssh_bootstrap.ros.hardware.diagnostics import Health, report_health
from ssh_bootstrap.ros.hardware.sources import listen
from ssh_bootstrap.ros.learner_topics import DIMENSIONS, applied_motor_topic, board_topics
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.pacing import Ready, ready_topic

DEAD_ADAPTER_SECONDS = 0.35  # a live one reports ten times a second


class RealSenses:
    def __init__(self, node: Node) -> None:
        driver = load_driver(node.settings.driver)
        self._node, self._dimensions = node, driver.dimensions()
        self._sampler = Sampler(driver)
        self._publish = node.advertise(board_topics(self._dimensions)["raw_sense"])
        node.advertise(DIMENSIONS)(self._dimensions)
        node.subscribe(applied_motor_topic(self._dimensions).live(), self._on_applied)
        node.subscribe(ready_topic(self._dimensions), self._on_ready)
        self._sources = [
            source
            for index, sense in enumerate(driver.senses)
            for source in listen(node, sense, partial(self._on_reading, index))
        ]
        self._base = BasePort(node, driver.base)
        self._bereft = node.every(DEAD_ADAPTER_SECONDS, self._on_dead_adapter)
        self._bereft.cancel()
        report_health(node, self._health)

    def _on_reading(self, index: int, reading: Reading) -> None:
        for sample in self._sampler.hear(index, reading, time.monotonic()):
            self._publish(sample)

    def _on_applied(self, applied: Command) -> None:
        self._bereft.reset()
        sound = applied.motor.shape == (self._dimensions.n_motors,)
        self._sampler.note(applied.motor if sound else None, time.monotonic())

    def _on_dead_adapter(self) -> None:
        """A killed adapter sends no zero, and takes seconds to come back."""
        self._bereft.cancel()
        self._base.send(self._base.zero)
        self._node.get_logger().error("The motor adapter has fallen silent; sent the base zero")

    def _on_ready(self, ready: Ready) -> None:
        """The learner may be further on: it loaded a model, or this node was restarted."""
        if ready.step > self._sampler.step:
            self._sampler.step = ready.step + fit_interval(self._dimensions)

    def _health(self) -> Health:
        problems = [problem for source in self._sources if (problem := source.check())]
        message = f"Waiting: {'; '.join(problems)}" if problems else "Hearing every sensor"
        return Health(not problems, message, {"step": self._sampler.step})
