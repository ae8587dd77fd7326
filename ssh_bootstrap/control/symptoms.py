"""The ways in which a few seconds of a ring or arc can disagree with the models."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.resampler import CELLS, Resampler
from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Bools, Floats, Ints, despiked, median, spikes, wrap
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.basins import far_end, without_dropouts
from ssh_bootstrap.sensorimotor.spacing import SPARSE

ADVANCE, TURN = range(2)
PAIR_SECONDS = 0.5
FAR = 6.0  # margins
CORNER = 1.35
LOOK = TAU / 45
BROAD = 0.22  # of the elements
MIN_LOOKS = 5
BLANK = 0.2  # of the tolerance; images that differ by less are the same


@lru_cache(maxsize=8)
def _shifts(resample: Resampler, reach: int) -> tuple[Floats, Ints, Floats]:
    """Turns of up to so many cells; where each cell then comes from, and its share of a mean."""
    shifts = np.arange(-reach, reach + 1)
    sources = (np.arange(CELLS) - shifts[:, None]) % CELLS
    shared = resample.visible & resample.visible[sources]
    shares = shared / np.maximum(shared.sum(axis=1, keepdims=True), 1)
    return shifts * TAU / CELLS, sources, shares[:, None]


@lru_cache(maxsize=8)
def _facing(plant: Plant, resample: Resampler) -> Floats:
    """How much nearer a step of full advance brings what each element sees."""
    return np.array([plant.closing_at(bearing) for bearing in resample.elements.tolist()])


class Misturn(NamedTuple):
    worse: float  # so many times
    further: bool  # the image went further round than commanded, and not less far


class Symptoms:
    """Most compare pairs of frames `pair` steps apart, given by the rows where they start."""

    def __init__(
        self, plant: Plant, array: SensorArray, resample: Resampler, seen: Experience
    ) -> None:
        self._plant, self._array, self._resample = plant, array, resample
        self._bearings, self._facing, self._seen = resample.elements, _facing(plant, resample), seen
        self.pair = max(1, round(plant.steps(PAIR_SECONDS)))

        # Near is made low. An element that has fallen silent sees nothing, whatever others see.
        self._values = plant.polarity * seen.senses.take(array.channels, axis=1)
        if np.count_nonzero(missing := np.isnan(self._values)):
            self._values = without_dropouts(self._values, plant.polarity)
            self._values[:, missing.all(axis=0)] = far_end(plant.polarity)
        self._far = max(plant.polarity * limit for limit in array.limits)
        spread = self._values.item(self._values.argmax()) - self._values.item(self._values.argmin())
        # A difference that matters is more than noise, a moment's travel, or a small share.
        travel = plant.speed * plant.steps(0.3) * plant.ruler.gain(plant.dynamic.target)
        self._tolerance = max(travel + 4 * array.noise, 0.08 * spread)

    @cached_property
    def starts(self) -> Ints:
        return self._seen.windows(self.pair)

    @cached_property
    def _acted(self) -> tuple[Floats, ...]:
        return tuple(self._plant.acted_in(self._seen).T)

    @cached_property
    def turned(self) -> Floats:
        return self._acted[TURN].cumsum()

    def sweeps(self) -> tuple[Ints, Ints]:
        """The rows at which the image was to turn briskly one way, and the other."""
        rates = self._acted[TURN][1:] / abs(self._plant.spin)
        return (rates > 0.7).nonzero()[0] + 1, (rates < -0.7).nonzero()[0] + 1

    def shows_a_wall(self) -> bool:
        """Whether anything in range was ever wider than somebody standing close by."""
        return bool((self._values < self._far - self._tolerance).mean(axis=1).max() > BROAD)

    def standing_out(self) -> Bools:
        """The elements that have just kept apart from both their neighbours."""
        plant, latest = self._plant, slice(-2 * self.pair - 2, None)
        values, polarity = self._values[latest], plant.polarity
        usual = np.array(self._array.raggedness)[::polarity, None] + self._tolerance
        dips, peaks = np.sort(spikes(values), axis=1)[:, len(values) // 5] > usual
        if np.count_nonzero(peaks):
            # One ray of a lidar may reach into a far corner, or past a far edge, for some time.
            beside = np.maximum(np.roll(values, 1, axis=1), np.roll(values, -1, axis=1))
            radii = self._radii(beside[:, peaks])
            # Any corner is a little further off than the walls on either side of it.
            peaks[peaks] = (radii < FAR * plant.margin) & (
                self._radii(values[:, peaks]) > CORNER * radii
            )
        if np.count_nonzero(dips):
            dips[dips] = ~self._could_be_thin_things(np.flatnonzero(dips), latest)
        apart: Bools = dips | peaks
        if self._array.shape != "ring":
            apart[0] = apart[-1] = False
        return apart

    def turns_wrongly(self, starts: Ints) -> bool:
        """Whether most pairs match far better at some other turn than that commanded."""
        commanded, misfits = self._misfits(starts, self.pair)
        wrong = misfits.min(axis=1, where=commanded, initial=np.inf) > 2.2 * misfits.min(axis=1)
        # A blank image matches at any turn.
        telling = int(np.count_nonzero(misfits.max(axis=1) > 2.2 * (BLANK * self._tolerance) ** 2))
        return bool(np.count_nonzero(wrong) > 0.4 * max(telling, len(starts) / 3, 6))

    def misturned(self, rows: Ints, thin_things: bool = False) -> Misturn:
        """How one of the `sweeps` matches as commanded, against its best turn."""
        # A turn of less than a gap may look like none.
        length = max(self.pair, round(TAU / len(self._bearings) / abs(self._plant.spin)))
        starts = rows[: len(rows) - length + 1] - 1
        starts = starts[starts + length == rows[length - 1 :]] if len(rows) >= length else rows[:0]
        if len(starts) < self.pair:
            return Misturn(1.0, further=False)
        commanded, misfits = self._misfits(starts, length, thin_things)
        pooled = misfits.mean(axis=0)
        expected = np.flatnonzero(commanded.any(axis=0))
        further = (pooled.argmin() - expected.mean()) * self._acted[TURN][rows[0]] > 0
        return Misturn(float(pooled[expected].min() / pooled.min()), bool(further))

    def _misfits(
        self, starts: Ints, length: int, thin_things: bool = False
    ) -> tuple[Bools, Floats]:
        """(pairs, turns): whether a turn is about that commanded, and its mean square misfit."""
        plant, whole = self._plant, thin_things or len(self._bearings) <= SPARSE
        image = self._resample(self._values if whole else despiked(self._values))
        reach = min(CELLS // 2, round(1.3 * abs(plant.spin) * length * CELLS / TAU) + 2)
        turns, sources, shares = _shifts(self._resample, reach)
        before, after = image.T.take(starts, axis=1), image.T.take(starts + length, axis=1)
        differences = before.take(sources, axis=0)  # (turns, cells, pairs)
        differences -= after
        misfits = (shares @ np.square(differences, out=differences))[:, 0].T

        driven = np.abs(self._acted[ADVANCE]).cumsum() * plant.speed
        travelled, expected = (a[starts + length] - a[starts] for a in (driven, self.turned))
        slack = TAU / CELLS + 0.18 * np.abs(expected) + 0.8 * travelled / plant.margin
        commanded = np.abs(turns - expected[:, None]) <= slack[:, None]
        return commanded, misfits + (BLANK * self._tolerance) ** 2

    def approaches(self, starts: Ints) -> tuple[Floats, Floats]:
        """How the nearest reading should have moved, and did, when heading to or from it."""
        plant, polarity, elements = self._plant, self._plant.polarity, self._values.argmin(axis=1)
        lowest = self._values[np.arange(len(elements)), elements]
        pushes = self._acted[ADVANCE] * (lowest < self._far) * self._facing.take(elements)
        expected = self._across(-pushes.cumsum(), starts)
        telling = np.abs(expected) > 0.5 * plant.speed * self.pair
        if not np.count_nonzero(telling):
            return expected[:0], expected[:0]
        nearest = [polarity * plant.ruler.distance(polarity * value) for value in lowest.tolist()]
        return expected[telling], self._across(np.array(nearest), starts)[telling]

    def contrary(self) -> float:
        """Of the readings ahead and behind that advancing changed, the share that went amiss."""
        plant = self._plant
        nearing = np.outer(self._across(self._acted[ADVANCE].cumsum(), self.starts), self._facing)
        changes = self._across(self._values, self.starts)
        telling = np.abs(nearing) > 0.7 * plant.speed * self.pair
        telling &= np.abs(changes) > 2 * self._array.noise + 1e-9
        return float(np.count_nonzero((changes * nearing)[telling] > 0) / max(telling.sum(), 1))

    def odd_one_out(self, rows: Ints) -> Floats:
        """For each element, the evidence that it is broken, from one of the `sweeps`.

        Thin things and passers-by make any element disagree now and then. The evidence is the
        odds, in powers of ten, against any one disagreeing so often by that chance.
        """
        if len(rows) >= MIN_LOOKS:
            # Readings in nearly one direction are not separate evidence.
            apart = max(LOOK, TAU / len(self._bearings) / 4)
            rows = rows[np.unique(self.turned[rows] // apart, return_index=True)[1]]
        if len(rows) < MIN_LOOKS:
            return np.zeros(len(self._bearings))
        wrong, judged = self._contradictions(rows)
        counts, trials = wrong.sum(axis=0), judged.sum(axis=0)
        # Two elements that have traded places do not vouch for each other.
        others = np.sort(counts)[:-2].sum() / (np.sort(trials)[:-2].sum() + 1)
        chance = bdtrc(counts - 1, trials, min(max(1.5 * others, 0.02), 1.0))
        return np.asarray(-np.log10(len(chance) * chance + 1e-30))

    def _contradictions(self, rows: Ints) -> tuple[Bools, Bools]:
        """Where a reading is unlike what its neighbours read that way, and where either looked.

        The rows are in order of their turn.
        """
        turned, values = self.turned[rows], self._values[rows]
        order, elements = np.arange(len(rows)), np.arange(len(self._bearings))
        low, high = np.full(values.shape, np.inf), np.full(values.shape, -np.inf)
        usual = median(np.diff(turned))
        for side in (1, -1):
            beside = (elements + side) % len(elements)
            then = turned[:, None] + wrap(self._bearings[beside] - self._bearings)
            looked = (then > turned[0] - usual / 2) & (then < turned[-1] + usual / 2)
            looked &= (beside == elements + side) | (self._array.shape == "ring")
            row = np.interp(then, turned, order)
            slack = 0.3 + 0.15 * np.abs(row - order[:, None])
            near = np.rint([row - slack, row, row + slack]).astype(int).clip(0, len(rows) - 1)
            read = values[near, beside]
            np.minimum(low, read.min(axis=0), out=low, where=looked)
            np.maximum(high, read.max(axis=0), out=high, where=looked)
        judged, tolerance = low <= high, 0.6 * self._tolerance
        return judged & ((values < low - tolerance) | (values > high + tolerance)), judged

    def _could_be_thin_things(self, elements: Ints, rows: slice) -> Bools:
        """Whether a fixed thing could have stayed on each element, at the ranges that it read."""
        plant, values = self._plant, self._values[rows, elements]
        off, radii = self._bearings[elements] - plant.ahead, self._radii(values)
        travelled = self._acted[ADVANCE][rows][1:].sum() * plant.speed
        passing = travelled * np.sin(off) / radii
        drift = np.abs(self.turned[-1] - self.turned[rows][0] + passing)
        reach = np.abs(wrap(np.roll(self._bearings, 1) - np.roll(self._bearings, -1)))[elements]
        early, late = map(self._radii, np.array_split(values, 2))
        unexplained = np.abs(2 * (early - late) - travelled * np.cos(off))
        return np.asarray(
            (radii > 0.5 * plant.margin)
            & (drift < reach + 0.2 * np.abs(passing))
            & (unexplained < 0.3 * (abs(travelled) + plant.margin))
        )

    def _radii(self, values: Floats) -> Floats:
        """How far off each column's usual reading is."""
        usual = self._plant.polarity * np.median(values, axis=0)
        return np.array([self._plant.radius(value) for value in usual.tolist()])

    def _across(self, series: Floats, starts: Ints) -> Floats:
        return series[starts + self.pair] - series[starts]
