"""One agent driving one simulated robot."""

import itertools
from collections.abc import Iterator
from typing import Literal

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.core.numeric import TAU
from ssh_bootstrap.evaluation.laps import returns_of
from ssh_bootstrap.evaluation.log import Arrival, Log, Moment
from ssh_bootstrap.evaluation.scores import good_laps, lap_speeds
from ssh_bootstrap.sim.simulator import Simulator

TOUR_SECONDS = 900.0  # the longest that a run goes on once it can follow
MAP_SECONDS = 4 * 3600.0  # or once it can follow and makes a map
REPAIR_SECONDS = 300.0
ROUND_ROOM_LAPS = 3  # a room with no corner has no spot to return to


Until = Literal["follow", "lap", "map"]


class Trial:
    def __init__(self, simulator: Simulator, agent: Agent, until: Until = "lap") -> None:
        self.until = until
        self.simulator, self.agent = simulator, agent
        self.harness = simulator.robot.harness()
        self.log = Log()
        self.toured = False  # a lap that counts has brought it back to a known view
        self._tour_start: int | None = None

    def run(self, seconds: float | None = None) -> Iterator[None]:
        """Step, yielding after each, for so long or else until the room is toured or mapped."""
        steps = self.agent.dimensions.steps
        for _ in range(steps(seconds)) if seconds else itertools.count():
            self.step()
            yield
            if self.log.moments[-1].stage == "stuck" or (not seconds and self._is_over()):
                return

    def finish(self, seconds: float | None = None) -> "Trial":
        for _ in self.run(seconds):
            pass
        return self

    def step(self) -> None:
        simulator, board, log = self.simulator, self.agent.board, self.log
        position, heading, before = simulator.position, simulator.heading, board.causal_model
        simulator.drive(self.harness.motors(self.agent.step(self.harness.sense(simulator.read()))))

        assert board.progress
        assert board.activity
        stage, behavior = board.progress.stage, board.activity.behavior
        place = where.place if (where := board.whereabouts) and board.map() else None
        log.moments.append(Moment(position, heading, stage, behavior, simulator.contact, place))
        if stage == "mapping" and not self._tour_start:
            self._tour_start = len(log.moments)
        after = board.causal_model
        if after is not before and after and after.current and board.episode:
            log.arrivals.append(Arrival(len(log.moments) - 1, board.episode.action, after.current))
            # Looking for laps takes ever longer, and a run that waits for its map has no need to.
            if not (self.toured or self._is_mapping()) and (returns := returns_of(log)):
                enough = 1 if any(truly for _, truly in returns) else ROUND_ROOM_LAPS
                self.toured = good_laps(lap_speeds(log, simulator)) >= enough

    def _is_over(self) -> bool:
        """With a mishap in store, the run lasts until the robot has recovered from it."""
        if mishap := self.simulator.robot.faults.mishap:
            repairs = self.agent.board.progress.repairs if self.agent.board.progress else []
            repaired = any(repair.seconds >= mishap.at for repair in repairs)
            self._keep_moving()
            recovered = repaired and self.log.moments[-1].following
            return recovered or self.simulator.seconds > mishap.at + REPAIR_SECONDS
        touring = len(self.log.moments) - self._tour_start if self._tour_start else 0
        limit = MAP_SECONDS if self._is_mapping() else TOUR_SECONDS
        return self.succeeded or touring * self.simulator.robot.period > limit

    @property
    def succeeded(self) -> bool:
        if self.until == "follow" and self.log.moments[-1].following:
            return True
        ready = self.log.moments[-1].stage == "ready"
        return ready or (self.toured and not self._is_mapping())

    def _is_mapping(self) -> bool:
        board = self.agent.board
        return self.until == "map" and bool(board.stride or board.knowledge().gas)

    def _keep_moving(self) -> None:
        """A fault does not show at rest, so a robot that is ready is sent from place to place."""
        where, model = self.agent.board.located(), self.agent.board.map()
        if where and model and where.place and self.log.moments[-1].stage == "ready":
            ids = [place.id for place in model.places]
            if not (where.goal and where.goal.state == "driving"):
                self.agent.go_to(ids[ids.index(where.place) - 1])

    def lap_share(self) -> float:
        """Roughly how far round it has come since it could first follow."""
        start = self.log.moments[(self._tour_start or 0) - 1]
        return min(1.0, abs(self.simulator.heading - start.heading) / (1.5 * TAU))
