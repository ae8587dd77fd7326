"""The learner on a real robot, behind a guard. It stands still until `start` is called."""

from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch.conditions import evaluate_condition_expression
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import ExecutableInPackage

from launch import Action, LaunchContext, LaunchDescription
from ssh_bootstrap.ros.graph import ENVIRONMENT, ROBOT_ARGUMENTS, plan_robot

PROCESS = {"additional_env": ENVIRONMENT, "output": "screen", "respawn": True}


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ROBOT_ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])


def nodes(context: LaunchContext) -> list[Action]:
    arguments = {name: context.launch_configurations[name] for name in ROBOT_ARGUMENTS}
    del arguments["one_process"]
    options = [f"--{name}={value}" for name, value in arguments.items() if value]
    namespace, part = arguments.pop("namespace"), arguments.pop("part")
    plan = plan_robot(arguments, namespace, part)
    if evaluate_condition_expression(context, [LaunchConfiguration("one_process")]):
        program = ExecutableInPackage("ssh-bootstrap", "ssh_bootstrap")
        return [ExecuteProcess(cmd=[program, "nodes", *options], **PROCESS)]
    return [
        Node(
            package="ssh_bootstrap",
            executable=name,
            namespace=namespace,
            parameters=[{k: ParameterValue(v, value_type=type(v)) for k, v in values.items()}],
            respawn_delay=None if name == "motor_adapter" else 1.0,
            **PROCESS,
        )
        for name, values in plan.items()
    ]
