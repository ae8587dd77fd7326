"""Runs the sensory stage on a source, and holds its layout against the declared order."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ssh_bootstrap.core.models import Knowledge, SensorArray, SensoryModel
from ssh_bootstrap.core.numeric import TAU, Floats, Ints
from ssh_bootstrap.core.samples import Dimensions, Experience
from ssh_bootstrap.inspection.channels import Health, check_health, in_declared_order, to_senses
from ssh_bootstrap.inspection.recording import MIN_ROWS, Source
from ssh_bootstrap.sensorimotor.layout import DENSE, SPARSE, differs, fit_layout
from ssh_bootstrap.sensorimotor.tour import shorten

MAX_READINGS = 800_000
LIKELY = 0.8  # the confidence from which a lone array is reported though it has not settled
SLIPS = 0.04  # the share of a laser's beams that a short recording may put out of place
NEARBY = 6  # places
GAP = 3.0  # periods without a reading, across which no change is taken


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
    seeing = np.flatnonzero(~health.blocked)
    seeing = seeing[np.lexsort(np.nan_to_num(values[:, seeing]).sum(axis=0, keepdims=True))]
    stride = values.size // MAX_READINGS + 1
    rows = np.flatnonzero(np.arange(len(values)) // 100 % stride == 0)
    experience = as_experience(source.times[rows], values[np.ix_(rows, seeing)])
    model = fit_layout(experience, Knowledge())

    in_order = in_declared_order(values[:, ~(health.dead | health.blocked)])
    layouts = []
    for found in model.arrays:
        array = _polished(found.but(channels=seeing[found.channels].tolist()), values)
        surprises = _surprises(array, source)
        fits = _fits_declared_shape(array, source)
        if source.scans and array.shape == "ring" and not fits:
            continue  # the two ends of a laser's arc read alike in a corridor
        whole = len(model.arrays) == 1 and fits
        whole &= len(array.channels) > 0.85 * int(
            np.sum(health.idle | ~(health.dead | health.blocked))
        )
        slips = SLIPS * len(array.channels) if source.scans else 0
        as_declared = array.shape != "grid" and len(surprises) <= slips
        # The stage is blind to the declared order, so arriving at it is no accident.
        confirmed = whole and as_declared and len(array.channels) > 7
        # A driver does not misplace a few dozen of its beams; too few returns do.
        likely = whole and model.confidence >= LIKELY and not (source.scans and in_order)
        if confirmed or ((model.settled or likely) and _holds_throughout(found, experience)):
            sure = (confirmed and not surprises) or (model.settled and len(found.channels) > SPARSE)
            layouts.append(Layout(array, sure, as_declared, surprises))
    still = len({*model.dead, *model.unsteady}) == len(seeing)
    # A few stray returns look like noise too.
    reading = np.isfinite(source.values).mean(axis=0) > 0.9
    noisy = [] if still else sorted(c for c in seeing[model.unsteady].tolist() if reading[c])
    return Senses(source, values, health, still, noisy, layouts, in_order)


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


def _polished(array: SensorArray, values: Floats) -> SensorArray:
    """A dense array, with beams that the stage left a place or two out put right.

    The stage samples the rows, and a laser that takes its odd and even beams in separate sweeps
    misleads it. Here every row counts, and near-equal readings count most.
    """
    count = len(array.channels)
    if count <= DENSE or array.shape == "grid":
        return array
    rows, index = values[:, array.channels].astype(np.float32), np.arange(count)
    distances = 2.0 * (1 - np.eye(count))
    for hop in range(1, NEARBY + 1):
        roots = np.abs(rows - np.roll(rows, -hop, axis=1)) ** 0.125
        known = np.count_nonzero(~np.isnan(roots), axis=0)
        means = (np.nansum(roots, axis=0) + 1.0) / (known + 1)
        here = index if array.shape == "ring" else index[:-hop]
        there = (here + hop) % count
        distances[here, there] = distances[there, here] = means[here]
    tour = shorten(index, distances)
    # The tour comes back from any start and either way round, and the positions stay put.
    steps = (np.roll(tour, -1) - tour + count // 2) % count - count // 2
    tour = tour if np.median(steps) > 0 else tour[::-1]
    start = tour.argmin() if array.shape == "ring" else (tour - np.roll(tour, 1)).argmin()
    return array.but(channels=np.take(array.channels, np.roll(tour, -start)).tolist())


def _holds_throughout(array: SensorArray, experience: Experience) -> bool:
    """A few wide-set sensors can settle in a false order, in one room and under one controller."""
    if len(array.channels) > SPARSE:
        return True
    fits = (fit_layout(half, Knowledge()).arrays for half in halves(experience))
    whole = SensoryModel(arrays=[array])
    return all(any(not differs(SensoryModel(arrays=[a]), whole) for a in fit) for fit in fits)


def _surprises(array: SensorArray, source: Source) -> list[tuple[int, int]]:
    """Among hundreds of beams, a few that trade places with the next are no surprise."""
    if array.shape == "grid":
        return []
    channels = np.array(array.channels)
    declared = channels if source.angles is None else source.angles[channels] % TAU
    ranks: Ints = np.argsort(np.argsort(declared))
    hops = np.abs(np.roll(ranks, -1) - ranks)
    apart = np.minimum(hops, len(ranks) - hops) > 1 + len(ranks) // 60
    apart[-1] &= array.shape == "ring"
    return list(zip(channels[apart].tolist(), np.roll(channels, -1)[apart].tolist(), strict=True))


def _fits_declared_shape(array: SensorArray, source: Source) -> bool:
    if source.angles is None:
        return True
    angles = np.sort(source.angles[array.channels] % TAU)
    gaps = np.diff(angles, append=angles[0] + TAU)
    return array.shape == ("ring" if gaps.max() < max(TAU / 9, 2.9 * np.median(gaps)) else "arc")
