"""Runs the motor stage, for sensors too sparse to match scan to scan or with no declared angles."""

from dataclasses import replace

import numpy as np

from ssh_bootstrap.core.models import Knowledge, MotorModel, Primitive, SensorArray, SensoryModel
from ssh_bootstrap.core.numeric import Floats, bearings_of, on_circle, wrap
from ssh_bootstrap.inspection.findings import Driving, Effect, Estimate, Lack
from ssh_bootstrap.inspection.recording import TWIST, Commands
from ssh_bootstrap.inspection.response import Totals
from ssh_bootstrap.inspection.senses import Senses, as_experience, period_of
from ssh_bootstrap.sensorimotor.motion import MAX_LAG_SECONDS
from ssh_bootstrap.sensorimotor.primitives import fit_primitives

MAX_ROWS = 6000
# Seconds by which commands are held back, since the stage itself looks for only a short lag.
HEAD_STARTS = (0.0, 0.5, 1.0)
PURE = 0.9  # the cosine within which a primitive must be the axis that a Twist names
HEADING_ERROR = np.radians(3.0)


def study_motors(senses: Senses, commands: Commands) -> Driving:
    used = np.flatnonzero(np.nan_to_num(commands.values).any(axis=0))
    if not len(used):
        return Driving.lacking(Lack.DRIVING)
    if not senses.layouts:
        return Driving.lacking(Lack.LAYOUT)
    times, values = senses.source.times[:MAX_ROWS], senses.values[:MAX_ROWS]
    period, totals = period_of(times), Totals(commands, np.inf)
    sizes = np.nanmax(np.abs(commands.values[:, used]), axis=0)
    declared = senses.source.angles if senses.source.scans else None
    arrays = [layout.array for layout in senses.layouts]
    if declared is not None and all(layout.as_declared for layout in senses.layouts):
        arrays = [
            array.but(positions=on_circle(declared[array.channels]).tolist()) for array in arrays
        ]
    else:
        declared = None

    for head_start in HEAD_STARTS:
        # One step early: a table may hold a command beside its effect, or beside what prompted it.
        shift = head_start - period
        starts, ends = np.append(times[0] - period, times[:-1]) - shift, times - shift
        applied = totals.sent(starts, ends)[:, used] / (period * sizes)
        experience = as_experience(times, values, applied.round(3))
        model = fit_primitives(experience, Knowledge(SensoryModel(arrays=arrays)))
        lag = period * float(np.arange(len(model.response)) @ model.response)
        if model.settled and lag < MAX_LAG_SECONDS:
            break
    else:
        return Driving.lacking(Lack.VARIETY)

    assert model.image
    vectors = np.zeros((len(model.primitives), len(commands.motors)))
    vectors[:, used] = np.array([primitive.vector for primitive in model.primitives]) * sizes
    effects = [
        _effect(primitive, vector, model.image)
        for primitive, vector in zip(model.primitives, vectors, strict=True)
    ]
    latency = Estimate(max(0.0, lag + shift), period, lag > 0 or not head_start)
    driving = Driving(Lack.ANGLES, Lack.ANGLES, latency, Lack.ANGLES, effects=effects)
    if declared is None or commands.motors != TWIST:
        return driving
    forward, turn = _against_twist(model, vectors, declared, period)
    return replace(driving, forward=forward, turn=turn)


def _effect(primitive: Primitive, vector: Floats, image: SensorArray) -> Effect:
    toward = None
    if primitive.heading and image.shape != "grid":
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
    if sidestep or not translation.heading or abs(translation.vector[0]) < PURE:
        return Lack.STRAIGHT_RUNS, turn
    heading = float(bearings_of(np.sign(vectors[1, 0]) * np.array(translation.heading)))
    # The stage has respaced the array, which the declared angles undo.
    bearings = bearings_of(model.image.positions)
    offsets = wrap(declared[model.image.channels] - bearings)
    heading += float(np.interp(heading, bearings, offsets, period=2 * np.pi))
    return Estimate(wrap(heading), HEADING_ERROR, False), turn
