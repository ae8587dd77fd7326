"""The simulated ROS graph, as fast as it will go."""

import os
import time
from collections.abc import Iterator

from ssh_bootstrap.bench.figures import Figure, Options
from ssh_bootstrap.bench.ros_graph import LAYOUTS, running
from ssh_bootstrap.bench.scenes import ROOM
from ssh_bootstrap.ros.graph import plan
from ssh_bootstrap.ros.learner_topics import board_topics
from ssh_bootstrap.sim.robot import load_robot

SECONDS = 300.0


def measure(options: Options) -> Iterator[Figure]:
    for layout in LAYOUTS:
        yield from _measure(layout, options)


def _measure(layout: str, options: Options) -> Iterator[Figure]:
    dimensions = load_robot("tank").dimensions()
    topic, wanted = board_topics(dimensions)["features"], dimensions.steps(SECONDS * options.scale)
    nodes = plan({"world": ROOM, "seed": options.seed, "speed": 0, "out": options.folder})
    with running(nodes, LAYOUTS[layout], options.folder) as graph:
        heard = graph.watch(topic)
        graph.wait(lambda: heard)
        first, began, before = len(heard), time.monotonic(), graph.cpu_seconds()
        # In one process it can be well under way before DDS has told this one of its topics.
        missed = topic.decode(heard[0][1]).sample.step
        graph.wait(lambda: len(heard) >= max(wanted - missed, first + wanted // 3))
        wall = time.monotonic() - began
        cpu = sum(graph.cpu_seconds().values()) - sum(before.values())
    steps = {topic.decode(message).sample.step for _, message in heard}
    seconds = (len(heard) - first) * dimensions.period
    yield Figure(f"{layout}, timed from", (missed + first) * dimensions.period, "robot-s")
    yield Figure(f"{layout}, by the clock", seconds / wall, "x real time", least=20)
    yield Figure(f"{layout}, by the CPU time of all nodes", seconds / cpu, "robot-s/CPU-s")
    yield Figure(f"{layout}, samples lost", max(steps) + 1 - missed - len(steps), "samples", most=0)
    yield Figure(f"{layout}, load on {os.cpu_count()} cores", os.getloadavg()[0], "processes")
