"""The topics of a robot's base, in physical units: velocity in, odometry out."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import Quaternion, TwistStamped
from nav_msgs.msg import Odometry

from ssh_bootstrap.core.samples import Command
from ssh_bootstrap.core.schema import require
from ssh_bootstrap.ros.topic import EVERY, LATEST, Timebase, Topic
from ssh_bootstrap.sim.robot import Robot

WORLD_FRAME = "odom"
BODY_FRAME = "base_link"


class Pose(NamedTuple):
    step: int
    position: complex
    heading: float
    velocity: tuple[float, float, float] = (0.0, 0.0, 0.0)  # forward, left, turn


def cmd_vel_topic(robot: Robot) -> Topic[Command]:
    """Each motor's own signal, sent as the body velocity that they give together."""
    time, drive = Timebase(robot.period), robot.drive_matrix()
    inverse = np.linalg.pinv(drive)

    def encode(command: Command) -> TwistStamped:
        message = TwistStamped(header=time.header(command.step, BODY_FRAME))
        twist = message.twist
        twist.linear.x, twist.linear.y, twist.angular.z = (drive @ command.motor).tolist()
        return message

    def decode(message: TwistStamped) -> Command:
        twist = message.twist
        velocity = twist.linear.x, twist.linear.y, twist.angular.z
        require(all(map(math.isfinite, velocity)), "the velocity is not finite")
        return Command(time.step(message.header), inverse @ velocity)

    return Topic("cmd_vel", TwistStamped, LATEST, encode, decode)


def odom_topic(robot: Robot) -> Topic[Pose]:
    time = Timebase(robot.period)

    def encode(pose: Pose) -> Odometry:
        message = Odometry(header=time.header(pose.step, WORLD_FRAME), child_frame_id=BODY_FRAME)
        place, twist = message.pose.pose, message.twist.twist
        place.position.x, place.position.y = pose.position.real, pose.position.imag
        place.orientation = yaw_quaternion(pose.heading)
        twist.linear.x, twist.linear.y, twist.angular.z = pose.velocity
        return message

    def decode(message: Odometry) -> Pose:
        place, twist = message.pose.pose, message.twist.twist
        return Pose(
            time.step(message.header),
            complex(place.position.x, place.position.y),
            cmath.phase(complex(place.orientation.w, place.orientation.z) ** 2),
            (twist.linear.x, twist.linear.y, twist.angular.z),
        )

    return Topic("odom", Odometry, EVERY, encode, decode)


def yaw_quaternion(heading: float) -> Quaternion:
    return Quaternion(z=math.sin(heading / 2), w=math.cos(heading / 2))
