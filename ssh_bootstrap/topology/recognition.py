"""Place recognition after Kuipers and Beeson: the map labels the senses, which then name places."""

import itertools
from collections.abc import Callable

import numpy as np

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.topology.spots import Spot

Mismatch = Callable[[Floats, Floats], Floats]  # of one sense vector with each of several

TOLERANCES = (0.5, 2.0)  # as shares of the mismatch that makes a new view
SAMPLED = 12  # places are enough to show how much one varies
CLEARLY_NOT = 2.0  # a place is ruled out only this far beyond the tolerance


class Recogniser:
    """A nearest-neighbour classifier. It learns how much one place's senses vary between visits."""

    def __init__(self, places: list[Spot], mismatch: Mismatch) -> None:
        self._mismatch = mismatch
        self.known = [place for place in places if place.senses]
        self._labels = [place for place in self.known for _ in place.senses]
        self._examples = np.array([sense for p in self.known for sense in p.senses], dtype=float)
        variation = [
            float(mismatch(np.array(one, dtype=float), np.array([other], dtype=float))[0])
            for place in self.known[:SAMPLED]
            for one, other in itertools.pairwise(place.senses)
        ]
        self._tolerance = np.clip(2 * np.median(variation), *TOLERANCES) if variation else 1.0

    def __call__(self, sense: list[float | None]) -> list[Spot]:
        """Every place that these senses could come from."""
        if not self.known:
            return []
        mismatch = self._mismatch(np.array(sense, dtype=float), self._examples) / self._tolerance
        alike = (mismatch < CLEARLY_NOT) & (mismatch.min() < 1)
        return list(dict.fromkeys(itertools.compress(self._labels, alike)))
