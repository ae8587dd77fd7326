"""`ssh-bootstrap nodes`: every ROS node in one process, with no need of `ros2 launch`."""

import argparse

from ssh_bootstrap.cli.options import add_simulation_options
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import shipped
from ssh_bootstrap.ros.graph import PARTS, plan, plan_robot
from ssh_bootstrap.ros.settings import SIMULATED, Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_simulation_options(parser)
    add = parser.add_argument
    add("--speed", help=f"times real time at most, or 0 for no cap (default: {Settings.speed:g})")
    add("--namespace", default="", help="the namespace of every node and topic")
    add("--params-file", default="", help="a ROS parameter file; the other options override it")
    add(
        "--driver",
        nargs="?",
        const="default",
        help="drive a real robot instead: with no value, one with scan and cmd_vel; or a YAML "
        f"file, or one of {', '.join(shipped('config/drivers'))}",
    )
    add("--part", help=f"which of a real robot's nodes to run: {', '.join(PARTS)} (default: all)")
    # An option that is not given must leave the parameter file's value alone.
    parser.set_defaults(**dict.fromkeys(SIMULATED))


def run(arguments: argparse.Namespace) -> int:
    try:
        # Imported late, so that the other commands work with no ROS.
        from ssh_bootstrap.ros.main import spin
    except ImportError as error:
        raise InputError(
            f"nodes needs ROS 2 Jazzy or newer ({error}); source its setup file, or use `run`"
        ) from None
    given = {name: getattr(arguments, name) for name in (*SIMULATED, "driver")}
    if arguments.driver:
        if arguments.world or arguments.robot or arguments.speed or arguments.params_file:
            raise InputError("--world, --robot, --speed and --params-file are not for --driver")
        nodes = plan_robot(given, arguments.namespace, arguments.part or "all")
    elif arguments.part:
        raise InputError("--part is for a real robot; add --driver")
    else:
        nodes = plan(given, arguments.namespace, arguments.params_file)
    spin(nodes, arguments.namespace)
    return 0
