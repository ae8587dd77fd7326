"""Opens a recording of any format."""

import bz2
import csv
import gzip
import itertools
import lzma
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.inspection.carmen import MESSAGES, read_carmen
from ssh_bootstrap.inspection.recording import MIN_ROWS, Recording
from ssh_bootstrap.inspection.table import read_table

BAGS = (".db3", ".mcap", ".bag")
TEXTS = (".csv", ".tsv", ".clf", ".log", ".bz2", ".gz", ".xz")
OPENERS: dict[str, Callable[..., TextIO]] = {".bz2": bz2.open, ".gz": gzip.open, ".xz": lzma.open}
MAX_LINE = 100_000  # characters


def read_recording(
    path: Path, scan: str | None = None, motors: Sequence[str] = (), period: float | None = None
) -> Recording:
    """`scan` and `motors` name topics or columns; `period` is the time between a table's rows."""
    try:
        found = _within(path.parent if path.name == "metadata.yaml" else path)
        if found.is_dir() or found.suffix in BAGS:
            recording = _read_bag(found, scan, motors)
        else:
            recording = _read_text(found, scan, motors, period)
        if (rows := max(len(source.times) for source in recording.sources)) < MIN_ROWS:
            raise InputError(f"too short: it takes {MIN_ROWS} rows or scans, and there are {rows}")
        return recording
    except UnicodeDecodeError:
        raise InputError(f"{path}: not a ROS bag, and not UTF-8 text") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, csv.Error, InputError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _within(path: Path) -> Path:
    """A folder is a ROS 2 bag, or stands for the one recording in it."""
    path.stat()
    if not path.is_dir():
        return path
    files = sorted(path.iterdir())
    if any(file.name == "metadata.yaml" or file.suffix in (".db3", ".mcap") for file in files):
        return path
    found = [f for f in files if f.suffix.lower() in BAGS + TEXTS or (f / "metadata.yaml").exists()]
    if len(found) != 1:
        names = ", ".join(file.name for file in found[:8])
        raise InputError(f"name one of its recordings: {names}" if found else "holds no recording")
    return found[0]


def _read_bag(path: Path, scan: str | None, motors: Sequence[str]) -> Recording:
    if len(motors) > 1:
        raise InputError("for a bag, --motors takes one topic")
    try:
        from ssh_bootstrap.inspection.bag import read_bag
    except ModuleNotFoundError as error:
        raise InputError(f"reading a bag needs {error.name}: pip install rosbags") from None
    return read_bag(path, scan, motors[0] if motors else None)


def _read_text(
    path: Path, scan: str | None, motors: Sequence[str], period: float | None
) -> Recording:
    with OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as file:
        lines = iter(lambda: file.readline(MAX_LINE), "")
        head = list(itertools.islice(lines, 200))
        if any(line.partition(" ")[0] in MESSAGES for line in head):
            return read_carmen(itertools.chain(head, lines), scan)
        return read_table(itertools.chain(head, lines), motors, period)
