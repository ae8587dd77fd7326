"""The behaviours that travel needs, besides following walls."""

import cmath
import math

from ssh_bootstrap.control.behaviors import MakeLaws, ModelledBehavior
from ssh_bootstrap.control.laws import GENTLEST, Drive, advance_by, rate, turn_by
from ssh_bootstrap.control.paths import ClosedLoopFollow
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.maps import Gaps
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.core.samples import Features, Track
from ssh_bootstrap.topology.surveyor import Surveyor

GRAZING = {"stop": 0.05, "pass": 0.6}


class Follow(ClosedLoopFollow):
    """A gap that is barely wide enough may stop it one time and not the next, unless it is told."""

    gaps: Gaps = "either"

    def grazing(self, track: Track) -> float:
        if self.gaps == "either":
            return super().grazing(track)
        ahead = self.plant.ahead
        side = self.plant.sides[self.side if self.keeps_to is None else self.keeps_to]
        opposite = wrap(track.bearing - ahead) * wrap(side - ahead) < 0
        return GRAZING[self.gaps] if opposite else super().grazing(track)

    def would_stop(self, now: Features, track: Track, turn: float) -> bool:
        """Whether a track would keep it from setting off after a turn."""
        turned = now._replace(tracks=(track._replace(bearing=wrap(track.bearing + turn)),))
        return self.blocked(self.room(turned, 1), self.tolerances.on_path)


class Move(ModelledBehavior):
    """Only the pilot starts one, and where it ends is no view."""

    distinctive = False

    def __init__(self, plant: Plant, make_laws: MakeLaws, surveyor: Surveyor) -> None:
        super().__init__(plant, make_laws)
        self.surveyor = surveyor

    def app(self, now: Features) -> float:
        return 0.0

    def drive(self, now: Features) -> Drive:
        return 0.0, 0.0


class Rest(Move):
    PATIENCE = 2.0


class Settle(Move):
    """Stand and see what stays: a wall does, and somebody passing does not."""

    PATIENCE = 4.0
    STILL_SECONDS = 0.8

    def init(self, now: Features) -> None:
        super().init(now)
        self._since: dict[int, tuple[Track, float]] = {}
        self.lasting: list[Track] = []  # the tracks at the target that have kept still

    def done(self, now: Features) -> bool:
        plant, surveyor, seconds = self.plant, self.surveyor, self.seconds(now)
        near = [track for track in now.tracks if plant.error(track) < self.tolerances.on_path]
        slack = 0.2 + 2 * surveyor.sight.noise
        for track in near:
            first, _ = self._since.setdefault(track.id, (track, seconds))
            if (
                abs(plant.error(track) - plant.error(first)) > slack
                or abs(plant.off(track, first.bearing)) > 0.35
                or not surveyor.sight.is_solid(surveyor.distances, surveyor.bearing(track))
            ):
                self._since[track.id] = track, seconds
        self.lasting = [t for t in near if seconds - self._since[t.id][1] >= self.STILL_SECONDS]
        return len(self.lasting) == len(near) or super().done(now)


class Spin(Move):
    """Turn right round, to see how far the nearest thing is from where it was."""

    label = "turn"
    PATIENCE = 90.0
    TURNS = 2
    CALMING_SECONDS = 1.0

    def init(self, now: Features) -> None:
        super().init(now)
        self._before, self._image = list(now.tracks), self.surveyor.distances
        self._turned = self._stopped = 0.0

    def drive(self, now: Features) -> Drive:
        return 0.0, float(not self._stopped)

    def done(self, now: Features) -> bool:
        plant = self.plant
        self._turned += plant.acted(now)[1]
        if abs(self._turned) < self.TURNS * TAU:
            return super().done(now)
        self._stopped = self._stopped or self.seconds(now)
        if self.seconds(now) < self._stopped + self.CALMING_SECONDS:
            return False
        errors = [
            wrap(after.bearing - before.bearing - self._turned)
            for before in self._before
            for after in now.tracks
            if abs(plant.error(before)) < 0.5
            and abs(plant.error(after) - plant.error(before)) < 0.3
        ]
        # The whole image says which track is which, and the track says exactly where.
        surveyor = self.surveyor
        rough = surveyor.sight.carried_round(self._image, surveyor.distances, self._turned)
        error = min(errors, key=lambda error: abs(error - rough), default=math.inf)
        if abs(error - rough) < TAU / 16:
            surveyor.odometer.spun(self._turned, self._turned + error)
        return True


class Cross(Move):
    """Go straight to a point of the odometer's frame, or as far as the way is clear."""

    PATIENCE = 120.0
    ARRIVED = 0.15  # margins

    to = 0j

    def init(self, now: Features) -> None:
        super().init(now)
        self._facing = False

    def drive(self, now: Features) -> Drive:
        plant, ahead = self.plant, self._ahead()
        # The gentlest turn may overshoot any smaller angle, for ever.
        least = max(self.tolerances.turned, GENTLEST * abs(plant.spin))
        self._facing |= abs(cmath.phase(ahead)) < least
        if not self._facing:
            return 0.0, turn_by(plant, -cmath.phase(ahead))
        steps = min(ahead.real * plant.margin / plant.speed, self.room(now, 1))
        turn = -rate(plant, 0.25) * math.atan2(ahead.imag, 1 + ahead.real) / plant.spin
        return max(0.0, advance_by(plant, steps)), turn

    def done(self, now: Features) -> bool:
        blocked = self.blocked(self.room(now, 1), self.tolerances.homed)
        there = (self._ahead().real if self._facing else abs(self._ahead())) < self.ARRIVED
        return there or (self._facing and blocked) or super().done(now)

    def _ahead(self) -> complex:
        odometer = self.surveyor.odometer
        return (self.to - odometer.point) * cmath.rect(1.0, -odometer.heading)
