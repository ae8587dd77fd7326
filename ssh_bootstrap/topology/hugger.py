"""Carries on along one contour, round corners and over rough spots, with the learned behaviours."""

import cmath
import math

import numpy as np

from ssh_bootstrap.control.behaviors import Behavior, MakeLaws
from ssh_bootstrap.control.paths import Path
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.policies import Repertoire
from ssh_bootstrap.core.maps import Way
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.core.samples import Features, Track
from ssh_bootstrap.topology.moves import Cross, Follow
from ssh_bootstrap.topology.surveyor import Surveyor

HEADWAY = 0.3  # margins
SIDESTEP = 0.8
OUTWARD = 0.3  # radians that each sidestep bears further off the wall
MAX_TRIES = 10  # behaviours in a row that make no headway
SAME_WALL = TAU / 6


class Hugger(Repertoire):
    """It remembers a wall by its direction, since on a rough one the tracks come and go."""

    def __init__(
        self, plant: Plant, make_laws: MakeLaws, rng: np.random.Generator, surveyor: Surveyor
    ) -> None:
        super().__init__(plant, make_laws, rng)
        self.surveyor = surveyor
        self.follow = Follow(plant, make_laws, 1)
        self._sidestep = Cross(plant, make_laws, surveyor)
        self._sidestep.label = "home"  # it keeps to the contour, which wandering does not
        self.behaviors |= {"follow+": self.follow, "sidestep": self._sidestep}
        self._held: float | None = None  # the direction of its wall, in the odometer's frame
        self._tried: list[str] = []  # since it last made headway
        self._travel = 0.0

    def begin(self, action: str, now: Features) -> Behavior:
        behavior = super().begin(action, now)
        self._keep_to(None, None)
        if action in ("cross", "wander"):
            self._held, self._tried = None, []
        return behavior

    def hold(self, wall: Track) -> None:
        self._held = self.surveyor.normal(wall)

    def along_wall(self, now: Features, way: Way) -> str:
        """The behaviour to run next."""
        travel = self.surveyor.odometer.travel
        if self._tried[-1:] == ["follow+"] and travel > self._travel + HEADWAY:
            self._tried = []
        self._travel = travel
        self._tried.append(self._pick(now, way))
        return self._tried[-1]

    def _pick(self, now: Features, way: Way) -> str:
        plant, tried = self._plant, self._tried
        if self.wander.turn_back or len(tried) > MAX_TRIES:
            return "wander"
        near = self.follow.on_target(now)
        adrift = not near or self._held is None
        if adrift and tried[-1:] != ["home"] and self.behaviors["home"].app(now):
            self._held = None
            return "home"
        if not near:
            return "wander"

        side = int(np.argmax([way * wrap(bearing - plant.ahead) for bearing in plant.sides]))
        self._keep_to(side, None)
        wall, turn = self._clear_wall(now, near, plant.sides[side])
        # Only a wall that has got a little too far round is turned back to.
        toward = way if (way * turn) % TAU < 0.75 * TAU else -way
        name = "follow+" if not turn else "turn+" if toward * plant.spin > 0 else "turn-"
        self._keep_to(side, wall)
        dithers = toward != way and any(last.startswith("turn") for last in tried[-2:])
        if dithers or tried[-2:] == [name] * 2 or not self.behaviors[name].app(now):
            return self._step_aside(way, wall)
        self.hold(wall)
        return name

    def _clear_wall(self, now: Features, near: list[Track], side: float) -> tuple[Track, float]:
        """The wall held or, if others block the way along it, the last of them; and the turn."""
        plant, follow = self._plant, self.follow
        wall = min(near, key=lambda t: (min(self._from_held(t), SAME_WALL), plant.excess(t)))
        others = list(near)
        while True:
            others.remove(wall)
            turn = plant.off(wall, side)
            turn *= abs(turn) >= follow.tolerances.aligned
            blockers = [track for track in others if follow.would_stop(now, track, turn)]
            if not blockers:
                return wall, turn
            wall = min(blockers, key=lambda track: abs(plant.off(track, wall.bearing)))

    def _from_held(self, track: Track) -> float:
        normal = self.surveyor.normal(track)
        return math.inf if self._held is None else abs(wrap(normal - self._held))

    def _step_aside(self, way: Way, wall: Track) -> str:
        """Get past a spot where no track can be held, without leaving the contour."""
        if self._held is None:
            self._held = self.surveyor.normal(wall)
        onward = self._held - way * (TAU / 4 + OUTWARD * self._tried.count("sidestep"))
        self._sidestep.to = self.surveyor.odometer.point + cmath.rect(SIDESTEP, onward)
        return "sidestep"

    def _keep_to(self, side: int | None, wall: Track | None) -> None:
        for behavior in self.behaviors.values():
            if isinstance(behavior, Path):
                behavior.keeps_to, behavior.prefers = side, wall and wall.id
