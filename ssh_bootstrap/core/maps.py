"""The map, and what the stage that drives and the stage that maps tell each other.

Lengths are in margins: the distance that the robot keeps from walls. Angles are radians of the
learned image, so a map may be the mirror image of its room.
"""

from typing import Literal, NamedTuple

from pydantic import Field

from ssh_bootstrap.core.models import Model
from ssh_bootstrap.core.schema import Schema, require

MAX_NAME = 80

Point = tuple[float, float]
# How far the robot veers in a margin, and by what share it turns more than it was thought to:
# always, and besides that when under way.
Calibration = tuple[float, float, float]
Way = Literal[1, -1]  # round a contour: 1 has the wall a quarter turn on from straight ahead
Link = tuple[int, int]  # two stations; following leads from the first to the second, in way 1
Gaps = Literal["stop", "pass", "either"]  # what to do at one that is barely wide enough


class Compass(NamedTuple):
    """How good the odometer's heading is. All but the first are totals so far."""

    doubt: float = 0.0  # its variance
    drifted: float = 0.0  # the variance that travel has added
    turned: float = 0.0  # by walls that were taken to be straight or square
    advanced: float = 0.0
    steered: float = 0.0  # the turning while under way


class Stride(Schema):
    """A short stretch of travel, or a halt, as summed from the robot's own commands."""

    step: int
    point: Point  # beside a wall, the spot that is exactly at the target
    heading: float  # not wrapped, so that whole turns can be counted
    travel: float  # in all, so far
    compass: Compass = Compass()
    leg: int = 0  # counts the times that it has left a wall for the open
    wall: float | None = None  # the direction of the wall that it is beside; not wrapped
    corner: float | None = None  # and of a second wall, which has stopped it
    # Other walls in sight: from `point` to the spot at the target before each, and its direction.
    glimpses: list[tuple[float, float, float]] = Field(default_factory=list)
    way: Way = 1
    calibration: Calibration | None = None  # once walls have shown it
    halted: bool = False  # it stands still until it has an order in answer
    carried: bool = False  # its senses have changed by more than its commands explain
    manual: bool = False  # somebody else is picking the actions
    sight: list[float] = Field(default_factory=list)  # see `topology.sight`
    sense: list[float | None] = Field(default_factory=list)  # at a halt


class Order(Schema):
    """What to do next. Its numbers are in the strides' frame, so it may arrive late."""

    answers: int  # the step of the last stride heard
    kind: Literal["follow", "cross", "rest"]
    way: Way = 1
    until: float | None = None  # the travel at which to stop following
    gaps: Gaps = "either"
    to: Point = (0.0, 0.0)  # where to cross to
    squeeze: bool = False  # and whether to go nearer to things than the target, on the way
    errand: int = 0  # counts the goals given; a new one takes the robot back from a user's picks


class Place(Schema):
    id: int = Field(ge=1)
    kind: Literal["corner", "anchor"]  # an anchor stands for a contour that has no corner
    station: int = Field(ge=0)
    pinched: bool = False  # the corner is the mouth of a gap
    name: str = Field(default="", max_length=MAX_NAME)
    senses: list[list[float | None]] = Field(default_factory=list)  # as seen on some visits


class Contours(Schema):
    """Stations are points along them."""

    points: list[Point]
    normals: list[float]  # the direction of each station's wall
    links: list[Link]

    def check(self) -> None:
        require(len(self.points) == len(self.normals), "needs one normal a point")
        require(len(self.points) >= 3 and self.links, "has no contour")
        stations = range(len(self.points))
        require(all(end in stations for link in self.links for end in link), "no such station")


class Site(Schema):
    """All that can be reached from one spot."""

    contours: Contours
    places: list[Place]
    complete: bool

    def point(self, place: Place) -> Point:
        return self.contours.points[place.station]

    def check(self) -> None:
        count = len(self.contours.points)
        require(all(place.station < count for place in self.places), "no such station")


class Route(Schema):
    """A path between two neighbouring places, which can be taken either way."""

    start: int
    end: int
    length: float


class Gauge(Schema):
    """What a map's contours were followed at, in place of the dynamic model's values."""

    target: float
    margin: float = Field(gt=0.0)


class Basis(Schema):
    """What a map needs to remember of the behaviours that drew it, to outlive them."""

    bearings: dict[int, float]  # of the channels that they steered by
    polarity: Literal[1, -1]
    target: float
    steps: float = Field(gt=0.0)  # that a margin takes at full speed
    turn: list[float]  # the motor vector that makes bearings grow


class MapModel(Model):
    """Section 8. Unlike other models it is kept when its parent is retracted."""

    sites: list[Site] = Field(default_factory=list)  # the one last visited comes last
    paths: list[Route] = Field(default_factory=list)
    next_id: int = Field(default=1, ge=1)
    calibration: Calibration | None = None
    gauge: Gauge | None = None
    basis: Basis | None = None

    @property
    def places(self) -> list[Place]:
        return [place for site in self.sites for place in site.places]

    def check(self) -> None:
        ids = [place.id for place in self.places]
        require(len(set(ids)) == len(ids), "two places have one id")
        require(max(ids, default=0) < self.next_id, "next_id is in use")
        ends = {end for path in self.paths for end in (path.start, path.end)}
        require(ends <= set(ids), "a path names an unknown place")


class Goal(Schema):
    place: int
    state: Literal["driving", "arrived", "unreachable"] = "driving"
    reason: str | None = None  # why it is unreachable


class Whereabouts(Schema):
    step: int = 0
    place: int | None = None
    pose: tuple[float, float, float] | None = None  # on the last site, if it knows
    looks_like: list[int] = Field(default_factory=list)  # the places that its senses alone fit
    symmetry: int = 1  # how many positions on the map nothing can tell apart
    goal: Goal | None = None
    explored: float = 0.0  # 1 when there is nothing left to explore or to find out
    trouble: str | None = None  # why no map can be made
