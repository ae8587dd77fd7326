"""The topics of a robot's sensors, as a driver would publish them."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState, JointState, LaserScan

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.schema import require
from ssh_bootstrap.ros.base_topics import BODY_FRAME
from ssh_bootstrap.ros.topic import VOLATILE, Timebase, Topic
from ssh_bootstrap.sim.robot import Robot
from ssh_bootstrap.sim.sensors import Ranges, Sensor


class Reading(NamedTuple):
    step: int
    values: Floats


class _Form(NamedTuple):
    """How one kind of sensor fills a message, all but its header."""

    name: str
    message: type
    pack: Callable[[Floats], Any]
    unpack: Callable[[Any], Sequence[float]]


def sensor_topics(robot: Robot) -> list[Topic[Reading]]:
    """In the robot file's order. A second sensor of a kind gets a number, as in `scan_2`."""
    topics = []
    counts: Counter[str] = Counter()
    for sensor in robot.sensors:
        form = _form_of(sensor, robot.period)
        counts[form.name] += 1
        if counts[form.name] > 1:
            form = form._replace(name=f"{form.name}_{counts[form.name]}")
        topics.append(_topic(form, len(sensor.full_scale()), Timebase(robot.period)))
    return topics


def _topic(form: _Form, size: int, time: Timebase) -> Topic[Reading]:
    def encode(reading: Reading) -> Any:
        message = form.pack(reading.values)
        message.header = time.header(reading.step, BODY_FRAME)
        return message

    def decode(message: Any) -> Reading:
        values = np.array(form.unpack(message), dtype=float)
        require(len(values) == size, f"{len(values)} readings, where the robot file has {size}")
        return Reading(time.step(message.header), values)

    # A best-effort subscriber hears a driver of either reliability.
    return Topic(form.name, form.message, VOLATILE, encode, decode, qos_profile_sensor_data)


def _form_of(sensor: Sensor, period: float) -> _Form:
    if (ranges := sensor.ranges) and ranges.at is None:
        return _Form("scan", LaserScan, _scan_packer(ranges, period), lambda m: m.ranges)
    if sensor.battery:
        return _Form("battery", BatteryState, _battery, lambda m: [m.percentage])
    # ROS has no message for the rest: unevenly spaced rays, or a compass of four channels.
    kind = next(kind for kind, settings in sensor if settings is not None)
    return _Form(
        kind,
        JointState,
        lambda v: JointState(position=array("d", v.tolist())),
        lambda m: m.position,
    )


def _scan_packer(ranges: Ranges, period: float) -> Callable[[Floats], LaserScan]:
    """A clockwise ring has a negative increment, so the rays keep their numbers."""
    first, last = ranges.angles()[[0, -1]].tolist()
    # No return is +inf (REP 117). The margin is for the rounding in casting a ray.
    furthest = ranges.max_range * (1 - 1e-9)
    return lambda values: LaserScan(
        angle_min=first,
        angle_max=last,
        angle_increment=ranges.increment,
        scan_time=period,
        range_max=ranges.max_range,
        ranges=array("f", np.where(values >= furthest, np.inf, values).tolist()),
    )


def _battery(values: Floats) -> BatteryState:
    unmeasured = ("voltage", "temperature", "current", "charge", "capacity", "design_capacity")
    return BatteryState(
        percentage=float(values[0]),
        present=True,
        power_supply_status=BatteryState.POWER_SUPPLY_STATUS_DISCHARGING,
        **dict.fromkeys(unmeasured, math.nan),
    )
