"""The experiments' rows, summed up claim by claim and against the data budget."""

import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from ssh_bootstrap.evaluation.experiments.claims import Claim
from ssh_bootstrap.evaluation.experiments.observations import is_paper
from ssh_bootstrap.evaluation.experiments.protocols import SHORTENED
from ssh_bootstrap.evaluation.sweep.plan import Row

REPRODUCED = 0.8  # of the runs that got that far
SOMETIMES = 0.2


class Tally(NamedTuple):
    agreeing: int
    measured: int
    typical: Any  # the median of a quantity; else the commonest value; None if unmeasured

    @property
    def verdict(self) -> str:
        if not self.measured:
            return "not reached"
        share = self.agreeing / self.measured
        return "yes" if share >= REPRODUCED else "in part" if share > SOMETIMES else "no"


def runs_of(rows: Sequence[Row], experiment: str, paper: bool) -> list[Row]:
    return [r for r in rows if r["experiment"] == experiment and is_paper(r["method"]) == paper]


def tally(claim: Claim, rows: Sequence[Row], paper: bool) -> Tally:
    """A crashed run measures nothing; in particular, it does not reproduce a failure."""
    runs = [r for r in runs_of(rows, claim.experiment, paper) if r["outcome"] != "crashed"]
    values = [value for value in map(claim.measure, runs) if value is not None]
    typical = None
    if values and isinstance(values[0], float):
        typical = statistics.median(values)
    elif values:
        commonest = Counter(map(repr, values)).most_common(1)[0][0]
        typical = next(value for value in values if repr(value) == commonest)
    return Tally(sum(map(claim.agrees, values)), len(values), typical)


def budget_runs(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """The runs in the cluttered room, from the whole schedule down to the least of it."""
    runs = {
        "fast": runs_of(rows, "cluttered", paper=False),
        "paper": runs_of(rows, "cluttered", paper=True),
    }
    for method, share in SHORTENED.items():
        if shortened := [row for row in rows if row["method"] == method]:
            runs[f"paper, schedule {share}"] = shortened
    return runs


def exhibit(rows: Sequence[Row], experiment: str) -> Row | None:
    """The run to draw: of those that kept their arrays, the first that learned the most."""
    kept = [row for row in runs_of(rows, experiment, paper=True) if "arrays" in row]
    return max(kept, key=lambda row: row["models"], default=None)
