"""The topic that moves a real robot, in whichever type its base listens to."""

import os
import time
from array import array
from collections import deque
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np
import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.publisher import Publisher
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Float64MultiArray

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.robot.driver import Base
from ssh_bootstrap.ros.base_topics import BODY_FRAME
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.topic import VOLATILE, type_name

POLL_SECONDS = 0.1
ECHO_SECONDS = 3.0  # what was sent comes back within this, or never
# These listen without moving anything: ourselves, recorders, and hidden nodes such as `topic echo`.
BYSTANDERS = ("motor_adapter", "rosbag2", "_")
THIS_HOST_ONLY = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_STATIC_PEERS": "",
    "ROS_DISCOVERY_SERVER": "",
}


class BasePort:
    """`on_other` hears what anybody else sends the base, such as a joystick."""

    def __init__(
        self, node: Node, base: Base, on_other: Callable[[Floats], None] | None = None
    ) -> None:
        self._node, self._on_other = node, on_other
        self.name = node.resolve_topic_name(base.topic)
        self.zero = np.zeros(len(base.mixer()))
        twists = [kind for kind in (TwistStamped, Twist) if base.takes(kind.__name__)]
        self._types = [Float64MultiArray] if base.wheels else twists
        self._publisher: Publisher[Any] | None = None
        self._sent: deque[tuple[float, list[float]]] = deque()
        self.problem: str | None = f"nobody listens on {self.name}"
        node.every(POLL_SECONDS, self._find_listener)

    def send(self, outputs: Floats) -> None:
        if not self._publisher:
            return
        numbers, message = outputs.tolist(), self._publisher.msg_type()
        if isinstance(message, Float64MultiArray):
            message.data = array("d", numbers)
        else:
            twist = getattr(message, "twist", message)
            twist.linear.x, twist.linear.y, twist.angular.z = numbers
        if isinstance(message, TwistStamped):
            message.header.stamp = self._node.get_clock().now().to_msg()
            message.header.frame_id = BODY_FRAME
        if self._on_other:
            self._sent.append((time.monotonic(), numbers))
        self._publisher.publish(message)

    def _find_listener(self) -> None:
        heard = listeners(self._node, self.name)
        usable = [kind for kind in self._types if type_name(kind) in heard]
        if len(usable) == 1:
            self._connect(usable[0])
        elif usable:
            self.problem = f"{self.name} has listeners of two types; set base.type to the base's"
        elif heard:
            wanted = " or ".join(map(type_name, self._types))
            self.problem = f"{self.name} has the wrong type: {min(heard)}, not {wanted}"
        else:
            self.problem = f"nobody listens on {self.name}"

    def _connect(self, message: type) -> None:
        node = self._node
        if not self._publisher:
            self._publisher = node.create_publisher(message, self.name, VOLATILE)
            if self._on_other:
                node.create_subscription(message, self.name, self._overhear, VOLATILE)
        if self._publisher.msg_type is message:
            self.problem = None
        else:
            # DDS keeps a topic's type for the life of the process, which launch will respawn.
            node.failure = InputError(f"{self.name} now takes {type_name(message)}; start again")

    def _overhear(self, message: Any) -> None:
        """A Twist does not say who sent it, so ours are known by their numbers."""
        assert self._on_other
        if isinstance(message, Float64MultiArray):
            numbers = list(message.data)
        else:
            twist = getattr(message, "twist", message)
            numbers = [twist.linear.x, twist.linear.y, twist.angular.z]
        while self._sent and time.monotonic() - self._sent[0][0] > ECHO_SECONDS:
            self._sent.popleft()
        ours = next((entry for entry in self._sent if entry[1] == numbers), None)
        if ours:
            # They come back in order, so any before it were lost.
            while self._sent.popleft() is not ours:
                pass
        else:
            self._on_other(np.array(numbers))


def listeners(node: rclpy.node.Node, topic: str) -> set[str]:
    """The types in which a base may be listening."""
    found = node.get_subscriptions_info_by_topic(topic)
    return {info.topic_type for info in found if not info.node_name.startswith(BYSTANDERS)}


class ThisHost:
    """A second view of the ROS graph, which reaches no other machine."""

    def __init__(self) -> None:
        self._context = rclpy.Context()
        with patch.dict(os.environ, THIS_HOST_ONLY):
            rclpy.init(
                args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO
            )
            self._node = rclpy.create_node(
                "_this_host", context=self._context, start_parameter_services=False
            )

    def listens_to(self, topic: str) -> bool:
        return bool(listeners(self._node, topic))

    def close(self) -> None:
        self._node.destroy_node()
        self._context.shutdown()
