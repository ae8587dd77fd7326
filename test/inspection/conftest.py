"""Drives in the built-in simulator, and a writer of bags."""

import cmath
import json
import math
from types import SimpleNamespace

import numpy as np
import pytest

from ssh_bootstrap.cli.main import main
from ssh_bootstrap.sim.robot import Robot
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world

TOP = np.array([0.3, 1.2])  # m/s and rad/s
EPOCH = 1_700_000_000


def wander(rng):
    """Advances, turns and arcs, each held for a while."""
    while True:
        command = rng.uniform((0.3, 0.3), 1) * rng.choice([-1, 1], 2, p=[0.3, 0.7])
        command = command * [(1, 0), (0, 1), (1, 0.5)][rng.integers(3)]
        yield from [command * TOP] * int(rng.integers(6, 16))


def drive(world="t", seconds=30, beams=120, seed=0, pilot=wander, rays=None, **faults):
    """`rays` are settings of the sensor; `first` there is the angle at which it is mounted."""
    rays = {"count": beams, "max_range": 6.0, "step": 360 / beams} | (rays or {})
    motors = [{"forward": TOP[0]}, {"turn": math.degrees(TOP[1])}]
    robot = Robot(motors=motors, sensors=[{"ranges": rays}], radius=0.1, faults=faults)
    simulator = Simulator(load_world(world), robot, seed)
    ranges, commands, poses = [], [], []
    for _, command in zip(range(10 * seconds), pilot(np.random.default_rng(seed)), strict=False):
        ranges.append(simulator.read()[0])
        commands.append(command)
        poses.append((simulator.position.real, simulator.position.imag, simulator.heading))
        simulator.drive(np.divide(command, TOP))
    return SimpleNamespace(
        times=0.1 * np.arange(len(ranges)),
        ranges=np.array(ranges),
        commands=np.array(commands, dtype=float),
        poses=np.array(poses),
        step=math.radians(abs(rays["step"])),
        reach=rays["max_range"],
    )


class Bag:
    """Writes a ROS 1 bag if the path ends in .bag, and else a ROS 2 folder."""

    def __init__(self, path, storage="SQLITE3", distribution="ROS2_HUMBLE"):
        pytest.importorskip("rosbags", reason="it has no rosdep key")
        from rosbags import rosbag1, rosbag2
        from rosbags.typesys import Stores, get_types_from_msg, get_typestore

        self.ros1 = path.suffix == ".bag"
        self.store = get_typestore(Stores["ROS1_NOETIC" if self.ros1 else distribution])
        if self.ros1:
            tf = "geometry_msgs/TransformStamped[] transforms"
            self.store.register(get_types_from_msg(tf, "tf2_msgs/msg/TFMessage"))
            self.writer = rosbag1.Writer(path)
        else:
            plugin = rosbag2.StoragePlugin[storage]
            self.writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
        self.connections = {}

    def __enter__(self):
        self.writer.open()
        return self

    def __exit__(self, *_):
        self.writer.close()

    def new(self, kind, *fields):
        return self.store.types[kind.replace("/", "/msg/")](*fields)

    def write(self, topic, time, message):
        kind = message.__msgtype__
        if topic not in self.connections:
            self.connections[topic] = self.writer.add_connection(topic, kind, typestore=self.store)
        encode = self.store.serialize_ros1 if self.ros1 else self.store.serialize_cdr
        self.writer.write(
            self.connections[topic], EPOCH * 10**9 + round(time * 1e9), encode(message, kind)
        )

    def header(self, time, frame):
        """Stamped on another clock than the recorder's, as a simulator's messages are."""
        stamp = self.new("builtin_interfaces/Time", int(time), int(time % 1 * 1e9))
        return self.new("std_msgs/Header", *[0] * self.ros1, stamp, frame)

    def scan(self, time, ranges, first, step, reach, topic="/scan"):
        ranges, last = np.asarray(ranges, np.float32), first + step * (len(ranges) - 1)
        fields = first, last, step, 0.0, 0.1, 0.05, reach, ranges, ranges[:0]
        self.write(
            topic, time, self.new("sensor_msgs/LaserScan", self.header(time, "laser"), *fields)
        )

    def range(self, time, name, metres, reach):
        variance = [0.0] * (len(self.store.fielddefs["sensor_msgs/msg/Range"][1]) - 6)
        fields = self.header(time, name), 0, 0.3, 0.02, reach, metres, *variance
        self.write(f"/{name}", time, self.new("sensor_msgs/Range", *fields))

    def command(self, time, advance, turn, stamped=False, topic="/cmd_vel"):
        vectors = (self.new("geometry_msgs/Vector3", *v) for v in ((advance, 0, 0), (0, 0, turn)))
        twist = self.new("geometry_msgs/Twist", *vectors)
        if stamped:
            twist = self.new("geometry_msgs/TwistStamped", self.header(time, "base_link"), twist)
        self.write(topic, time, twist)

    def mount(self, frame, yaw_degrees, upside_down=False):
        half = cmath.rect(1, math.radians(yaw_degrees) / 2)
        parts = (half.real, half.imag, 0, 0) if upside_down else (0, 0, half.imag, half.real)
        pose = self.new(
            "geometry_msgs/Transform",
            self.new("geometry_msgs/Vector3", 0, 0, 0.2),
            self.new("geometry_msgs/Quaternion", *parts),
        )
        link = self.new("geometry_msgs/TransformStamped", self.header(0, "base_link"), frame, pose)
        self.write("/tf_static", 0, self.new("tf2_msgs/TFMessage", [link]))

    def record(self, run, stamped=False):
        """The scan is declared to start at angle 0 and to run anticlockwise, whatever is true."""
        for time, ranges, command in zip(run.times, run.ranges, run.commands, strict=True):
            self.scan(time, ranges, 0.0, run.step, run.reach)
            self.command(time + 0.001, *command, stamped)


@pytest.fixture(scope="session")
def simulate():
    return drive


@pytest.fixture(scope="session")
def new_bag():
    return Bag


@pytest.fixture(scope="session")
def lidar_run():
    """The lidar is turned 40 degrees to the left, so forward lies at -40. Tests must copy it."""
    return drive(rays={"first": 40}, noise=0.01, lag=0.3)


@pytest.fixture(scope="session")
def sonar_run():
    return drive(seconds=150, beams=16, rays={"max_range": 2.0}, lag=0.2)


@pytest.fixture
def run_inspect(tmp_path, capsys, monkeypatch):
    """The command's JSON, or its one line of complaint. The page is slow, and has its own test."""
    monkeypatch.setattr("ssh_bootstrap.report.inspection.page.render_inspection", lambda *_: "")

    def run(path, *options):
        status = main(["inspect", str(path), "--json", "--out", str(tmp_path / "out"), *options])
        out, error = capsys.readouterr()
        if status:
            assert (status, out, error.count("\n")) == (2, "", 1)
            return error
        result = json.loads(out)
        return result | {"said": " ".join(finding["text"] for finding in result["findings"])}

    return run
