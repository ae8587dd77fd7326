"""What goes onto a topic comes off it unchanged, and means what ROS says that it means."""

import dataclasses
import math

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2, or requirements-ros.txt")

from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import String

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.core.files import shipped
from ssh_bootstrap.core.samples import Command, Sample
from ssh_bootstrap.ros.base_topics import Pose, cmd_vel_topic, odom_topic
from ssh_bootstrap.ros.learner_topics import board_topics
from ssh_bootstrap.ros.sensor_topics import Reading, sensor_topics
from ssh_bootstrap.ros.topic import Timebase
from ssh_bootstrap.sim.robot import load_robot
from ssh_bootstrap.sim.simulator import Simulator

TANK = load_robot("tank")
TOPICS = board_topics(TANK.dimensions())


def over_the_wire(topic, value):
    return topic.decode(deserialize_message(serialize_message(topic.encode(value)), topic.message))


@pytest.mark.parametrize("name", [field.name for field in dataclasses.fields(Board)])
def test_every_field_of_the_board_travels_exactly(toured, name):
    value = getattr(toured.agent.board, name)
    assert value is not None
    np.testing.assert_equal(over_the_wire(TOPICS[name], value), value)


@pytest.mark.parametrize("period", [0.1, 0.005, 1 / 30, 2.0])
def test_a_step_survives_as_a_stamp(period):
    time = Timebase(period)
    steps = [0, 1, 3, 999_999, 10**9]
    assert [time.step(time.header(step)) for step in steps] == steps


def test_a_missing_reading_stays_missing():
    sample = Sample(3, np.full(29, np.nan), np.zeros(2))
    assert np.isnan(over_the_wire(TOPICS["raw_sense"], sample).sense).all()


@pytest.mark.parametrize(
    ("sense", "applied"),
    [([0.5] * 28, [0, 0]), ([1.5] * 29, [0, 0]), ([0.5] * 29, [0]), ([0.5] * 29, [np.nan, 0])],
)
def test_a_malformed_sample_is_refused(sense, applied):
    with pytest.raises(ValueError, match=r"position|velocity"):
        over_the_wire(TOPICS["raw_sense"], Sample(0, np.array(sense), np.array(applied)))


@pytest.mark.parametrize("text", ["", "[]", '{"confidence": 7}'])
def test_a_malformed_model_is_refused(text):
    with pytest.raises(ValueError, match=r"Expecting value|SensoryModel"):
        TOPICS["sensory_model"].decode(String(data=text))


@pytest.mark.parametrize("name", shipped("config/robots"))
def test_every_shipped_robot_senses_and_moves_the_same_through_ros(name):
    robot = load_robot(name)
    world = "picture" if any(sensor.eye for sensor in robot.sensors) else "narrow"
    readings = Simulator.from_files(world, name).read()
    topics = sensor_topics(robot)
    heard = [over_the_wire(t, Reading(0, r)).values for t, r in zip(topics, readings, strict=True)]
    assert len({topic.name for topic in topics}) == len(topics)
    np.testing.assert_allclose(robot.harness().sense(heard), robot.harness().sense(readings), 1e-6)

    motors, drive = np.linspace(-0.3, 0.9, len(robot.motors)), robot.drive_matrix()
    sent = over_the_wire(cmd_vel_topic(robot), Command(0, motors)).motor
    assert drive @ sent == pytest.approx(drive @ motors)


def test_the_scan_lands_on_the_walls_even_when_the_robot_is_scrambled():
    simulator = Simulator.from_files("narrow", "tank_scrambled")
    scan = sensor_topics(simulator.robot)[0].encode(Reading(0, simulator.read()[0]))
    ranges = np.delete(scan.ranges, 20)  # the stuck one
    angles = np.delete(scan.angle_min + scan.angle_increment * np.arange(24), 20)
    echo = np.isfinite(ranges)
    hits = simulator.position + ranges[echo] * np.exp(1j * (simulator.heading + angles[echo]))
    assert 12 < len(hits) < 23
    assert max(map(simulator.walls.clearance, hits)) < 1e-5
    assert scan.angle_max == pytest.approx(angles[-1])


def test_the_right_tread_alone_drives_forward_and_anticlockwise():
    twist = cmd_vel_topic(TANK).encode(Command(0, np.array([1.0, 0.0]))).twist
    assert (twist.linear.x, twist.angular.z) == pytest.approx((0.125, math.radians(50)))


def test_a_pose_survives_as_odometry():
    pose = over_the_wire(odom_topic(TANK), Pose(7, 1 + 2j, 4.0, (0.1, 0.0, -0.2)))
    assert pose == Pose(7, 1 + 2j, pytest.approx(4.0 - math.tau), (0.1, 0.0, -0.2))
