"""The ways in which a few seconds of a ring or arc can disagree with the models."""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, Bools, Floats, Ints, despiked, spikes, wrap
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.basins import Resampler

CELLS = 72
PAIR_SECONDS = 0.5
FAR = 6.0  # margins
CORNER = 1.35
SPARSE = 48  # in a denser array, two neighbours may trade places and do no harm


class Symptoms:
    """Most compare pairs of frames `pair` steps apart, given by the rows where they start."""

    def __init__(
        self, plant: Plant, array: SensorArray, resample: Resampler, seen: Experience
    ) -> None:
        self._plant, self._array, self._resample = plant, array, resample
        self._bearings = resample.elements
        variable = plant.variable
        signals = plant.signals.frames(seen).signals
        self._advance = signals[:, variable.advance] / plant.top_advance
        self.turned = np.cumsum(signals[:, variable.turn] * variable.spin)
        self.pair = max(1, round(plant.steps(PAIR_SECONDS)))
        self.starts = seen.windows(self.pair)

        # Near is made low. An element that has fallen silent sees nothing, whatever others see.
        values = variable.polarity * seen.senses[:, array.channels]
        self._values = np.where(
            np.isnan(values).all(axis=0), resample.far, resample.bridged(values)
        )
        # A difference that matters is more than noise, a moment's travel, or a small share.
        travel = plant.speed * plant.steps(0.3) * plant.ruler.gain(plant.dynamic.target)
        self._tolerance = max(travel + 4 * array.noise, 0.08 * float(np.ptp(self._values)))

    def spinning(self) -> tuple[Ints, Ints]:
        """The pairs in which the image was to turn briskly one way, and the other."""
        rates = self._across(self.turned, self.starts) / self.pair / abs(self._plant.spin)
        return self.starts[rates > 0.7], self.starts[rates < -0.7]

    def standing_out(self) -> Bools:
        """The elements that have just kept apart from both their neighbours."""
        plant, latest = self._plant, slice(-2 * self.pair - 2, None)
        values, polarity = self._values[latest], plant.variable.polarity
        usual = np.array(self._array.raggedness)[::polarity, None] + self._tolerance
        dips, peaks = np.sort(spikes(values), axis=1)[:, len(values) // 5] > usual
        if peaks.any():
            # One ray of a lidar may reach into a far corner, or past a far edge, for some time.
            beside = np.maximum(np.roll(values, 1, axis=1), np.roll(values, -1, axis=1))
            radii = np.array([plant.radius(v) for v in polarity * np.median(beside, axis=0)])
            peaks &= radii < FAR * plant.dynamic.margin
            # Any corner is a little further off than the walls on either side of it.
            own = np.array([plant.radius(v) for v in polarity * np.median(values, axis=0)])
            peaks &= own > CORNER * radii
        if dips.any():
            # A thin thing is no fault if its parallax happens to keep it on one element.
            radii = np.array([plant.radius(v) for v in polarity * np.median(values, axis=0)])
            travelled = self._advance[latest][1:].sum() * plant.speed
            passing = travelled * np.sin(self._bearings - plant.ahead) / radii
            drift = np.abs(self.turned[-1] - self.turned[latest][0] + passing)
            reach = np.abs(wrap(np.roll(self._bearings, 1) - np.roll(self._bearings, -1)))
            inside = radii <= 0.5 * plant.dynamic.margin
            dips &= inside | (drift > reach + 0.4 * np.abs(passing))
        apart: Bools = dips | peaks
        apart[[0, -1]] &= self._array.shape == "ring"
        return apart

    def turns_wrongly(self, starts: Ints) -> bool:
        """Whether most pairs match far better at some other turn than that commanded."""
        plant, sparse = self._plant, len(self._bearings) <= 12
        image = self._resample(self._values if sparse else despiked(self._values))
        reach = min(CELLS // 2, round(1.3 * abs(plant.spin) * self.pair * CELLS / TAU) + 2)
        shifts = np.arange(-reach, reach + 1)
        sources = (np.arange(CELLS) - shifts[:, None]) % CELLS
        shared = self._resample.visible & self._resample.visible[sources]
        differences = image[starts].take(sources, axis=1) - image[starts + self.pair][:, None, :]
        misfit = np.einsum("psc,sc->ps", np.abs(differences), shared.astype(float))
        misfit /= np.maximum(shared.sum(axis=1), 1)

        travelled = self._across(np.cumsum(np.abs(self._advance)), starts) * plant.speed
        expected = self._across(self.turned, starts)
        slack = TAU / CELLS + 0.3 * np.abs(expected) + 1.5 * travelled / plant.dynamic.margin
        plausible = np.abs(shifts * TAU / CELLS - expected[:, None]) <= slack[:, None]
        commanded = np.where(plausible, misfit, np.inf).min(axis=1)
        wrong = commanded > 1.6 * misfit.min(axis=1) + 0.05 * self._tolerance
        # A blank image matches at any turn.
        telling = int(np.count_nonzero(misfit.max(axis=1) > 0.05 * self._tolerance))
        return bool(np.count_nonzero(wrong) > 0.6 * max(telling, len(starts) / 3, 6))

    def approaches(self, starts: Ints) -> tuple[Floats, Floats]:
        """How the nearest reading should have moved, and did, when heading to or from it."""
        plant, polarity = self._plant, self._plant.variable.polarity
        lowest, where = self._values.min(axis=1), self._bearings[self._values.argmin(axis=1)]
        nearest = [polarity * plant.ruler.distance(polarity * value) for value in lowest.tolist()]
        in_range = lowest < max(polarity * limit for limit in self._array.limits)
        pushes = (
            self._advance * in_range * [plant.closing_at(bearing) for bearing in where.tolist()]
        )
        expected = self._across(-np.cumsum(pushes), starts)
        telling = np.abs(expected) > 0.5 * plant.speed * self.pair
        return expected[telling], self._across(np.array(nearest), starts)[telling]

    def travels(self, starts: Ints) -> float:
        """How many margins all that is near recedes, between the early and the late of these pairs.

        A passer-by moves the nearest reading but few others, and a turn moves none for long.
        """
        plant, polarity = self._plant, self._plant.variable.polarity
        near = np.quantile(self._values, [0.02, 0.25], axis=1)
        early, _, late = (np.median(near[:, part], axis=1) for part in np.array_split(starts, 3))
        moves = [
            plant.radius(polarity * after) - plant.radius(polarity * before)
            for before, after in zip(early.tolist(), late.tolist(), strict=True)
        ]
        agreed = min(moves, key=abs) * (moves[0] * moves[1] > 0)
        return float(agreed / plant.dynamic.margin)

    def contradicted(self, starts: Ints, often: float) -> Bools:
        """The elements that, in a spin, often read unlike anything just seen in their direction."""
        image, visible = self._resample(self._values[starts]), self._resample.visible
        width = 2 * round(CELLS / len(self._bearings) + CELLS / 36) + 1
        low = minimum_filter1d(np.where(visible, image, -np.inf), width, mode="wrap")
        high = maximum_filter1d(np.where(visible, image, np.inf), width, mode="wrap")
        sources = self._bearings - self._bearings[0] - self._across(self.turned, starts)[:, None]
        cells = np.arange(len(starts))[:, None], np.round(sources * CELLS / TAU).astype(int) % CELLS
        now = self._values[starts + self.pair]
        outside = (now < low[cells] - self._tolerance) | (now > high[cells] + self._tolerance)
        wrong = outside.mean(axis=0)
        # A passer-by upsets neighbours alike, and a thin thing upsets each only briefly.
        often = max(often, (self.pair - 0.5) / len(starts))
        about = (np.roll(wrong, 1) + np.roll(wrong, -1)) / 2
        return np.asarray(wrong > often + about + 2 * np.median(wrong))

    def out_of_order(self, starts: Ints) -> Bools:
        """The elements that a spinning image reaches after the next one, instead of before."""
        rows = np.unique(starts[:, None] + np.arange(self.pair))
        following = np.roll(self._values, -1, axis=1)
        slopes, changes = following - self._values, np.diff(self._values + following, axis=0)
        way = np.sign(np.diff(self.turned)[rows, None])
        leads = (slopes[rows] + slopes[rows + 1]) * changes[rows] * way
        backward = leads.sum(axis=0) / (np.abs(leads).sum(axis=0) + 2 * self._tolerance**2)
        backward[-1] *= self._array.shape == "ring"
        return np.asarray((backward > 0.6) & (len(self._bearings) <= SPARSE))

    def _across(self, series: Floats, starts: Ints) -> Floats:
        return series[starts + self.pair] - series[starts]
