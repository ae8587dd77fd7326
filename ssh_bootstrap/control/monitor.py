"""Notices when the robot no longer behaves as its models say (section 10.2).

Many innocent things look wrong for a moment, so a suspicion only calls for a `SelfTest`. During
that, each sensor must see what another saw just before, which no passer-by can upset for long.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.models import Knowledge
from ssh_bootstrap.core.numeric import TAU, Bools, Floats, Ints, bearings_of, spikes, wrap
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.basins import Resampler

SUSPICION_SECONDS = 2.0
PAIR_SECONDS = 0.5
LEAST_TEST_TURN = TAU / 2
CELLS = 72
SPARSE = 48  # in a denser array, two neighbours may trade places and do no harm


class Fault(NamedTuple):
    depth: int  # how many models still hold
    cause: str


class Monitor:
    def __init__(self, knowledge: Knowledge, period: float) -> None:
        assert knowledge.motor
        assert knowledge.motor.image
        self._plant = plant = Plant(knowledge, period)
        self._array = array = knowledge.motor.image
        self._bearings = bearings_of(array.positions)
        self._resample = (
            Resampler(array, plant.variable.polarity, CELLS) if array.shape != "grid" else None
        )
        self._pair = max(1, round(plant.steps(PAIR_SECONDS)))
        # A difference in value that matters: a third of a second's travel, and more than noise.
        travel = plant.speed * plant.steps(0.3) * plant.ruler.gain(plant.dynamic.target)
        self._tolerance = travel + 4 * array.noise

    def suspects(self, recent: Experience) -> bool:
        """Whether the last `SUSPICION_SECONDS` call for a self-test."""
        values, advance, turned = self._unpack(recent)
        if not self._resample:
            frozen = np.nanmedian(np.abs(values[-1] - values[0])) <= 2 * self._array.noise + 1e-9
            return bool(frozen and np.abs(advance).mean() > 0.3)
        windows = recent.windows(self._pair)
        starts, latest = windows[:: self._pair // 2 or 1], slice(-2 * self._pair - 2, None)
        values = self._bridged(values)
        expected, seen = self._approaches(values, advance, starts)
        return bool(
            self._spikes(values[latest], advance[latest], turned[latest]).any()
            or self._contradicted(values, turned, windows, 0.6).any()
            or self._out_of_order(values, turned, windows).any()
            or self._turns_wrongly(values, advance, turned, starts)
            or (len(expected) >= 3 and np.median(seen / expected) < 0.2)
        )

    def diagnose(self, test: Experience) -> Fault | None:
        """What a self-test, so far, shows to be broken.

        A passer-by, or a sensor that reads late, can mimic a fault while the robot moves one
        way. So the evidence must be the same both ways.
        """
        values, advance, turned = self._unpack(test)
        if not self._resample or np.abs(np.diff(turned)).sum() < LEAST_TEST_TURN:
            return None
        starts, values = test.windows(self._pair), self._bridged(values)
        if self._turns_wrongly(values, advance, turned, self._spinning(turned, starts)):
            return Fault(1, "turning no longer turns the image as it did")
        expected, seen = self._approaches(values, advance, starts)
        opposite = np.abs(seen + expected) < 0.4 * np.abs(expected)
        # The first step away may only have pushed against the wall.
        ways = (expected < 0, 0.7), (expected > 0, 0.35)
        if all(way.any() and opposite[way].mean() > least for way, least in ways):
            return Fault(1, "advancing now has the opposite effect")

        onward = turned[starts + self._pair] > turned[starts]
        sweeps = starts[onward], starts[~onward]
        broken = np.all([self._contradicted(values, turned, way, 0.2) for way in sweeps], axis=0)
        broken |= np.all([self._out_of_order(values, turned, way) for way in sweeps], axis=0)
        if broken.any():
            channel = self._array.channels[int(broken.argmax())]
            return Fault(0, f"sense {channel} no longer agrees with the rest of its array")
        return None

    def _unpack(self, experience: Experience) -> tuple[Floats, Floats, Floats]:
        """Values with near made low, the advance in each step, and the image's turn so far."""
        plant, variable = self._plant, self._plant.variable
        signals = plant.signals.frames(experience).signals
        return (
            variable.polarity * experience.senses[:, self._array.channels],
            signals[:, variable.advance] / plant.top_advance,
            np.cumsum(signals[:, variable.turn] * variable.spin),
        )

    def _bridged(self, values: Floats) -> Floats:
        """An element that has fallen silent sees nothing, whatever its neighbours see."""
        assert self._resample
        return np.where(
            np.isnan(values).all(axis=0), self._resample.far, self._resample.bridged(values)
        )

    def _spinning(self, turned: Floats, starts: Ints) -> Ints:
        rates = np.abs(turned[starts + self._pair] - turned[starts]) / self._pair
        return starts[rates > 0.7 * abs(self._plant.spin)]

    def _spikes(self, values: Floats, advance: Floats, turned: Floats) -> Bools:
        """The elements that keep standing out from both their neighbours."""
        plant = self._plant
        usual = np.array(self._array.raggedness)[:: plant.variable.polarity, None]
        dips, peaks = np.sort(spikes(values), axis=1)[:, len(values) // 5] - usual
        gaps = np.abs(wrap(np.roll(self._bearings, 1) - np.roll(self._bearings, -1))) / 2
        tolerance = max(self._tolerance, 0.1 * float(np.ptp(values)))
        if max((dips - tolerance).max(), (peaks - tolerance).max()) <= 0:
            return np.zeros(len(gaps), dtype=bool)
        # A thin thing is no fault if its parallax happens to keep it on one element.
        levels = plant.variable.polarity * np.median(values, axis=0)
        radii = np.array([plant.radius(level) for level in levels.tolist()])
        passing = advance[1:].sum() * plant.speed * np.sin(self._bearings - plant.ahead) / radii
        drift = np.abs(turned[-1] - turned[0] + passing)
        outside = radii > 0.5 * plant.dynamic.margin
        innocent = outside & (drift < 2 * gaps + 0.4 * np.abs(passing))
        ends = np.zeros(len(gaps), dtype=bool)
        ends[[0, -1]] = self._array.shape == "arc"
        return np.asarray(((dips > tolerance) & ~innocent | (peaks > tolerance)) & ~ends)

    def _turns_wrongly(self, values: Floats, advance: Floats, turned: Floats, starts: Ints) -> bool:
        """Whether most pairs of frames match far better at some other turn than that commanded."""
        assert self._resample
        if not len(starts):
            return False
        plant, ends = self._plant, starts + self._pair
        steady = median_filter(values, (1, 3 if values.shape[1] > 12 else 1), mode="wrap")
        image = np.where(self._resample.visible, self._resample(steady), np.nan)
        reach = min(CELLS // 2, round(1.3 * abs(plant.spin) * self._pair * CELLS / TAU) + 2)
        shifts = np.arange(-reach, reach + 1)
        moved = image[starts][:, (np.arange(CELLS) - shifts[:, None]) % CELLS]
        differences = np.abs(moved - image[ends][:, None, :])
        misfit = np.nansum(differences, axis=2) / np.maximum((differences >= 0).sum(axis=2), 1)

        travelled = np.cumsum(np.abs(advance))
        parallax = 1.5 * (travelled[ends] - travelled[starts]) * plant.speed / plant.dynamic.margin
        expected = turned[ends] - turned[starts]
        slack = TAU / CELLS + 0.3 * np.abs(expected) + parallax
        plausible = np.abs(shifts * TAU / CELLS - expected[:, None]) <= slack[:, None]
        commanded = np.where(plausible, misfit, np.inf).min(axis=1)
        return bool(np.mean(commanded > 1.6 * misfit.min(axis=1) + 0.05 * self._tolerance) > 0.6)

    def _approaches(self, values: Floats, advance: Floats, starts: Ints) -> tuple[Floats, Floats]:
        """How the nearest reading should have moved, and did, when heading to or from it."""
        plant, polarity = self._plant, self._plant.variable.polarity
        nearest = [
            polarity * plant.ruler.distance(polarity * v) for v in values.min(axis=1).tolist()
        ]
        closing = [plant.closing_at(bearing) for bearing in self._bearings[values.argmin(axis=1)]]
        pushes = advance * closing
        in_range = values.min(axis=1) < max(polarity * limit for limit in self._array.limits)
        expected, seen = (
            series[starts + self._pair] - series[starts]
            for series in (-np.cumsum(pushes * in_range), np.array(nearest))
        )
        telling = np.abs(expected) > 0.5 * plant.speed * self._pair
        return expected[telling], seen[telling]

    def _contradicted(self, values: Floats, turned: Floats, starts: Ints, often: float) -> Bools:
        """The elements that, in a spin, often read unlike anything just seen in its direction."""
        assert self._resample
        starts = self._spinning(turned, starts)
        if len(starts) < self._pair:
            return np.zeros(values.shape[1], dtype=bool)
        ends = starts + self._pair
        image = self._resample(values[starts])
        width = 2 * round((TAU / len(self._bearings) + TAU / 36) * CELLS / TAU) + 1
        low = minimum_filter1d(np.where(self._resample.visible, image, -np.inf), width, mode="wrap")
        high = maximum_filter1d(np.where(self._resample.visible, image, np.inf), width, mode="wrap")
        sources = self._bearings - self._bearings[0] - (turned[ends] - turned[starts])[:, None]
        cells = np.arange(len(starts))[:, None], np.round(sources * CELLS / TAU).astype(int) % CELLS
        now = values[ends]
        tolerance = max(self._tolerance, 0.05 * float(np.ptp(values)))
        outside = (now < low[cells] - tolerance) | (now > high[cells] + tolerance)
        wrong = outside.mean(axis=0)
        return np.asarray(wrong > often + 3 * np.median(wrong))

    def _out_of_order(self, values: Floats, turned: Floats, starts: Ints) -> Bools:
        """The elements that a spinning image reaches after the next one, instead of before."""
        starts = self._spinning(turned, starts)
        if values.shape[1] > SPARSE or len(starts) < self._pair:
            return np.zeros(values.shape[1], dtype=bool)
        rows = np.unique(starts[:, None] + np.arange(self._pair))
        following = np.roll(values, -1, axis=1)
        slopes, changes = following - values, np.diff(values + following, axis=0)
        leads = (
            (slopes[rows] + slopes[rows + 1]) * changes[rows] * np.sign(np.diff(turned)[rows, None])
        )
        backward = leads.sum(axis=0) / (
            np.abs(leads).sum(axis=0) + 2 * max(self._tolerance, 0.1 * np.ptp(values)) ** 2
        )
        backward[-1] *= self._array.shape == "ring"
        return np.asarray(backward > 0.6)
