"""Behaviours, each with the four parts of section 5: app, init, output and done."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from ssh_bootstrap.control.laws import Drive, Laws, advance_by, turn_by
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.numeric import TAU, Floats, clip, wrap
from ssh_bootstrap.core.samples import Features, Track

MakeLaws = Callable[[Plant], Laws]

SLOWEST = 0.05  # of top speed; what is neared no faster is never in the way
CREEP = 0.5  # of full drive
MOST_URGE = 1.5  # a creep grows by its own size each second, up to so many times


class Behavior(ABC):
    """Each step calls `done` and then, unless it is, `output`."""

    label = "wander"  # what `status()` calls it
    track: Track | None = None  # the one that it acts on
    distinctive = True  # where it ends is a view

    def app(self, now: Features) -> float:
        """How applicable it is, from 0 to 1."""
        return 1.0

    def init(self, now: Features) -> None:
        """Forget any earlier run."""
        self.track = None

    @abstractmethod
    def output(self, now: Features) -> Floats:
        """The raw motor vector."""

    def done(self, now: Features) -> bool:
        return False


class Babble(Behavior):
    """Commands that need no model, for as long as there is none."""

    def __init__(self, source: Callable[[Floats], Floats]) -> None:
        self._source = source

    def output(self, now: Features) -> Floats:
        return self._source(now.sample.sense)


class ModelledBehavior(Behavior):
    """A behaviour built on the action models. It gives up after `PATIENCE` seconds."""

    PATIENCE = 20.0

    def __init__(self, plant: Plant, make_laws: MakeLaws) -> None:
        self.plant, self._make_laws = plant, make_laws
        self.laws = make_laws(plant)
        self.tolerances = self.laws.tolerances
        self.started = 0
        self.nearer = 0.0  # than the target, that it lets things come
        self._creeping = 0.0  # seconds

    def init(self, now: Features) -> None:
        super().init(now)
        self.laws = self._make_laws(self.plant)
        self.started, self._creeping = now.sample.step, 0.0

    def output(self, now: Features) -> Floats:
        advance, turn = self.drive(now)
        gentle = abs(advance) + abs(turn) < CREEP
        self._creeping = (self._creeping + self.plant.period) * gentle
        # An approach ends in a moment, unless a motor's dead band is swallowing it.
        overdue = self._creeping - self.tolerances.creep
        urge = 1.0 + min(overdue, MOST_URGE) if overdue > 0 else 1.0
        return self.plant.command(urge * advance, urge * turn)

    @abstractmethod
    def drive(self, now: Features) -> Drive: ...

    def seconds(self, now: Features) -> float:
        return (now.sample.step - self.started) * self.plant.period

    def done(self, now: Features) -> bool:
        return self.seconds(now) > self.PATIENCE

    def on_target(self, now: Features) -> list[Track]:
        return [t for t in now.tracks if abs(self.plant.error(t)) < self.tolerances.on_path]

    def room(self, now: Features, direction: int, beside: Track | None = None) -> float:
        """The steps of full advance until a track other than `beside` comes to the target."""
        plant, room = self.plant, math.inf
        for track in now.tracks:
            closing = 0.0 if track is beside else direction * plant.closing(track)
            if closing <= SLOWEST * plant.speed:
                continue
            # One that is barely being neared will pass by, unless it is already too near.
            excess = plant.excess(track) + self.nearer
            too_near = excess <= -self.tolerances.on_path * plant.margin
            if too_near or closing > self.grazing(track) * plant.speed:
                room = min(room, excess / closing)
        return room

    def grazing(self, track: Track) -> float:
        """The share of top speed at which it must be neared, to be in the way."""
        return 0.3

    def blocked(self, room: float, tolerance: float) -> bool:
        return room * self.plant.speed < tolerance * self.plant.margin


class Wander(ModelledBehavior):
    """Turn away from whatever is nearest, and go straight until something else is."""

    LEAVING_SECONDS = 5.0

    def __init__(self, plant: Plant, make_laws: MakeLaws, rng: np.random.Generator) -> None:
        super().__init__(plant, make_laws)
        self._rng = rng
        self._to_turn = 0.0
        self.turn_back = False  # next time, from whatever unseen thing is in the way

    def init(self, now: Features) -> None:
        super().init(now)
        nearest = self.plant.nearest(now)
        self._to_turn = self._rng.uniform(-TAU / 2, TAU / 2)
        if self.turn_back:
            self._to_turn, self.turn_back = wrap(TAU / 2 + self._to_turn / 3), False
        elif nearest:
            self._to_turn = self.plant.off(nearest, self.plant.ahead + TAU / 2 + self._to_turn / 3)

    def drive(self, now: Features) -> Drive:
        turn = turn_by(self.plant, self._to_turn)
        self._to_turn -= turn * self.plant.spin
        return float(self._set_off()), turn

    def done(self, now: Features) -> bool:
        nearest = self.plant.nearest(now)
        if self.plant.solid:
            found = nearest is not None and self.plant.closing(nearest) > 0.3 * self.plant.speed
            arrived = found or self.room(now, 1) <= 0
        else:
            # A slope may lead only back into the hollow that it has left.
            arrived = self.seconds(now) > self.LEAVING_SECONDS and bool(self.on_target(now))
        return (arrived and self._set_off()) or super().done(now)

    def _set_off(self) -> bool:
        return abs(self._to_turn) < self.tolerances.turned


class Home(ModelledBehavior):
    """Bring the nearest track to the target value (figure 13)."""

    label = "home"
    STALL_SECONDS = 6.0

    def app(self, now: Features) -> float:
        track = self.plant.nearest(now)
        return self.laws.can_home(track) if track and not self._homed(track) else 0.0

    def init(self, now: Features) -> None:
        super().init(now)
        self.track = self.plant.nearest(now)
        self._best = math.inf, 0.0  # the least error so far, and when

    def drive(self, now: Features) -> Drive:
        assert self.track
        advance, turn = self.laws.home(self.track)
        # Backing away from one thing must not run into another.
        room = self.room(now, 1 if advance > 0 else -1, self.track)
        room += self.tolerances.on_path * self.plant.margin / self.plant.speed
        return clip(advance, max(0.1, advance_by(self.plant, room))), turn

    def done(self, now: Features) -> bool:
        nearest, held = self.plant.nearest(now), same_track(now, self.track)
        # Changing track for every small gain would dither in a corner.
        if nearest and held and not self._homed(held):
            lead = self.plant.error(held) - self.plant.error(nearest)
            nearest = held if lead < self.tolerances.on_path else nearest
        self.track = nearest
        if nearest is None or self._homed(nearest) or not self.laws.can_home(nearest):
            return True
        error = abs(self.plant.error(nearest))
        if error < self._best[0] - self.tolerances.homed:
            self._best = error, self.seconds(now)
        # In a gap that is too narrow, no spot is far enough from both sides.
        return self.seconds(now) - self._best[1] > self.STALL_SECONDS

    def _homed(self, track: Track) -> bool:
        return abs(self.plant.error(track)) < self.tolerances.homed


def same_track(now: Features, track: Track | None) -> Track | None:
    """The track as it is now, unless it has been lost."""
    for other in now.tracks:
        if track and other.id == track.id:
            return other
    return None
