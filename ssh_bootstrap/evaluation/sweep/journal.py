"""Keeps each row as it arrives, so that a sweep can resume."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import write_atomically
from ssh_bootstrap.evaluation.sweep.plan import Job, Row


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
