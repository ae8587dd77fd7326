"""What a laser's measured response says of the base. Each answer must pass checks of its own."""

import numpy as np

from ssh_bootstrap.core.numeric import Bools, Floats, Ints, Points, robust_weights, wrap
from ssh_bootstrap.inspection.dead_band import find_dead_band
from ssh_bootstrap.inspection.findings import DeadBand, Driving, Estimate, Lack
from ssh_bootstrap.inspection.recording import TWIST
from ssh_bootstrap.inspection.response import MIN_PAIRS, NOISE, Response, fit, scale_of

NINE_IN_TEN = 1.65  # standard errors
MAX_FORWARD_ERROR = np.radians(2.5)
MOUNTING_ERROR = np.radians(1.0)  # the matcher's bias, which no resampling shows
MAX_LATENCY_ERROR = 0.12
AGREEMENT = 0.85  # the share of the motion that must go the way that is reported
MAX_SPEED = 2.2  # of the commanded speed
MIN_METRES = 0.2
MIN_RADIANS = 0.25
LEVER = 0.25  # metres; how far from the axle a laser may sit, where the data does not say


def judge_driving(response: Response) -> Driving:
    forward, turn = _forward(response), _turn(response)
    bands, speed = [], None
    if isinstance(forward, Estimate):
        ahead = (response.travel * np.exp(-1j * forward.value)).real
        speed = _gain(response.sent[:, 0], ahead, NOISE[1])
        bands.append(_dead_band(response, 0, ahead, NOISE[1]))
    if isinstance(turn, Estimate):
        bands.append(_dead_band(response, 2, response.turning * np.sign(turn.value), NOISE[0]))
    latency: Estimate | Lack = Lack.CHANGES
    if isinstance(forward, Lack) and isinstance(turn, Lack):
        latency = forward if turn is Lack.TURNING else turn
    elif response.delay_error <= MAX_LATENCY_ERROR and response.delay > -0.05:
        error = max(response.delay_error, 0.04)
        latency = Estimate(max(response.delay, 0.0), error, error <= MAX_LATENCY_ERROR / 2)
    found = [band for band in bands if band]
    lack = Lack.SLOW_COMMANDS if bands or isinstance(latency, Estimate) else latency
    return Driving(forward, turn, latency, found or lack, speed, _crossed(response))


def _dead_band(response: Response, axis: int, measured: Floats, noise: float) -> DeadBand | None:
    alone = ~np.delete(response.sent, axis, axis=1).round(3).any(axis=1) & response.steady
    sent = response.sent[alone, axis]
    return find_dead_band(TWIST[axis], response.times[alone], sent, measured[alone], noise)


def _driven(sent: Floats, least: float) -> Bools:
    """The pairs under a command that is large for this recording."""
    sizes = np.abs(sent)
    large = np.median(sizes[sizes > least]) if np.any(sizes > least) else 0.0
    return np.asarray(sizes > max(least, 0.5 * large))


def _seconds(response: Response) -> Floats:
    """The time that each pair stands for."""
    return np.diff(response.times, append=np.inf).clip(max=0.5)


def _agreement(sent: Floats, measured: Floats) -> float:
    """From -1 to 1: how much of the motion had the command's sign."""
    return float(np.sign(sent) @ measured / (np.abs(measured).sum() + 1e-12))


def _gain(sent: Floats, measured: Floats, noise: float) -> float:
    seen = ~np.isnan(measured)
    return float(fit(sent[seen, None], measured[seen], scale_of(measured[seen], noise))[0][0])


def _turn(response: Response) -> Estimate | Lack:
    sent, seconds = response.sent[:, 2], _seconds(response)
    driven = _driven(sent, 2 * NOISE[0])
    if np.abs(sent[driven]) @ seconds[driven] < MIN_RADIANS:
        return Lack.TURNING
    visible = ~np.isnan(response.turning)
    seen = driven & visible
    if seen.sum() < MIN_PAIRS:
        return Lack.SCENERY if driven.sum() >= MIN_PAIRS else Lack.TURNING
    turning = response.turning[seen]
    agreement = _agreement(sent[seen], turning)
    # A robot that also turns unbidden may agree with a one-sided command by chance.
    overall = [
        _agreement(rival[visible, 2], response.turning[visible]) for rival in response.rivals
    ]
    overall.append(_agreement(np.where(driven, sent, 0.0)[visible], response.turning[visible]))
    if (
        abs(agreement) < 2 * AGREEMENT - 1
        or min(np.sign(agreement) * np.array(overall)) < 0.5
        or np.abs(turning) @ seconds[seen] < MIN_RADIANS
        or np.median(np.abs(turning)) < max(NOISE[0], 0.1 * np.median(np.abs(sent[seen])))
        or _crossed(response)
    ):
        return Lack.OBEDIENCE
    ratios = turning / sent[seen]
    blocks = len(np.unique(response.blocks[seen]))
    error = NINE_IN_TEN * float(ratios.std()) / np.sqrt(blocks)
    return Estimate(float(np.median(ratios)), error, abs(agreement) > 0.9 and blocks >= 3)


def _crossed(response: Response) -> bool:
    """Whether a plain advance spins the robot, about as fast as its wheels could."""
    advance, _, turn = response.sent.T
    plain = _driven(advance, 0.02) & (np.abs(turn) < np.abs(advance)) & ~np.isnan(response.turning)
    if plain.sum() < MIN_PAIRS:
        return False
    return bool(abs(np.median(response.turning[plain] / advance[plain])) > 2.5)


def _forward(response: Response) -> Estimate | Lack:
    advance, seconds = response.sent[:, 0], _seconds(response)
    driven = _driven(advance, 2 * NOISE[1])
    if driven.sum() < MIN_PAIRS or np.abs(advance[driven]) @ seconds[driven] < MIN_METRES:
        return Lack.ADVANCING
    seen = ~np.isnan(response.travel)
    if (seen & driven).sum() < MIN_PAIRS:
        return Lack.SCENERY
    travel, driven, seconds = response.travel[seen], driven[seen], seconds[seen]
    others = np.column_stack([response.turning[seen] * LEVER, response.sent[seen, 1]])
    sign = np.sign(advance[seen]) * driven
    angle, error, doubt, straight = _direction(
        travel, advance[seen] * driven, others, response.blocks[seen]
    )

    ahead, metres = straight[driven].real, (np.abs(straight) * seconds)[driven]
    aligned = np.abs(straight.imag[driven]) < 0.5 * np.abs(ahead) + NOISE[1]
    rivals = [_agreement(rival[seen, 0], straight.real) for rival in response.rivals]
    if (
        metres.sum() < MIN_METRES
        or np.median(np.abs(ahead)) < 1.5 * NOISE[1]
        # Much faster than commanded, it is more likely the scene that moves.
        or np.median(np.abs(ahead / advance[seen][driven])) > MAX_SPEED
        or metres @ aligned < 0.75 * metres.sum()
        or _agreement(sign[driven], ahead) < 2 * AGREEMENT - 1
        or min(rivals) < 0.3
        or _crossed(response)
    ):
        return Lack.OBEDIENCE if metres.sum() < MIN_METRES or len(ahead) > 30 else Lack.SCENERY
    total = float(np.linalg.norm([NINE_IN_TEN * error, doubt, MOUNTING_ERROR]))
    if total > MAX_FORWARD_ERROR or len(np.unique(response.blocks[seen][driven])) < 3:
        return Lack.STRAIGHT_RUNS if doubt > error else Lack.ADVANCING
    return Estimate(wrap(angle), total, total < 0.7 * MAX_FORWARD_ERROR)


def _direction(
    travel: Points, advance: Floats, others: Floats, blocks: Ints
) -> tuple[float, float, float, Points]:
    """The axis across which nothing moves the laser but turning and commanded sidesteps.

    The size of an advance plays no part, so saturation and slip do no harm. Returns the angle, its
    standard error, how far the unknown effect of `others` could move it, and the travel in a frame
    along it with that effect removed.
    """
    angle = float(np.angle(np.sign(advance) @ travel))
    weights = np.ones(len(travel))
    for _ in range(8):
        local = travel * np.exp(-1j * angle)
        design = np.column_stack([local.real, others])
        # The effect of `others` is left at zero unless they vary apart from the advance.
        prior = np.diag([1e-12, 1.0, 1.0]) * weights.sum() * (0.5 * NOISE[1]) ** 2
        inverse = np.linalg.inv((design.T * weights) @ design + prior)
        coefficients = inverse @ (design.T * weights) @ local.imag
        misfits = local.imag - design @ coefficients
        weights = robust_weights(misfits, 0.3 * NOISE[1] + 0.02 * float(np.abs(travel).mean()))
        angle += float(np.arctan(coefficients[0]))
    pulls = np.bincount(blocks, design @ inverse[0] * weights * misfits)
    count = len(np.unique(blocks[advance != 0]))
    error = float(np.linalg.norm(pulls)) * count / max(count - 2, 1)
    # Only a commanded change of advance tells it from turning. Any other may be the scene's.
    design[:, 0] = advance * np.abs(local.real).sum() / np.abs(advance).sum()
    commanded = np.linalg.inv((design.T * weights) @ design + prior)
    doubt = max(float(np.abs((each @ prior)[0, 1:]).sum()) for each in (inverse, commanded))
    return angle, error, doubt, local - 1j * (others @ coefficients[1:])
