"""Runs nodes: one as an executable of its name, or all of them in one process."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import rclpy
from rclpy.experimental.events_executor import EventsExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.ros.behavior_executor import BehaviorExecutorNode
from ssh_bootstrap.ros.map_viewer import MapViewer
from ssh_bootstrap.ros.mapper import MapperNode
from ssh_bootstrap.ros.motor_adapter import MotorAdapter
from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.sense_aggregator import SenseAggregator
from ssh_bootstrap.ros.simulator import SimulatorNode
from ssh_bootstrap.ros.stage_node import StageNode
from ssh_bootstrap.ros.supervisor import SupervisorNode
from ssh_bootstrap.ros.visualizer import Visualizer

# Every other node is a plain StageNode.
CLASSES: dict[str, type[Node]] = {
    "simulator": SimulatorNode,
    "sense_aggregator": SenseAggregator,
    "motor_adapter": MotorAdapter,
    "behavior_executor": BehaviorExecutorNode,
    "mapper": MapperNode,
    "map_viewer": MapViewer,
    "supervisor": SupervisorNode,
    "visualizer": Visualizer,
}

# No command waits for these, so on a real robot they give way to the nodes that it does wait for.
UNHURRIED = "sensory_modeler", "motor_modeler", "action_model_learner", "view_abstractor"
NICENESS = 5

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP  # the last, when ssh drops
CHECK_SECONDS = 0.1


def main(argv: Sequence[str] | None = None) -> int:
    """The entry point of every node: the executable's name says which one it is."""
    argv = argv or sys.argv
    role = Path(argv[0]).stem
    try:
        spin({role: {}}, argv=argv)
    except InputError as error:
        print(f"{role}: {error}", file=sys.stderr)
        return 2
    return 0


def spin(
    plan: Mapping[str, Mapping[str, Any]], namespace: str = "", argv: Sequence[str] = ()
) -> None:
    """Run these nodes with these parameters until Ctrl-C or SIGTERM."""
    stop = _catch_signals()
    with ExitStack() as way_out:
        _init(argv)
        way_out.callback(rclpy.shutdown)
        # The default executor rebuilds its wait set for every message, and is several times slower.
        executor = EventsExecutor()
        nodes = []
        for role, parameters in plan.items():
            node = CLASSES.get(role, StageNode)(role, namespace, parameters)
            way_out.callback(node.destroy_node)
            way_out.callback(node.close)
            way_out.callback(node.settle)
            executor.add_node(node)
            nodes.append(node)
        way_out.callback(executor.shutdown)

        # Or each full collection walks all that was imported, and stalls the robot for 0.1 s.
        gc.freeze()
        if all(node.settings.real_time and node.role in UNHURRIED for node in nodes):
            os.nice(NICENESS)

        finished: Future[None] = Future()

        def check() -> None:
            if stop.is_set() or any(node.failure for node in nodes):
                finished.set_result(None)

        # A timer gets its turn whether the executor is flooded or asleep.
        nodes[0].every(CHECK_SECONDS, check)
        while not finished.done():
            # With no timeout, the builds of this executor on PyPI never run a callback.
            executor.spin_until_future_complete(finished, timeout_sec=60.0)
        for node in nodes:
            if node.failure:
                raise node.failure


def _catch_signals() -> threading.Event:
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        stop.set()
        # More may follow, from the terminal and from launch, and would kill an exiting Python.
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)

    for number in STOP_SIGNALS:
        signal.signal(number, on_signal)
    return stop


def _init(argv: Sequence[str]) -> None:
    try:
        # rclpy's own handlers would end the publishers before the motors are told to stop.
        rclpy.init(args=list(argv), signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(" ".join(str(error).split(", at ")[0].split())) from None
