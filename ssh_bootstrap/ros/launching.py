"""What the launch files share. Only they import this, as it needs `launch_ros`."""

from collections.abc import Callable, Mapping
from typing import Any

from launch.action import Action
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch.conditions import evaluate_condition_expression
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import ExecutableInPackage

from ssh_bootstrap.ros.graph import ENVIRONMENT, Plan

PACKAGE = "ssh_bootstrap"
OWN_ARGUMENTS = "one_process", "rviz"  # every other is also an option of `ssh-bootstrap nodes`


def describe(
    arguments: Mapping[str, tuple[str, str]],
    plan: Callable[..., Plan],
    on_exit: Callable[[str], dict[str, Any]],
    *others: Action,
) -> LaunchDescription:
    """Runs `others` and the nodes of `plan`. `on_exit` gives a process's options, by name.

    `others` go first: if one is not installed, launch ends without stopping what it has started.
    """

    def start(context: LaunchContext) -> list[Action]:
        given = {n: context.launch_configurations[n] for n in arguments if n not in OWN_ARGUMENTS}
        nodes = plan(**given)  # a bad argument ends the launch here, before anything has started
        process = {"additional_env": ENVIRONMENT, "output": "screen"}
        if evaluate_condition_expression(context, [LaunchConfiguration("one_process")]):
            options = [f"--{n.replace('_', '-')}={value}" for n, value in given.items() if value]
            command = [ExecutableInPackage("ssh-bootstrap", PACKAGE), "nodes", *options]
            return [*others, ExecuteProcess(cmd=command, **process, **on_exit("ssh-bootstrap"))]
        processes = [
            Node(
                package=PACKAGE,
                executable=name,
                namespace=given["namespace"],
                # Typed, or launch would read a folder called 2024 as a number.
                parameters=[{k: ParameterValue(v, value_type=type(v)) for k, v in values.items()}],
                **process,
                **on_exit(name),
            )
            for name, values in nodes.items()
        ]
        return [*others, *processes]

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])
