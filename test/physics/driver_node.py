"""A body in real time behind `scan` and `cmd_vel`, as a robot's driver presents it."""

import time
from array import array

from geometry_msgs.msg import Twist
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from physics.bodies import TICK
from physics.scenes import SCAN_SECONDS


class DriverNode:
    """It publishes best-effort, and leaves its stamps at zero."""

    def __init__(self, node, body, command_type=Twist):
        self.body, self.scanning = body, True
        self.commands = []  # (time of arrival, forward, turn)
        self.scanned_at = self._began = time.monotonic()
        self._publisher = node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        node.create_subscription(command_type, "cmd_vel", self._on_command, 10)
        node.create_timer(TICK / 2, self._catch_up)
        node.create_timer(SCAN_SECONDS, self._scan)

    def _on_command(self, message):
        twist = getattr(message, "twist", message)
        self.body.command = twist.linear.x, twist.angular.z
        self.commands.append((time.monotonic(), *self.body.command))

    def _catch_up(self):
        while self.body.seconds < time.monotonic() - self._began:
            self.body.tick()

    def _scan(self):
        if self.scanning:
            fields = self.body.scan()
            self._publisher.publish(LaserScan(**fields | {"ranges": array("f", fields["ranges"])}))
            self.scanned_at = time.monotonic()
