"""A simulated tank learns its senses, its motors and wall following, while RViz shows it."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription
from ssh_bootstrap.core.files import share_folder
from ssh_bootstrap.ros.graph import ENVIRONMENT, LAUNCH_ARGUMENTS, plan


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in LAUNCH_ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])


def nodes(context: LaunchContext) -> list[Action]:
    arguments = {name: context.launch_configurations[name] for name in LAUNCH_ARGUMENTS}
    namespace, params_file = arguments.pop("namespace"), arguments.pop("params_file")
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["-d", str(share_folder() / "config" / "tank_room.rviz")],
        parameters=[{"use_sim_time": True}],
        remappings=[("/clock", "clock"), ("/tf", "tf"), ("/tf_static", "tf_static")],
        condition=IfCondition(arguments.pop("rviz")),
    )
    graph = [
        Node(
            package="ssh_bootstrap",
            executable=name,
            namespace=namespace,
            # Typed, or launch would read a folder called 2024 as a number.
            parameters=[{k: ParameterValue(v, value_type=type(v)) for k, v in values.items()}],
            additional_env=ENVIRONMENT,
            output="screen",
            on_exit=Shutdown(reason=f"{name} ended"),
        )
        for name, values in plan(arguments, namespace, params_file).items()
    ]
    return [rviz, *graph]
