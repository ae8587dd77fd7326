"""A sweep's rows: kept as they arrive, tabulated, and summed up with confidence intervals."""

import csv
import io
import json
import statistics
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from scipy.stats import binom, binomtest

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import write_atomically
from ssh_bootstrap.evaluation.sweep.plan import FACTORS, Job, Row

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


class Estimate(NamedTuple):
    """With its 95% confidence interval."""

    value: float
    low: float
    high: float


class Summary(NamedTuple):
    condition: tuple[str, ...]
    runs: int
    estimates: dict[str, Estimate | None]


def gather(
    jobs: Sequence[Job], run: Callable[[Sequence[Job]], Iterable[Row]], folder: Path
) -> Iterator[Row]:
    """Every job's row: from the folder's journal if it is there, else run and added to it."""
    journal = folder / "journal.jsonl"
    # What follows the last newline is a row that an interruption cut short.
    lines = journal.read_bytes().split(b"\n")[:-1] if journal.exists() else []
    try:
        kept = {row["key"]: row for row in map(json.loads, lines)}
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{journal}: not a sweep's journal; choose another --out") from None
    write_atomically(journal, "".join(f"{json.dumps(row)}\n" for row in kept.values()))

    keyed = {job.key: job for job in jobs}
    yield from (kept[key] for key in keyed if key in kept)
    with journal.open("a", encoding="utf-8") as file:
        for row in run([job for key, job in keyed.items() if key not in kept]):
            print(json.dumps(row), file=file, flush=True)
            yield row


def as_csv(rows: Sequence[Row]) -> str:
    def as_text(value: object) -> object:
        # A spreadsheet would run a label that looks like a formula.
        return (
            f"'{value}" if isinstance(value, str) and value[:1] in ("=", "+", "-", "@") else value
        )

    text = io.StringIO()
    columns = dict.fromkeys(name for row in rows for name in row)
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: as_text(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def summarise(rows: Sequence[Row], by: Sequence[str] = CONDITIONS) -> list[Summary]:
    """A share counts a crashed run as a failure; a median is over the runs that have a value."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[name] for name in by), []).append(row)
    return [
        Summary(
            condition,
            len(group),
            {name: share([bool(row.get(name)) for row in group]) for name in SHARES}
            | {name: median([row.get(name) for row in group]) for name in MEDIANS}
            # A run that ends at its first lap has not failed to make a map.
            | ({} if any("trips" in row for row in group) else {"map_right": None, "effort": None}),
        )
        for condition, group in groups.items()
    ]


def share(successes: Sequence[bool]) -> Estimate:
    """With Wilson's interval."""
    test = binomtest(sum(successes), len(successes))
    return Estimate(*map(float, (test.statistic, *test.proportion_ci(method="wilson"))))


def median(values: Iterable[float | None]) -> Estimate | None:
    """With the order-statistic interval, which is the whole range below six values."""
    ordered = sorted(value for value in values if value is not None)
    if not ordered:
        return None
    outside = max(0, int(binom.ppf(0.025, len(ordered), 0.5)) - 1)
    return Estimate(statistics.median(ordered), ordered[outside], ordered[-1 - outside])


def summary_rows(summaries: Sequence[Summary]) -> list[Row]:
    rows = []
    for condition, runs, estimates in summaries:
        row: Row = {**dict(zip(CONDITIONS, condition, strict=True)), "runs": runs}
        for name, estimate in estimates.items():
            columns = name, f"{name}_low", f"{name}_high"
            row |= dict(zip(columns, estimate or (None,) * 3, strict=True))
        rows.append(row)
    return rows
