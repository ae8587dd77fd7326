"""A real robot's nodes, in real time, behind a simulated driver with a fast, dense lidar."""

import json
import os
import time
from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from std_srvs.srv import Trigger

from ssh_bootstrap.bench.figures import Figure, Options
from ssh_bootstrap.bench.ros_graph import LAYOUTS, Graph, running
from ssh_bootstrap.bench.scenes import ROOM, scan_fields, scanner
from ssh_bootstrap.robot.driver import Driver, load_driver
from ssh_bootstrap.robot.sampler import senses_of
from ssh_bootstrap.ros.graph import plan_robot
from ssh_bootstrap.ros.hardware.sources import scan_of
from ssh_bootstrap.ros.learner_topics import HEARTBEAT, STATUS, board_topics
from ssh_bootstrap.sim.faults import Faults
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world

BEAMS, PERIOD = 1440, 0.025
DRIVER = "{radius: 0.12, period: 0.05, senses: [{scan: scan, bins: 360}]}"
SECONDS, IDLE_SECONDS = 90.0, 4.0


class SimulatedDriver:
    def __init__(self, node: Node, seed: int) -> None:
        # The noise makes each scan unique, so that a sample can be traced back to it.
        robot = scanner(BEAMS, period=PERIOD).but(faults=Faults(noise=0.005))
        self._simulator, self._fields = Simulator(load_world(ROOM), robot, seed), scan_fields(robot)
        self._to_motors, self._motors = np.linalg.pinv(robot.drive_matrix()), np.zeros(2)
        self.sent: list[tuple[float, LaserScan]] = []
        self._publisher = node.create_publisher(LaserScan, "scan", qos_profile_sensor_data)
        node.create_subscription(Twist, "cmd_vel", self._on_command, 10)
        node.create_timer(PERIOD, self._scan)

    def _on_command(self, twist: Twist) -> None:
        self._motors = self._to_motors @ (twist.linear.x, 0.0, twist.angular.z)

    def _scan(self) -> None:
        self._simulator.drive(self._motors)
        scan = LaserScan(ranges=array("f", self._simulator.read()[0].tolist()), **self._fields)
        self.sent.append((time.monotonic(), scan))
        self._publisher.publish(scan)


def measure(options: Options) -> Iterator[Figure]:
    path = options.folder / "driver.yaml"
    path.write_text(DRIVER)
    for number, (layout, one_process) in enumerate(LAYOUTS.items()):
        out = options.folder / f"robot{number}"
        nodes = plan_robot({"driver": path, "seed": options.seed, "out": out})
        with running(nodes, one_process, options.folder) as graph:
            idle = _idle_share(graph, len(nodes))
            began, before = time.monotonic(), sum(graph.cpu_seconds().values())
            delays, stage = _delays(graph, load_driver(path), options)
            busy = (sum(graph.cpu_seconds().values()) - before) / (time.monotonic() - began)
        yield Figure(f"{layout}, the busiest with no scans", 100 * idle, "% of a core")
        yield Figure(f"{layout}, all nodes at work", 100 * busy, "% of a core")
        yield Figure(f"{layout}, commands, up to the {stage} stage", len(delays), "commands")
        median, worst = np.percentile(delays, [50, 99])
        yield Figure(f"{layout}, scan to command, median", 1e3 * median, "ms")
        yield Figure(f"{layout}, 99th percentile", 1e3 * worst, "ms", most=1e3 * PERIOD)
        yield Figure(f"{layout}, load on {os.cpu_count()} cores", os.getloadavg()[0], "processes")


def _idle_share(graph: Graph, count: int) -> float:
    beats = graph.watch(HEARTBEAT)
    graph.wait(lambda: beats and len(graph.node.get_node_names()) > count)
    graph.pause(IDLE_SECONDS / 2)
    began, before = time.monotonic(), graph.cpu_seconds()
    graph.pause(IDLE_SECONDS)
    most = max(seconds - before[name] for name, seconds in graph.cpu_seconds().items())
    return most / (time.monotonic() - began)


def _delays(graph: Graph, driver: Driver, options: Options) -> tuple[list[float], str]:
    """From each scan that ends a step to the learner's answer, and the stage that it got to."""
    topics = board_topics(driver.dimensions())
    senses, motors = topics["raw_sense"], topics["raw_motor"]
    samples, commands, statuses = map(graph.watch, (senses, motors, STATUS))
    base = SimulatedDriver(graph.node, options.seed)
    client: Any = graph.node.create_client(Trigger, "start")
    graph.wait(client.service_is_ready)
    # It refuses until it has heard the scans and found the base.
    asking = graph.node.create_timer(1.0, lambda: client.call_async(Trigger.Request()))
    graph.wait(lambda: any(any(message.velocity) for _, message in samples))
    asking.cancel()
    samples.clear()
    graph.pause(SECONDS * options.scale)
    timed = [senses.decode(message) for _, message in samples]
    graph.pause(1.0)
    ended = time.monotonic()

    sent = {
        senses_of(driver.senses[0], scan_of(scan), driver.radius).tobytes(): then
        for then, scan in base.sent
    }
    answered = {motors.decode(message).step: then for then, message in commands}
    delays = [
        answered.get(sample.step, ended) - sent[sample.sense.tobytes()]
        for sample in timed
        if not np.isnan(sample.sense).all()  # blank ones stand in for steps that were missed
    ]
    return delays, json.loads(statuses[-1][1].data)["stage"]
