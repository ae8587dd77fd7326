"""What every node shares: checked parameters, and topics that carry plain Python values."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import rclpy.node
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.duration import Duration
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.timer import Timer

from ssh_bootstrap.ros.graph import NODES
from ssh_bootstrap.ros.settings import PARAMETERS, Settings, checked
from ssh_bootstrap.ros.topic import Topic

T = TypeVar("T")

COMPLAINT_SECONDS = 5.0
FLUSH_SECONDS = 0.5


class Node(rclpy.node.Node):
    """A subclass does its setting up in `open`, and has its last word in `close`."""

    def __init__(
        self, role: str, namespace: str = "", parameters: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(
            role,
            namespace=namespace,
            parameter_overrides=[Parameter(k, value=v) for k, v in (parameters or {}).items()],
            automatically_declare_parameters_from_overrides=True,
        )
        self.role = role  # its key in NODES, whatever it has been renamed to
        self.failure: BaseException | None = None  # set by a callback, to end the process
        self.settings = self._declare_settings()
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.open()

    def open(self) -> None:
        """Make the publishers, subscriptions and timers."""

    def settle(self) -> None:
        """Called before `close`, to end any work on other threads."""

    def close(self) -> None:
        """Called on every way out, while publishing still works."""

    def flush(self) -> None:
        """Wait until what was published has arrived; it would be lost with the process."""
        for publisher in self.publishers:
            publisher.wait_for_all_acked(Duration(seconds=FLUSH_SECONDS))

    def advertise(self, topic: Topic[T]) -> Callable[[T], None]:
        publisher: Publisher[Any] = self.create_publisher(topic.message, topic.name, topic.qos)
        return lambda value: publisher.publish(topic.encode(value))

    def subscribe(self, topic: Topic[T], callback: Callable[[T], None]) -> None:
        def receive(message: Any) -> None:
            try:
                value = topic.decode(message)
            except ValueError as error:
                self.complain(f"Dropped a message on {topic.name}: {error}")
            else:
                callback(value)

        self.create_subscription(topic.message, topic.name, receive, topic.listening or topic.qos)

    def every(self, seconds: float, callback: Callable[[], Any]) -> Timer:
        """A timer on the steady clock, which runs on while simulated time stands still."""
        return self.create_timer(seconds, callback, clock=self._steady_clock)

    def complain(self, text: str) -> None:
        """A warning about something that may well happen every step."""
        self.get_logger().warning(text, throttle_duration_sec=COMPLAINT_SECONDS)

    def _declare_settings(self) -> Settings:
        # The overrides were declared only so that a misspelt one can be seen and refused.
        overrides = {name: p.value for name, p in self.get_parameters_by_prefix("").items()}
        given = checked(overrides, "parameters")
        for name in given:
            self.undeclare_parameter(name)
        # A parameter file may give every node what only some of them take.
        settings = Settings(**{name: given[name] for name in NODES[self.role] if name in given})
        for name in NODES[self.role]:
            value = getattr(settings, name)
            self.declare_parameter(name, value, _descriptor(name), ignore_override=True)
        return settings


def _descriptor(name: str) -> ParameterDescriptor:
    facts = PARAMETERS[name].metadata
    descriptor = ParameterDescriptor(description=facts["description"], read_only=True)
    match facts["bounds"]:
        case int(low), int(high):
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
        case float(low), float(high):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return descriptor
