"""Everything that is known of places: the sites, and which of them the robot is on."""

from typing import NamedTuple

from ssh_bootstrap.core.maps import MapModel, Stride
from ssh_bootstrap.topology.crowding import Crowding
from ssh_bootstrap.topology.ground import Ground
from ssh_bootstrap.topology.hearing import Heard, Listener
from ssh_bootstrap.topology.locator import Locator
from ssh_bootstrap.topology.recognition import Mismatch
from ssh_bootstrap.topology.rivals import LEAD
from ssh_bootstrap.topology.search import ANYWHERE, Search
from ssh_bootstrap.topology.spots import Spot

AT = 0.33  # margins: this near a place, it stands at it
CARRIED_ODDS = -3.0  # that it has not been moved, though its senses jumped
MISTAKEN_ODDS = -5.0  # added for each time that it found itself, only to be soon lost again
BOLD_LEAP = 1.0  # a closure that moves the robot this far is on probation
PROBATION = 80  # strides
CONTRADICTION = 16  # strides off the chart


class Probation(NamedTuple):
    without: Locator  # as it was, but for the closure
    heard: list[Heard]


class Atlas:
    """While the robot is lost it charts a scratch site, which it keeps only if all is new."""

    def __init__(self, model: MapModel, mismatch: Mismatch, ripening: int) -> None:
        self.others = [Ground.of(site) for site in model.sites]
        self.next_id = model.next_id
        self.locator = Locator(Ground())
        self.place: Spot | None = None  # where it stands
        self.symmetry = 1
        self.crowding = Crowding()
        self._mismatch, self._listen = mismatch, Listener(ripening)
        self._odds = ANYWHERE
        self._searches = [Search(ground, mismatch, self._odds) for ground in self.others]
        self._found_at: float | None = None  # the travel when it was last found far afield
        self._probation: Probation | None = None
        self._last: Heard | None = None

    @property
    def ground(self) -> Ground:
        return self.locator.ground

    @property
    def is_lost(self) -> bool:
        return bool(self._searches)

    @property
    def sites(self) -> list[Ground]:
        """Those worth keeping, the latest last."""
        return self.others + [self.ground] * (self.ground.enclosed and not self.is_lost)

    def hear(self, stride: Stride) -> None:
        heard = self._last = self._listen(stride)
        if stride.carried:
            self._lose(stride, CARRIED_ODDS)
        self.place = None
        for search in self._searches:
            search.hear(heard)
        self._locate(heard)
        if not (self.others or self.ground.complete):
            self.crowding.hear(heard)
        if self._searches:
            self._weigh_searches()
        elif self.ground.complete and heard.walls and self.locator.station is None:
            self._lose(stride, 0.0)
        self._name(stride)

    def probe(self) -> complex | None:
        """Which way to cross, if that would soon settle where it is."""
        best = max(self._searches, key=lambda search: search.rivals.best, default=None)
        return best.probe() if best else None

    def settle_doubts(self) -> None:
        """There is nothing more to see: either all is new, or the known site is symmetric."""
        best = max(search.rivals.best for search in self._searches)
        tied = [s for s in self._searches if s.is_hopeful() and s.rivals.best > best - LEAD]
        self.symmetry = max(1, sum(len(search.rivals.contenders()) for search in tied))
        if self.symmetry == 1:
            self._end_search(tied[0] if tied else None)

    def _locate(self, heard: Heard) -> None:
        self.locator.hear(heard)
        trail = self.locator.trail
        if self._probation:
            self._probation.heard.append(heard)
            if trail and len(trail) > CONTRADICTION and trail.left is not None:
                self._undo(self._probation)
            elif len(self._probation.heard) > PROBATION and not trail:
                self._probation = None
        if (leap := self.locator.leap()) is not None:
            if leap > BOLD_LEAP and not self._probation:
                self._probation = Probation(self.locator.doubting(), [])
            self.locator.close()
        if not self.ground.enclosed and heard.stride.leg != heard.before.leg:
            self._probation = None

    def _undo(self, probation: Probation) -> None:
        names = {spot.id: spot.name for spot in self.ground.spots.named}
        self.locator, self._probation = probation.without, None
        for spot in self.ground.spots.named:
            spot.name = names.get(spot.id, spot.name)
        for heard in probation.heard:
            self.locator.hear(heard)
        self.locator.closing = True

    def _lose(self, stride: Stride, handicap: float) -> None:
        if self._found_at is not None and not handicap and stride.travel < self._found_at + 30:
            self._odds, self._found_at = self._odds + MISTAKEN_ODDS, None
        located = self.ground.enclosed and not self.is_lost
        self.others = self.sites
        self._searches = [Search(ground, self._mismatch, self._odds) for ground in self.others]
        if located:
            self._searches[-1].remember(self.locator.pose, handicap)
        self.locator, self._probation, self.symmetry = Locator(Ground()), None, 1

    def _weigh_searches(self) -> None:
        first, *rest = sorted(self._searches, key=lambda search: -search.rivals.best)
        if (
            first.rivals.is_ahead()
            and len(first.rivals.contenders()) == 1
            and all(s.rivals.best < first.rivals.best - LEAD for s in rest)
        ):
            self._end_search(first)
        elif self.ground.enclosed and not any(search.is_hopeful() for search in self._searches):
            self._end_search(None)

    def _end_search(self, winner: Search | None) -> None:
        """With no winner, the scratch site is a new one."""
        assert self._last
        self._searches, self.symmetry = [], 1
        if winner:
            self.others.remove(winner.ground)
            self.locator, self._probation = Locator(winner.ground), None
            self.locator.put(winner.rivals, self._last)
            if not winner.is_near():
                self._found_at = self._last.stride.travel

    def _name(self, stride: Stride) -> None:
        """Say which place it stands at, if any. A spot that is ripe becomes one."""
        locator = self.locator
        if not (locator.is_sure and stride.halted and stride.wall is not None) or self.is_lost:
            return
        near = self.ground.spots.near(locator.pose.point, AT)
        spot = locator.corner or next((s for s in near if s.id or not s.is_corner), None)
        if spot and not spot.id and stride.step >= spot.ripe:
            spot.id, self.next_id = self.next_id, self.next_id + 1
            if not spot.is_corner:
                self.ground.chart.slide(spot.station, locator.pose.turned(stride.wall))
        self.place = spot if spot and spot.id else None
