"""The default motor estimator: one primitive action a degree of freedom (section 3.4)."""

from typing import Literal

import numpy as np

from ssh_bootstrap.core.models import Knowledge, MotorModel, Primitive, SensorArray
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.sensorimotor.flow import RingFlow
from ssh_bootstrap.sensorimotor.motion import FOLDS, Motion, regress_motion

PRECISION = np.radians(0.3)  # the standard error at which a primitive is known
SIGNIFICANCE = 12.0  # standard errors by which a motion must differ from none
SECOND_TRANSLATION = 0.25  # of the first; a weaker one is cross-talk


def fit_primitives(experience: Experience, knowledge: Knowledge) -> MotorModel:
    """Fits every array, and keeps the one that shows the motion best."""
    assert knowledge.sensory
    fits = [_fit_array(array, experience) for array in knowledge.sensory.arrays]
    return max(fits, key=lambda fit: fit.confidence)


def _fit_array(array: SensorArray, experience: Experience) -> MotorModel:
    flow = RingFlow(array, experience.senses)
    motion = regress_motion(flow, experience)
    if motion is None:
        return _lacking("the sensors are nearly always saturated; bring something within range")
    spin, shift = motion.effect[0], motion.effect[1:]
    if np.linalg.norm(spin) <= SIGNIFICANCE * _error(motion.replicas[:, 0]):
        return _lacking(
            "no command turns the image; check that the motors work and that the sensors turn "
            "with the body"
        )

    # A translation is a command that does not turn. The rotation is the command that moves in
    # none of their directions: a sensor off the axle is swung sideways, and that cannot be helped.
    axis = spin / np.linalg.norm(spin)
    directions, speeds, vectors = np.linalg.svd(shift - np.outer(shift @ axis, axis))
    count = int(np.count_nonzero(speeds > SECOND_TRANSLATION * speeds[0]))
    if speeds[0] <= SIGNIFICANCE * _error(motion.replicas[:, 1:] @ vectors[0]) or len(spin) == 1:
        return _lacking("commands turn the robot, but none moves it; check that it is free to go")
    reachable = directions[:, :count].T
    rotation = np.linalg.pinv(np.vstack([spin, reachable @ shift]))[:, 0]
    rotation /= np.linalg.norm(rotation)

    impurity = max(
        _error(motion.replicas[:, 0] @ vectors[:count].T) / np.linalg.norm(spin),
        _error(motion.replicas[:, 1:] @ rotation @ reachable.T) / speeds[0],
    )
    confidence = min(1.0, float(PRECISION / (impurity + 1e-12)))
    missing = (
        f"the primitives are known only to {np.degrees(impurity):.1f} degrees; the sensors may be "
        "too noisy, or the motors erratic"
    )
    return MotorModel(
        confidence=confidence,
        missing=missing * (confidence < 1),
        image=flow.image(),
        primitives=[
            _primitive("rotate", rotation, flow, motion),
            *(_primitive("translate", vector, flow, motion) for vector in vectors[:count]),
        ],
        response=motion.response.tolist(),
    )


def _primitive(
    kind: Literal["rotate", "translate"], vector: Floats, flow: RingFlow, motion: Motion
) -> Primitive:
    # The sign is free. An arc had better look where it goes.
    preference = vector.sum()
    if kind == "translate" and not flow.closed:
        preference = flow.heading(motion.effect @ vector) @ np.sum(flow.image().positions, axis=0)
    vector = np.copysign(1.0, preference) * vector
    effect = motion.effect @ vector
    return Primitive(
        kind=kind, vector=vector.tolist(), field=flow.field(effect).tolist(), spin=effect[0]
    )


def _error(replicas: Floats) -> float:
    """The jackknife standard error of a vector, from (FOLDS, n) replicas of it."""
    return float(np.sqrt((FOLDS - 1) * replicas.var(axis=0).sum()))


def _lacking(missing: str) -> MotorModel:
    return MotorModel(confidence=0.0, missing=missing)
