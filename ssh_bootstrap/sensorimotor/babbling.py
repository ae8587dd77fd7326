"""Random commands that linger where the senses are lively."""

import numpy as np

from ssh_bootstrap.core.numeric import Floats, bridge_gaps
from ssh_bootstrap.core.samples import Dimensions

HOLD_SECONDS = (0.8, 2.0)
SEARCH_SECONDS = 5.0
LOOK_SECONDS = 1.0
LIVELY_SHARE = 0.15


class Babbler:
    """Holds each random command for a second or two.

    A command after which the senses fall quiet is undone. While they stay quiet, commands are
    held longer, since only a long straight run will reach anything.
    """

    def __init__(self, dimensions: Dimensions, rng: np.random.Generator) -> None:
        self._dimensions, self._rng = dimensions, rng
        self._look = max(6, dimensions.steps(LOOK_SECONDS))
        self._command = np.zeros(dimensions.n_motors)
        self._recent: list[Floats] = []
        self._held = self._hold = 0
        self._searching = True
        self._undoing = False

    def __call__(self, sense: Floats) -> Floats:
        self._recent = [*self._recent[1 - self._look :], sense]
        if self._held >= self._hold or (self._searching and self._search_is_over()):
            self._choose()
        self._held += 1
        return self._command

    def _choose(self) -> None:
        lively, _ = self._stir()
        self._undoing = not (lively or self._searching or self._undoing)
        self._searching = not (lively or self._undoing)
        if self._undoing:
            self._command = -self._command
        else:
            direction = self._rng.normal(size=self._dimensions.n_motors)
            strength = 1.0 if self._searching else self._rng.uniform(0.5, 1.0)
            self._command = strength * direction / np.abs(direction).max()
            seconds = SEARCH_SECONDS if self._searching else self._rng.uniform(*HOLD_SECONDS)
            self._hold = self._dimensions.steps(seconds)
        self._held = 0

    def _search_is_over(self) -> bool:
        # A jump in an otherwise quiet world means that this command turns on the spot.
        return self._held >= self._look and self._held % 3 == 0 and any(self._stir())

    def _stir(self) -> tuple[bool, bool]:
        """Whether many channels have lately changed smoothly, and whether any has jumped."""
        if len(self._recent) < self._look:
            return False, False
        values = np.nan_to_num(bridge_gaps(np.array(self._recent).T))
        changes = np.abs(np.diff(values))
        span = np.ptp(values, axis=1)
        jumped = (changes.max(axis=1) > 0.8 * span) & (span > 0.7)
        smooth = (changes**2).mean(axis=1) < 0.6 * values.var(axis=1) - 1e-12
        lively = np.count_nonzero(smooth & ~jumped) >= max(3, LIVELY_SHARE * len(values))
        return bool(lively), bool(jumped.any())
