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
FIRST_DOUBT = np.diag([0.2, 0.2, 0.09]) ** 2
BLUR = np.diag([SLIP, SLIP, DRIFT]) ** 2  # over a margin
RECKONING = 0.35  # margins: the error of even the shortest journey

# Evidence, in natural logarithms of the odds against being somewhere new.
MISFIT = -1.5
UNEXPECTED = -0.15
LEAD = 5.0  # the winner is this far ahead of any that is elsewhere
BEATEN = 10.0
ELSEWHERE = 1.5  # margins

UNCHANGED = np.eye(3)[None]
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
        if not len(stations):
            return
        new = np.zeros(len(stations), FIELDS)
        new["point"], new["turn"] = self.chart.points[stations], turns
        new["doubt"] = FIRST_DOUBT
        new["score"], new["station"], new["fits"], new["born"] = scores, stations, True, born
        new["trust"] = trust
        self.all = np.concatenate([self.all, new], dtype=FIELDS)

    def move(self, shift: complex) -> None:
        rivals = self.all
        if not len(rivals):
            return
        step = shift * np.exp(1j * rivals["turn"])
        rivals["point"] += step
        spread = UNCHANGED.repeat(len(rivals), axis=0)
        spread[:, 0, 2], spread[:, 1, 2] = -step.imag, step.real
        rivals["doubt"] = spread @ rivals["doubt"] @ spread.transpose(0, 2, 1) + BLUR * abs(shift)

    def see(self, wall: Sighting) -> None:
        """Hold each against the chart. Those that it fits are corrected, and gain the evidence."""
        rivals = self.all
        if not len(rivals):
            return
        if BEND < wall.bend < 1.0:
            rivals["doubt"][:, 2, 2] += TURN_DRIFT**2 * wall.bend
        # Round a pillar, an error in heading looks like one in position.
        turns = wall.bent < TAU / 4
        stations, fits, misfit = self._correct(0j, wall.normal, ASIDE, slack_for(wall), turns)
        rivals["misfits"] = misfits = (rivals["misfits"] + 1) * ~fits
        evidence = wall.surprise - np.maximum(misfit - 3, 0) / 12
        penalty = np.where(misfits > SLIPS, MISFIT, MISFIT / 5)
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
        rivals, chart = self.all, self.chart
        point, turn, doubt = rivals["point"], rivals["turn"], rivals["doubt"]
        lever = offset * np.exp(1j * turn) if offset else 0j
        points, normals = point + lever, turn + normal
        stations = chart.nearest(points, normals)
        found = match(points, normals, chart.points[stations], chart.normals[stations])
        across = found.across
        row = np.array([across.real, across.imag, -(lever / across).imag]).T[:, :, None]
        pull = doubt @ row
        aside = (pull.transpose(0, 2, 1) @ row).ravel()
        variance = aside + error**2
        misfit = found.misfit(variance, slack)
        fits = found.fits(misfit, doubt[:, 0, 0] + doubt[:, 1, 1] - aside)

        gain = pull * (fits / variance)[:, None, None]
        x, y, angle = gain[:, :, 0].T * found.off.real
        point -= x + 1j * y
        told = gain * pull.transpose(0, 2, 1)
        if turns:
            turn -= angle
        else:
            told[:, 2, 2] = 0.0
        doubt -= told
        return stations, fits, misfit

    def thin(self, floor: float) -> None:
        """Sort, best first. Drop the beaten, and all but the best at each station."""
        rivals = self.all
        if not len(rivals):
            return
        scores, keys = rivals["score"].tolist(), (2 * rivals["station"] + rivals["fits"]).tolist()
        least = max(floor, max(scores) - BEATEN)
        firsts: dict[int, int] = {}
        for index in (-rivals["score"]).argsort(kind="stable").tolist():
            if scores[index] <= least:
                break
            firsts.setdefault(keys[index], index)
        self.all = rivals.take(list(firsts.values()))

    @property
    def best(self) -> float:
        return self.all["score"].item(0) if len(self.all) else -math.inf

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
