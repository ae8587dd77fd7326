"""Two ways to bring the senses as near to a prototype as they will come."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.causal.states import States
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.soda.body import Body, Routine

MAX_STRIDES = 20
WORTHWHILE = 0.01  # the share of the distance that a stride must remove


class Hill(NamedTuple):
    states: States
    unit: int
    slopes: Floats  # (primitives, senses)

    def distance(self, sense: Floats) -> float:
        return float(np.linalg.norm(self.states.offset(sense, self.unit)))


Climb = Callable[[Body, Hill, Floats], Routine]


def by_sampling(body: Body, hill: Hill, sense: Floats) -> Routine:
    """As published: try a stride in every direction, and take the best, until none helps."""
    moves = list(body.moves.values())
    for _ in range(MAX_STRIDES):
        here, tried = hill.distance(sense), []
        for move in moves:
            sense = yield from body.step(move, sense)
            tried.append(hill.distance(sense))
            sense = yield from body.step(-move, sense)
        if min(tried) > (1 - WORTHWHILE) * here:
            break
        sense = yield from body.step(moves[int(np.argmin(tried))], sense)
    return sense


def by_model(body: Body, hill: Hill, sense: Floats) -> Routine:
    """Gauss-Newton on the learned slopes, in all primitives at once.

    The senses have the last word: a stride that leads away is taken back.
    """
    effects = hill.slopes * hill.states.weights * body.top[:, None] * body.stride
    solve = np.linalg.pinv(effects)
    for _ in range(MAX_STRIDES):
        offset, here = hill.states.offset(sense, hill.unit), hill.distance(sense)
        move = (offset @ solve).clip(-1.0, 1.0)
        move /= max(1.0, np.abs(move).sum())  # the motors may not manage two at top speed
        if np.linalg.norm(offset - move @ effects) >= (1 - WORTHWHILE / 4) * here:
            break
        sense = yield from body.step(move, sense)
        if hill.distance(sense) > here:
            return (yield from body.step(-move, sense))
        if hill.distance(sense) > (1 - WORTHWHILE / 4) * here:
            break
    return sense


CLIMBS: dict[str, Climb] = {"model": by_model, "sampling": by_sampling}
