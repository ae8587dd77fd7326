"""Regresses the motion of an image on the commands (in place of sections 3.1 to 3.3).

The effect of a command is linear, so every sample counts and none need be repeated.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import Floats, Ints, median, robust_weights
from ssh_bootstrap.sensorimotor.flow import Comparison, Flow
from ssh_bootstrap.sensorimotor.windows import FOLDS, Pairs, Window, Windows

WINDOWS = (Window(0.2, 0, 300), Window(0.4, 1, 900), Window(0.8, 2, 900), Window(1.6, 3, 900))
ROUNDS = 3  # of reweighting
REACH = 1.4  # gaps; what a window can measure beyond those that it must cross
MIN_PAIRS = 40
DAMPING = 0.02


class Motion(NamedTuple):
    """A motion is (rotation, translation along each axis of the image), per step."""

    effect: Floats  # (3, n_motors): the motion for each motor
    replicas: Floats  # (FOLDS, 3, n_motors): the same, each without one fold of the data
    response: int  # its row in `Windows.responses`
    trials: int  # the distinct commands under which something was seen
    bridging: bool  # its windows were long enough to measure the widest gap


def regress_motion(flow: Flow, windows: Windows, guess: Motion | None = None) -> Iterator[Motion]:
    """A fit over short windows, then fits over longer ones, each started from the one before.

    A short window keeps the motion linear; a long one lifts it out of the noise. Nothing is
    yielded if the array has shown too little. A guess takes the place of the first fit.
    """
    effect = guess.effect if guess else np.zeros((3, windows.totals.shape[1]))
    response = guess.response if guess else 0
    for window in WINDOWS[1:] if guess else WINDOWS:
        turned = effect[0] @ windows.totals[response]
        pairs = windows.pairs(window, turned / flow.gap if window.gaps and flow.gap else None)
        for left in reversed(range(ROUNDS)):
            expected = effect @ pairs.commands[response]
            seen = flow.compare(pairs.starts, pairs.ends, expected[0])
            used = np.flatnonzero(np.bincount(seen.pairs))
            if len(used) < MIN_PAIRS:
                return
            bend = _bend(effect @ windows.totals[response], pairs).take(seen.pairs, axis=1)
            seen = seen._replace(change=seen.change - (seen.basis[1:] * bend).sum(axis=0))
            weights, information, evidence = _weigh(seen, used, expected)
            effect, response = _best_account(information, evidence, pairs.commands[..., used])

            # Effect and array are confounded, so they are corrected together.
            commands = pairs.commands[response].take(seen.pairs, axis=1)
            motion = effect @ commands
            terms = (seen.basis[:, None] * commands).reshape(effect.size, -1)
            residual = seen.change - (seen.basis * motion).sum(axis=0)
            rows = np.concatenate([terms, *flow.sensitivities(motion), residual[None]])
            rows *= np.sqrt(weights)
            folds = None if left else pairs.folds[seen.pairs]
            steps = _corrections(rows, folds, effect.size, DAMPING + flow.damping(window.gaps))
            effects = effect + steps[:, : effect.size].reshape(-1, *effect.shape)
            effect = effects[0]
            flow.adjust(steps[0, effect.size :])
        trials = len(set(windows.trials[pairs.starts[used]].tolist()))
        bridging = window is WINDOWS[-1] or flow.widest <= window.gaps + REACH
        yield Motion(effect, effects[1:], response, trials, bridging)


def _bend(totals: Floats, pairs: Pairs) -> Floats:
    """(2, pairs): how a window's translation differs, for having turned on the way."""
    turned, straight = totals[0], totals[1] + 1j * totals[2]
    steps = (straight[1:] - straight[:-1]) * np.exp(-0.5j * (turned[1:] + turned[:-1]))
    path = np.concatenate([[0.0], steps.cumsum()])
    starts, ends = pairs.starts, pairs.ends
    bent = (path[ends] - path[starts]) * np.exp(0.5j * (turned[starts] + turned[ends]))
    difference = bent - (straight[ends] - straight[starts])
    return np.array([difference.real, difference.imag])


def _weigh(seen: Comparison, used: Ints, expected: Floats) -> tuple[Floats, Floats, Floats]:
    """Each point's weight, and the normal equations for each used pair's own motion.

    Those are (3, 3, used) and (3, used).
    """
    pairs, change, basis, spread = seen
    # The effect of translating is known only roughly, and less well while turning.
    doubt = np.hypot(*expected[1:]) * (0.12 + 0.4 * np.abs(expected[0]))
    spread = spread + (0.1 * median(np.abs(change)) + 1e-6)
    spread += doubt[pairs] * np.sqrt(basis[1] ** 2 + basis[2] ** 2)
    residual = change - (basis * expected.take(pairs, axis=1)).sum(axis=0)
    weights = robust_weights(residual / spread, 0.05) / spread**2
    products = (basis * weights)[:, None] * np.concatenate([basis, change[None]])
    sums = np.add.reduceat(products, np.searchsorted(pairs, used), axis=2)
    if expected.any():
        trust = np.zeros(expected.shape[1])
        trust[used] = _trust(sums[:, :3], sums[:, 3], expected[:, used])
        sums, weights = sums * trust[used], weights * trust[pairs]
    return weights, sums[:, :3], sums[:, 3]


def _trust(information: Floats, evidence: Floats, expected: Floats) -> Floats:
    """Low for a pair that moved otherwise than commanded, as when a wall was in the way."""
    pull = (evidence - (information * expected).sum(axis=1)).T
    steadied = information.T + (1e-3 * np.trace(information) + 1e-9)[:, None, None] * np.eye(3)
    surprise = np.einsum("ti,ti->t", pull, np.linalg.solve(steadied, pull[..., None])[..., 0])
    return robust_weights(np.sqrt(surprise), 1e-6)


def _best_account(information: Floats, evidence: Floats, commands: Floats) -> tuple[Floats, int]:
    """Of (k, motors, pairs) accounts of the commands, that which explains most, and its effect."""
    accounts, motors, count = commands.shape
    products = (commands[:, :, None] * commands[:, None]).reshape(-1, count)
    blocks = (products @ information.reshape(9, count).T).reshape(accounts, motors, motors, 3, 3)
    normal = blocks.transpose(0, 3, 1, 4, 2).reshape(accounts, 3 * motors, 3 * motors)
    right = (evidence @ commands.transpose(0, 2, 1)).reshape(accounts, -1, 1)
    ridge = (1e-10 * np.abs(normal).max() + 1e-30) * np.eye(3 * motors)
    solution = np.linalg.solve(normal + ridge, right)
    best = int((solution * right).sum(axis=(1, 2)).argmax())
    return solution[best].reshape(3, motors), best


def _corrections(rows: Floats, folds: Ints | None, free: int, damping: Floats | float) -> Floats:
    """A Gauss-Newton step from all the points, then one without each fold, if they are given.

    There is a weighted row for each unknown, and a last one of residuals. All but the first `free`
    unknowns are damped, since some can stand in for others.
    """
    if folds is None:
        sums = (rows @ rows.T)[None]
    else:
        bounds = pairwise(np.searchsorted(folds, np.arange(FOLDS + 1)))
        parts = np.array([(part := rows[:, start:end]) @ part.T for start, end in bounds])
        whole = parts.sum(axis=0, keepdims=True)
        sums = np.concatenate([whole, whole - parts])
    sizes = sums[0].diagonal()[:-1]
    ridge = np.append(1e-9 * sizes[:free], damping * sizes[free:] + 1e-4 * median(sizes[free:]))
    normal = sums[:, :-1, :-1] + np.diag(ridge + 1e-12 * sizes.max() + 1e-30)
    return np.asarray(np.linalg.solve(normal, sums[:, :-1, -1:])[..., 0])
