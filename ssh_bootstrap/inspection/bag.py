"""Reads a bag's sensors and commands in one pass."""

import math
from array import array
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import MAX_MOTORS
from ssh_bootstrap.inspection.bag_topics import TRANSFORMS, TWISTS, Topics
from ssh_bootstrap.inspection.mounts import Mounts
from ssh_bootstrap.inspection.recording import (
    TWIST,
    Commands,
    Recording,
    Source,
    Stretches,
    commands_from_poses,
    laser_source,
)
from ssh_bootstrap.inspection.storage import Storage
from ssh_bootstrap.robot.scans import Scan, interpret

# Seconds within which a further message on a topic adds nothing.
SPACING = {"LaserScan": 0.06, "Range": 0.04, "Odometry": 0.08}
EARLY_TRANSFORMS = 500  # a mounting that is published on /tf shows among the first few
POSSIBLE = (20.0, 20.0, 30.0)  # m/s and rad/s; no ground robot obeys more


def read_bag(path: Path, laser: str | None, motors: str | None) -> Recording:
    with ExitStack() as stack:
        storage = Storage(path, stack)
        topics = Topics(storage, laser, motors)
        bag = _Bag(storage, topics)
        for topic, time, data in storage.messages(topics.wanted):
            bag.take(topic, time, data)
    return bag.recording()


class _Bag:
    def __init__(self, storage: Storage, topics: Topics) -> None:
        self._storage, self._topics, self._notes = storage, topics, list(topics.notes)
        self._scans: Stretches[Scan] = Stretches()
        self._series: defaultdict[str, array[float]] = defaultdict(lambda: array("d"))
        self._widths: dict[str, int] = {}
        self._mounts, self._frames = Mounts(), dict[str, str]()
        self._last: dict[str, tuple[float, bytes]] = {}
        self._taken: Counter[str] = Counter()
        self._damaged: Counter[str] = Counter()
        self._previous = b""

    def take(self, topic: str, time: float, data: bytes) -> None:
        kind = self._storage.kinds[topic]
        since, before = self._last.get(topic, (-math.inf, b""))
        spacing = SPACING.get(kind, 0.1 * (data == before))
        self._taken[topic] += 1
        moving = kind in TRANSFORMS and "static" not in topic
        if 0 <= time - since < spacing or (moving and self._taken[topic] > EARLY_TRANSFORMS):
            return
        self._last[topic] = time, data
        try:
            message = self._storage.decode(topic, data)
            if kind in TRANSFORMS:
                self._mounts.add(message)
            elif kind == "LaserScan":
                self._take_scan(topic, time, message)
            else:
                self._take_numbers(topic, [time, *_numbers(kind, message)])
            if kind in ("LaserScan", "Range"):
                self._frames[topic] = message.header.frame_id
        except (ValueError, AttributeError):
            self._damaged[topic] += 1

    def recording(self) -> Recording:
        sources, laser = [], self._topics.laser
        times, scans = self._scans.rows()
        if laser and scans:
            mount = self._mounts.of(self._frames[laser])
            sources.append(laser_source(laser, times, scans, mount))
        if rangers := [topic for topic in self._topics.rangers if topic in self._widths]:
            sources.append(self._range_source(rangers))
        damage = [f"Skipped unreadable messages on {t}: {n}." for t, n in self._damaged.items()]
        damage += self._storage.notes
        if not sources:
            raise InputError(" ".join(["no scan or range could be read.", *damage]))
        commands = self._commands()
        return Recording(sources, commands, True, self._notes + self._scans.notes("scans") + damage)

    def _take_scan(self, topic: str, time: float, message: Any) -> None:
        # Some drivers repeat a sweep. Only its stamp tells that from standing still.
        stamp = message.header.stamp
        sweep = f"{stamp.sec}.{stamp.nanosec}".encode() + message.ranges.tobytes()
        if sweep != self._previous:
            self._previous = sweep
            geometry = message.angle_min, message.angle_increment
            scan = Scan.of(message.ranges, *geometry, message.range_min, message.range_max)
            self._scans.add(time, scan, scan.ranges)

    def _take_numbers(self, topic: str, row: list[float]) -> None:
        if self._widths.setdefault(topic, len(row)) != len(row):
            raise ValueError("its length has changed")
        self._series[topic].extend(row)

    def _rows(self, topic: str) -> Floats:
        rows = np.reshape(self._series[topic], (-1, self._widths[topic]))
        return rows[np.argsort(rows[:, 0], kind="stable")]

    def _range_source(self, topics: list[str]) -> Source:
        """Each sensor's latest reading, at the times of one with a middling rate."""
        series = [self._rows(topic) for topic in topics]
        clock = sorted(series, key=len)[len(series) // 2][:, 0]
        # Sensors that fire together arrive in a burst, which a row must not cut in two.
        later = clock + (np.median(np.diff(clock)) / 4 if len(clock) > 1 else 0.0)
        latest = [
            rows[(np.searchsorted(rows[:, 0], later, "right") - 1).clip(0), 1] for rows in series
        ]
        kept: Stretches[Floats] = Stretches()
        for time, row in zip(clock.tolist(), np.column_stack(latest), strict=True):
            kept.add(time, row, row)
        self._notes += kept.notes("sets of ranges")
        times, values = kept.rows()
        mounts = [mount for topic in topics if (mount := self._mounts.of(self._frames[topic]))]
        angles = np.array([mount.yaw for mount in mounts]) if len(mounts) == len(topics) else None
        channels = [{"topic": topic, "angle_deg": None} for topic in topics]
        return Source("the Range topics", channels, topics, times, np.array(values), angles)

    def _commands(self) -> Commands | None:
        motors, odometry = self._topics.motors, self._topics.odometry
        if odometry and odometry in self._widths:
            return commands_from_poses(odometry, self._rows(odometry))
        if not motors or motors not in self._widths:
            return None
        rows = self._rows(motors)
        times, values = rows[:, 0], rows[:, 1:]
        if values.shape[1] > MAX_MOTORS:
            raise InputError(
                f"--motors: {motors} has {values.shape[1]} numbers, and the limit is {MAX_MOTORS}"
            )
        twist = self._storage.kinds[motors] in TWISTS
        impossible = ~(np.abs(values) < (POSSIBLE if twist else np.inf))
        if impossible.any():
            self._notes.append(
                f"Ignored impossible commands on {motors}: {impossible.any(axis=1).sum()}, "
                f"such as {values[impossible][0]:g}."
            )
        values[impossible] = np.nan
        names = TWIST if twist else tuple(f"data[{index}]" for index in range(values.shape[1]))
        return Commands(motors, names, times, values)


def _numbers(kind: str, message: Any) -> list[float]:
    if kind == "Range":
        return list(interpret([message.range], message.min_range, message.max_range))
    if kind == "Odometry":
        at, turn = message.pose.pose.position, message.pose.pose.orientation
        return [at.x, at.y, 2 * math.atan2(turn.z, turn.w)]
    if kind in TWISTS:
        twist = getattr(message, "twist", message)
        return [twist.linear.x, twist.linear.y, twist.angular.z]
    return list(message.data)
