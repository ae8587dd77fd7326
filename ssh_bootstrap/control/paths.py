"""Path-following behaviours: moving while the variable stays at its target (section 5.3)."""

import math

from ssh_bootstrap.control.behaviors import MakeLaws, ModelledBehavior, same_track
from ssh_bootstrap.control.laws import Drive, advance_by, rate, turn_by
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.numeric import TAU, clip
from ssh_bootstrap.core.samples import Features, Track

SLIGHT = 0.07  # of the top rate of turn
STALLED = 0.1  # of top speed
REJOIN = TAU / 6  # when a track is lost, one this near its context takes its place


class Path(ModelledBehavior):
    """Based on a primitive (`direction` 1) or on its opposite (-1)."""

    def __init__(self, plant: Plant, make_laws: MakeLaws, direction: int) -> None:
        super().__init__(plant, make_laws)
        self.direction = direction
        self.side = 0  # which constant context
        self.keeps_to: int | None = None  # the one that it must use, if it has no choice
        self.prefers: int | None = None  # the id of a track to take, if it is at the target
        self.turned = 0.0  # how far this run has carried the image round

    def on_target(self, now: Features) -> list[Track]:
        tracks = super().on_target(now)
        return [track for track in tracks if track.id == self.prefers] or tracks

    def sides(self) -> list[int]:
        return [side for side in range(len(self.plant.sides)) if self.keeps_to in (None, side)]


class Turn(Path):
    """Turn on the spot, until a track at the target next comes to a constant context."""

    label = "turn"

    def app(self, now: Features) -> float:
        return float(bool(self.on_target(now)))

    def init(self, now: Features) -> None:
        super().init(now)
        self.turned = 0.0
        self._left, self.side, self.track = self._first(self.on_target(now))
        # A preference for a track that is there already would only turn a full circle.
        if self._left > TAU - self.tolerances.aligned:
            self._left, self.side, self.track = self._first(ModelledBehavior.on_target(self, now))

    def drive(self, now: Features) -> Drive:
        turn = self.direction * abs(turn_by(self.plant, self._left))
        self._left -= abs(turn * self.plant.spin)
        return 0.0, turn

    def done(self, now: Features) -> bool:
        self.turned += self.plant.acted(now)[1]
        # Dead reckoning carries it across any stretch where the track is out of sight.
        if track := same_track(now, self.track):
            self.track = track
            self._left = self._to_go(track, self.side, self._left - TAU / 2)
        return self._left < self.tolerances.turned or super().done(now)

    def _first(self, tracks: list[Track]) -> tuple[float, int, Track]:
        """The least turn that brings one of them to a constant context, with the two."""
        return min(
            (self._to_go(track, side, self.tolerances.aligned), side, track)
            for track in tracks
            for side in self.sides()
        )

    def _to_go(self, track: Track, side: int, least: float) -> float:
        """The angle to turn, in this behaviour's direction, that is at least `least`."""
        sense = self.direction * math.copysign(1.0, self.plant.spin)
        return least + (sense * self.plant.off(track, self.plant.sides[side]) - least) % TAU


class OpenLoopFollow(Path):
    """Advance in a constant context, with no correction (figure 15).

    It ends when another track comes to the target, so that there is a choice to make; when it
    strays or stalls; or after a full circle, as round an island, where no choice will come.
    """

    label = "follow"
    PATIENCE = math.inf

    def __init__(self, plant: Plant, make_laws: MakeLaws, direction: int) -> None:
        super().__init__(plant, make_laws, direction)
        self.travelled = 0.0  # in steps of full advance
        self.limit = math.inf  # on `travelled`; it may be moved under way
        self._curving = self._pace = 0.0
        self._smoothing, self._pacing = rate(plant, 0.5), rate(plant, 2.0)
        self._room = math.inf

    def app(self, now: Features) -> float:
        return float(self._entry(now) is not None)

    def init(self, now: Features) -> None:
        super().init(now)
        entry = self._entry(now)
        assert entry
        self.track, self.side = entry
        self.turned = self.travelled = self._curving = 0.0
        self._pace, self.limit = 1.0, math.inf
        self._room = self.room(now, self.direction, self.track)

    def drive(self, now: Features) -> Drive:
        advance, turn = self.steer(now)
        return clip(advance, advance_by(self.plant, self._room)), turn

    def steer(self, now: Features) -> Drive:
        return self.direction, 0.0

    def done(self, now: Features) -> bool:
        plant = self.plant
        advanced, turned = plant.acted(now)
        self.travelled += abs(advanced)
        self._pace += self._pacing * (abs(advanced) - self._pace)
        # A slight, steady turn only makes up for an impure advance.
        self._curving += self._smoothing * (turned - self._curving)
        self.turned += self._curving * (abs(self._curving) > SLIGHT * abs(plant.spin))
        track = same_track(now, self.track) or self._rejoined(now)
        if track is None:
            return True
        self.track = track
        self._room = min(self.room(now, self.direction, track), self.limit - self.travelled)
        return (
            self.blocked(self._room, self.tolerances.homed / 2)
            or abs(plant.error(track)) > self.tolerances.off_path
            or self._pace < STALLED
            or abs(self.turned) > 1.1 * TAU
        )

    def _rejoined(self, now: Features) -> Track | None:
        plant = self.plant
        beside = (t for t in now.tracks if abs(plant.off(t, plant.sides[self.side])) < REJOIN)
        return min(beside, key=plant.excess, default=None)

    def _entry(self, now: Features) -> tuple[Track, int] | None:
        """A track to follow and its side; the same side as last time, if there is a choice."""
        entries = [
            (track, side)
            for track in self.on_target(now)
            for side in self.sides()
            if abs(self.plant.off(track, self.plant.sides[side])) < self.tolerances.aligned
            and not self.blocked(self.room(now, self.direction, track), self.tolerances.on_path)
        ]
        return min(entries, key=lambda entry: entry[1] != self.side, default=None)


class ClosedLoopFollow(OpenLoopFollow):
    """The same path, with turning to correct the error (figure 19)."""

    def steer(self, now: Features) -> Drive:
        assert self.track
        return self.laws.correct(self.track, self.side, self.direction, self.plant.acted(now)[1])
