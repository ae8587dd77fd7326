"""The guard's own experiment, which finds what it will not take on trust.

It twitches the wheels to find their signs, turns once on the spot to tell its body from the room,
and nudges a few centimetres and back to see which way it goes.
"""

import itertools
import math
from collections.abc import Generator, Sequence

import numpy as np

from ssh_bootstrap.core.numeric import TAU, Floats
from ssh_bootstrap.robot.driver import Driver
from ssh_bootstrap.robot.evidence import Nudges, body_bins, handedness
from ssh_bootstrap.robot.lookout import RAYS, Lookout, Mounting

NUDGE_METRES = (0.015, 0.08)  # with no room to spare, and at most
SETTLE_SECONDS = 0.5
LOOKS = 2  # scans averaged at each stop
MAX_HEADINGS = 12
TURN = np.array([0.0, 0.0, 1.0])

NO_DIRECTION = (
    "the guard cannot see which way the robot goes; check that the motors are on and that ranges "
    "are listed in order, and start within sight of a wall, with nobody moving nearby"
)

# Yields the velocity that it wants, and is sent the one that was in force and for how long.
Steps = Generator[Floats, tuple[Floats, float], None]


class SurveyError(Exception):
    """The guard cannot tell how the robot moves. The message says what the user can do."""


class Survey:
    def __init__(self, driver: Driver, lookouts: Sequence[Lookout]) -> None:
        self._base, self._limits, self._lookouts = driver.base, driver.limits, lookouts
        self.signs = np.ones(len(driver.base.mixer()))  # by which each output is multiplied
        self._images: list[Floats] = []  # each lookout's, at the last stop
        self._gone = 0.0  # in the last move

    def run(self) -> Steps:
        for lookout in self._lookouts:
            lookout.forget()
        yield from self._look()
        if self._base.wheels:
            yield from self._find_signs()
        hands: list[float] = []
        yield from self._spin(hands)

        axes = self._base.axes[:-1]
        trials = [[Nudges() for _ in axes] for _ in self._lookouts]
        for heading in range(MAX_HEADINGS):
            for place, axis in enumerate(axes):
                yield from self._nudge(np.eye(3)[axis], [row[place] for row in trials])
            # The shape of the room biases a nudge one way, and one at right angles the other way.
            if heading % 2 and all(t.direction() or not t.rays for row in trials for t in row):
                break
            yield from self._move(TURN, TAU / 4 if heading % 2 == 0 else TAU / 6)
            yield from self._look()

        for lookout, hand, row in zip(self._lookouts, hands, trials, strict=True):
            if all(directions := [t.direction() for t in row]):
                lookout.mounting = Mounting(directions[0], directions[-1], hand)
            elif lookout.nearest() < lookout.clearance + NUDGE_METRES[1]:
                raise SurveyError(NO_DIRECTION)
        if not any(lookout.mounting or lookout.covers(TURN) for lookout in self._lookouts):
            raise SurveyError(NO_DIRECTION)
        if any(row[0].rays for row in trials) and not any(o.mounting for o in self._lookouts):
            raise SurveyError(NO_DIRECTION)

    def _find_signs(self) -> Steps:
        """Of all the ways to sign the wheels, the one that turns stirs the readings by far most."""
        mixer = self._base.mixer()
        lever = np.abs(mixer[:, 2]).max() / np.abs(mixer[:, :2]).max()
        patterns = [np.array([1.0, *p]) for p in itertools.product((1, -1), repeat=len(mixer) - 1)]
        stirs = np.zeros(len(patterns))
        for attempt in range(3):
            metres = self._spare(1 + attempt)
            for number, self.signs in enumerate(patterns):
                for way in (1, -1):
                    before = np.concatenate(self._images)
                    yield from self._move(way * TURN, metres / lever)
                    yield from self._look()
                    change = np.abs(np.concatenate(self._images) - before)
                    change = change[np.isfinite(change)]
                    stirs[number] += change.clip(max=10 * metres).sum() / max(len(change), 1)
            second, first = np.sort(stirs)[-2:]
            if first > (1.5 if len(mixer) == 2 else 1.15) * second + 0.2 * metres:
                self.signs = patterns[int(stirs.argmax())]
                return
        raise SurveyError(
            "the guard cannot tell which way each wheel turns; check that the motors are on, and "
            "start a metre or so from a wall"
        )

    def _spin(self, hands: list[float]) -> Steps:
        films: list[dict[int, tuple[float, Floats]]] = [{} for _ in self._lookouts]
        turning = self._move(TURN, 1.05 * TAU)
        wanted = next(turning)
        while True:
            news = yield wanted
            for film, lookout in zip(films, self._lookouts, strict=True):
                film.setdefault(lookout.scans, (self._gone, lookout.image))
            try:
                wanted = turning.send(news)
            except StopIteration:
                break
        for film, lookout in zip(films, self._lookouts, strict=True):
            turned, images = map(np.array, zip(*film.values(), strict=True))
            lookout.body = body_bins(images, lookout.radius)
            images[(images < lookout.radius) & lookout.body] = np.nan
            lookout.in_view = ~np.isnan(images).all(axis=0)
            hands.append(handedness(turned, images))
        yield from self._look()

    def _nudge(self, axis: Floats, trials: Sequence[Nudges]) -> Steps:
        metres, first = self._spare(), 1
        closest = int(np.argmin([o.nearest() - o.radius for o in self._lookouts]))
        if trials[closest].rays and np.isfinite(self._images[closest]).any():
            ray = RAYS[np.nanargmin(self._images[closest])]
            first = -1 if (trials[closest].fit()[0] / ray).real > 0 else 1
        for way in (first, -first):
            before = self._images
            yield from self._move(way * axis, metres)
            yield from self._look()
            for trial, old, new in zip(trials, before, self._images, strict=True):
                trial.add(old, new, way * self._gone)

    def _spare(self, boldness: int = 1) -> float:
        """How far it may go without knowing which way."""
        least, most = NUDGE_METRES
        room = min(lookout.nearest() - lookout.radius for lookout in self._lookouts)
        return float(np.clip(room / 2, least * (1 + boldness) / 2, most))

    def _move(self, axis: Floats, amount: float) -> Steps:
        limits = self._limits
        top = limits.turn if axis[2] else limits.speed
        braking = limits.turn_acceleration if axis[2] else limits.acceleration
        self._gone, speed = 0.0, 0.0
        while self._gone < 0.97 * amount:
            velocity, seconds = yield speed * axis
            self._gone += float(velocity @ axis) * seconds
            left = max(amount - self._gone, 0.0)
            # The fastest from which it can still stop there, having gone on for as long again.
            lapse = braking * seconds
            speed = min(top, math.sqrt(lapse**2 + 2 * braking * left) - lapse / 2)
            speed = min(speed, left / max(seconds, 1e-3))

    def _look(self) -> Steps:
        """Come to rest, and average a few fresh scans."""
        waited, still = 0.0, np.zeros(3)
        while waited < SETTLE_SECONDS:
            velocity, seconds = yield still
            waited = 0.0 if velocity.any() else waited + seconds
        stale = [lookout.scans for lookout in self._lookouts]
        films: list[dict[int, Floats]] = [{} for _ in self._lookouts]
        while min(map(len, films)) < LOOKS:
            yield still
            for film, lookout, old in zip(films, self._lookouts, stale, strict=True):
                if lookout.scans > old:
                    film[lookout.scans] = lookout.image
        means = (np.mean(list(film.values()), axis=0) for film in films)
        self._images = [np.where(np.isfinite(mean), mean, np.nan) for mean in means]
