"""The default motor estimator: one primitive action a degree of freedom (section 3.4)."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Literal

import numpy as np

from ssh_bootstrap.core.models import Knowledge, MotorModel, Primitive, SensorArray
from ssh_bootstrap.core.numeric import Floats, on_circle
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.sensorimotor.flow import Flow
from ssh_bootstrap.sensorimotor.grid_flow import GridFlow
from ssh_bootstrap.sensorimotor.motion import Motion, regress_motion
from ssh_bootstrap.sensorimotor.ring_flow import RingFlow
from ssh_bootstrap.sensorimotor.spacing import LEEWAY, respaced
from ssh_bootstrap.sensorimotor.windows import FOLDS, Windows

# The standard error at which a primitive is known. Where the sensors cannot give the best, more
# is allowed as experience grows, up to what a control law can still absorb.
PRECISION = np.radians([0.25, 0.3, 0.5, 2.5])
PRECISION_SECONDS = (30.0, 75.0, 110.0, 310.0)
MIN_TRIALS = 20  # distinct commands; with fewer the standard error is itself unsure
TRIAL_SECONDS = 1.3  # the usual time for one more
AIM = np.radians(1.5)  # until there are enough, a draft so precise will do to steer the babbling
SIGNIFICANCE = 8.0  # standard errors by which a motion must differ from none
SECOND_TRANSLATION = 0.22  # of the first; a weaker one is cross-talk


def fit_primitives(experience: Experience, knowledge: Knowledge) -> MotorModel:
    """Fits each array over each length of window, until one fit is precise enough."""
    seconds = len(experience) * experience.dimensions.period
    wanted = float(np.interp(seconds, PRECISION_SECONDS, PRECISION))
    best = _lacking("the sensors are nearly always saturated; bring something within range")
    for array in knowledge.arrays:
        own = np.inf, best[1]
        windows = Windows(array, experience)
        for motion, flow in _regressions(array, experience, windows):
            fit = _interpret(motion, flow, windows, wanted)
            lacking = MIN_TRIALS - motion.trials
            if lacking > 0 and fit[0] < AIM and seconds < PRECISION_SECONDS[1]:
                wait = experience.dimensions.steps(lacking * TRIAL_SECONDS)
                return fit[1].but(due=int(experience.steps[-1]) + wait)
            # A longer window tells the spacing better, which this error leaves out.
            own = fit if fit[0] <= 1.4 * own[0] else own
            if own[0] < PRECISION[0]:
                return own[1]
        best = own if 1.3 * own[0] <= best[0] else best
    return best[1]


def _regressions(
    array: SensorArray, experience: Experience, windows: Windows
) -> Iterator[tuple[Motion, Flow]]:
    """The first fit shows how to turn, and so may show that the layout must be spaced anew."""
    flow = (GridFlow if array.shape == "grid" else RingFlow)(array, experience.senses)
    motions = regress_motion(flow, windows)
    first = list(islice(motions, 1))
    if first and (better := respaced(array, experience, windows, first[0])):
        flow = RingFlow(better[0], experience.senses, LEEWAY)
        first, motions = [], regress_motion(flow, windows, better[1])
    return ((motion, flow) for motion in chain(first, motions))


def _interpret(
    motion: Motion, flow: Flow, windows: Windows, wanted: float
) -> tuple[float, MotorModel]:
    """The primitives' standard error, and the primitives."""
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
        return _lacking(
            "no command moves the image in one steady direction; check that the robot is free to "
            "go and that the sensors turn with the body"
        )
    reachable = directions[:, :count].T
    rotation = np.linalg.pinv(np.vstack([spin, reachable @ shift]))[:, 0]
    rotation /= np.linalg.norm(rotation)

    impurity = max(
        _error(motion.replicas[:, 0] @ vectors[:count].T) / np.linalg.norm(spin),
        _error(motion.replicas[:, 1:] @ rotation @ reachable.T) / speeds[0],
    )
    confidence = min(1.0, float(wanted / (impurity + 1e-12)), motion.trials / MIN_TRIALS)
    missing = (
        f"the primitives are known only to {np.degrees(impurity):.1f} degrees; the sensors may be "
        "too noisy, or the motors erratic"
    )
    image = flow.image()
    return impurity, MotorModel(
        confidence=confidence,
        missing=missing * (confidence < 1),
        image=image,
        primitives=[
            _primitive("rotate", rotation, flow, image, motion),
            *(
                _primitive("translate", vector, flow, image, motion)
                for vector in _fastest_first(vectors[:count], speeds)
            ),
        ],
        response=np.trim_zeros(windows.responses[motion.response], "b").tolist(),
    )


def _fastest_first(vectors: Floats, speeds: Floats) -> Floats:
    """Of two translations any mixture is one too: lead with the fastest that the motors allow."""
    if len(vectors) == 1:
        return vectors
    mixtures = on_circle(np.radians(np.arange(0.0, 180.0, 2.0)))
    top_speeds = np.linalg.norm(mixtures * speeds[:2], axis=1) / np.abs(mixtures @ vectors).max(
        axis=1
    )
    along, across = mixtures[top_speeds.argmax()]
    return np.asarray(np.array([[along, across], [-across, along]]) @ vectors)


def _primitive(
    kind: Literal["rotate", "translate"],
    vector: Floats,
    flow: Flow,
    image: SensorArray,
    motion: Motion,
) -> Primitive:
    # The sign is free. An arc had better look where it goes.
    effect = motion.effect @ vector
    heading = flow.heading(effect) if kind == "translate" else None
    sign = np.copysign(1.0, vector.sum())
    if heading is not None and image.shape == "arc":
        sign = np.copysign(1.0, heading @ np.sum(image.positions, axis=0))
    return Primitive(
        kind=kind,
        vector=(sign * vector).tolist(),
        field=flow.field(sign * effect).tolist(),
        spin=sign * effect[0],
        heading=None if heading is None else (sign * heading).tolist(),
    )


def _error(replicas: Floats) -> float:
    """The jackknife standard error of a vector, from (FOLDS, n) replicas of it."""
    return float(np.sqrt((FOLDS - 1) * replicas.var(axis=0).sum()))


def _lacking(missing: str) -> tuple[float, MotorModel]:
    return np.inf, MotorModel(confidence=0.0, missing=missing)
