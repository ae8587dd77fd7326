"""What a topic is: a name, a message type, a quality of service, and a way to convert."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from builtin_interfaces.msg import Time
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header, String

T = TypeVar("T")

NANOSECONDS = 1_000_000_000

# Both are reliable, and kept for a subscriber that starts late.
LATEST = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Deeper than the steps between two fits, which is as far as a paced node can fall behind.
EVERY = QoSProfile(depth=256, durability=DurabilityPolicy.TRANSIENT_LOCAL)
VOLATILE = QoSProfile(depth=10)


@dataclass(frozen=True)
class Topic(Generic[T]):
    """`decode` raises ValueError for a message that cannot be used."""

    name: str
    message: type
    qos: QoSProfile
    encode: Callable[[T], Any]
    decode: Callable[[Any], T]
    listening: QoSProfile | None = None  # a subscriber's QoS, if it asks for less than `qos`

    def live(self) -> "Topic[T]":
        """For a subscriber that wants nothing from before it started."""
        return replace(self, listening=QoSProfile(depth=self.qos.depth))


def type_name(message: type) -> str:
    """As the ROS graph has it: `sensor_msgs/msg/LaserScan`."""
    return f"{message.__module__.partition('.')[0]}/msg/{message.__name__}"


def plain_topic(name: str, message: type, qos: QoSProfile) -> Topic[Any]:
    """Its messages pass unconverted."""
    return Topic(name, message, qos, lambda same: same, lambda same: same)


def text_topic(name: str, qos: QoSProfile) -> Topic[str]:
    return Topic(name, String, qos, lambda text: String(data=text), lambda message: message.data)


@dataclass(frozen=True)
class Timebase:
    """A step travels as its stamp: so many periods since the robot first woke."""

    period: float

    def stamp(self, step: int) -> Time:
        sec, nanosec = divmod(step * self._tick, NANOSECONDS)
        return Time(sec=sec, nanosec=nanosec)

    def header(self, step: int, frame: str = "") -> Header:
        return Header(stamp=self.stamp(step), frame_id=frame)

    def step(self, header: Header) -> int:
        nanoseconds: int = header.stamp.sec * NANOSECONDS + header.stamp.nanosec
        return round(nanoseconds / self._tick)

    @property
    def _tick(self) -> int:
        return round(self.period * NANOSECONDS)
