"""What the benchmark is given, and what it reports."""

from pathlib import Path
from typing import NamedTuple


class Options(NamedTuple):
    folder: Path  # for files that nobody keeps
    seed: int = 0
    scale: float = 1.0  # of every duration
    map: str | None = None  # a large world; a drawn one when absent


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    least: float | None = None  # the target, if it has one
    most: float | None = None

    @property
    def met(self) -> bool | None:
        if self.least is not None:
            return bool(self.value >= self.least)
        return None if self.most is None else bool(self.value <= self.most)

    def __str__(self) -> str:
        digits = 0 if abs(self.value) >= 100 or self.value == round(self.value) else 2
        line = f"  {self.name:<58}{self.value:>10,.{digits}f} {self.unit}"
        if self.met is None:
            return line
        target = f"at least {self.least:g}" if self.most is None else f"at most {self.most:g}"
        return f"{line}  ({target}: {'met' if self.met else 'MISSED'})"
