"""Which nodes there are, and what each is told. It needs no ROS, so launch files stay thin."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ssh_bootstrap.agent.stage import find_method
from ssh_bootstrap.agent.wiring import WIRING
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import make_folder
from ssh_bootstrap.ros.params_file import read_params_file
from ssh_bootstrap.ros.settings import PARAMETERS, Settings, checked
from ssh_bootstrap.sim.simulator import Simulator

LEARNER = ("method", "seed", "model")  # never the robot or the world

# Each executable, with the parameters that it takes.
NODES: dict[str, tuple[str, ...]] = {
    "simulator": ("world", "robot", "seed", "speed"),
    "sense_aggregator": ("robot",),
    "motor_adapter": ("robot",),
    **dict.fromkeys(WIRING, LEARNER),
    "supervisor": (*LEARNER, "out"),
    "visualizer": ("world", "robot", "seed"),  # the seed draws a random world
}

# A pool of BLAS threads in every process would only fight over the cores.
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

# Each launch argument's default and description. A parameter left empty is not overridden.
LAUNCH_ARGUMENTS: dict[str, tuple[str, str]] = {
    **{
        name: ("", p.metadata["description"] + f" Empty means {p.default}." * (p.default != ""))
        for name, p in PARAMETERS.items()
    },
    "rviz": ("true", "Whether to open RViz."),
    "namespace": ("", "The namespace of every node and topic."),
    "params_file": ("", "A ROS parameter file. The other arguments override it."),
}

NAMESPACE = re.compile(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)


def plan(
    arguments: Mapping[str, object], namespace: str = "", params_file: str = ""
) -> dict[str, dict[str, Any]]:
    """The parameters of each node. An argument that is None or empty counts as not given.

    Every file is tried here, so that a mistake is reported once, before any node starts.
    """
    if not NAMESPACE.fullmatch(namespace):
        raise InputError(f"namespace '{namespace}': use names like robot_1, joined by slashes")
    values = {}
    if params_file:
        full_names = [str(Path("/", namespace, name)) for name in NODES]
        values = read_params_file(Path(params_file).expanduser(), full_names)
    given = {name: str(value) for name, value in arguments.items() if value not in (None, "")}
    settings = Settings(**values | checked(given, "arguments"))

    simulator = Simulator.from_files(settings.world, settings.robot, settings.seed)
    if settings.method:
        find_method(settings.method)
    settings.saved_model(simulator.robot.dimensions())
    if settings.out:
        make_folder(Path(settings.out))
    return {node: {key: getattr(settings, key) for key in keys} for node, keys in NODES.items()}
