"""The simulated clock and TF. Only displays use them, so they go out at a display's rate."""

import math
import time

from geometry_msgs.msg import TransformStamped
from rosgraph_msgs.msg import Clock

from ssh_bootstrap.ros.base_topics import BODY_FRAME, WORLD_FRAME, Pose, yaw_quaternion
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.topic import VOLATILE, Timebase, plain_topic

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # It comes with every ROS install, but not with the wheels on PyPI.
    TFMessage = None

FRAME_SECONDS = 0.02


class Broadcaster:
    def __init__(self, node: Node, period: float) -> None:
        self._time = Timebase(period)
        self._shown_at = -math.inf
        # Relative names, as each namespace's simulator keeps a time of its own.
        self._publish_clock = node.advertise(plain_topic("clock", Clock, VOLATILE))
        self._publish_tf = TFMessage and node.advertise(plain_topic("tf", TFMessage, VOLATILE))

    def show(self, pose: Pose) -> None:
        if time.monotonic() - self._shown_at < FRAME_SECONDS:
            return
        self._shown_at = time.monotonic()
        self._publish_clock(Clock(clock=self._time.stamp(pose.step)))
        if self._publish_tf:
            header = self._time.header(pose.step, WORLD_FRAME)
            body = TransformStamped(header=header, child_frame_id=BODY_FRAME)
            body.transform.translation.x = pose.position.real
            body.transform.translation.y = pose.position.imag
            body.transform.rotation = yaw_quaternion(pose.heading)
            self._publish_tf(TFMessage(transforms=[body]))
