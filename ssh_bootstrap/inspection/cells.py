"""Text as rows of numbers, however the table was saved: separator, titles, blanks and footers."""

import csv
import itertools
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.numeric import Floats

SEPARATORS = "\t;,| "
SAMPLE_LINES, SAMPLE_CHARACTERS = 300, 400_000
BLANKS = {"", "-", "--", "?", "na", "n/a", "#n/a", "none", "null"}
MAX_SKIPPED = 0.05  # of the rows; a serial line garbles a few
GROUPED = re.compile(r"-?[1-9]\d{0,2},\d{3}")


def number(cell: str) -> float | None:
    """NaN for an empty cell, and None for text."""
    try:
        return float(cell)
    except ValueError:
        try:
            return float(_plain(cell).replace(",", "."))
        except ValueError:
            return math.nan if cell.strip().lower() in BLANKS else None


def _plain(cell: str) -> str:
    """Full-width and typographic signs as their ASCII forms."""
    return unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-")


class Cells:
    """Learns the table's form from its first lines, then streams its numeric columns."""

    def __init__(self, text: Iterable[str]) -> None:
        lines = ((n, line) for n, line in enumerate(text, 1) if line.strip(SEPARATORS + '"\r\n'))
        sample = list(_first(lines))
        self._separator = max(
            SEPARATORS, key=lambda mark: sum(_numbers(_split(t, mark)) for _, t in sample[-30:])
        )
        rows = [_split(line, self._separator) for _, line in sample]
        usual = np.median([_numbers(row) for row in rows or [[]]])
        if usual < 1:
            raise InputError("not a ROS bag, a CARMEN log or a table of numbers")
        body = [row for row in rows if _numbers(row) >= usual / 2]
        self._width = int(np.median([len(row) for row in body]))
        columns = list(itertools.zip_longest(*body, fillvalue=""))[: self._width]
        texts = [sum(number(cell) is None for cell in column) for column in columns]
        self.text = [index for index, count in enumerate(texts) if count > len(body) / 2]
        self.numeric = [index for index in range(self._width) if index not in self.text]
        _refuse_thousands([cell for i in self.numeric for cell in columns[i]])

        data = (
            i for i, row in enumerate(rows) if _numbers(row) >= usual / 2 and self._is_data(row)
        )
        start = next(data, 0)
        titles = [row for row in rows[:start] if sum(map(bool, row)) > 0.6 * self._width]
        # The row of names is the most varied: one of units, or of groups, repeats itself.
        fitting = [row for row in titles if abs(len(row) - self._width) <= 1]
        self._header = max(reversed(fitting), key=lambda row: len(set(row)), default=[])
        names = [name.lstrip("#% ") for name in self._header]
        names = names[1:] if len(names) > self._width and not names[0] else names
        self.names = (names + [""] * self._width)[: self._width]
        self.skipped: list[str] = []
        self._lines = itertools.chain(sample[start:], lines)

    def __iter__(self) -> Iterator[Floats]:
        """One row of the numeric columns at a time. A row that cannot be read is all NaN."""
        count = 0
        for count, (place, line) in enumerate(self._lines, 1):
            row = _split(line, self._separator)
            if row == self._header or (line.lstrip().startswith("#") and not _numbers(row[1:])):
                continue
            if problem := self._problem(row):
                self.skipped.append(f"line {place} {problem}")
                yield np.full(len(self.numeric), np.nan)
                if len(self.skipped) > SAMPLE_LINES + MAX_SKIPPED * count:
                    break
            else:
                yield np.array(
                    [number(row[i]) if i < len(row) else None for i in self.numeric], float
                )
        if len(self.skipped) > 3 + MAX_SKIPPED * count:
            raise InputError(f"{self.skipped[0]}, and {len(self.skipped) - 1} more lines are amiss")

    def _is_data(self, row: list[str]) -> bool:
        """Names may be numbers too: 0, 1, 2 and so on, or each sensor's angle."""
        values = [number(cell) for cell in row]
        steps = np.diff([value for value in values if value is not None and math.isfinite(value)])
        run = max(
            (len(list(g)) for step, g in itertools.groupby(steps.tolist()) if step), default=0
        )
        words = sum(values[i] is None for i in self.numeric if i < len(row))
        # One word among numbers is a slip in a row of data, and is reported as that.
        return words <= (len(self.numeric) > 3) and run < max(4, len(steps) - 3)

    def _problem(self, row: list[str]) -> str:
        if len(row) < self._width - 1 or any(row[self._width :]):
            return f"has {len(row)} cells where the others have {self._width}"
        words = (row[i] for i in self.numeric if i < len(row) and number(row[i]) is None)
        return next((f"has {word[:20]!r} in place of a number" for word in words), "")


def _first(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Enough to learn the form from; few if they are long, so that a refusal is quick."""
    characters = 0
    for place, line in itertools.islice(lines, SAMPLE_LINES):
        yield place, line
        if (characters := characters + len(line)) > SAMPLE_CHARACTERS:
            return


def _split(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _numbers(row: list[str]) -> int:
    return sum(cell.lower() not in BLANKS and number(cell) is not None for cell in row)


def _refuse_thousands(cells: list[str]) -> None:
    commas = [cell for cell in map(_plain, cells) if "," in cell]
    if commas and all(map(GROUPED.fullmatch, commas)):
        raise InputError(
            f"{commas[0]!r} could hold a decimal comma or a thousands separator; "
            "save the numbers without thousands separators, or with a decimal point"
        )
