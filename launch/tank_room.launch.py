"""A simulated tank learns its senses, its motors, wall following and a map, while RViz shows it."""

from launch.actions import Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription
from ssh_bootstrap.core.files import share_folder
from ssh_bootstrap.ros.graph import LAUNCH_ARGUMENTS, plan
from ssh_bootstrap.ros.launching import describe


def generate_launch_description() -> LaunchDescription:
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=LaunchConfiguration("namespace"),
        arguments=["-d", str(share_folder() / "config" / "tank_room.rviz")],
        parameters=[{"use_sim_time": True}],
        remappings=[("/clock", "clock"), ("/tf", "tf"), ("/tf_static", "tf_static")],
        condition=IfCondition(LaunchConfiguration("rviz")),
    )
    return describe(
        LAUNCH_ARGUMENTS,
        lambda namespace, params_file, **settings: plan(settings, namespace, params_file),
        lambda name: {"on_exit": Shutdown(reason=f"{name} ended")},
        rviz,
    )
