"""Listens to a driver's topics, and can say what is wrong with each."""

import pkgutil
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy, qos_profile_sensor_data
from sensor_msgs.msg import LaserScan, Range

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.schema import require
from ssh_bootstrap.robot.driver import Sense
from ssh_bootstrap.robot.sampler import Reading
from ssh_bootstrap.robot.scans import Scan
from ssh_bootstrap.robot.watchdog import Watchdog
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.topic import type_name


class Source:
    """A topic that is sent steadily, if it has a given `message` type; else any, at any time."""

    def __init__(
        self, node: Node, topic: str, take: Callable[[Any], None], message: type | None = None
    ) -> None:
        self._node, self._take, self._message = node, take, message
        self._steady = message is not None
        self.name = node.resolve_topic_name(topic)
        self._watchdog = Watchdog()
        self._fault: str | None = None
        if message:
            # A best-effort subscriber hears a driver of either reliability.
            node.create_subscription(message, self.name, self._receive, qos_profile_sensor_data)

    def is_published(self) -> bool:
        return self._node.count_publishers(self.name) > 0

    def check(self) -> str | None:
        """What is wrong, if anything. Call it regularly: it also subscribes once it knows how."""
        if not (self._message or self._fault):
            self._discover()
        if self._fault:
            return f"{self.name}: {self._fault}"
        if self._steady and self._watchdog.is_fresh(time.monotonic()):
            return None
        types = {info.topic_type for info in self._node.get_publishers_info_by_topic(self.name)}
        if not types:
            return f"nobody publishes {self.name}"
        if self._message and type_name(self._message) not in types:
            return f"{self.name} has the wrong type: {min(types)}, not {type_name(self._message)}"
        return f"no messages are coming on {self.name}" if self._steady else None

    def _discover(self) -> None:
        if not (publishers := self._node.get_publishers_info_by_topic(self.name)):
            return
        module, _, name = publishers[0].topic_type.replace("/", ".").rpartition(".")
        try:
            self._message = message = pkgutil.resolve_name(f"{module}:{name}")
        except (ImportError, AttributeError):
            self._fault = f"its type, {publishers[0].topic_type}, is not installed here"
            return
        # A bumper may be reported only once, so ask for all the care that its publishers offer.
        qos = QoSProfile(depth=10)
        offers = [publisher.qos_profile for publisher in publishers]
        if any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        self._node.create_subscription(message, self.name, self._receive, qos)

    def _receive(self, message: Any) -> None:
        try:
            self._take(message)
        except UnusableError as error:
            self._fault = str(error)
        else:
            self._fault = None
            self._watchdog.feed(time.monotonic())


class UnusableError(Exception):
    """A message does not hold what the driver file says."""


def numbers_in(message: Any, field: str, count: int | None = None) -> Floats:
    """A dotted field of a message. A list of messages on the way gives a number for each."""
    values = [message]
    try:
        for name in field.split("."):
            found = [getattr(value, name) for value in values]
            values = [v for item in found for v in (item if isinstance(item, list) else [item])]
        numbers = np.array(values, dtype=float).ravel()
        require(count in (None, len(numbers)), "")
    except (AttributeError, TypeError, ValueError):
        wanted = f"{count} number{'s' * (count > 1)}" if count else "numbers"
        raise UnusableError(f"it has no field '{field}' with {wanted} in it") from None
    return numbers


def listen(node: Node, sense: Sense, take: Callable[[Reading], None]) -> list[Source]:
    """Calls `take` with each whole reading of a sense."""
    if sense.scan:
        return [Source(node, sense.scan, lambda message: take(scan_of(message)), LaserScan)]
    if sense.topic:
        return [Source(node, sense.topic, lambda m: take(numbers_in(m, sense.field, sense.count)))]

    news: dict[int, Scan] = {}

    def on_range(place: int, message: Range) -> None:
        """A ring is whole when all have spoken again, so it goes at the pace of its slowest."""
        news[place] = Scan.of([message.range], 0.0, 0.0, message.min_range, message.max_range)
        if len(news) == len(sense.ranges):
            beams = [news.pop(place) for place in sorted(news)]
            ranges = np.concatenate([beam.ranges for beam in beams])
            take(Scan(sense.bearings(), ranges, max(beam.limit for beam in beams)))

    return [Source(node, name, partial(on_range, n), Range) for n, name in enumerate(sense.ranges)]


def scan_of(scan: LaserScan) -> Scan:
    try:
        return Scan.of(
            scan.ranges, scan.angle_min, scan.angle_increment, scan.range_min, scan.range_max
        )
    except ValueError as error:
        raise UnusableError(str(error)) from None
