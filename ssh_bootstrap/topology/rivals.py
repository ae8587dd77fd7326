"""Rival hypotheses of where on a chart the robot is, each followed by its own Kalman filter."""

import math

import numpy as np
from numpy.typing import NDArray

from ssh_bootstrap.core.numeric import TAU, Bools, Floats, Ints, Points, wrap
from ssh_bootstrap.topology.chart import Chart, Pose
from ssh_bootstrap.topology.hearing import BEND, Sighting
from ssh_bootstrap.topology.matching import ASIDE, SLIP, SLIPS, blur_of, match, slack_for

DRIFT = math.radians(0.7)  # of the heading, over a margin
TURN_DRIFT = 0.04  # and over a radian of a bend
RECKONING = 0.35  # margins: the error of even the shortest journey

# Evidence, in natural logarithms of the odds against being somewhere new.
MISFIT = -1.5
UNEXPECTED = -0.15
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

    def spawn(
        self,
        stations: Ints,
        turns: Floats | float,
        scores: Floats | float,
        born: int,
        trust: Floats | float = 1.0,
    ) -> None:
        new = np.zeros(len(stations), FIELDS)
        new["point"], new["turn"] = self.chart.points[stations], turns
        new["doubt"] = np.diag([0.2, 0.2, 0.09]) ** 2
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

    def see(self, wall: Sighting) -> None:
        """Hold each against the chart. Those that it fits are corrected, and gain the evidence."""
        rivals = self.all
        if not len(rivals):
            return
        rivals["doubt"][:, 2, 2] += TURN_DRIFT**2 * wall.bend * (BEND < wall.bend < 1.0)
        # Round a pillar, an error in heading looks like one in position.
        turns = wall.bent < TAU / 4
        stations, fits, misfit = self._correct(0j, wall.normal, ASIDE, slack_for(wall), turns)
        rivals["misfits"] = np.where(fits, 0, rivals["misfits"] + 1)
        evidence = wall.surprise - np.maximum(misfit - 3, 0) / 12
        penalty = np.where(rivals["misfits"] > SLIPS, MISFIT, MISFIT / 5)
        rivals["score"] += np.where(
            fits, rivals["trust"] * evidence, rivals["trust"] ** 0.5 * penalty
        )
        rivals["station"], rivals["fits"] = stations, fits

    def glimpse(self, offset: complex, normal: float) -> None:
        """Of a contour further off. If no contender expects it, it may be somebody passing."""
        rivals = self.all
        if len(rivals):
            fits = self._correct(offset, normal, *blur_of(offset), True)[1]
            if fits[rivals["score"] > rivals["score"].max() - LEAD].any():
                rivals["score"] += UNEXPECTED * ~fits

    def _correct(
        self, offset: complex, normal: float, error: float, slack: float, turns: bool
    ) -> tuple[Ints, Bools, Floats]:
        """By how far a point of a contour lies aside from the chart's; a Kalman update.

        Returns the stations that it is taken for, whether it fits them, and how badly.
        """
        rivals, doubt = self.all, self.all["doubt"]
        lever = offset * np.exp(1j * rivals["turn"])
        found = match(self.chart, rivals["point"] + lever, rivals["turn"] + normal)
        across = found.across
        row = np.column_stack([across.real, across.imag, -(lever * across.conj()).imag])
        pull = (doubt @ row[:, :, None])[:, :, 0]
        aside = (pull * row).sum(axis=1)
        variance = aside + error**2
        fits = found.fits(variance, doubt[:, 0, 0] + doubt[:, 1, 1] - aside, slack)

        gain = pull * (fits / variance)[:, None] * np.array([1, 1, turns])
        rivals["point"] -= (gain[:, 0] + 1j * gain[:, 1]) * found.off.real
        rivals["turn"] -= gain[:, 2] * found.off.real
        told = gain[:, :, None] * pull[:, None, :]
        doubt += variance[:, None, None] * gain[:, :, None] * gain[:, None, :]
        doubt -= told + told.transpose(0, 2, 1)
        return found.stations, fits, found.misfit(variance, slack)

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

    def contenders(self) -> list[Pose]:
        """The different positions that are still in the running, best first; up to a dozen."""
        close = self.all[self.all["score"] > self.best - LEAD]
        poses: list[Pose] = []
        while len(close) and len(poses) < 12:
            poses.append(Pose(complex(close["point"][0]), float(close["turn"][0])))
            close = close[self._apart(close, close[0])]
        return poses

    def is_ahead(self) -> bool:
        """Whether the best is likelier than being somewhere new."""
        return self.best > 0.5 and bool(self.all["fits"][0])

    @staticmethod
    def _apart(rivals: NDArray[np.void], one: np.void) -> Bools:
        distant = np.abs(rivals["point"] - one["point"]) > ELSEWHERE
        return np.asarray(distant | (np.abs(wrap(rivals["turn"] - one["turn"])) > 1.0))
