"""A sweep's rows, summed up for each condition."""

from collections.abc import Sequence
from typing import NamedTuple

from ssh_bootstrap.evaluation.intervals import Estimate, median, share
from ssh_bootstrap.evaluation.sweep.plan import FACTORS, Row
from ssh_bootstrap.evaluation.trial import Until

CONDITIONS = FACTORS[:-1]
SHARES = (
    "lapped",
    "layout_right",
    "dead_right",
    "primitives_right",
    "returned_to_view",
    "map_right",
)
MEDIANS = (
    "sensorimotor_s",
    "following_s",
    "follow_error_cm",
    "rotate_error_deg",
    "translate_error_deg",
    "effort",
)
# A run that ends at its first path has not failed to lap, nor one that ends at a lap to map.
UNASKED = {
    "follow": ("lapped", "returned_to_view", "map_right", "effort"),
    "lap": ("map_right", "effort"),
    "map": (),
}


class Summary(NamedTuple):
    condition: tuple[str, ...]
    runs: int
    estimates: dict[str, Estimate | None]


def summarise(rows: Sequence[Row], until: Until = "lap") -> list[Summary]:
    """A share counts a crashed run as a failure; a median is over the runs that have a value."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[name] for name in CONDITIONS), []).append(row)
    return [
        Summary(
            condition,
            len(group),
            {name: share([bool(row.get(name)) for row in group]) for name in SHARES}
            | {name: median([row.get(name) for row in group]) for name in MEDIANS}
            | dict.fromkeys(UNASKED[until]),
        )
        for condition, group in groups.items()
    ]


def summary_rows(summaries: Sequence[Summary]) -> list[Row]:
    rows = []
    for condition, runs, estimates in summaries:
        row: Row = {**dict(zip(CONDITIONS, condition, strict=True)), "runs": runs}
        for name, estimate in estimates.items():
            columns = name, f"{name}_low", f"{name}_high"
            row |= dict(zip(columns, estimate or (None,) * 3, strict=True))
        rows.append(row)
    return rows
