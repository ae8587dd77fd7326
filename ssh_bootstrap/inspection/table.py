"""Tables: a column a channel, apart from those that hold text, time or commands."""

import itertools
import re
from collections.abc import Iterable, Sequence

import numpy as np

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import MAX_MOTORS
from ssh_bootstrap.inspection.cells import Cells
from ssh_bootstrap.inspection.recording import MAX_BEAMS, Commands, Recording, Source, Stretches

USUAL_PERIOD = 0.1
CLOCK_NAME = re.compile(
    r"time|stamp|millis|micros|elapsed|^(t|secs?|seconds|[mun]s)($|[\W_])", re.I
)


def read_table(lines: Iterable[str], motors: Sequence[str], period: float | None) -> Recording:
    cells = Cells(lines)
    if len(cells.numeric) > MAX_BEAMS:
        raise InputError(f"{len(cells.numeric)} columns are more than the limit of {MAX_BEAMS}")
    driven = [_find(motor, cells) for motor in motors]
    if len(set(driven)) < len(driven) or len(driven) > MAX_MOTORS:
        raise InputError(f"--motors takes up to {MAX_MOTORS} columns, each once")
    kept: Stretches[Floats] = Stretches()
    for place, row in enumerate(cells):
        kept.add(place, row, row)
    places, rows = kept.rows()
    read = ~np.isnan(rows).all(axis=1)
    places, columns = places[read], dict(zip(cells.numeric, np.array(rows)[read].T, strict=True))

    def label(column: int) -> str:
        return cells.names[column] or f"column {column}"

    # An empty column with no name is what a separator at the end of each line leaves.
    free = [
        c for c in columns if c not in driven and (cells.names[c] or np.isfinite(columns[c]).any())
    ]
    counters = [c for c in free if _counts(columns[c], places, cells.names[c])]
    clocks = (_seconds(columns[c], places, cells.names[c]) for c in counters)
    clock = None if period else next((times for times in clocks if times is not None), None)
    times = places * (period or USUAL_PERIOD) if clock is None else clock
    senses = [column for column in free if column not in counters]
    if not senses:
        raise InputError("no column is left to be a sense")

    notes = kept.notes("rows")
    for what, aside in (("text", cells.text), ("the time, or a count", counters)):
        notes += [f"Set aside as {what}: {', '.join(map(label, aside))}."] * bool(aside)
    if cells.skipped:
        notes.append(f"Skipped lines: {len(cells.skipped)}; {cells.skipped[0]}.")
    source = Source(
        "the table",
        [{"column": column, "name": cells.names[column] or None} for column in senses],
        list(map(label, senses)),
        times,
        np.column_stack([columns[column] for column in senses]),
    )
    commands = None
    if driven:
        sent = np.column_stack([columns[column] for column in driven])
        sent[np.abs(sent) > 1e12] = np.nan
        commands = Commands("the motor columns", tuple(map(label, driven)), times, sent)
    return Recording([source], commands, bool(period) or clock is not None, notes)


def _find(motor: str, cells: Cells) -> int:
    """A column by its name in any letter case, or else by its place in the file, from 0."""
    named = [c for c, name in enumerate(cells.names) if name.casefold() == motor.casefold()]
    if len(named) > 1:
        raise InputError(f"--motors: {len(named)} columns are named {motor!r}; give its number")
    column = named[0] if named else int(motor) if motor.isdecimal() else None
    if column in cells.text:
        raise InputError(f"--motors: column {motor!r} holds text, not numbers")
    if column is None or column not in cells.numeric:
        names = ", ".join(itertools.islice(filter(None, cells.names), 40))
        choice = f"a number from 0 to {len(cells.names) - 1}" + f" or one of {names}" * bool(names)
        raise InputError(f"--motors: there is no column {motor!r}; give {choice}")
    return column


def _counts(column: Floats, places: Floats, name: str) -> bool:
    """Whether it only ever goes up, as a clock or a row number does."""
    if len(column) < 3 or np.isfinite(column).mean() < 0.9:
        return False
    steps = np.diff(column[np.isfinite(column)])
    if CLOCK_NAME.search(name):
        # It may be coarse, or start again. A sonar called us_1 falls as often as it rises.
        return bool(steps.any() and np.mean(steps[steps != 0] > 0) > 0.9)
    return bool(len(places) > 30 and np.mean(steps > 0) > 0.99)


def _seconds(column: Floats, places: Floats, name: str) -> Floats | None:
    """The column as a clock. Only one of s, ms, us and ns gives a rate that a robot could have."""
    known = np.isfinite(column)
    column = np.interp(places, places[known], column[known])
    steps = np.diff(column)
    step = float(np.median(steps))
    if step <= 0 or not (
        CLOCK_NAME.search(name) or (not name and step != 1 and steps.std() < step)
    ):
        return None
    unit = next((unit for unit in (1.0, 1e-3, 1e-6, 1e-9) if 0.003 <= step * unit < 3), None)
    # A clock that starts again, as after a reset, leaves a gap.
    steps = np.where(steps < 0, 100 * step, steps)
    return None if unit is None else unit * np.append(0.0, np.cumsum(steps))
