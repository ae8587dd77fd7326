"""Regresses the motion of an image on the commands (in place of sections 3.1 to 3.3).

The effect of a command is linear, so every sample counts and none need be repeated.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Bools, Floats, Ints, robust_weights
from ssh_bootstrap.core.samples import Dimensions, Experience
from ssh_bootstrap.sensorimotor.flow import Flow
from ssh_bootstrap.sensorimotor.signals import taking_effect

# Seconds; rounds of reweighting; and the least number of gaps that a turning window should cross.
WINDOWS = ((0.2, 3, 0), (0.4, 3, 1), (0.8, 3, 2))
LONGEST_SECONDS = 1.6
MAX_PAIRS = 900
MIN_PAIRS = 40
MAX_LAG_SECONDS = 0.6
INERTIA_SECONDS = (0.1, 0.2, 0.35)
DAMPING = 0.02
FOLDS = 10
TRIAL_SECONDS = 0.8


class Motion(NamedTuple):
    """A motion is (rotation, translation along each axis of the image), per step."""

    effect: Floats  # (3, n_motors): the motion for each motor
    replicas: Floats  # (FOLDS, 3, n_motors): the same, each without one fold of the data
    response: Floats
    trials: int  # the distinct commands under which something was seen


def regress_motion(
    flow: Flow, experience: Experience, guess: Motion | None = None
) -> Iterator[Motion]:
    """A fit over short windows, then fits over longer ones, each started from the one before.

    A short window keeps the motion linear; a long one lifts it out of the noise. Nothing is
    yielded if the array has shown too little. A guess takes the place of the first fit.
    """
    dimensions = experience.dimensions
    responses = _responses(dimensions)
    totals = np.array([np.cumsum(taking_effect(experience.applied, r), axis=0) for r in responses])
    trials = _trials(experience)
    lost = np.diff(experience.steps, prepend=experience.steps[0]) > 1
    breaks = np.cumsum(_at_an_extreme(flow.image(), experience) | lost)
    best, effect = 0, np.zeros((3, dimensions.n_motors))
    if guess:
        best = [np.array_equal(guess.response, each) for each in responses].index(True)
        effect = guess.effect
    for seconds, rounds, gaps in WINDOWS[1:] if guess else WINDOWS:
        length = dimensions.steps(seconds)
        starts = np.arange(len(experience) - length)
        starts = starts[breaks[starts + length] == breaks[starts]]
        starts = starts[:: -(-len(starts) // MAX_PAIRS) or 1]
        ends = starts + length
        if gaps and flow.gap:
            crossed = totals[best] @ effect[0] / flow.gap
            longest = dimensions.steps(LONGEST_SECONDS)
            stretched = _ends_at_whole_gaps(crossed, starts, ends, gaps, longest)
            ends = np.where(breaks[stretched] == breaks[starts], stretched, ends)
        candidates = totals[:, ends] - totals[:, starts]
        for _ in range(rounds):
            expected = candidates[best] @ effect.T
            pairs, change, basis, spread = flow.compare(starts, ends, expected[:, 0])
            if len(np.unique(pairs)) < MIN_PAIRS:
                return
            bend = _bend(totals[best], effect, starts, ends)
            change = change - np.einsum("ij,ij->i", basis[:, 1:], bend[pairs])
            spread = spread + 0.1 * np.median(np.abs(change)) + 1e-6
            # The effect of translating is known only roughly, and less well while turning.
            doubt = np.hypot(*expected[:, 1:].T) * (0.12 + 0.4 * np.abs(expected[:, 0]))
            spread += doubt[pairs] * np.hypot(*basis[:, 1:].T)
            residual = change - np.einsum("ij,ij->i", basis, expected[pairs])
            weights = robust_weights(residual / spread, 0.05) / spread**2
            information, evidence = _by_pair(pairs, basis, change, weights, len(starts))
            if effect.any():
                trust = _trust(information, evidence, expected)
                information, evidence = (
                    information * trust[:, None, None],
                    evidence * trust[:, None],
                )
                weights = weights * trust[pairs]
            effects, explained = _solve(information, evidence, candidates)
            best = int(explained.argmax())
            effect = effects[best]

            # Effect and array are confounded, so they are corrected together.
            commands = candidates[best][pairs]
            motion = commands @ effect.T
            terms = (basis[:, :, None] * commands[:, None, :]).reshape(len(pairs), -1)
            design = np.hstack([terms, flow.sensitivities(motion)])
            residual = change - np.einsum("ij,ij->i", basis, motion)
            folds = (trials[(starts + ends) // 2] % FOLDS)[pairs]
            steps = _corrections(design, residual, weights, folds, effect.size)
            effects = effect + steps[:, : effect.size].reshape(-1, *effect.shape)
            effect = effects[0]
            flow.adjust(steps[0, effect.size :])
        yield Motion(effect, effects[1:], responses[best], len(np.unique(trials[starts[pairs]])))


def _ends_at_whole_gaps(
    crossed: Floats, starts: Ints, ends: Ints, least: int, longest: int
) -> Ints:
    """The ends, moved where possible so that elements look just where others did at the start.

    Nothing then rests on interpolation, which between few elements is mostly wrong.
    """
    whole = np.maximum(np.round(np.abs(crossed[ends] - crossed[starts])), least)
    later = np.minimum(starts[:, None] + np.arange(1, longest + 1), len(crossed) - 1)
    misses = np.abs(np.abs(crossed[later] - crossed[starts, None]) - whole[:, None])
    nearest = later[np.arange(len(starts)), misses.argmin(axis=1)]
    return np.where(misses.min(axis=1) < 0.2, nearest, ends)


def _corrections(
    design: Floats, residual: Floats, weights: Floats, folds: Ints, free: int
) -> Floats:
    """A Gauss-Newton step from all the data, then one without each fold.

    All but the first `free` unknowns are damped, since some can stand in for others.
    """
    rows = np.column_stack([design, residual]) * np.sqrt(weights)[:, None]
    parts = np.array([(part := rows[folds == fold]).T @ part for fold in range(FOLDS)])
    whole = parts.sum(axis=0)
    sums = np.concatenate([whole[None], whole - parts])
    sizes = np.diag(whole)[:-1]
    damping = np.where(np.arange(len(sizes)) < free, 1e-9, DAMPING) * sizes
    damping[free:] += 1e-4 * np.median(sizes[free:]) if len(sizes) > free else 0.0
    normal = sums[:, :-1, :-1] + np.diag(damping + 1e-12 * sizes.max() + 1e-30)
    return np.asarray(np.linalg.solve(normal, sums[:, :-1, -1:])[..., 0])


def _bend(totals: Floats, effect: Floats, starts: Ints, ends: Ints) -> Floats:
    """(pairs, 2): how a window's translation differs, for having turned on the way."""
    turned, shift = totals @ effect[0], np.diff(totals @ (effect[1] + 1j * effect[2]), prepend=0)
    path = np.cumsum(shift * np.exp(-1j * (turned - np.diff(turned, prepend=0) / 2)))
    bent = (path[ends] - path[starts]) * np.exp(1j * (turned[starts] + turned[ends]) / 2)
    difference = bent - (np.cumsum(shift)[ends] - np.cumsum(shift)[starts])
    return np.column_stack([difference.real, difference.imag])


def _at_an_extreme(array: SensorArray, experience: Experience) -> Bools:
    """The frames with a reading as low, or as high, as any: the robot may be against a wall."""
    values = experience.senses[:, array.channels]
    extreme = np.zeros(len(values), dtype=bool)
    for sign, limit in zip((1, -1), array.limits, strict=True):
        lowest = np.fmin.reduce(sign * values, axis=1)
        least, most = np.nanquantile(lowest, [0.02, 0.98])
        if not 0 <= limit <= 1 or np.mean(lowest < sign * limit) < 0.5:
            there = lowest < least + 0.04 * (most - least)
            # What most frames have is a ray that runs out of range, and no contact.
            extreme |= there & (there.mean() < 0.5)
    return extreme


def _trials(experience: Experience) -> Ints:
    """Numbers the stretches of one command. Their errors are shared, so folds keep them whole."""
    starts = [0]
    for row in (np.flatnonzero(np.diff(experience.applied, axis=0).any(axis=1)) + 1).tolist():
        if row - starts[-1] >= experience.dimensions.steps(TRIAL_SECONDS):
            starts.append(row)
    return np.searchsorted(starts, np.arange(len(experience)), side="right")


def _responses(dimensions: Dimensions) -> list[Floats]:
    """Each pure delay, alone and followed by each first-order lag."""
    shapes = [np.ones(1)]
    for seconds in INERTIA_SECONDS:
        decay = np.exp(-np.arange(dimensions.steps(3 * seconds) + 1) * dimensions.period / seconds)
        shapes.append(decay / decay.sum())
    spacing = dimensions.steps(0.05)
    delays = range(0, dimensions.steps(MAX_LAG_SECONDS) + 1, spacing)
    return [np.append(np.zeros(delay), shape) for delay in delays for shape in shapes]


def _by_pair(
    pairs: Ints, basis: Floats, change: Floats, weights: Floats, count: int
) -> tuple[Floats, Floats]:
    """The normal equations for each pair's own motion: (count, 3, 3) and (count, 3)."""
    columns = [*basis.T, change]
    sums = np.array(
        [
            [np.bincount(pairs, row * column, count) for column in columns]
            for row in basis.T * weights
        ]
    ).transpose(2, 0, 1)
    return sums[:, :, :3], sums[:, :, 3]


def _trust(information: Floats, evidence: Floats, expected: Floats) -> Floats:
    """Low for a pair that moved otherwise than commanded, as when a wall was in the way."""
    pull = evidence - np.einsum("tij,tj->ti", information, expected)
    size = np.trace(information, axis1=1, axis2=2)
    steadied = information + (1e-3 * size + 1e-9)[:, None, None] * np.eye(3)
    surprise = np.einsum("ti,ti->t", pull, np.linalg.solve(steadied, pull[..., None])[..., 0])
    trust = np.zeros(len(size))
    trust[size > 0] = robust_weights(np.sqrt(surprise[size > 0]), 1e-6)
    return trust


def _solve(information: Floats, evidence: Floats, commands: Floats) -> tuple[Floats, Floats]:
    """For each of (k, pairs, motors) accounts of the commands: the best effect, and its merit."""
    accounts, count, motors = commands.shape
    products = (commands[..., :, None] * commands[..., None, :]).reshape(accounts, count, -1)
    blocks = (information.reshape(count, 9).T @ products).reshape(accounts, 3, 3, motors, motors)
    normal = blocks.transpose(0, 1, 3, 2, 4).reshape(accounts, 3 * motors, 3 * motors)
    right = (evidence.T @ commands).reshape(accounts, -1, 1)
    ridge = (1e-10 * np.abs(normal).max() + 1e-30) * np.eye(3 * motors)
    solution = np.linalg.solve(normal + ridge, right)
    return solution.reshape(accounts, 3, motors), (solution * right).sum(axis=(1, 2))
