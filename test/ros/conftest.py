"""Real nodes in processes of their own, on real DDS, with a node in this process to watch them."""

import itertools
import os
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pytest

from ssh_bootstrap.ros.graph import ENVIRONMENT

PATIENCE = 90.0  # seconds; only a failing test waits this long
NAMESPACES = (f"test_{os.getpid()}_{number}" for number in itertools.count())
# What an installed node's script does, wherever pip or colcon has put that.
NODE = "import sys; from ssh_bootstrap.ros.main import main; sys.exit(main(sys.argv[1:]))"
COMMAND = "import sys; from ssh_bootstrap.cli.main import main; sys.exit(main())"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One graph at a time: it fills the machine."""
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.xdist_group("ros"))


class Graph:
    """A namespace of its own. `heard` has every value of each watched topic, by name."""

    def __init__(self, folder):
        import rclpy
        from rclpy.experimental import EventsExecutor

        self.folder, self.namespace = folder, next(NAMESPACES)
        self.processes = {}
        self.heard = defaultdict(list)
        self.timeline = []  # (topic, value), in order of arrival
        self.node = rclpy.create_node("watcher", namespace=self.namespace)
        self._executor = EventsExecutor()
        self._executor.add_node(self.node)

    def start(self, name, **parameters):
        options = [word for k, v in parameters.items() if v != "" for word in ("-p", f"{k}:={v}")]
        self.python(name, NODE, name, "--ros-args", "-r", f"__ns:=/{self.namespace}", *options)

    def command(self, *arguments):
        self.python("command", COMMAND, *arguments, "--namespace", self.namespace)

    def python(self, name, program, *arguments):
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [sys.executable, "-c", program, *map(str, arguments)],
                cwd=self.folder,
                env=os.environ | ENVIRONMENT,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def watch(self, *topics):
        from rclpy.qos import QoSProfile

        for topic in topics:

            def hear(message, topic=topic):
                self.heard[topic.name].append(topic.decode(message))
                self.timeline.append((topic.name, self.heard[topic.name][-1]))

            qos = QoSProfile(depth=4000, durability=topic.qos.durability)
            self.node.create_subscription(topic.message, topic.name, hear, qos)

    def latest(self, name):
        return self.wait(lambda: self.heard[name])[-1]

    def publisher(self, topic):
        """A function that sends a value, returned once somebody listens."""
        publisher = self.node.create_publisher(topic.message, topic.name, topic.qos)
        self.wait(publisher.get_subscription_count)
        return lambda value: publisher.publish(topic.encode(value))

    def wait(self, condition):
        """Spin until the condition gives something true, and return that."""
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            crashed = any(process.poll() not in (None, 0, 2) for process in self.processes.values())
            if crashed or time.monotonic() > deadline:
                pytest.fail("\n".join(f"--- {name}\n{self.log(name)}" for name in self.processes))
            pause = time.monotonic() + 0.1
            while time.monotonic() < pause:
                self._executor.spin_once(timeout_sec=0.1)
        return result

    def ask(self, call):
        """The answer to `call()`, asked again if need be: a server that has only just met its
        client can fail to reach it."""
        futures, again = [], 0.0

        def answered():
            nonlocal again
            if time.monotonic() > again:
                futures.append(call())
                again = time.monotonic() + 5.0
            return next((future for future in futures if future.done()), None)

        return self.wait(answered).result()

    def stop(self, number=signal.SIGINT):
        """Signal every process, and return each one's exit status."""
        for process in self.processes.values():
            process.send_signal(number)
        return {name: process.wait(PATIENCE) for name, process in self.processes.items()}

    def kill(self, name):
        """End one process with no warning; whether it had been running."""
        process = self.processes.pop(name)
        process.kill()
        return process.wait(PATIENCE) == -signal.SIGKILL

    def close(self):
        try:
            self.stop(signal.SIGTERM)
        finally:
            self.stop(signal.SIGKILL)
            self._executor.shutdown()
            self.node.destroy_node()


@pytest.fixture(scope="session")
def new_graph(tmp_path_factory):
    rclpy = pytest.importorskip("rclpy", reason="needs ROS 2, or requirements-ros.txt")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        patch.setenv("ROS_DOMAIN_ID", str(40 + os.getpid() % 60))
        patch.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros_log")))
        patch.delenv("ROS_STATIC_PEERS", raising=False)
        patch.delenv("ROS_DISCOVERY_SERVER", raising=False)
        rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        yield lambda: closing(Graph(tmp_path_factory.mktemp("graph")))
        rclpy.shutdown()


@pytest.fixture
def graph(new_graph):
    with new_graph() as graph:
        yield graph


@pytest.fixture(scope="session")
def toured():
    """An agent that has lapped the empty room, without ROS."""
    from ssh_bootstrap import Agent
    from ssh_bootstrap.evaluation.trial import Trial
    from ssh_bootstrap.sim.simulator import Simulator

    return Trial(Simulator.from_files("empty", "tank", 1), Agent(29, 2, seed=1)).finish()


@pytest.fixture
def model(toured, tmp_path):
    toured.agent.save(tmp_path / "tank.json")
    return tmp_path / "tank.json"
