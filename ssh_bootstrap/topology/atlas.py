"""Everything that is known of places: the sites, and which of them the robot is on."""

from typing import NamedTuple

from ssh_bootstrap.core.maps import MapModel, Stride
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.topology.gaps import is_pinched
from ssh_bootstrap.topology.ground import Ground
from ssh_bootstrap.topology.locator import Locator
from ssh_bootstrap.topology.recognition import Mismatch
from ssh_bootstrap.topology.rivals import LEAD, Sighting
from ssh_bootstrap.topology.search import ANYWHERE, Search
from ssh_bootstrap.topology.spots import MAX_EXAMPLES, Spot

AT = 0.33  # margins: this near a place, it stands at it
CARRIED_ODDS = -3.0  # that it has not been moved, though its senses jumped
MISTAKEN_ODDS = -5.0  # added for each time that it found itself, only to be soon lost again
BOLD_LEAP = 1.0  # a closure that moves the robot this far is on probation
PROBATION = 80  # strides
CONTRADICTION = 16  # strides off the chart


class Heard(NamedTuple):
    stride: Stride
    shift: complex
    walls: list[Sighting]
    has_turned_in: bool  # sharply, away from the wall that it was following


class Probation(NamedTuple):
    without: Locator  # as it was, but for the closure
    heard: list[Heard]


class Atlas:
    """While the robot is lost it charts a scratch site, which it keeps only if all is new."""

    def __init__(self, model: MapModel, mismatch: Mismatch, ripening: int) -> None:
        """`ripening` is the steps for which a corner must last, to be a place."""
        self.others = [Ground.of(site) for site in model.sites]
        self.next_id = model.next_id
        self.locator = Locator(Ground())
        self.place: Spot | None = None  # where it stands
        self.symmetry = 1
        self._mismatch, self._ripening = mismatch, ripening
        self._odds = ANYWHERE
        self._searches = [Search(ground, mismatch, self._odds) for ground in self.others]
        self._found_at: float | None = None  # the travel when it was last found far afield
        self._probation: Probation | None = None
        self._last: Stride | None = None
        self._normal: float | None = None
        self._bent = 0.0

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
        heard = self._parse(stride)
        if stride.carried:
            self._lose(stride, CARRIED_ODDS)
        self.place = None
        for search in self._searches:
            search.hear(*heard[:3])
        self._locate(heard)
        if self._searches:
            self._weigh_searches()
        elif self.ground.complete and heard.walls and self.locator.station is None:
            self._lose(stride, 0.0)
        self._note(heard)

    def settle_doubts(self) -> None:
        """There is nothing more to see: either all is new, or the known site is symmetric."""
        best = max(search.rivals.best for search in self._searches)
        tied = [s for s in self._searches if s.is_hopeful() and s.rivals.best > best - LEAD]
        self.symmetry = max(1, sum(search.rivals.contenders() for search in tied))
        if self.symmetry == 1:
            self._end_search(tied[0] if tied else None)

    def _parse(self, stride: Stride) -> Heard:
        last, self._last = self._last or stride, stride
        walls = []
        before, after = self._normal, stride.wall
        turned = 0.0 if before is None or after is None else stride.way * wrap(before - after)
        turned_in = turned > TAU / 6 and stride.leg == last.leg
        for normal in (stride.wall, stride.corner):
            if normal is not None:
                bend = 0.0 if self._normal is None else abs(wrap(normal - self._normal))
                self._bent = (self._bent + bend) * (bend > 0.15)
                walls.append(Sighting(normal, bend, self._bent))
                self._normal = normal
        if not walls and not stride.halted:
            self._normal = None
        return Heard(stride, complex(*stride.point) - complex(*last.point), walls, turned_in)

    def _locate(self, heard: Heard) -> None:
        locator = self.locator
        locator.hear(*heard[:3])
        if self._probation:
            self._probation.heard.append(heard)
            if len(locator.trail) > CONTRADICTION and locator.has_strayed:
                self._undo(self._probation)
            elif len(self._probation.heard) > PROBATION and not locator.trail:
                self._probation = None
        elif locator.is_closing() and locator.would_leap() > BOLD_LEAP:
            self._probation = Probation(locator.doubting(), [])
        if self.locator.is_closing():
            self.locator.close()
        # An island is charted again once there is a contour round it to hang it on.
        left = self.locator.has_left(heard.stride)
        if not self.ground.enclosed and left:
            self.locator, self._probation = Locator(Ground()), None

    def _undo(self, probation: Probation) -> None:
        self.locator, self._probation = probation.without, None
        for heard in probation.heard[:-1]:
            self.locator.hear(*heard[:3])
            self._note(heard)
        self.locator.hear(*probation.heard[-1][:3])
        self.locator.closing = True

    def _lose(self, stride: Stride, handicap: float) -> None:
        if self._found_at is not None and not handicap and stride.travel < self._found_at + 30:
            self._odds, self._found_at = self._odds + MISTAKEN_ODDS, None
        located = self.ground.enclosed and not self.is_lost
        if located:
            self.ground.truncate(len(self.ground.chart) - len(self.locator.trail))
            self.ground.tidy()
        self.others = self.sites
        self._searches = [Search(ground, self._mismatch, self._odds) for ground in self.others]
        if located:
            self._searches[-1].remember(self.locator.pose, handicap)
        self.locator, self._probation, self.symmetry = Locator(Ground()), None, 1

    def _weigh_searches(self) -> None:
        first, *rest = sorted(self._searches, key=lambda search: -search.rivals.best)
        if (
            first.rivals.is_ahead()
            and first.rivals.contenders() == 1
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
                self._found_at = self._last.travel

    def _note(self, heard: Heard) -> None:
        """Enter what the stride shows on the site, and name the place if it stands at one."""
        locator, ground, stride = self.locator, self.ground, heard.stride
        if locator.latest is None:
            return
        point = locator.pose.point
        spot = None
        if not ground.complete:
            ground.coverage.add(locator.latest, locator.pose.turned(stride.heading), stride.sight)
        if stride.corner is not None and (locator.is_sure or locator.trail):
            new = Spot(locator.latest, stride.step + self._ripening, pinched=is_pinched(stride))
            spot = ground.spots.stopped(point, None if ground.complete else new)
            if spot and stride.way > 0 and len(spot.senses) < MAX_EXAMPLES and not ground.complete:
                spot.senses = [*spot.senses, stride.sense]
        elif heard.has_turned_in and locator.trail and not ground.spots.near(point, 1.0):
            # Somebody was in the way when it stopped. The corner is checked like any other.
            ground.spots.all.append(Spot(locator.latest, stride.step + self._ripening))
        if not locator.is_sure:
            return
        if stride.wall is not None:
            ground.spots.passed(locator.pose.turned(stride.wall))
        if stride.halted and stride.wall is not None and not self.is_lost:
            standing = (s for s in ground.spots.near(point, AT) if s.id or not s.is_corner)
            spot = spot or next(standing, None)
            if spot and not spot.id and stride.step >= spot.ripe:
                spot.id, self.next_id = self.next_id, self.next_id + 1
            self.place = spot if spot and spot.id else None
