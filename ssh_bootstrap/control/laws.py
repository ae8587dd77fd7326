"""Control laws: from a track's error to the signals (advance, turn) that reduce it."""

import math
from typing import NamedTuple, Protocol

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.numeric import clip, wrap
from ssh_bootstrap.core.samples import Track

Drive = tuple[float, float]

GENTLEST = 0.35


class Tolerances(NamedTuple):
    """Errors are shares of the margin; angles are radians of the image."""

    homed: float  # homing is done within this
    on_path: float  # a path can be taken within this
    off_path: float  # and is abandoned beyond this
    turned: float  # a turn is done this near a constant context
    aligned: float  # a path can be taken this near one
    creep: float = math.inf  # seconds for which a gentle drive is borne before it is urged on


class Laws(Protocol):
    """A behaviour makes new laws each time it starts, so they may keep an integral."""

    tolerances: Tolerances

    def can_home(self, track: Track) -> float:
        """The applicability of homing on this track, 0 to 1."""

    def home(self, track: Track) -> Drive: ...

    def correct(self, track: Track, side: int, direction: int, turned: float) -> Drive:
        """Hold a path. `turned` is what the last command did to the bearing."""


def rate(plant: Plant, seconds: float) -> float:
    """The share of an error to remove each step, for it to decay with this time constant."""
    return 1.0 - math.exp(-plant.period / seconds)


def turn_by(plant: Plant, angle: float) -> float:
    """The turn signal that carries the image through an angle and stops there."""
    return _firm(rate(plant, 0.15) * angle / plant.spin)


def advance_by(plant: Plant, steps: float) -> float:
    """The advance signal that covers so many steps' worth of full speed and stops there."""
    return _firm(rate(plant, 0.2) * steps)


def _firm(signal: float) -> float:
    """Never so gentle as to be lost in a motor's dead band, unless it is next to nothing."""
    return clip(signal, 1.0) if abs(signal) > GENTLEST else clip(5.0 * signal, GENTLEST)


def facing(angle: float) -> float:
    """The share of full speed that is safe while this far from the wanted bearing."""
    return 1.0 - (angle / 0.7) ** 2 if -0.7 < angle < 0.7 else 0.0


class SteeringLaws:
    """The default: steer the context to where advancing removes the error."""

    tolerances = Tolerances(
        homed=0.06, on_path=0.35, off_path=0.8, turned=0.06, aligned=0.3, creep=1.0
    )

    LOOKAHEAD_SECONDS = 0.7
    STEEPEST = 0.6
    BEND_SECONDS = 0.4

    def __init__(self, plant: Plant) -> None:
        self._plant = plant
        self._bend = 0.0  # how a step of advance moves the bearing: the path's curvature
        self._bending, self._steering = rate(plant, self.BEND_SECONDS), rate(plant, 0.25)
        # For each side, how far the value moves in the lookahead, for a radian off its context.
        travel = plant.top_advance * plant.steps(self.LOOKAHEAD_SECONDS) / plant.variable.spin
        self._reaches = [correction.gain * travel for correction in plant.dynamic.corrections]
        self._last: tuple[int, float, float] | None = None  # track, bearing and advance

    def can_home(self, track: Track) -> float:
        return 1.0

    def home(self, track: Track) -> Drive:
        plant = self._plant
        angle = plant.off(track, plant.ahead)
        advance = advance_by(plant, plant.excess(track) / plant.speed)
        return advance * facing(angle), turn_by(plant, angle)

    def correct(self, track: Track, side: int, direction: int, turned: float) -> Drive:
        plant, bearing = self._plant, track.bearing
        if self._last and self._last[0] == track.id:
            _, before, advance = self._last
            surprise = wrap(bearing - before - turned) - self._bend * advance
            self._bend += self._bending * surprise * advance

        reach = direction * self._reaches[side]
        lean = clip(-plant.polarity * plant.excess(track) / reach, self.STEEPEST)
        angle = wrap(plant.sides[side] + lean - bearing)
        advance = direction * facing(angle)
        turn = (self._steering * angle - self._bend * advance) / plant.spin
        # The motors are shared, so turning hard takes speed from advancing.
        self._last = track.id, bearing, advance / (abs(advance) + abs(turn) or 1.0)
        return advance, turn
