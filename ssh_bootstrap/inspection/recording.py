"""What every format is read into. Times are seconds on the recorder's clock."""

import heapq
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Floats, wrap
from ssh_bootstrap.robot.scans import Bins, Scan

Row = TypeVar("Row")

MAX_READINGS = 2_500_000  # kept of one sensor, however long the recording
MIN_ROWS = 20
MAX_ROWS = 30_000
STRETCH_ROWS = 100
LIVELY = 0.15  # the share of readings that change in a moving robot, at the least
MAX_BEAMS = 1100  # a denser scan is binned
BINS_TO_A_TURN = 720
TWIST = ("advance", "sideways", "turn")


class Mount(NamedTuple):
    """How a sensor sits on the base, according to TF."""

    yaw: float
    upside_down: bool = False

    def forward(self) -> float:
        """The angle, in the sensor's own frame, at which the front of the robot lies."""
        return self.yaw if self.upside_down else -self.yaw


@dataclass(frozen=True)
class Source:
    """Channels that were read together: a scan, a set of range sensors, or a table's columns."""

    name: str
    channels: list[dict[str, Any]]  # where each came from, as `--json` gives it
    labels: list[str]  # and what its owner calls it
    times: Floats
    values: Floats  # (rows, channels); NaN is no reading, and +inf nothing in range
    angles: Floats | None = None  # the direction that is declared for each channel
    scans: list[Scan] = field(default_factory=list)  # a laser's rows, before any binning
    mount: Mount | None = None


class Commands(NamedTuple):
    """What the motors were sent. Each row holds until the next; NaN is an impossible command."""

    name: str
    motors: tuple[str, ...]  # TWIST, where the format says what they mean
    times: Floats
    values: Floats
    measured: bool = False  # odometry stands in for commands that were not recorded


@dataclass(frozen=True)
class Recording:
    sources: list[Source]
    commands: Commands | None = None
    timed: bool = True  # if not, the times assume a usual rate
    notes: list[str] = field(default_factory=list)  # what was set aside, and why


class Stretches(Generic[Row]):
    """Keeps rows in bounded memory. When it is full, stretches go at random, still ones first."""

    def __init__(self) -> None:
        self.seen = 0
        self._rng = np.random.default_rng(0)
        self._kept: list[tuple[float, int, list[tuple[float, Row]]]] = []
        self._open: list[tuple[float, Row]] = []
        self._glimpses: list[Floats] = []

    def add(self, time: float, row: Row, readings: Floats) -> None:
        self.seen += 1
        self._open.append((time, row))
        self._glimpses.append(readings)
        if len(self._open) == STRETCH_ROWS:
            # Keeping only the liveliest would keep the turns and lose the straight runs.
            worth = min(self._change(), LIVELY) * self._rng.uniform(0.5, 1.0)
            heapq.heappush(self._kept, (worth, self.seen, self._open))
            self._open, self._glimpses = [], []
            while len(self._kept) * STRETCH_ROWS > min(MAX_ROWS, MAX_READINGS / len(readings)):
                heapq.heappop(self._kept)

    def rows(self) -> tuple[Floats, list[Row]]:
        """In order of time."""
        kept = [row for _, _, stretch in sorted(self._kept, key=lambda s: s[1]) for row in stretch]
        kept = sorted(kept + self._open, key=lambda row: row[0])
        return np.array([time for time, _ in kept]), [row for _, row in kept]

    def notes(self, what: str) -> list[str]:
        kept = len(self._kept) * STRETCH_ROWS + len(self._open)
        thinned = f"Of {self.seen} {what}, {kept} were used, in stretches throughout."
        return [thinned] * (kept < self.seen)

    def _change(self) -> float:
        width = min(map(len, self._glimpses))
        glimpses = np.array([readings[:width] for readings in self._glimpses[::10]])
        known = np.where(np.isfinite(glimpses), glimpses, 0.0)
        return float(np.mean(np.abs(np.diff(known, axis=0)) > 0.03 * np.abs(known[1:])))


def laser_source(name: str, times: Floats, scans: list[Scan], mount: Mount | None) -> Source:
    """One channel a beam. Beams that are too many, or that move from scan to scan, are binned."""
    count = min(len(scan.angles) for scan in scans)
    first = scans[0].angles[:count]
    drift = np.ptp([scan.angles[[0, count - 1]] for scan in scans], axis=0).max()
    whole = count + 1 >= max(len(scan.angles) for scan in scans)
    if whole and count <= MAX_BEAMS and drift <= 0.6 * np.ptp(first) / count:
        once = np.flatnonzero(np.abs(first - first[0]) < TAU - 1e-3)  # 0 may return as 360 degrees
        angles, values = first[once], np.array([scan.ranges[once] for scan in scans])
    else:
        typical = sorted(scans, key=lambda scan: len(scan.angles))[len(scans) // 2]
        bins = Bins.fitting(typical, BINS_TO_A_TURN)
        beams = np.bincount(bins.holding(np.concatenate([scan.angles for scan in scans])))
        covered = np.flatnonzero(beams > len(scans) / 4)
        covered = covered[np.argsort(bins.angles()[covered])]
        angles = bins.angles()[covered]
        values = np.array([bins.nearest(scan)[covered] for scan in scans])
    degrees = [round(angle, 2) + 0.0 for angle in np.degrees(angles).tolist()]
    channels = [{"topic": name, "angle_deg": angle} for angle in degrees]
    labels = [f"{round(angle, 1):g}°" for angle in degrees]
    return Source(name, channels, labels, times, values, angles, scans, mount)


def commands_from_poses(name: str, poses: Floats) -> Commands | None:
    """Velocities from rows of time, x, y and heading. Recorded velocities are often wrong."""
    poses = poses[np.isfinite(poses).all(axis=1)]
    poses = poses[np.unique(poses[:, 0], return_index=True)[1]]
    seconds, east, north, turn = np.diff(poses, axis=0).T
    if not (east.any() or north.any() or turn.any()):
        return None
    turn = wrap(turn)
    shift = (east + 1j * north) * np.exp(-1j * (poses[:-1, 3] + turn / 2))
    values = np.column_stack([shift.real, np.zeros(len(turn)), turn]) / seconds[:, None]
    return Commands(name, TWIST, poses[:-1, 0], values, measured=True)
