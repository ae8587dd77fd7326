"""The dynamic action model: what turning does while an open-loop path runs (section 5.3.2)."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.control.static import anatomy_of
from ssh_bootstrap.core.models import Correction, DynamicModel, Knowledge
from ssh_bootstrap.core.numeric import Floats, bearings_of, wrap
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.features.language import FeatureTree, Generator, Trace
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.correlator import Correlator
from ssh_bootstrap.paper.schedule import between
from ssh_bootstrap.paper.static import nearest_context

OPEN_LOOP = {"open-loop+": 1, "open-loop-": -1}  # the actions, with their directions
NEAR_CONTEXT = np.radians(20.0)  # a perturbed path soon leaves its own context for the next
MIN_WINDOWS = 5  # the points overlap, so fewer filter lengths of them are one or two paths
CRUISING = 0.9  # a smaller signal of advance is a path slowing to its end


def target_model(constants: Constants) -> DynamicModel:
    """The paper measures an error as a share of the target, so that is also the margin."""
    return DynamicModel(target=constants.target, margin=constants.target)


def filtered(values: Floats, turn: Floats, half: int) -> Floats:
    """(3, windows): turn, first and second derivative, smoothed over 2 * half steps.

    `turn[t]` acts between `values[t]` and `values[t + 1]`.
    """
    before, middle, after = sliding_window_view(values, 2 * half + 1)[:, ::half].T
    # A wide second difference is the second derivative under a triangular filter.
    triangle = half - np.abs(np.arange(2 * half) + 0.5 - half)
    smooth = sliding_window_view(turn, 2 * half) @ triangle / half**2
    return np.array(
        [smooth, (after - before) / (2 * half), (after - 2 * middle + before) / half**2]
    )


def regressor_points(
    experience: Experience,
    knowledge: Knowledge,
    generators: Sequence[Generator],
    constants: Constants,
) -> list[Floats]:
    """For each constant context, (4, points) of turn, direction and the derivatives: figure 17."""
    plant = Plant(knowledge, experience.dimensions.period)
    variable, sides = plant.variable, np.array(plant.variable.constant_contexts)
    tree = FeatureTree(generators, anatomy_of(knowledge, experience.dimensions.n_senses))
    half = experience.dimensions.steps(constants.filter_seconds / 2)
    # The most that the value can change in a step near a constant context. More is a corner.
    jump = plant.speed / plant.top_advance * np.sin(NEAR_CONTEXT)
    points = [np.zeros((4, 0)) for _ in sides]
    for episode in experience.episodes:
        direction = OPEN_LOOP.get(episode.action)
        if not (direction and episode.context):
            continue
        frames = plant.signals.frames(between(experience, episode.started - 1, episode.ended))
        trace = tree.evaluate([variable.feature], frames)[variable.feature]
        values = _followed(trace, episode.context, len(frames.steps))
        if len(values) <= 2 * half:
            continue
        advance, turn = frames.signals[1:, [variable.advance, variable.turn]].T
        steady = (np.abs(advance) > CRUISING) & (np.abs(np.diff(values)) < jump)
        whole = sliding_window_view(steady, 2 * half).all(axis=1)
        found = np.insert(filtered(values, turn, half)[:, whole], 1, direction, axis=0)
        side = nearest_context(np.array([episode.context]), sides)[0]
        points[side] = np.hstack([points[side], found])
    return points


def regressors(points: Floats) -> tuple[Correlator, Correlator]:
    """For the first and the second derivative. Going backward reverses the second (footnote 18)."""
    turn, direction, first, second = points
    return Correlator.of(turn, first), Correlator.of(turn * direction, second)


def fit_dynamic(
    experience: Experience,
    knowledge: Knowledge,
    generators: Sequence[Generator],
    constants: Constants,
) -> DynamicModel:
    corrections = []
    enough = MIN_WINDOWS * experience.dimensions.steps(constants.filter_seconds)
    for points in regressor_points(experience, knowledge, generators, constants):
        first, second = regressors(points)
        best = first if abs(first.correlation) > abs(second.correlation) else second
        if points.shape[1] < enough or not abs(best.correlation) > constants.correlation:
            return DynamicModel(
                confidence=0.0,
                missing="turning has no predictable effect along an open-loop path; the robot "
                "needs straight walls, with room to keep its distance",
            )
        corrections.append(
            Correction(
                order=1 if best is first else 2, gain=best.slope, correlation=best.correlation
            )
        )
    return target_model(constants).but(corrections=corrections)


def _followed(trace: Trace, context: list[float], length: int) -> Floats:
    """The value, frame by frame, of the track that began in a context; NaN away from it."""
    assert trace.positions is not None
    values = np.full(length, np.nan)
    if (present := trace.positions[trace.frames == 0]).size:
        own = trace.ids == trace.ids[nearest_context(np.array([context]), present)[0]]
        own &= np.abs(wrap(bearings_of(trace.positions) - bearings_of(context))) < NEAR_CONTEXT
        values[trace.frames[own]] = trace.values[own]
    return values
