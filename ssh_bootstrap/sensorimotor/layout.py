"""The default sensory estimator: groups, and the order and spacing within each (section 2)."""

import itertools
from typing import Literal

import numpy as np

from ssh_bootstrap.core.models import Knowledge, SensorArray, SensoryModel
from ssh_bootstrap.core.numeric import (
    Bools,
    Floats,
    Ints,
    bridge_gaps,
    on_circle,
    quantiles,
    spikes,
)
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.sensorimotor.chain import lay_out_chain
from ssh_bootstrap.sensorimotor.channels import (
    Characters,
    characterise,
    noise_levels,
    saturation_limits,
    without_saturated_noise,
)
from ssh_bootstrap.sensorimotor.dissimilarity import Dissimilarity
from ssh_bootstrap.sensorimotor.grid import lay_out_grid
from ssh_bootstrap.sensorimotor.groups import MIN_ELEMENTS, Group, find_groups

LASTING_STEPS = 5  # a channel that gives no reading for so long has nothing in range
DENSE = 64  # beyond so many, the exact order of neighbours is a detail

# An arc could be a ring whose far side has yet to see anything, so it takes more evidence.
SWINGS = {"ring": 3, "arc": 6, "grid": 2}
MIN_SECONDS = 18.0  # less can look consistent by luck, having all been seen from one spot
DOUBT_SECONDS = 150.0


def fit_layout(experience: Experience, _: Knowledge) -> SensoryModel:
    senses = bridge_gaps(experience.senses.T, LASTING_STEPS, 1.0).T
    characters = characterise(senses, ~np.isnan(experience.senses))
    senses = without_saturated_noise(senses)
    draft = SensoryModel(
        confidence=0.0,
        dead=np.flatnonzero(characters.dead).tolist(),
        unsteady=np.flatnonzero(characters.unsteady).tolist(),
    )
    graded = np.flatnonzero(characters.graded)
    if len(graded) < MIN_ELEMENTS:
        return draft.but(missing=_too_few(characters))

    unlike = Dissimilarity(senses[:, graded], experience.dimensions)
    groups, loose = find_groups(unlike)
    if not groups:
        return draft.but(
            missing=f"no {MIN_ELEMENTS} senses vary alike, as neighbours in an array would; the "
            "sensors may be too few or too noisy, or may not turn with the body"
        )

    arrays, confidences = [], []
    for group in groups:
        array, agreement = _lay_out(group, unlike, graded)
        values = senses[:, array.channels]
        arrays.append(_measured(array, values, experience))
        confidences.append(agreement * _exposure(values, SWINGS[array.shape]))
    plain = [array.shape for array in arrays] == ["ring"]
    resting, unexplained = _left_over(arrays, senses, characters, experience)
    doubtful = loose or unexplained.sum() > MIN_ELEMENTS or (resting.any() and not plain)
    seconds = DOUBT_SECONDS if doubtful else MIN_SECONDS if plain else 2 * MIN_SECONDS
    steps = experience.dimensions.steps
    confidence = min(*confidences, len(experience) / steps(seconds))
    missing = (
        "the order of the sensors does not hold steady; they must turn with the body, and the "
        "robot must be free to turn all the way round with something in range"
    )
    early = steps(MIN_SECONDS) - len(experience)
    return draft.but(
        arrays=arrays,
        confidence=confidence,
        missing=missing * (confidence < 1),
        due=int(experience.steps[-1]) + early if early > 0 else None,
    )


def differs(new: SensoryModel, old: SensoryModel) -> bool:
    """Whether they disagree on more than details: on members, or on the order of a sparse array."""

    def structure(array: SensorArray) -> frozenset[object]:
        if array.shape == "grid" or len(array.channels) > DENSE:
            return frozenset(array.channels)
        return frozenset(map(frozenset, itertools.pairwise([*array.channels, array.channels[0]])))

    return set(map(structure, new.arrays)) != set(map(structure, old.arrays))


def _left_over(
    arrays: list[SensorArray], senses: Floats, characters: Characters, experience: Experience
) -> tuple[Bools, Bools]:
    """The channels that sit at the end of their scale; and those, with any that fit nowhere.

    They may be part of an array that has yet to see enough.
    """
    outside = characters.dead | characters.unsteady | characters.graded
    outside[[channel for array in arrays for channel in array.channels]] = False
    outside &= ~np.isnan(experience.senses).all(axis=0)  # as are the bins behind a scanner
    resting = outside.copy()
    resting[outside] = np.abs(quantiles(senses.T[outside], 0.5)[0] - 0.5) > 0.5 - 1e-6
    return resting, resting | (outside & characters.graded)


def _too_few(characters: Characters) -> str:
    graded, noisy = np.count_nonzero(characters.graded), np.count_nonzero(characters.unsteady)
    if graded:
        return f"too few sensors: {graded} vary smoothly, and an array needs {MIN_ELEMENTS}"
    if noisy > len(characters.dead) / 2:
        return (
            "the senses show only noise, whatever the motors are sent; check that the sensors "
            "are connected and that the motors move the robot"
        )
    return (
        "no sense responds to the motors; check that the motors move the robot and that "
        "something is within range of its sensors"
    )


def _lay_out(group: Group, unlike: Dissimilarity, channels: Ints) -> tuple[SensorArray, float]:
    """The array, and how well the two halves of the data agree on it, from 0 to 1."""
    shape: Literal["ring", "arc", "grid"] = "grid"
    if group.tour is None:
        order = np.append(group.landmarks, group.guests)
        positions, agreement = lay_out_grid(group.halves, group.to_landmarks)
    else:
        (order, bearings, closed), agreement = lay_out_chain(group, unlike)
        positions, shape = on_circle(bearings), "ring" if closed else "arc"
    members = channels[order].tolist()
    return SensorArray(channels=members, shape=shape, positions=positions.tolist()), agreement


def _measured(array: SensorArray, values: Floats, experience: Experience) -> SensorArray:
    """With its noise and its limits, which show only once its elements are in order."""
    low, noise, high = noise_levels(experience, array.channels)
    dip, peak = quantiles(spikes(values).reshape(2, -1), 0.99)[0].clip(0.0)
    return array.but(
        noise=noise,
        noise_at_ends=(low, high),
        raggedness=(dip, peak),
        limits=saturation_limits(experience.senses[:, array.channels], (low, high)),
    )


def _exposure(values: Floats, needed: int) -> float:
    """Reaches 1 when every element has swung across the array's usual range often enough."""
    low, high = quantiles(quantiles(values.T, 0.02, 0.98), 0.5)[0]
    third = (high - low) / 3
    above = high - third < values.T
    element, _ = outer = np.nonzero(above | (low + third > values.T))
    swung = np.diff(above[outer]) & (element[1:] == element[:-1])
    swings = np.bincount(element[1:][swung], minlength=len(above))
    return float(np.minimum(swings / needed, 1.0).mean())
