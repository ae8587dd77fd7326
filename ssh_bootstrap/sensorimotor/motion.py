"""Regresses the motion of an image on the commands (in place of sections 3.1 to 3.3).

The effect of a command is linear, so every sample counts and none need be repeated.
"""

from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.numeric import Floats, Ints, robust_weights
from ssh_bootstrap.core.samples import Dimensions, Experience
from ssh_bootstrap.sensorimotor.flow import RingFlow
from ssh_bootstrap.sensorimotor.signals import taking_effect

ROUNDS = 6
MAX_PAIRS = 1500
MIN_PAIRS = 40
WINDOW_SECONDS = 0.2
MAX_LAG_SECONDS = 0.6
INERTIA_SECONDS = (0.1, 0.2, 0.35)
FOLDS = 10
FOLD_SECONDS = 1.5


class Motion(NamedTuple):
    """A motion is (rotation, translation along each axis of the image), per step."""

    effect: Floats  # (3, n_motors): the motion for each motor
    replicas: Floats  # (FOLDS, 3, n_motors): the same, each without one fold of the data
    response: Floats


def regress_motion(flow: RingFlow, experience: Experience) -> Motion | None:
    """None if the array has shown too little to fit."""
    dimensions = experience.dimensions
    length = dimensions.steps(WINDOW_SECONDS)
    starts = experience.windows(length)
    starts = starts[:: -(-len(starts) // MAX_PAIRS) or 1]
    responses = _responses(dimensions)
    totals = [np.cumsum(taking_effect(experience.applied, r), axis=0) for r in responses]
    candidates = np.array([total[starts + length] - total[starts] for total in totals])

    best = 0
    effect = np.zeros((3, dimensions.n_motors))
    for round_number in range(ROUNDS):
        expected = candidates[best] @ effect.T
        pairs, change, basis = flow.compare(starts, length, expected[:, 0])
        if len(np.unique(pairs)) < MIN_PAIRS:
            return None
        # Interpolation errs in proportion to the slope.
        spread = flow.noise + 0.02 * (flow.roughness + np.median(flow.roughness)) + 1e-6
        residual = change - np.einsum("ij,ij->i", basis, expected[pairs])
        weights = robust_weights(residual / spread, 0.05) / spread**2
        information, evidence = _by_pair(pairs, basis, change, weights, len(starts))
        if round_number:
            trust = _trust(information, evidence, expected)
            information, evidence = information * trust[:, None, None], evidence * trust[:, None]
            weights = weights * trust[pairs]
        fits = [_solve(information, evidence, commands) for commands in candidates]
        best = int(np.argmax([explained for _, explained in fits]))
        effect = fits[best][0]
        if round_number < ROUNDS - 1:
            flow.refine(change, (candidates[best] @ effect.T)[pairs], weights)

    folds = starts // dimensions.steps(FOLD_SECONDS) % FOLDS
    kept = [folds != fold for fold in range(FOLDS)]
    replicas = [_solve(information[k], evidence[k], candidates[best][k])[0] for k in kept]
    return Motion(effect, np.array(replicas), responses[best])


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


def _solve(information: Floats, evidence: Floats, commands: Floats) -> tuple[Floats, float]:
    """The effect matrix that best explains all pairs, and how much it explains."""
    count, motors = commands.shape
    products = (commands[:, :, None] * commands[:, None, :]).reshape(count, -1)
    blocks = (information.reshape(count, 9).T @ products).reshape(3, 3, motors, motors)
    normal = blocks.transpose(0, 2, 1, 3).reshape(3 * motors, 3 * motors)
    right = (evidence.T @ commands).ravel()
    ridge = (1e-10 * np.trace(normal) + 1e-30) * np.eye(len(normal))
    solution = np.linalg.solve(normal + ridge, right)
    return solution.reshape(3, motors), float(solution @ right)
