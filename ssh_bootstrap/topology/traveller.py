"""Carries out the mapper's orders with the learned behaviours, and reports in strides."""

import math
from collections import deque

import numpy as np

from ssh_bootstrap.control.behaviors import Behavior, MakeLaws, same_track
from ssh_bootstrap.control.paths import ClosedLoopFollow
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.probes import SelfTest
from ssh_bootstrap.core.maps import Order, Stride, Way
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.core.samples import Features, Track
from ssh_bootstrap.topology.drill import Drills, Steps
from ssh_bootstrap.topology.hugger import Hugger
from ssh_bootstrap.topology.moves import Cross, Rest, Settle, Spin
from ssh_bootstrap.topology.spots import SHALLOWEST
from ssh_bootstrap.topology.surveyor import Surveyor

SHARPEST = 0.47 * TAU


class Traveller(Hugger):
    """Wherever a path ends it settles, reports, and waits for an order."""

    def __init__(
        self, plant: Plant, make_laws: MakeLaws, rng: np.random.Generator, surveyor: Surveyor
    ) -> None:
        super().__init__(plant, make_laws, rng, surveyor)
        self._cross = Cross(plant, make_laws, surveyor)
        self._settle = Settle(plant, make_laws, surveyor)
        self._rest = Rest(plant, make_laws, surveyor)
        self.behaviors |= {
            "cross": self._cross,
            "settle": self._settle,
            "spin": Spin(plant, make_laws, surveyor),
            "rest": self._rest,
        }
        self.stride: Stride | None = None
        self._order = Order(answers=-1, kind="follow")
        self._obeying = self._order  # what the running behaviour was chosen for
        self._briefed: Order | None = None  # the last that the behaviours were told of
        self._asked = -1  # the step of the last halt
        self._running: Behavior | None = None
        self._moved_by: str | None = None  # the last behaviour that it chose in order to move
        self._way: Way = 1
        self._wall: Track | None = None  # the one last followed
        self._recent: deque[Stride] = deque(maxlen=12)
        self._drills = Drills(surveyor)
        self._drill: Steps | None = None
        self._drilled: Order | None = None  # the drill's order, which comes before the mapper's
        self._standing = False

    def observe(self, now: Features, running: Behavior | None, order: Order | None) -> None:
        """Each step, before the running behaviour has its turn. With none, the robot is idle."""
        self.surveyor.step(now)
        if order and not self._drill:
            self._order = order
        if self._order is not self._briefed:
            self._brief(self._order)
        wall = None
        if isinstance(running, ClosedLoopFollow) and running.track:
            self._wall = wall = same_track(now, running.track)
            self._way = self.surveyor.way_past(running.track, running.direction)
            self.hold(running.track)
        if self.surveyor.is_due:
            self.stride = self.surveyor.stride(now, self._way, None if self._drill else wall)
            self._recent.append(self.stride)
        elif not running and not self._standing:
            self._settle.init(now)
            self._standing = True
        elif not running and self._settle.done(now):
            self._report_halt(now)
            self._standing = False
        self._running = running

    def begin(self, action: str, now: Features) -> Behavior:
        behavior = super().begin(action, now)
        self._standing = False
        if action in ("cross", "wander"):
            self.surveyor.leg, self._wall = self.surveyor.leg + 1, None
        return behavior

    def interrupts(self) -> bool:
        """Whether the running behaviour must end, for a new order. It also passes on limits."""
        running = self._running
        if isinstance(running, Rest):
            return self._order.answers >= self._asked and self._order.kind != "rest"
        if isinstance(running, ClosedLoopFollow):
            running.limit = running.travelled + self._steps_left()
            if not self._drill and (drill := self._drills.due(self._recent)):
                self._drill = drill
                return True
        return self._order is not self._obeying and not isinstance(
            running, Settle | SelfTest | Spin
        )

    def choose(self, now: Features, last: str | None) -> str:
        if self._drill and (name := self._next_in_drill(self._drill, now)):
            return name
        ended, order = self._running, self._order
        stopped = ended is self._cross or isinstance(ended, ClosedLoopFollow)
        stopped &= order is self._obeying
        self._obeying = order
        if ended is self._settle:
            self._report_halt(now)
        elif stopped or order.kind == "rest":
            return "settle"
        if order.answers < self._asked or order.kind == "rest":
            return "rest"
        self._cross.to = complex(*order.to)
        self._cross.nearer = order.squeeze * self._cross.tolerances.on_path * self._plant.margin
        self._moved_by = "cross" if order.kind == "cross" else self.along_wall(now, order.way)
        return self._moved_by

    def _next_in_drill(self, steps: Steps, now: Features) -> str | None:
        while step := self._drilled or next(steps, None):
            if isinstance(step, str):
                return step
            self._drilled = self._order = self._obeying = step
            self._moved_by = self.along_wall(now, step.way)
            left = self._steps_left() * self._plant.speed / self._plant.margin
            if self._moved_by != "follow+" or left > 0.1:
                return self._moved_by
            self._drilled = None
        self._drill = None
        self._recent.clear()
        self._running, self._order = None, Order(answers=self._asked, kind="follow")
        self.surveyor.carried = True  # what was charted before was charted askew
        return None

    def _brief(self, order: Order) -> None:
        self._briefed, self.follow.gaps, old = order, order.gaps, self._obeying
        self._rest.label = self._settle.label = "idle" if order.kind == "rest" else "home"
        if (order.kind, order.way, order.to) == (old.kind, old.way, old.to):
            self._obeying = order  # it asks for nothing new, so nothing is interrupted

    def _steps_left(self) -> float:
        if self._order.until is None:
            return math.inf
        left = self._order.until - self.surveyor.odometer.travel
        return left * self._plant.margin / self._plant.speed

    def _report_halt(self, now: Features) -> None:
        plant, lasting = self._plant, self._settle.lasting
        followed = next((t for t in lasting if self._wall and t.id == self._wall.id), None)
        wall, corner = followed or min(lasting, key=plant.excess, default=None), None
        if self._moved_by == "cross" and lasting:
            # In a narrow gap the wall that it has left is as near as the one that it came for.
            wall = max(lasting, key=plant.closing)
            self.hold(wall)
        if wall:
            near = [t for t in lasting if plant.error(t) < 0.15 + self.surveyor.sight.noise]
            turns = {track: self._way * wrap(wall.bearing - track.bearing) for track in near}
            ahead = [track for track in near if SHALLOWEST < turns[track] < SHARPEST]
            if self.follow.gaps == "pass":
                ahead = [
                    t for t in ahead if plant.closing(t) > self.follow.grazing(t) * plant.speed
                ]
            corner = min(ahead, key=turns.__getitem__, default=None) if followed else None
        # It takes the place of any other stride of this step.
        replaced = self.stride if self.stride and self.stride.step == now.sample.step else None
        self.surveyor.carried |= bool(replaced and replaced.carried)
        self.stride = self.surveyor.stride(now, self._way, wall, corner, halted=True)
        self._asked = now.sample.step
        self._recent.clear()
