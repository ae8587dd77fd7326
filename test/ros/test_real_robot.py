"""The nodes against a driver that speaks only ROS, in real time, over real DDS."""

import itertools
import json
import signal
import time
from array import array

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2, or requirements-ros.txt")

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from physics.bodies import MujocoBody
from physics.driver_node import DriverNode
from physics.ride import Ride
from physics.scenes import scene
from sensor_msgs.msg import BatteryState, Imu, LaserScan, Range
from std_msgs.msg import Bool, Empty, Float64MultiArray, String
from std_srvs.srv import Trigger

from ssh_bootstrap.agent.board import Progress, Repair
from ssh_bootstrap.agent.keeper import SavedModel
from ssh_bootstrap.core.samples import Command, Sample
from ssh_bootstrap.robot.driver import Driver, load_driver
from ssh_bootstrap.ros.hardware.sources import UnusableError, numbers_in
from ssh_bootstrap.ros.learner_topics import (
    DIMENSIONS,
    HEARTBEAT,
    STATUS,
    applied_motor_topic,
    board_topics,
)
from ssh_bootstrap.ros.topic import VOLATILE, plain_topic

TOPICS = board_topics(Driver().dimensions())
DIAGNOSTICS = plain_topic("/diagnostics", DiagnosticArray, VOLATILE)
SLOW_METHOD = """
import dataclasses, pathlib
from ssh_bootstrap.agent.fast import FAST

def fit(*arguments, flag=pathlib.Path("fitting"), first=[True]):
    if first and first.pop():
        flag.touch()
    while flag.exists():
        pass
    return FAST.sensory(*arguments)

SLOW = dataclasses.replace(FAST, sensory=fit)
"""


def says(graph, node, words):
    """Wait until the node's next diagnostics hold these words."""
    name, heard = f"/{graph.namespace}/{node}", graph.heard["/diagnostics"]
    heard.clear()
    graph.wait(lambda: any(s.name == name and words in s.message for a in heard for s in a.status))


def call(graph, service):
    client = graph.node.create_client(Trigger, service)
    graph.wait(client.service_is_ready)
    answer = graph.ask(lambda: client.call_async(Trigger.Request()))
    graph.node.destroy_client(client)
    return answer


def play_learner(graph):
    """A heartbeat is all that a survey needs of it."""
    beat = graph.publisher(HEARTBEAT)
    graph.node.create_timer(0.2, lambda: beat(Empty()))


def start(graph):
    graph.wait(lambda: call(graph, "start").success)


def wait_moving(graph, body):
    graph.wait(lambda: any(body.command))


def wait_still(graph, body):
    graph.wait(lambda: not any(body.command))


@pytest.fixture
def body():
    pytest.importorskip("mujoco")
    return MujocoBody(scene(6))


def test_it_follows_walls_through_outages_and_restarts(graph, body):
    ride = Ride(MujocoBody(scene(0))).start()
    assert ride.until(lambda: ride.agent.status()["behavior"] == "follow", 300)
    checkpoint = graph.folder / "runs" / f"{graph.namespace}-default" / "model.json"
    ride.agent.save(checkpoint)

    body = MujocoBody(scene(7))
    driver = DriverNode(graph.node, body, TwistStamped)
    graph.watch(DIAGNOSTICS, STATUS, TOPICS["raw_sense"])
    graph.watch(plain_topic("cmd_vel", TwistStamped, VOLATILE))
    began = int(time.time())
    graph.start("sense_aggregator", driver="default")
    graph.start("motor_adapter", driver="default")
    graph.command("nodes", "--driver", "--part", "learner")
    says(graph, "sense_aggregator", "Hearing every sensor")
    assert began <= graph.latest("cmd_vel").header.stamp.sec <= time.time()
    assert not np.any([command[1:] for command in driver.commands])

    def following():
        return json.loads(graph.latest("status"))["behavior"] == "follow" and body.command[0]

    start(graph)
    graph.wait(following)
    assert graph.heard["raw_sense"][0].step >= ride.agent.steps

    driver.scanning = False
    says(graph, "motor_adapter", "no messages are coming on")
    wait_still(graph, body)
    driver.scanning = True
    wait_moving(graph, body)

    assert graph.kill("command")
    says(graph, "motor_adapter", "no commands from the learner")
    wait_still(graph, body)
    graph.command("nodes", "--driver", "--part", "learner")
    wait_moving(graph, body)
    assert {json.loads(status)["stage"] for status in graph.heard["status"]} == {"mapping"}

    # The base would drive on for ever, but the aggregator stops it.
    assert graph.kill("motor_adapter")
    wait_still(graph, body)
    assert set(graph.stop().values()) == {0}
    assert SavedModel.load(checkpoint).steps > ride.agent.steps
    assert body.contacts == 0


def test_the_adapter_stops_for_every_cause_and_says_why(graph, body):
    graph.watch(DIAGNOSTICS, applied_motor_topic(Driver().dimensions()))
    graph.start("motor_adapter", driver="turtlebot3")
    says(graph, "motor_adapter", f"nobody listens on /{graph.namespace}/cmd_vel")
    says(graph, "motor_adapter", f"nobody publishes /{graph.namespace}/scan")
    assert not call(graph, "start").success

    body.command = 0.05, 0.0  # left by an adapter that was killed
    driver = DriverNode(graph.node, body)
    assert graph.wait(lambda: driver.commands)[0][1:] == (0, 0)

    play_learner(graph)

    def stopped_by(cause, words):
        start(graph)
        wait_moving(graph, body)
        cause()
        says(graph, "motor_adapter", words)
        wait_still(graph, body)

    stopped_by(lambda: call(graph, "stop"), "told to stop")
    bump = graph.publisher(plain_topic("bumper", Bool, VOLATILE))
    stopped_by(lambda: bump(Bool(data=True)), "data on bumper")
    assert "bumper" in call(graph, "start").message
    bump(Bool(data=False))
    charge = graph.publisher(plain_topic("battery_state", BatteryState, VOLATILE))
    stopped_by(lambda: charge(BatteryState(voltage=10.5)), "voltage on battery_state")
    charge(BatteryState(voltage=12.0))
    report = graph.publisher(TOPICS["progress"])
    repair = Repair(seconds=9, stage="motor", cause="a wheel fell off")
    stopped_by(lambda: report(Progress(repairs=[repair])), "a wheel fell off")

    joystick, twist = graph.publisher(plain_topic("cmd_vel", Twist, VOLATILE)), Twist()
    twist.angular.z = -0.5
    graph.wait(lambda: joystick(twist) or graph.latest("applied_motor").motor.tolist() == [0, -0.5])
    wait_still(graph, body)  # the joystick has fallen silent

    start(graph)
    wait_moving(graph, body)
    assert graph.stop(signal.SIGHUP) == {"motor_adapter": 0}
    wait_still(graph, body)


def test_an_exception_in_one_process_sends_zero(graph, body):
    DriverNode(graph.node, body)
    program = (
        "import sys; from ssh_bootstrap.robot.survey import Survey; "
        "from ssh_bootstrap.cli.main import main; "
        "Survey._move = lambda *a: (v for v in [a[1]] * 20 + [None] if len(v)); main(sys.argv[1:])"
    )
    graph.python("one", program, "nodes", "--driver", "--namespace", graph.namespace)
    start(graph)
    process = graph.processes.pop("one")
    try:
        graph.wait(lambda: process.poll() is not None)
    finally:
        process.kill()
    assert "has no len" in graph.log("one")
    graph.wait(lambda: abs(body.pose[1] - body.scene.heading) > 0.01 and not any(body.command))


def test_one_file_joins_ranges_fields_and_wheels_at_their_own_rates(graph):
    path = graph.folder / "rover.yaml"
    path.write_text("""
        radius: 0.05
        senses:
          - {ranges: [a, b, c, d], reach: 2}
          - {scan: scan, bins: 8, guard: false}
          - {topic: imu, field: angular_velocity.z, low: -2, high: 2}
        base: {topic: wheels, wheels: [{forward: 30, turn: -2.4}, {forward: 30, turn: 2.4}]}
    """)
    dimensions, node = load_driver(path).dimensions(), graph.node
    graph.watch(board_topics(dimensions)["raw_sense"])
    graph.start("sense_aggregator", driver=path)

    def repeat(topic, message, seconds):
        publisher = node.create_publisher(type(message), topic, 1)
        node.create_timer(seconds, lambda: publisher.publish(message))

    for topic, metres in zip("abcd", [0.5, 1.0, np.inf, 0.0], strict=True):
        repeat(topic, Range(range=metres, max_range=4.0), 0.05 + 0.02 * min(metres, 2))
    repeat("scan", LaserScan(ranges=array("f", [1.5] * 8), angle_increment=np.pi / 4), 0.3)
    imu = Imu()
    imu.angular_velocity.z = 1.0
    repeat("imu", imu, 0.03)
    applied = graph.publisher(applied_motor_topic(dimensions))
    expected = [0.25, 0.5, 1.0, np.nan, *[0.5] * 8, 0.75]

    def is_whole():
        applied(Command(0, np.array([0.5, -0.25])))
        samples = graph.heard["raw_sense"]
        return samples and np.allclose(samples[-1].sense, expected, equal_nan=True)

    graph.wait(is_whole)
    graph.stop()

    sent = []
    node.create_subscription(Float64MultiArray, "wheels", lambda m: sent.append(list(m.data)), 10)
    graph.start("motor_adapter", driver=path)
    play_learner(graph)
    start(graph)
    left, right = graph.wait(lambda: [wheels for wheels in sent if any(wheels)])[0]
    assert -2.4 <= left == -right < 0


def test_commands_keep_coming_while_a_fit_takes_for_ever(graph):
    (graph.folder / "slow.py").write_text(SLOW_METHOD)
    graph.watch(TOPICS["raw_motor"])
    graph.command("nodes", "--driver", "--part", "learner", "--method", "slow:SLOW")
    graph.publisher(DIMENSIONS)(Driver().dimensions())
    send, steps = graph.publisher(TOPICS["raw_sense"]), itertools.count()

    def feed():
        for step in itertools.islice(steps, 10):
            send(Sample(step, np.full(72, 0.5), np.zeros(2)))

    graph.wait(lambda: feed() or (graph.folder / "fitting").exists())
    held_from = next(steps)
    graph.wait(lambda: feed() or graph.latest("raw_motor").step > held_from + 20)
    (graph.folder / "fitting").unlink()


def test_wrong_types_are_named(graph):
    graph.watch(DIAGNOSTICS, plain_topic("cmd_vel", String, VOLATILE))
    graph.node.create_publisher(Range, "scan", 1)
    graph.start("motor_adapter", driver="default")
    says(graph, "motor_adapter", "cmd_vel has the wrong type: std_msgs/msg/String, not geometry")
    says(graph, "motor_adapter", "scan has the wrong type: sensor_msgs/msg/Range, not sensor_msgs")
    assert "wrong type" in graph.log("motor_adapter")


def test_a_field_may_lie_in_a_list_of_messages_and_a_missing_one_is_named():
    from geometry_msgs.msg import Point32, Polygon

    polygon = Polygon(points=[Point32(x=1.0), Point32(x=2.0)])
    assert numbers_in(polygon, "points.x").tolist() == [1, 2]
    assert numbers_in(Polygon(), "points.x").size == 0
    for field, count in [("points.w", None), ("points", None), ("points.x", 3)]:
        with pytest.raises(UnusableError, match=f"no field '{field}'"):
            numbers_in(polygon, field, count)
