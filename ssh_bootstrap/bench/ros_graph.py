"""The package's nodes in processes of their own, and a node in this process to watch them."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil
import rclpy
from rclpy.experimental.events_executor import EventsExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.ros.graph import ENVIRONMENT, Plan
from ssh_bootstrap.ros.topic import Topic

SPIN = "import json, sys; from ssh_bootstrap.ros.main import spin; spin(*json.loads(sys.argv[1]))"
PATIENCE = 600.0
LAYOUTS = {"as processes": False, "in one process": True}


class Graph:
    def __init__(self, node: Node, processes: dict[str, psutil.Popen], log: Path) -> None:
        self.node, self._processes, self._log = node, processes, log
        self.executor = EventsExecutor()
        self.executor.add_node(node)

    def watch(self, topic: Topic[Any]) -> list[tuple[float, Any]]:
        """A list that grows by each message, as yet undecoded, with its time of arrival."""
        heard: list[tuple[float, Any]] = []
        self.node.create_subscription(
            topic.message,
            topic.name,
            lambda message: heard.append((time.monotonic(), message)),
            QoSProfile(depth=5000, durability=topic.qos.durability),
        )
        return heard

    def wait(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            ended = any(process.poll() is not None for process in self._processes.values())
            if ended or time.monotonic() > deadline:
                said = "".join(self._log.read_text().splitlines()[-1:])
                raise InputError(f"the ROS graph came to a halt: {said}")
            self.executor.spin_until_future_complete(Future(), timeout_sec=0.1)

    def pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > end)

    def cpu_seconds(self) -> dict[str, float]:
        return {name: sum(process.cpu_times()[:2]) for name, process in self._processes.items()}


@contextmanager
def running(plan: Plan, one_process: bool, folder: Path) -> Iterator[Graph]:
    """On this host only, and in a domain and namespace of its own, so that no robot hears it."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(40 + os.getpid() % 60)
    os.environ["ROS_LOG_DIR"] = str(folder)
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
        os.environ.pop(name, None)
    namespace, log = f"bench_{uuid.uuid4().hex}", folder / "nodes.log"
    parts = {"all": plan} if one_process else {role: {role: plan[role]} for role in plan}
    with ExitStack() as way_out:
        output = way_out.enter_context(log.open("w"))
        processes = {}
        for name, part in parts.items():
            processes[name] = process = psutil.Popen(
                [sys.executable, "-c", SPIN, json.dumps([part, namespace])],
                env=os.environ | ENVIRONMENT,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
            way_out.callback(process.wait)
            way_out.callback(_end, process)
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        way_out.callback(rclpy.shutdown)
        node = rclpy.create_node("bench", namespace=namespace)
        way_out.callback(node.destroy_node)
        graph = Graph(node, processes, log)
        way_out.callback(graph.executor.shutdown)
        yield graph


def _end(process: psutil.Popen) -> None:
    if process.poll() is None:
        process.terminate()
