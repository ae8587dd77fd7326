"""The learner on a real robot, behind a guard. It stands still until `start` is called."""

from launch import LaunchDescription
from ssh_bootstrap.ros.graph import ROBOT_ARGUMENTS, plan_robot
from ssh_bootstrap.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    # Whatever sends the base its zeros comes back at once.
    urgent = "motor_adapter", "ssh-bootstrap"
    return describe(
        ROBOT_ARGUMENTS,
        lambda namespace, part, **settings: plan_robot(settings, namespace, part),
        lambda name: {"respawn": True, "respawn_delay": None if name in urgent else 1.0},
    )
