"""Spots that may be places. One becomes a place when it is found again, a good while later."""

from dataclasses import dataclass, field

from ssh_bootstrap.core.maps import Place
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.topology.chart import Chart, Pose

SHALLOWEST = TAU / 14  # two walls make a corner if their directions differ by this
SAME = 0.5  # margins: a corner this near a spot is that spot
PASSED = 0.9
MAX_EXAMPLES = 3


@dataclass(eq=False)
class Spot:
    station: int
    ripe: int = 0  # the step from which finding it again counts
    is_corner: bool = True
    id: int | None = None
    name: str = ""
    found: int = 1
    missed: int = 0  # times that the robot went by without being stopped
    senses: list[list[float | None]] = field(default_factory=list)
    pinched: bool = False

    @classmethod
    def of(cls, place: Place) -> "Spot":
        return cls(
            station=place.station,
            is_corner=place.kind == "corner",
            id=place.id,
            name=place.name,
            found=2,
            senses=place.senses,
            pinched=place.pinched,
        )

    def place(self, station: int) -> Place:
        """Saved stations are numbered without gaps."""
        assert self.id
        return Place(
            id=self.id,
            kind="corner" if self.is_corner else "anchor",
            station=station,
            pinched=self.pinched,
            name=self.name,
            senses=self.senses,
        )


class Spots:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        self.all: list[Spot] = []
        # Those that it is near: the direction of the wall on the way in, or None if it stopped.
        self._passing: dict[Spot, float | None] = {}

    @property
    def named(self) -> list[Spot]:
        return [spot for spot in self.all if spot.id]

    def near(self, point: complex, within: float) -> list[Spot]:
        """Places first, and then the nearest first."""
        at = self._chart.points.item
        close = [spot for spot in self.all if abs(at(spot.station) - point) < within]
        return sorted(close, key=lambda spot: (not spot.id, abs(at(spot.station) - point)))

    def stopped(self, point: complex, new: Spot | None) -> Spot | None:
        """A corner has stopped the robot here. If it is not known, it is `new`."""
        spot = next((spot for spot in self.near(point, SAME) if spot.is_corner), None)
        if spot:
            spot.found += self._passing.get(spot, 0.0) is not None
        elif spot := new:
            self.all.append(spot)
        if spot:
            self._passing[spot] = None
        return spot

    def passed(self, here: Pose) -> None:
        """Forget each corner that has let the robot straight by as often as it has stopped it."""
        for spot in self.near(here.point, 0.8 * SAME):
            self._passing.setdefault(spot, here.angle if spot.is_corner else None)
        for spot, normal in list(self._passing.items()):
            if spot not in self.all or abs(self._chart.points[spot.station] - here.point) > PASSED:
                del self._passing[spot]
                spot.missed += normal is not None and abs(wrap(here.angle - normal)) < TAU / 8
                if spot.missed >= spot.found + bool(spot.id):
                    self.forget(spot)

    def forget(self, spot: Spot) -> None:
        self.all = [other for other in self.all if other is not spot]
