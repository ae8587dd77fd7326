"""What truly happened in a run. Only scores and pictures read it."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Moment(NamedTuple):
    """Where the robot was when it sensed, and what it then did."""

    position: complex
    heading: float  # not wrapped, so that whole turns can be counted
    stage: str
    behavior: str
    contact: bool  # that move was stopped by a wall
    place: int | None = None  # where it said that it stood

    @property
    def following(self) -> bool:
        """In closed loop; the open-loop paths of the control stage do not count."""
        return self.stage in ("mapping", "ready") and self.behavior == "follow"


class Arrival(NamedTuple):
    """An action ended at a view."""

    moment: int
    action: str
    view: int


@dataclass
class Log:
    moments: list[Moment] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)

    def stands(self) -> list[tuple[int, int, complex]]:
        """Each moment at which it named a place, with the place and the true position."""
        return [(i, m.place, m.position) for i, m in enumerate(self.moments) if m.place]

    def first_stands(self) -> dict[int, complex]:
        """Where each place truly is: where the robot stood when it first named it."""
        return {place: position for _, place, position in reversed(self.stands())}
