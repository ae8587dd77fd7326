"""Experience split into regions, each with an expert and a record of that expert's errors."""

import numpy as np

from ssh_bootstrap.core.numeric import Floats, Ints

CAPACITY = 12  # trials; a region that has more is split
SMALLEST = 4  # trials on each side of a cut
WINDOW = 8  # trials whose errors are compared with as many before them
NEIGHBOURS = 3
CUTS = (0.35, 0.5, 0.65)  # quantiles


class Region:
    """A box of situations, where a situation is a sense vector followed by a command.

    The expert predicts an outcome as the mean of those of the most similar situations.
    """

    def __init__(self, situations: Floats, outcomes: Floats, errors: Floats) -> None:
        self.situations, self.outcomes, self.errors = situations, outcomes, errors
        self.cut: tuple[int, float] | None = None  # a dimension and a value
        self.halves: list[Region] = []

    @classmethod
    def empty(cls, n_situation: int, n_outcome: int) -> "Region":
        return cls(np.empty((0, n_situation)), np.empty((0, n_outcome)), np.empty(0))

    def find(self, situation: Floats) -> "Region":
        """The undivided region that holds the situation."""
        region = self
        while region.cut:
            region = region.halves[int(situation[region.cut[0]] > region.cut[1])]
        return region

    def predict(self, situation: Floats) -> Floats:
        if not len(self.errors):
            return np.zeros(self.outcomes.shape[1])
        nearest = np.linalg.norm(self.situations - situation, axis=1).argsort()[:NEIGHBOURS]
        return np.asarray(self.outcomes[nearest].mean(axis=0))

    def learn(self, situation: Floats, outcome: Floats, dimensions: Ints) -> None:
        """Note the expert's error, then train it. A full region is cut in one of `dimensions`."""
        error = np.abs(self.predict(situation) - outcome).mean()
        self.situations = np.vstack([self.situations, situation])
        self.outcomes = np.vstack([self.outcomes, outcome])
        self.errors = np.append(self.errors, error)
        if len(self.errors) > CAPACITY:
            self._split(dimensions)

    def progress(self) -> float:
        """How far the error has lately fallen, less what chance explains.

        Noise keeps the error high and makes it jump about, and neither is progress.
        """
        span = min(WINDOW, len(self.errors) // 2)
        if span < 2:
            return 0.0
        before, after = self.errors[-2 * span : -span], self.errors[-span:]
        chance = np.sqrt((before.var(ddof=1) + after.var(ddof=1)) / span)
        return max(0.0, float(before.mean() - after.mean() - chance))

    def _split(self, dimensions: Ints) -> None:
        """At the cut that leaves the outcomes on each side most alike."""
        columns = self.situations[:, dimensions]
        values = np.quantile(columns, CUTS, axis=0)
        above = (columns > values[:, None]).transpose(0, 2, 1).reshape(-1, len(columns))
        counts = above.sum(axis=1)
        sizes = counts * (len(columns) - counts)
        between = ((above @ (self.outcomes - self.outcomes.mean(axis=0))) ** 2).sum(axis=1)
        allowed = np.minimum(counts, len(columns) - counts) >= SMALLEST
        best = int(np.where(allowed, between / np.maximum(sizes, 1), -1.0).argmax())
        if allowed[best]:
            self.cut = int(dimensions[best % len(dimensions)]), float(values.flat[best])
            self.halves = [
                Region(self.situations[side], self.outcomes[side], self.errors[side])
                for side in (~above[best], above[best])
            ]
