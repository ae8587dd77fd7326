"""Each node by itself, with the test playing its neighbours."""

import signal

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2, or requirements-ros.txt")

from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient

from ssh_bootstrap.agent.wiring import WIRING
from ssh_bootstrap.core.samples import Command, Dimensions
from ssh_bootstrap.ros.base_topics import cmd_vel_topic
from ssh_bootstrap.ros.learner_topics import DIMENSIONS, applied_motor_topic, board_topics
from ssh_bootstrap.ros.pacing import Ready, ready_topic
from ssh_bootstrap.ros.sensor_topics import Reading, sensor_topics
from ssh_bootstrap.sim.robot import load_robot

TANK = load_robot("tank")
TOPICS = board_topics(TANK.dimensions())
APPLIED = applied_motor_topic(TANK.dimensions())


def last_words(graph, name):
    assert graph.processes[name].wait(60) == 2
    (line,) = graph.log(name).splitlines()
    return line


def test_the_adapter_passes_only_sound_commands_and_ends_with_zero(graph):
    graph.watch(cmd_vel_topic(TANK), APPLIED)
    graph.start("motor_adapter")
    send = graph.publisher(TOPICS["raw_motor"])
    unsound = [np.nan, 0.5], [np.inf, 0.5], [0.5, -1.01], [0.5], []
    for step, motor in enumerate([*unsound, [0.5, -1.0]]):
        send(Command(step, np.array(motor)))
        for topic in ("cmd_vel", "applied_motor"):
            graph.wait(lambda step=step, topic=topic: len(graph.heard[topic]) > step)
    graph.stop(signal.SIGTERM)

    expected = [[0, 0]] * len(unsound) + [[0.5, -1.0], [0, 0]]
    for topic in ("cmd_vel", "applied_motor"):
        graph.wait(lambda topic=topic: len(graph.heard[topic]) == len(expected))
        assert np.allclose([command.motor for command in graph.heard[topic]], expected)


def test_the_aggregator_keeps_the_papers_channels_and_survives_a_wrong_scan(graph):
    graph.watch(TOPICS["raw_sense"])
    graph.start("sense_aggregator")
    scan, battery, compass = map(graph.publisher, sensor_topics(TANK))
    ranges = np.linspace(0.1, 1.0, 24)

    def send(step, ranges):
        scan(Reading(step, ranges))
        battery(Reading(step, np.array([0.75])))
        compass(Reading(step, np.array([0.0, 1.0, 0.0, 0.0])))

    graph.wait(lambda: send(1, ranges[:5]) or "Dropped" in graph.log("sense_aggregator"))
    graph.wait(lambda: send(1, ranges) or graph.heard["raw_sense"])
    graph.publisher(APPLIED)(Command(1, np.array([0.25, -0.5])))
    graph.wait(lambda: send(2, ranges) or graph.heard["raw_sense"][1:])

    first, second = graph.heard["raw_sense"]
    assert (first.step, second.step) == (1, 2)
    assert first.sense == pytest.approx([*ranges, 0.75, 0, 1, 0, 0])
    assert second.applied.tolist() == [0.25, -0.5]


def test_the_simulator_waits_for_commands_and_for_fits(graph):
    graph.watch(sensor_topics(TANK)[0])
    graph.start("simulator", speed=0)
    ready = graph.publisher(ready_topic(TANK.dimensions()))
    drive = graph.publisher(cmd_vel_topic(TANK))
    for stage in WIRING:
        ready(Ready(stage, 19))
    graph.wait(lambda: len(graph.heard["scan"]) > 1)  # it repeats itself until it is answered
    assert {scan.step for scan in graph.heard["scan"]} == {19}

    drive(Command(19, np.ones(2)))
    graph.wait(lambda: graph.latest("scan").step == 20)
    drive(Command(20, np.ones(2)))
    slow, *others = WIRING
    for stage in others:
        ready(Ready(stage, 21))
    graph.wait(lambda: f"Waiting for {slow}\n" in graph.log("simulator"))
    assert graph.latest("scan").step == 20
    ready(Ready(slow, 21))
    graph.wait(lambda: graph.latest("scan").step == 21)


def test_parameters_are_described_and_read_only(graph):
    graph.start("simulator", speed=3)
    client = AsyncParameterClient(graph.node, "simulator")
    graph.wait(client.services_are_ready)
    (speed,) = graph.ask(lambda: client.describe_parameters(["speed"])).descriptors
    assert "robot-seconds" in speed.description
    assert speed.floating_point_range[0].to_value == 1000
    faster = [Parameter("speed", value=4.0)]
    assert not graph.ask(lambda: client.set_parameters(faster)).results[0].successful
    assert graph.ask(lambda: client.get_parameters(["speed"])).values[0].double_value == 3.0


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("simulator", {"world": "nowhere.yaml"}, "nowhere.yaml: no such file"),
        ("simulator", {"sped": 2}, "unknown parameter 'sped'"),
        ("simulator", {"speed": -1}, "speed must be a number from 0"),
        ("supervisor", {"model": "lost.json"}, "lost.json: No such file"),
    ],
)
def test_a_bad_setting_gets_one_line_and_writes_nothing(graph, name, parameters, cause):
    graph.start(name, **parameters)
    assert cause in last_words(graph, name)
    assert [path.name for path in graph.folder.iterdir()] == [f"{name}.log"]


def test_a_stage_refuses_another_robots_model(graph, model):
    graph.start("motor_modeler", model=model)
    graph.publisher(DIMENSIONS)(Dimensions(n_senses=8, n_motors=2, period=0.1))
    assert f"{model}: is for a robot with" in last_words(graph, "motor_modeler")
