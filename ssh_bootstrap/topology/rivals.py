"""Rival hypotheses of where on a chart the robot is, each followed by its own Kalman filter."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ssh_bootstrap.core.numeric import TAU, Bools, Floats, Ints, Points, wrap
from ssh_bootstrap.topology.chart import Chart, Pose

SLIP = 0.045  # of the position, over a margin
DRIFT = math.radians(0.7)  # of the heading, over a margin
TURN_DRIFT = 0.04  # and over a radian of a bend
ASIDE = 0.09  # how far off its station's contour a stride may well be
ASKEW = math.radians(9)
BETWEEN = 0.45  # how far along the contour
GATE = 3.0
RECKONING = 0.35  # margins: the error of even the shortest journey

# Evidence, in natural logarithms of the odds against being somewhere new.
MISFIT = -1.5
SLIPS = 2  # so many misfits in a row may be only a flaw in the chart
LEAD = 5.0  # the winner is this far ahead of any that is elsewhere
BEATEN = 10.0
ELSEWHERE = 1.5  # margins

FIELDS = np.dtype(
    [
        ("point", complex),
        ("turn", float),  # from the odometer's frame to the chart's
        ("doubt", float, (3, 3)),  # the covariance of x, y and turn
        ("score", float),
        ("trust", float),  # the share of the evidence that it gains
        ("station", np.intp),
        ("fits", bool),
        ("misfits", np.intp),  # in a row
        ("born", np.intp),  # whatever the caller wants to remember of its first moment
    ]
)


class Sighting(NamedTuple):
    """A wall, in the odometer's frame."""

    normal: float
    bend: float  # since the sighting before
    bent: float  # since it was last straight

    def surprise(self, distance: float) -> float:
        """The evidence if it is as a chart says. Straight walls are all alike, as are pillars."""
        bend = min(self.bend, 2.0) * (self.bent < TAU / 2 or self.bend > 1.0)
        return 0.18 * distance + 1.6 * max(0.0, bend - 0.1)


def odds_near(errors: Points, travelled: Floats | float) -> Floats:
    """The log odds on dead reckoning being so far out, after so long a journey.

    The vaguer it is, the more places it might have been taken for, and the less it counts.
    """
    variance = RECKONING**2 + 0.003 * travelled + (0.004 * travelled) ** 2
    return np.asarray(-(np.abs(errors) ** 2) / variance / 2 - 2 * np.log(variance / RECKONING**2))


class Rivals:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self.all = np.zeros(0, FIELDS)

    def __len__(self) -> int:
        return len(self.all)

    def pose(self) -> Pose:
        """The best one's position on the chart, and the turn from the odometer's frame."""
        return Pose(complex(self.all["point"][0]), float(self.all["turn"][0]))

    def place(self, pose: Pose, askew: float = 0.03) -> None:
        """Have just this one. `askew` is the doubt on its heading."""
        self.all = np.zeros(1, FIELDS)
        self.all["point"], self.all["turn"] = pose
        self.all["doubt"] = np.diag([0.2, 0.2, askew]) ** 2

    def spawn(
        self,
        stations: Ints,
        turns: Floats | float,
        scores: Floats,
        born: int,
        trust: Floats | float = 1.0,
    ) -> None:
        new = np.zeros(len(stations), FIELDS)
        new["point"], new["turn"] = self.chart.points[stations], turns
        new["doubt"] = np.diag([0.2, 0.2, 0.07]) ** 2
        new["score"], new["station"], new["fits"], new["born"] = scores, stations, True, born
        new["trust"] = trust
        self.all = np.concatenate([self.all, new])

    def move(self, shift: complex) -> None:
        rivals = self.all
        step = shift * np.exp(1j * rivals["turn"])
        rivals["point"] += step
        spread = np.tile(np.eye(3), (len(rivals), 1, 1))
        spread[:, 0, 2], spread[:, 1, 2] = -step.imag, step.real
        noise = np.diag([SLIP, SLIP, DRIFT]) ** 2 * abs(shift)
        rivals["doubt"] = spread @ rivals["doubt"] @ spread.transpose(0, 2, 1) + noise

    def see(self, wall: Sighting, evidence: float) -> None:
        """Hold each against the chart. Those that it fits are corrected, and gain the evidence."""
        rivals = self.all
        if not (len(rivals) and len(self.chart.stations)):
            rivals["fits"] = False
            return
        rivals["doubt"][:, 2, 2] += TURN_DRIFT**2 * wall.bend * (0.15 < wall.bend < 1.0)
        slack = ASKEW + min(wall.bend, 0.5) / 2
        # Round a pillar, an error in heading looks like one in position.
        stations, fits, misfit = self._correct(0j, wall.normal, ASIDE, slack, wall.bent < TAU / 4)
        rivals["misfits"] = np.where(fits, 0, rivals["misfits"] + 1)
        penalty = np.where(rivals["misfits"] > SLIPS, MISFIT, MISFIT / 5)
        gain = rivals["trust"] * (evidence - np.maximum(misfit - 3, 0) / 12)
        rivals["score"] += np.where(fits, gain, penalty)
        rivals["station"], rivals["fits"] = stations, fits

    def glimpse(self, offset: complex, normal: float) -> None:
        """Correct each by a wall that is further off, if it is on the chart."""
        if len(self.chart.stations):
            self._correct(offset, normal, ASIDE * (1.5 + abs(offset)), 1.5 * ASKEW, True)

    def _correct(
        self, offset: complex, normal: float, error: float, slack: float, turns: bool
    ) -> tuple[Ints, Bools, Floats]:
        """By how far a point of a contour lies aside from the chart's; a Kalman update.

        Returns the stations that it is taken for, whether it fits them, and how badly.
        """
        rivals, chart = self.all, self.chart
        lever, normals = offset * np.exp(1j * rivals["turn"]), rivals["turn"] + normal
        stations = chart.nearest(rivals["point"] + lever, normals)
        askew = wrap(normals - chart.normals[stations])
        # Measured square to the mean direction, two points of an arc are level.
        across = np.exp(1j * (normals - askew / 2))
        off = (rivals["point"] + lever - chart.points[stations]) * across.conj()
        row = np.column_stack([across.real, across.imag, -(lever * across.conj()).imag])
        pull = (rivals["doubt"] @ row[:, :, None])[:, :, 0]
        aside = (pull * row).sum(axis=1)
        along = rivals["doubt"][:, 0, 0] + rivals["doubt"][:, 1, 1] - aside
        variance = aside + error**2
        misfit = off.real**2 / variance + (askew / slack) ** 2
        fits = (misfit < GATE**2) & (np.abs(off.real) < 1.0)
        fits &= np.abs(off.imag) < BETWEEN + np.sqrt(np.abs(along))

        gain = pull * (fits / variance)[:, None] * np.array([1, 1, turns])
        rivals["point"] -= (gain[:, 0] + 1j * gain[:, 1]) * off.real
        rivals["turn"] -= gain[:, 2] * off.real
        told = gain[:, :, None] * pull[:, None, :]
        rivals["doubt"] += variance[:, None, None] * gain[:, :, None] * gain[:, None, :]
        rivals["doubt"] -= told + told.transpose(0, 2, 1)
        return stations, fits, misfit

    def thin(self, floor: float) -> None:
        """Sort, best first. Drop the beaten, and all but the best at each station."""
        rivals = self.all[np.argsort(-self.all["score"], kind="stable")]
        if len(rivals):
            rivals = rivals[rivals["score"] > max(floor, rivals["score"][0] - BEATEN)]
            firsts = np.unique(2 * rivals["station"] + rivals["fits"], return_index=True)[1]
            rivals = rivals[np.sort(firsts)]
        self.all = rivals

    @property
    def best(self) -> float:
        return float(self.all["score"][0]) if len(self) else -math.inf

    def contenders(self) -> int:
        """How many different positions are still in the running."""
        close = self.all[self.all["score"] > self.best - LEAD]
        count = 0
        while len(close) and count < 12:
            close, count = close[self._apart(close, close[0])], count + 1
        return count

    def is_ahead(self) -> bool:
        """Whether the best is likelier than being somewhere new."""
        return self.best > 0.5 and bool(self.all["fits"][0])

    @staticmethod
    def _apart(rivals: NDArray[np.void], one: np.void) -> Bools:
        distant = np.abs(rivals["point"] - one["point"]) > ELSEWHERE
        return np.asarray(distant | (np.abs(wrap(rivals["turn"] - one["turn"])) > 1.0))
