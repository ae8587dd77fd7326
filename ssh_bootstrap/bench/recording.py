"""A ROS 2 bag of a simulated lidar robot, for `inspect` to read."""

from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore

from ssh_bootstrap.bench.scenes import ROOM, random_motors, scan_fields, scanner
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world

SCAN, TWIST = "sensor_msgs/msg/LaserScan", "geometry_msgs/msg/Twist"


def write_bag(path: Path, seconds: float, seed: int) -> None:
    store = get_typestore(Stores.ROS2_JAZZY)
    types: dict[str, Any] = {name.rpartition("/")[2]: kind for name, kind in store.types.items()}
    robot = scanner(360)
    simulator, motors = Simulator(load_world(ROOM), robot, seed), random_motors(seed)
    header, vector = types["Header"](types["Time"](0, 0), "laser"), types["Vector3"]
    with Writer(path, version=9) as bag:
        scans = bag.add_connection("/scan", SCAN, typestore=store)
        twists = bag.add_connection("/cmd_vel", TWIST, typestore=store)
        while simulator.seconds < seconds:
            motor, now = next(motors), round(simulator.seconds * 1e9)
            forward, _, turn = robot.drive_matrix() @ motor
            scan = types["LaserScan"](
                header,
                ranges=simulator.read()[0].astype(np.float32),
                intensities=np.zeros(0, np.float32),
                **scan_fields(robot),
            )
            twist = types["Twist"](vector(forward, 0.0, 0.0), vector(0.0, 0.0, turn))
            bag.write(scans, now, store.serialize_cdr(scan, SCAN))
            bag.write(twists, now, store.serialize_cdr(twist, TWIST))
            simulator.drive(motor)
