"""The default motor estimator: one primitive action a degree of freedom (section 3)."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.models import Knowledge, MotorModel, SensorArray
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.sensorimotor.flow import Flow
from ssh_bootstrap.sensorimotor.freedoms import find_freedoms
from ssh_bootstrap.sensorimotor.grid_flow import GridFlow
from ssh_bootstrap.sensorimotor.motion import Motion, regress_motion
from ssh_bootstrap.sensorimotor.ring_flow import RingFlow
from ssh_bootstrap.sensorimotor.spacing import LEEWAY, respaced
from ssh_bootstrap.sensorimotor.windows import Windows

# The error at which a primitive is known. Where the sensors cannot give the best, more is allowed
# as experience grows, up to what a control law can still absorb.
PRECISION = np.radians([0.25, 0.3, 0.5, 2.5])
PRECISION_SECONDS = (30.0, 75.0, 110.0, 310.0)
# A poor view is no sign of poor sensors. With less than the first share of the array in range, as
# among thin posts, time counts for only the second.
BROAD, NARROW_WORTH = 0.2, 1 / 6
DRIFT = 0.4  # so much of the change from one window's fit to the next counts as error
UNCONFIRMED = 1.2  # times the error wanted: the least of a fit that no other bears out
MIN_TRIALS = 20  # distinct commands; with fewer the standard error is itself unsure
TRIAL_SECONDS = 1.3  # the usual wait for one more
AIM = np.radians(1.5)  # until there are enough, a draft so precise will do to babble by


class Fit(NamedTuple):
    error: float
    model: MotorModel


def fit_primitives(experience: Experience, knowledge: Knowledge) -> MotorModel:
    """Fits each array over each length of window, until one fit is precise enough."""
    best = _lacking("the sensors are nearly always saturated; bring something within range")
    for array in knowledge.arrays:
        own = Fit(np.inf, best.model)
        for fit in _fits(array, experience):
            # A longer window tells the spacing better, which this error leaves out.
            own = fit if fit.error <= 1.4 * own.error else own
            if own.error < PRECISION[0] or own.model.due:
                return own.model
        best = own if 1.3 * own.error <= best.error else best
    return best.model


def _fits(array: SensorArray, experience: Experience) -> Iterator[Fit]:
    windows, period = Windows(array, experience), experience.dimensions.period
    broad = int(np.count_nonzero(windows.seeing >= BROAD * len(array.channels)))
    seconds = period * max(broad, NARROW_WORTH * len(experience))
    wanted = float(np.interp(seconds, PRECISION_SECONDS, PRECISION))
    advice = "the sensors may be too noisy, or the motors erratic"
    if broad < NARROW_WORTH * len(experience):
        advice = "little has been in range; start the robot near a wall"

    earlier = None
    for motion, flow in _regressions(array, experience, windows):
        freedoms = find_freedoms(motion)
        if isinstance(freedoms, str):
            yield _lacking(freedoms)
            continue
        # Scatter says nothing of a fit that is still on its way.
        drift = DRIFT * freedoms.error_under(earlier) if earlier else 0.0
        confirmed, earlier = earlier and motion.bridging, motion
        error = max(freedoms.scatter(), drift, 0.0 if confirmed else UNCONFIRMED * wanted)
        confidence = min(1.0, wanted / (error + 1e-12), motion.trials / MIN_TRIALS)
        missing = f"the primitives are known only to {np.degrees(error):.1f} degrees; {advice}"
        image = flow.image()
        model = MotorModel(
            confidence=confidence,
            missing=missing * (confidence < 1),
            due=_with_enough_trials(experience, motion) if error < AIM else None,
            image=image,
            primitives=freedoms.primitives(flow, image),
            response=np.trim_zeros(windows.responses[motion.response], "b").tolist(),
        )
        yield Fit(error, model)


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


def _with_enough_trials(experience: Experience, motion: Motion) -> int | None:
    """The step by which there should be, if they are lacking only because it is early."""
    steps, lacking = experience.dimensions.steps, MIN_TRIALS - motion.trials
    early = lacking > 0 and len(experience) < steps(PRECISION_SECONDS[1])
    return int(experience.steps[-1]) + steps(lacking * TRIAL_SECONDS) if early else None


def _lacking(missing: str) -> Fit:
    return Fit(np.inf, MotorModel(confidence=0.0, missing=missing))
