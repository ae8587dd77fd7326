"""CARMEN logs: a message a line, ending in its time, its host and the logger's time."""

import math
from array import array
from collections.abc import Iterable

import numpy as np

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.inspection.recording import (
    Recording,
    Stretches,
    commands_from_poses,
    laser_source,
)
from ssh_bootstrap.robot.scans import Scan

LASERS = ("ROBOTLASER1", "FLASER", "RAWLASER1", "ROBOTLASER2", "RLASER", "RAWLASER2")  # best first
MESSAGES = (*LASERS, "ODOM", "PARAM")
NO_RETURN = 50.0  # metres; a SICK reports 51.1 or 81.9, and the older messages declare no limit
UNTIMED_PERIOD = 0.2


def read_carmen(lines: Iterable[str], laser: str | None) -> Recording:
    lasers: dict[str, Stretches[tuple[Scan, list[float]]]] = {}
    odometry, damaged = array("d"), 0
    for line in lines:
        kind, *fields = line.split() or [""]
        try:
            if kind in LASERS:
                scan, pose = _scan(kind, fields)
                lasers.setdefault(kind, Stretches()).add(_time(fields), (scan, pose), scan.ranges)
            elif kind == "ODOM":
                odometry.extend([_time(fields), *map(float, fields[:3])])
        except (ValueError, IndexError):
            damaged += 1
    name = laser.upper() if laser else next((kind for kind in LASERS if kind in lasers), "laser")
    if name not in lasers:
        raise InputError(f"the log has no readable {name} lines")

    times, rows = lasers[name].rows()
    timed = len(np.unique(times)) > len(times) / 2
    times = times if timed else UNTIMED_PERIOD * np.arange(len(times), dtype=float)
    # A scan's own pose was taken at the same instant, whatever the logger's clock did.
    poses = [[time, *pose] for time, (_, pose) in zip(times, rows, strict=True) if pose]
    commands = commands_from_poses("odometry", np.reshape(poses or odometry, (-1, 4)))
    notes = lasers[name].notes("scans") + [f"Skipped damaged lines: {damaged}."] * bool(damaged)
    source = laser_source(name, times, [scan for scan, _ in rows], None)
    return Recording([source], commands, timed, notes)


def _time(fields: list[str]) -> float:
    if len(fields) < 6 or not math.isfinite(time := float(fields[-3])):
        raise ValueError("no time")
    return time


def _scan(kind: str, fields: list[str]) -> tuple[Scan, list[float]]:
    """The scan, and the robot's pose if the message has one."""
    old = kind in ("FLASER", "RLASER")
    start = 1 if old else 8
    count = int(fields[start - 1])
    ranges, rest = np.array(fields[start : start + count], float), fields[start + count : -3]
    if count < 2 or len(rest) < (6 if old else 1):
        raise ValueError("cut short")
    if old:
        # By convention half a turn from the right, with or without a beam at its far end.
        step = math.pi / (count - count % 2)
        return Scan.of(ranges, -math.pi / 2, step, 0.0, NO_RETURN), list(map(float, rest[3:6]))
    first, _, step, limit = map(float, fields[1:5])
    pose = list(map(float, rest[-8:-5])) if kind.startswith("ROBOT") and len(rest) > 10 else []
    return Scan.of(ranges, first, step, 0.0, min(limit, NO_RETURN)), pose
