"""Tables as text: for a terminal, Markdown, JSON or a spreadsheet."""

import csv
import io
import json
from collections.abc import Mapping, Sequence

from ssh_bootstrap.evaluation.intervals import Estimate
from ssh_bootstrap.evaluation.sweep.plan import Row

Cells = Sequence[Sequence[str]]  # the first row is the header


def interval_text(estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    value, low, high = (f"{x:.{0 if estimate.high >= 10 else 2}f}" for x in estimate)
    return f"{value} ({low} to {high})"


def aligned(table: Cells) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def as_markdown(table: Cells) -> str:
    lines = [table[0], ["---"] * len(table[0]), *table[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def as_json(tables: Mapping[str, Cells]) -> str:
    """Each table as a list of records, keyed by its first row."""
    return json.dumps(
        {
            name: [dict(zip(header, line, strict=True)) for line in lines]
            for name, (header, *lines) in tables.items()
        }
    )


def as_csv(rows: Sequence[Row], without: str = "") -> str:
    def as_text(value: object) -> object:
        # A spreadsheet would run a label that looks like a formula.
        return (
            f"'{value}" if isinstance(value, str) and value[:1] in ("=", "+", "-", "@") else value
        )

    text = io.StringIO()
    columns = dict.fromkeys(name for row in rows for name in row if name != without)
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows({name: as_text(value) for name, value in row.items()} for row in rows)
    return text.getvalue()
