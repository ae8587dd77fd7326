"""Runs the motor stage, for sensors too sparse to match scan to scan or with no declared angles."""

from dataclasses import replace

import numpy as np

from ssh_bootstrap.core.models import Knowledge, MotorModel, Primitive, SensorArray, SensoryModel
from ssh_bootstrap.core.numeric import TAU, Floats, bearings_of, on_circle, wrap
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.inspection.dead_band import dead_bands_by_change
from ssh_bootstrap.inspection.findings import Driving, Effect, Estimate, Lack
from ssh_bootstrap.inspection.recording import TWIST, Commands
from ssh_bootstrap.inspection.response import DELAYS, Totals
from ssh_bootstrap.inspection.senses import Senses, as_experience, halves, period_of
from ssh_bootstrap.sensorimotor.primitives import fit_primitives
from ssh_bootstrap.sensorimotor.windows import MAX_LAG_SECONDS

MAX_ROWS = 6000
MAX_READINGS = 800_000
# Seconds by which commands are held back, since the stage itself looks for only a short lag.
HEAD_STARTS = (0.0, 0.5, 1.0)
PURE = 0.9  # the cosine within which a primitive must be the axis that a Twist names
MIN_FOR_HEADING = 20  # channels
HEADING_ERROR = np.radians(3.0)


def study_motors(senses: Senses, commands: Commands) -> Driving:
    used = np.flatnonzero(np.nan_to_num(commands.values).any(axis=0))
    if not len(used):
        return Driving.lacking(Lack.DRIVING)
    if not senses.layouts:
        return Driving.lacking(Lack.LAYOUT)
    arrays, declared = [layout.array for layout in senses.layouts], senses.source.angles
    lack = Lack.ANGLES
    if declared is None or not senses.source.scans or commands.motors != TWIST:
        declared = None
    elif all(layout.as_declared for layout in senses.layouts):
        arrays = [_as_declared(array, declared) for array in arrays]
    else:
        declared, lack = None, Lack.ORDER
    knowledge = Knowledge(SensoryModel(arrays=arrays))

    rows = min(MAX_ROWS, MAX_READINGS // senses.values.shape[1])
    times, values = senses.source.times[:rows], senses.values[:rows]
    period, totals = period_of(times), Totals(commands, np.inf)
    sizes = np.nanmax(np.abs(commands.values[:, used]), axis=0)
    for head_start in HEAD_STARTS:
        # One step early: a table may hold a command beside its effect, or beside what prompted it.
        shift = head_start - period
        applied = totals.mean(times - shift - period, times - shift)[:, used] / sizes
        experience = as_experience(times, values, applied.round(3))
        model = fit_primitives(experience, knowledge)
        lag = period * float(np.arange(len(model.response)) @ model.response)
        if model.settled and lag < MAX_LAG_SECONDS and not _rhythmic(experience):
            break
    else:
        bands = dead_bands_by_change(senses, commands, MAX_LAG_SECONDS)
        return replace(Driving.lacking(Lack.VARIETY), dead_bands=bands or Lack.SLOW_COMMANDS)

    assert model.image
    vectors = np.zeros((len(model.primitives), len(commands.motors)))
    vectors[:, used] = np.array([primitive.vector for primitive in model.primitives]) * sizes
    parts = [fit_primitives(half, knowledge) for half in halves(experience)]
    steady = all(_heads_alike(model, part) for part in parts)
    effects = [
        _effect(primitive, vector, model.image if steady else None)
        for primitive, vector in zip(model.primitives, vectors, strict=True)
    ]
    latency = Estimate(max(0.0, lag + shift), period, lag > 0 or not head_start)
    bands = dead_bands_by_change(senses, commands, latency.value)
    driving = Driving(lack, lack, latency, bands or Lack.SLOW_COMMANDS, effects=effects)
    if declared is None:
        return driving
    forward, turn = _against_twist(model, vectors, declared, period)
    # An arc, or a very sparse ring, can leave the heading some degrees out.
    trusted = (
        steady and model.image.shape == "ring" and len(model.image.channels) >= MIN_FOR_HEADING
    )
    return replace(driving, forward=forward if trusted else Lack.VARIETY, turn=turn)


def _as_declared(array: SensorArray, declared: Floats) -> SensorArray:
    """At its declared angles, anticlockwise from the widest gap."""
    channels = np.array(sorted(array.channels, key=lambda channel: declared[channel] % TAU))
    gaps = (declared[channels] - np.roll(declared[channels], 1)) % TAU
    channels = np.roll(channels, -gaps.argmax())
    return array.but(channels=channels.tolist(), positions=on_circle(declared[channels]).tolist())


def _rhythmic(experience: Experience) -> bool:
    """Under a command that swings regularly, half a swing of lag looks like a reversed motor."""
    swings = experience.applied - experience.applied.mean(axis=0)
    lags = range(1, min(len(swings), experience.dimensions.steps(DELAYS[-1])))
    echoes = np.array([(swings[lag:] * swings[:-lag]).mean(axis=0) for lag in lags])
    return bool(np.any(echoes < -0.75 * swings.var(axis=0) - 1e-9))


def _heading(model: MotorModel, along: list[float]) -> float:
    """The bearing in the array that the translation heads for, with the sign of `along`."""
    translation = model.primitives[1]
    sign = np.sign(np.dot(translation.vector, along))
    return float(bearings_of(sign * np.array(translation.heading)))


def _heads_alike(model: MotorModel, part: MotorModel) -> bool:
    """Whether part of the data gives the same heading. One seen only in a corridor is biased."""
    if not (len(part.primitives) == len(model.primitives) == 2 and model.primitives[1].heading):
        return False
    along = model.primitives[1].vector
    return bool(abs(wrap(_heading(part, along) - _heading(model, along))) < HEADING_ERROR)


def _effect(primitive: Primitive, vector: Floats, image: SensorArray | None) -> Effect:
    toward = None
    if primitive.heading and image:
        nearness = np.array(image.positions) @ primitive.heading
        toward = image.channels[nearness.argmax()] if nearness.max() > PURE else None
    return Effect(primitive.kind, (vector / np.linalg.norm(vector)).tolist(), toward)


def _against_twist(
    model: MotorModel, vectors: Floats, declared: Floats, period: float
) -> tuple[Estimate | Lack, Estimate | Lack]:
    assert model.image
    rotation, translation, *sidestep = model.primitives
    # In shares of each axis's range, so that metres and radians do not have to be compared.
    if abs(rotation.vector[-1]) < PURE or not vectors[0, 2]:
        return Lack.OBEDIENCE, Lack.OBEDIENCE
    # The image goes round the other way from the robot.
    turn = Estimate(-rotation.spin / period / vectors[0, 2], 0.1, True)
    if (
        sidestep
        or not translation.heading
        or abs(translation.vector[0]) < PURE
        or not vectors[1, 0]
    ):
        return Lack.STRAIGHT_RUNS, turn
    heading = _heading(model, np.sign(vectors[1, 0]) * np.array(translation.vector))
    # The stage has respaced the array, which the declared angles undo.
    bearings = bearings_of(model.image.positions)
    offsets = wrap(declared[model.image.channels] - bearings)
    heading += float(np.interp(heading, bearings, offsets, period=TAU))
    return Estimate(wrap(heading), HEADING_ERROR, False), turn
