"""Runs the sensory stage on a source, and holds its layout against the declared order."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.models import Knowledge, SensorArray, SensoryModel
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Dimensions, Experience
from ssh_bootstrap.inspection.channels import Health, check_health, in_declared_order, to_senses
from ssh_bootstrap.inspection.order import (
    HANDFUL,
    fits_declared_shape,
    polished,
    surprises,
    with_ends,
)
from ssh_bootstrap.inspection.recording import MIN_ROWS, Source
from ssh_bootstrap.sensorimotor.dissimilarity import SPARSE
from ssh_bootstrap.sensorimotor.layout import DENSE, differs, fit_layout

MAX_READINGS = 800_000
# The confidence from which a lone array is reported though unsettled; the latter if it is dense.
LIKELY = (0.9, 0.8)
SLIPS = 0.04  # the share of a laser's beams that a short recording may put out of place
GAP = 3.0  # periods without a reading, across which no change is taken


class Trust(IntEnum):
    """What the stage's own evidence for an array is worth."""

    NONE = 0
    LIKELY = 1
    SURE = 2


class Layout(NamedTuple):
    array: SensorArray
    sure: bool
    as_declared: bool
    surprises: list[tuple[int, int]]  # neighbours that are not declared to be


@dataclass(frozen=True)
class Senses:
    """Channels count from 0 within the source."""

    source: Source
    values: Floats  # in 0..1
    health: Health
    still: bool  # the scene never changed, so no channel can be blamed for not changing
    noisy: list[int]  # only jitter or drift
    layouts: list[Layout]
    in_order: bool  # channels that are declared to be neighbours read alike


def study_senses(source: Source) -> Senses:
    values = to_senses(source)
    health = check_health(source, values)
    if len(values) < MIN_ROWS or health.dead.all():
        return Senses(source, values, health, True, [], [], True)

    # Sorted by content, so that the order of the file can neither help nor change the result.
    seeing = np.setdiff1d(np.flatnonzero(~health.blocked), np.array([*health.copies], int))
    seeing = seeing[np.lexsort(np.nan_to_num(values[:, seeing]).sum(axis=0, keepdims=True))]
    stride = values.size // MAX_READINGS + 1
    rows = np.flatnonzero(np.arange(len(values)) // 100 % stride == 0)
    experience = as_experience(source.times[rows], values[np.ix_(rows, seeing)])
    model = fit_layout(experience, Knowledge())

    in_order = in_declared_order(values[:, ~(health.dead | health.blocked)])
    live = int(np.count_nonzero((health.idle | ~health.dead)[seeing]))
    layouts = []
    for found in model.arrays:
        array = polished(found.but(channels=seeing[found.channels].tolist()), values)
        whole = len(model.arrays) == 1 and len(array.channels) > 0.85 * live
        # A driver does not misplace a few dozen of its beams; too few returns do.
        likely = whole and not (source.scans and in_order)
        likely &= model.confidence >= LIKELY[len(array.channels) > DENSE]
        disputed = source.angles is not None and bool(surprises(array, source))
        if (model.settled or likely) and len(array.channels) <= (DENSE if disputed else SPARSE):
            trust = Trust.LIKELY if _in_both_halves(found, experience) else Trust.NONE
        else:
            trust = Trust.SURE if model.settled else Trust.LIKELY if likely else Trust.NONE
        if (ended := with_ends(array, values)) and (layout := _judge(ended, source, trust, whole)):
            layouts.append(layout)
    still = len({*model.dead, *model.unsteady}) == len(seeing)
    # A few stray returns look like noise too.
    reading = np.isfinite(source.values).mean(axis=0) > 0.9
    noisy = [] if still else sorted(c for c in seeing[model.unsteady].tolist() if reading[c])
    return Senses(source, values, health, still, noisy, layouts, in_order)


def _judge(array: SensorArray, source: Source, trust: Trust, whole: bool) -> Layout | None:
    """The array, if it can be reported. `whole` is whether it holds nearly every channel."""
    unexpected, fits = surprises(array, source), fits_declared_shape(array, source)
    slips = SLIPS * len(array.channels) if source.scans else 0
    as_declared = array.shape != "grid" and len(unexpected) <= slips
    # The stage is blind to the declared order, so arriving at it is no accident. That says
    # nothing of shape, though: an arc may be a ring with one side that has seen little.
    shaped = fits and (array.shape == "ring" or source.angles is not None)
    if whole and shaped and as_declared and len(array.channels) > HANDFUL:
        trust = max(trust, Trust.LIKELY if unexpected else Trust.SURE)
    # The two ends of a laser's arc read alike in a corridor, which closes it into a ring.
    if not fits and (trust < Trust.SURE or array.shape == "ring") and source.scans:
        return None
    return Layout(array, trust is Trust.SURE, as_declared, unexpected) if trust else None


def as_experience(times: Floats, senses: Floats, applied: Floats | None = None) -> Experience:
    """Rows as the learner's steps."""
    applied = np.zeros((len(times), 1)) if applied is None else applied
    period = period_of(times)
    dimensions = Dimensions(n_senses=senses.shape[1], n_motors=applied.shape[1], period=period)
    steps = np.append(0, np.cumsum(1 + (np.diff(times) > GAP * period)))
    return Experience(dimensions, steps, senses, applied)


def halves(experience: Experience) -> list[Experience]:
    """The earlier and the later."""
    middle = len(experience) // 2
    steps, senses, applied = experience.steps, experience.senses, experience.applied
    parts = slice(middle), slice(middle, None)
    return [Experience(experience.dimensions, steps[p], senses[p], applied[p]) for p in parts]


def period_of(times: Floats) -> float:
    """The usual time between rows, even if they arrive in bursts or the clock is coarse."""
    span = min(10, len(times) - 1)
    return float(np.clip(np.median(times[span:] - times[:-span]) / span, 0.005, 2.0))


def _in_both_halves(array: SensorArray, experience: Experience) -> bool:
    """A few wide-set sensors can settle in a false order, in one room and under one controller."""
    fits = (fit_layout(half, Knowledge()).arrays for half in halves(experience))
    whole = SensoryModel(arrays=[array])
    return all(any(not differs(SensoryModel(arrays=[a]), whole) for a in fit) for fit in fits)
