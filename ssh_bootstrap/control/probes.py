"""Behaviours that are experiments: they move the robot in order to find something out."""

from ssh_bootstrap.control.behaviors import ModelledBehavior, same_track
from ssh_bootstrap.control.laws import Drive, facing, turn_by
from ssh_bootstrap.core.numeric import TAU, wrap
from ssh_bootstrap.core.samples import Features, Track

PROBE, SELF_TEST = "probe", "self-test"


class Probe(ModelledBehavior):
    """Creep toward the nearest track until it comes no nearer, to find where the variable ends."""

    label = "home"
    SPEED = 0.6
    STALL_SECONDS = 0.8

    def app(self, now: Features) -> float:
        return float(bool(now.tracks))

    def init(self, now: Features) -> None:
        super().init(now)
        self._held = self.plant.nearest(now)
        self._best = self._held
        self._pushed = 0.0  # steps of full advance since it last came nearer

    def drive(self, now: Features) -> Drive:
        assert self._held
        angle = self.plant.off(self._held, self.plant.ahead)
        advance = self.SPEED * facing(angle)
        # A context that will not settle ahead, given time to turn, has run out of slope.
        overdue = now.sample.step - self.started > TAU / abs(self.plant.spin)
        self._pushed += max(advance, overdue * self.SPEED / 4)
        return advance, turn_by(self.plant, angle)

    def done(self, now: Features) -> bool:
        plant = self.plant
        held = same_track(now, self._held) or plant.nearest(now)
        assert self._best
        stall = self.SPEED * plant.steps(self.STALL_SECONDS)
        # A wall holds the value still. A passer-by who walks off does not.
        noise = 2 * plant.noise / plant.ruler.gain(self._best.value)
        gained = self._distance(self._best) - self._distance(held) if held else 0.0
        if held and not -0.5 * stall * plant.speed - noise < gained < 0.25 * stall * plant.speed:
            self._best, self._pushed = held, 0.0
        self._held = held or self._held
        if self._pushed > stall + self.SPEED * len(plant.signals.model.response):
            self.track = self._best
        return self.track is not None or super().done(now)

    def _distance(self, track: Track) -> float:
        return self.plant.polarity * self.plant.ruler.distance(track.value)


class SelfTest(ModelledBehavior):
    """Turn more than half way round and back. Each way, step from the nearest thing and back."""

    label = "turn"
    SWEEP = 0.55 * TAU
    NUDGE_SECONDS = 0.6

    def app(self, now: Features) -> float:
        return 0.0  # it is run on suspicion, never by choice

    def init(self, now: Features) -> None:
        super().init(now)
        turns = max(1, round(self.SWEEP / abs(self.plant.spin)))
        self._plan = [(0.0, -1.0)] * turns + [(0.0, 1.0)] * turns  # the next is last
        if not self.plant.solid:
            self._plan = [(0.0, 0.0)]  # the monitor could make nothing of it
        self._nudged_in = 0.0  # the direction of turn during which it last stepped

    def drive(self, now: Features) -> Drive:
        plant = self.plant
        nearest, sweep = plant.nearest(now), self._plan[-1][1]
        due = sweep not in (0.0, self._nudged_in)
        # A line through the robot, so that either end of it will do.
        if nearest and due and abs(wrap(2 * plant.off(nearest, plant.ahead))) < 0.8:
            away = -1 if plant.closing(nearest) > 0 else 1
            steps = max(1, round(plant.steps(self.NUDGE_SECONDS)))
            if self.room(now, away) + plant.margin / 2 / plant.speed > steps:
                self._plan += [(-away, 0.0)] * steps + [(away, 0.0)] * steps
                self._nudged_in = sweep
        return self._plan.pop()

    def done(self, now: Features) -> bool:
        return not self._plan
