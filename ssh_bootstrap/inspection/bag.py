"""Finds the sensors and the commands among a bag's topics, and reads them in one pass."""

import math
import re
from array import array
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.numeric import Floats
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

TWISTS = ("Twist", "TwistStamped")
WHEELS = ("Float64MultiArray", "Float32MultiArray", "Int32MultiArray", "Int16MultiArray")
TRANSFORMS = ("TFMessage", "tfMessage")
# Seconds within which a further message on a topic adds nothing.
SPACING = {"LaserScan": 0.06, "Range": 0.04, "Odometry": 0.08}
EARLY_TRANSFORMS = 500  # a mounting that is published on /tf shows among the first few
POSSIBLE = (20.0, 20.0, 30.0)  # m/s and rad/s; no ground robot obeys more


def read_bag(path: Path, laser: str | None, motors: str | None) -> Recording:
    with ExitStack() as stack:
        storage = Storage(path, stack)
        bag = _Bag(storage, laser, motors)
        for topic, time, data in storage.messages(bag.topics):
            bag.take(topic, time, data)
    return bag.recording()


class _Bag:
    def __init__(self, storage: Storage, laser: str | None, motors: str | None) -> None:
        self._storage = storage
        self._notes: list[str] = []
        self._laser = self._choose(("LaserScan",), laser, "--scan", "scan", "")
        self._rangers = sorted(self._topics("Range"), key=_natural)
        if not (self._laser or self._rangers):
            held = ", ".join(sorted(storage.kinds)[:12]) or "no messages"
            raise InputError(f"no LaserScan or Range topic to inspect; the bag holds {held}")
        near = self._laser or self._rangers[0]
        self._motors = self._choose(TWISTS + WHEELS * bool(motors), motors, "--motors", "cmd", near)
        self._odometry = (
            None if self._motors else self._choose(("Odometry",), None, "", "odom", near)
        )
        chosen = self._laser, self._motors, self._odometry, *self._rangers
        self.topics = {*filter(None, chosen), *self._topics(*TRANSFORMS)}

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
        sources = []
        times, scans = self._scans.rows()
        if self._laser and scans:
            mount = self._mounts.of(self._frames[self._laser])
            sources.append(laser_source(self._laser, times, scans, mount))
        if rangers := [topic for topic in self._rangers if topic in self._widths]:
            sources.append(self._range_source(rangers))
        damage = [f"Skipped unreadable messages on {t}: {n}." for t, n in self._damaged.items()]
        damage += self._storage.notes
        if not sources:
            raise InputError(" ".join(["no scan or range could be read.", *damage]))
        commands = self._commands()
        return Recording(sources, commands, True, self._notes + self._scans.notes("scans") + damage)

    def _topics(self, *kinds: str) -> list[str]:
        return [topic for topic, kind in self._storage.kinds.items() if kind in kinds]

    def _choose(
        self, kinds: tuple[str, ...], asked: str | None, option: str, word: str, near: str
    ) -> str | None:
        """The topic asked for, or the one with the plainest name in the sensor's namespace."""
        topics = self._topics(*kinds)
        if asked:
            if match := next((t for t in topics if t.lstrip("/") == asked.lstrip("/")), None):
                return match
            have = ", ".join(topics) or "none"
            raise InputError(f"{option}: no {kinds[0]} messages on {asked}; the bag has {have}")
        busiest = max((self._storage.counts[topic] for topic in topics), default=0)
        topics.sort(
            key=lambda topic: (
                word not in topic,
                self._storage.counts[topic] < busiest / 20,
                -len(set(topic.split("/")[:-1]) & set(near.split("/")[:-1])),
                len(topic),
            )
        )
        if option and topics[1:]:
            others = ", ".join(topics[1:])
            self._notes.append(f"Used {topics[0]} and not {others}; {option} picks another.")
        return topics[0] if topics else None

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
        if self._odometry in self._widths and self._odometry:
            return commands_from_poses(self._odometry, self._rows(self._odometry))
        if not self._motors or self._motors not in self._widths:
            return None
        rows = self._rows(self._motors)
        times, values = rows[:, 0], rows[:, 1:]
        twist = self._storage.kinds[self._motors] in TWISTS
        impossible = ~(np.abs(values) < (POSSIBLE if twist else np.inf))
        if impossible.any():
            self._notes.append(
                f"Ignored impossible commands on {self._motors}: {impossible.any(axis=1).sum()}, "
                f"such as {values[impossible][0]:g}."
            )
        values[impossible] = np.nan
        names = TWIST if twist else tuple(f"data[{index}]" for index in range(values.shape[1]))
        return Commands(self._motors, names, times, values)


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


def _natural(name: str) -> str:
    """Sorts /sonar2 before /sonar10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)
