"""Which nodes there are, and what each is told. It needs no ROS, so launch files stay thin."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ssh_bootstrap.agent.stage import find_method
from ssh_bootstrap.agent.wiring import WIRING
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import make_folder
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.robot.driver import load_driver
from ssh_bootstrap.ros.params_file import read_params_file
from ssh_bootstrap.ros.settings import PARAMETERS, SIMULATED, Settings, checked
from ssh_bootstrap.sim.simulator import Simulator

LEARNER = ("method", "seed", "model", "out", "real_time")  # never the robot or the world

# Each executable, with the parameters that it takes.
NODES: dict[str, tuple[str, ...]] = {
    "simulator": ("world", "robot", "seed", "speed"),
    "sense_aggregator": ("robot", "driver"),
    "motor_adapter": ("robot", "driver"),
    **dict.fromkeys(WIRING, LEARNER),
    "visualizer": ("world", "robot", "seed"),  # the seed draws a random world
    "map_viewer": (),
}

# A pool of BLAS threads in every process would only fight over the cores.
ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

# Each launch argument's default and description. A parameter left empty is not overridden.
LAUNCH_ARGUMENTS: dict[str, tuple[str, str]] = {
    **{
        name: ("", p.metadata["description"] + f" Empty means {p.default}." * (p.default != ""))
        for name, p in PARAMETERS.items()
        if name in SIMULATED
    },
    "one_process": ("true", "Whether to run the nodes in one process, which is quicker."),
    "rviz": ("true", "Whether to open RViz."),
    "namespace": ("", "The namespace of every node and topic."),
    "params_file": ("", "A ROS parameter file. The other arguments override it."),
}

ROBOT_ARGUMENTS: dict[str, tuple[str, str]] = {
    "driver": ("default", PARAMETERS["driver"].metadata["description"]),
    "part": ("all", "robot for the guard and the sensors, learner for the rest, or all."),
    "one_process": ("false", "Whether to run the nodes in one process, to save memory."),
    **{name: LAUNCH_ARGUMENTS[name] for name in ("method", "seed", "model", "namespace")},
    "out": ("", "The folder to save model.json in, and resume from. Empty means one in runs/."),
}

# In one process the last node is closed first, and that must be the one that stops the motors.
ON_THE_ROBOT = ("sense_aggregator", "motor_adapter")
ANYWHERE = (*WIRING, "map_viewer")
PARTS = {"robot": ON_THE_ROBOT, "learner": ANYWHERE, "all": (*ANYWHERE, *ON_THE_ROBOT)}

NAMESPACE = re.compile(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)

Plan = dict[str, dict[str, Any]]


def plan(arguments: Mapping[str, object], namespace: str = "", params_file: str = "") -> Plan:
    """The parameters of each node. An argument that is None or empty counts as not given.

    Every file is tried here, so that a mistake is reported once, before any node starts.
    """
    settings = _settings(arguments, namespace, params_file)
    if settings.driver or settings.real_time:
        raise InputError(f"{params_file}: driver and real_time are set by robot.launch.py")
    simulator = Simulator.from_files(settings.world, settings.robot, settings.seed)
    _try_learner(settings, simulator.robot.dimensions())
    return _parameters(settings, NODES)


def plan_robot(arguments: Mapping[str, object], namespace: str = "", part: str = "all") -> Plan:
    """The same for one part of a real robot's nodes."""
    if part.lower() not in PARTS:
        raise InputError(f"part '{part}': use {', '.join(PARTS)}")
    nodes, settings = PARTS[part.lower()], _settings(arguments, namespace)
    driver = settings.driver or "default"
    # The same command finds the same folder again, and so picks up where it was.
    names = [*namespace.split("/"), Path(driver).stem.lower(), Path(settings.model).stem]
    out = settings.out or str(Path("runs", "-".join(filter(None, names))))
    settings = replace(settings, driver=driver, real_time=True, out=out)
    dimensions = load_driver(driver).dimensions()
    if "supervisor" in nodes:
        _try_learner(settings, dimensions)
    return _parameters(settings, nodes)


def _settings(arguments: Mapping[str, object], namespace: str, params_file: str = "") -> Settings:
    if not NAMESPACE.fullmatch(namespace):
        raise InputError(f"namespace '{namespace}': use names like robot_1, joined by slashes")
    values = {}
    if params_file:
        full_names = [str(Path("/", namespace, name)) for name in NODES]
        values = read_params_file(Path(params_file).expanduser(), full_names)
    given = {name: str(value) for name, value in arguments.items() if value not in (None, "")}
    return Settings(**values | checked(given, "arguments"))


def _try_learner(settings: Settings, dimensions: Dimensions) -> None:
    if settings.method:
        find_method(settings.method)
    settings.saved_model(dimensions)
    if settings.out:
        make_folder(Path(settings.out))


def _parameters(settings: Settings, nodes: Iterable[str]) -> Plan:
    return {node: {key: getattr(settings, key) for key in NODES[node]} for node in nodes}
