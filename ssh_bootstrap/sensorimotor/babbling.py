"""Random commands that linger where the senses are lively."""

from collections import deque

import numpy as np

from ssh_bootstrap.core.models import Primitive
from ssh_bootstrap.core.numeric import Floats, bridge_gaps
from ssh_bootstrap.core.samples import Dimensions

SHORT_SECONDS = (0.8, 1.8)
LONG_SECONDS = (4.0, 7.0)
UNDO_SECONDS = 1.5
SEARCH_SECONDS = 5.0
PATIENCE = 2  # searches; after so many in vain it sets out in a straight line
JOURNEY_SECONDS = 20.0
LOOK_SECONDS = 1.0
LIVELY_SHARE = 0.15  # of all channels
RICH_SHARE = 0.35  # of the most that have lately been lively at once
FORGET_SECONDS = 15.0
AIMED = 0.75
JITTER = 0.06


class Babbler:
    """Holds each random command for a second or two.

    A command under which the senses fall quiet is undone. While they stay quiet, commands are
    held longer, since only a long straight run will reach anything. A share `circling` of the
    others is held longer too: most commands drive a circle, which shows every sensor the same.
    """

    def __init__(self, dimensions: Dimensions, rng: np.random.Generator, circling: float) -> None:
        self._dimensions, self._rng, self._circling = dimensions, rng, circling
        self._look = max(6, dimensions.steps(LOOK_SECONDS))
        self._recent: deque[Floats] = deque(maxlen=self._look)
        self._command: Floats = np.zeros(dimensions.n_motors)
        self._held = self._hold = 0
        self._mode = "search"
        self._richest = 0.0
        self._searches = 0  # in a row
        self._aims: list[list[float]] = []

    def favour(self, primitives: list[Primitive]) -> None:
        """Try these more often than other commands, and the first translation most."""
        translations = [each for each in primitives if each.kind == "translate"]
        self._aims = [each.vector for each in primitives + translations[:1]]

    def __call__(self, sense: Floats) -> Floats:
        self._recent.append(sense)
        over = self._held >= self._hold
        if over or (self._held >= self._look and self._held % (self._look // 2) == 0):
            lively, jumped = self._stir()
            if self._mode == "play" and not lively:
                self._begin("undo", -self._command, UNDO_SECONDS)
            elif lively and (over or self._mode == "search"):
                self._play()
            # A jump in an otherwise quiet world means that this command turns on the spot.
            elif over or (jumped and self._mode == "search"):
                self._search()
        self._held += 1
        return self._command

    def _search(self) -> None:
        self._searches += 1
        if self._aims and self._searches > PATIENCE:
            ahead = self._rng.choice([-1.0, 1.0]) * np.array(self._aims[-1])
            self._begin("search", ahead / np.abs(ahead).max(), JOURNEY_SECONDS)
            self._searches = PATIENCE - 1  # so that the next is in another direction
        else:
            self._begin("search", self._direction(), SEARCH_SECONDS)

    def _play(self) -> None:
        rng, self._searches = self._rng, 0
        if rng.uniform() < self._circling:
            self._begin("play", self._direction(), rng.uniform(*LONG_SECONDS))
        else:
            command = rng.uniform(0.6, 1.0) * self._direction()
            self._begin("play", command, rng.uniform(*SHORT_SECONDS))

    def _begin(self, mode: str, command: Floats, seconds: float) -> None:
        self._mode, self._command = mode, command
        self._held, self._hold = 0, self._dimensions.steps(seconds)

    def _direction(self) -> Floats:
        rng = self._rng
        direction = rng.normal(size=self._dimensions.n_motors)
        if self._aims and rng.uniform() < AIMED:
            aim = np.array(self._aims[rng.integers(len(self._aims))])
            direction = rng.choice([-1.0, 1.0]) * aim + JITTER * direction
        return np.asarray(direction / np.abs(direction).max())

    def _stir(self) -> tuple[bool, bool]:
        """Whether many channels have lately changed, and whether any has jumped."""
        if len(self._recent) < self._look:
            return False, False
        values = bridge_gaps(np.array(self._recent).T).T
        changes = (values[1:] - values[:-1]) ** 2
        span = values.max(axis=0) - values.min(axis=0)
        jumped = (changes.max(axis=0) > (0.95 * span) ** 2) & (span > 0.9)
        variance = ((values - values.sum(axis=0) / len(values)) ** 2).sum(axis=0) / len(values)
        # White noise has steps of twice its variance.
        smooth = changes.sum(axis=0) / len(changes) < 0.7 * variance - 1e-12
        count = np.count_nonzero(smooth & ~jumped)
        fading = 1.0 - LOOK_SECONDS / 2 / FORGET_SECONDS
        self._richest = max(fading * self._richest, float(count))
        enough = max(3, LIVELY_SHARE * len(span), RICH_SHARE * self._richest)
        return bool(count >= enough), bool(jumped.any())
