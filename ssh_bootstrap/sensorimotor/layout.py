"""The default sensory estimator: groups, and the order and spacing within each (section 2)."""

import itertools
from typing import Literal

import numpy as np

from ssh_bootstrap.core.models import Knowledge, SensorArray, SensoryModel
from ssh_bootstrap.core.numeric import Floats, Ints, bridge_gaps, on_circle, spikes
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.sensorimotor.chain import lay_out_chain
from ssh_bootstrap.sensorimotor.channels import (
    Characters,
    characterise,
    noise_levels,
    saturation_limits,
    without_saturated_noise,
)
from ssh_bootstrap.sensorimotor.dissimilarity import (
    by_chance,
    closed_groups,
    delayed_difference,
    mean_root_difference,
)
from ssh_bootstrap.sensorimotor.grid import is_grid, lay_out_grid
from ssh_bootstrap.sensorimotor.tour import shortest_tour

MIN_ELEMENTS = 5
LASTING_STEPS = 5  # a channel that gives no reading for so long has nothing in range
MAX_FRAMES = 900
BLOCK_SECONDS = 4.0  # alternate blocks make two halves of the data, which must agree
SPARSE = 14  # up to so many channels are also compared with a delay
DELAY_SECONDS = 0.4
DENSE = 64  # beyond so many, the exact order of neighbours is a detail

# Neighbours are below this share of their dissimilarity by chance; the latter in a sparse array.
RELATED = (0.92, 0.99)
ALIKE = 1.2  # and, by chance, differ from each other hardly more than from themselves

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

    chance = by_chance(senses[:, graded])
    # Relative to chance, so that a channel that has seen little is not near to all the others.
    halves = _dissimilarity_of_halves(senses[:, graded], experience) / chance
    own = np.diag(chance)
    whole = halves.mean(axis=0)
    related = np.clip(1.4 * np.median(np.sort(whole, axis=1)[:, 1]), *RELATED)
    similar = (whole < related) & (chance < ALIKE * np.sqrt(np.outer(own, own)))
    groups = [group for group in closed_groups(similar) if len(group) >= MIN_ELEMENTS]
    if not groups:
        return draft.but(
            missing=f"no {MIN_ELEMENTS} senses vary alike, as neighbours in an array would; the "
            "sensors may be too few or too noisy, or may not turn with the body"
        )

    # Channels that resemble an array but fit nowhere, or that sit at the end of their scale, may
    # be part of an array that has yet to see enough.
    placed = np.isin(np.arange(len(graded)), np.concatenate(groups))
    loose = np.count_nonzero(whole[np.ix_(~placed, placed)] < RELATED[0])
    resting = np.abs(np.median(senses, axis=0) - 0.5) > 0.5 - 1e-6
    resting &= characters.dead | characters.unsteady | characters.graded
    resting[graded[placed]] = False
    resting &= ~np.isnan(experience.senses).all(axis=0)  # as are the bins behind a scanner
    arrays, confidences = [], []
    while groups:
        group = groups.pop(0)
        array, agreement = _lay_out(graded[group], halves[:, group[:, None], group], experience)
        if array.shape != "grid" and (
            rings := _two_rings(graded.searchsorted(array.channels), whole)
        ):
            groups += rings
            continue
        dip, peak = np.quantile(spikes(senses[:, array.channels]).clip(0.0), 0.99, axis=(1, 2))
        array = array.but(raggedness=(dip, peak))
        arrays.append(array)
        confidences.append(agreement * _exposure(senses[:, array.channels], SWINGS[array.shape]))
    plain = [array.shape for array in arrays] == ["ring"]
    unexplained = resting.copy()
    unexplained[graded[~placed]] = True
    doubtful = (
        loose > 0 or np.count_nonzero(unexplained) > MIN_ELEMENTS or (resting.any() and not plain)
    )
    seconds = DOUBT_SECONDS if doubtful else MIN_SECONDS if plain else 2 * MIN_SECONDS
    needed = experience.dimensions.steps(seconds)
    confidence = min(*confidences, len(experience) / needed)
    missing = (
        "the order of the sensors does not hold steady; they must turn with the body, and the "
        "robot must be free to turn all the way round with something in range"
    )
    return draft.but(arrays=arrays, confidence=confidence, missing=missing * (confidence < 1))


def differs(new: SensoryModel, old: SensoryModel) -> bool:
    """Whether they disagree on more than details: on members, or on the order of a sparse array."""

    def structure(array: SensorArray) -> frozenset[object]:
        if array.shape == "grid" or len(array.channels) > DENSE:
            return frozenset(array.channels)
        return frozenset(map(frozenset, itertools.pairwise([*array.channels, array.channels[0]])))

    return set(map(structure, new.arrays)) != set(map(structure, old.arrays))


def _two_rings(tour: Ints, distances: Floats) -> list[Ints]:
    """The two sides of a tour's longest steps, if each closes better on itself; otherwise none.

    One chance likeness is enough to put two arrays in one group.
    """
    steps = distances[np.roll(tour, 1), tour]
    first, second = np.sort(np.argsort(steps)[-2:])
    parts = np.split(np.roll(tour, -first), [second - first])
    across = min(steps[first], steps[second])
    rings = all(
        len(part) >= MIN_ELEMENTS and distances[part[0], part[-1]] < across for part in parts
    )
    return [np.sort(part) for part in parts] if rings else []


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


def _dissimilarity_of_halves(values: Floats, experience: Experience) -> Floats:
    """(2, n, n), from alternate blocks of time."""
    steps = experience.dimensions.steps
    stride = -(-len(values) // MAX_FRAMES)
    half = (np.arange(len(values)) // steps(BLOCK_SECONDS) % 2)[::stride]
    values = values[::stride]
    parts = [values[half == side] if half.any() else values for side in (0, 1)]
    halves = np.stack([mean_root_difference(part) for part in parts])
    if values.shape[1] > SPARSE:
        return halves
    # Sparse neighbours are little alike at one instant, but one soon sees what the other saw.
    delayed = delayed_difference(
        values, max(1, steps(DELAY_SECONDS) // stride), max(1, steps(1.5) // stride)
    )
    parts = [delayed[side::2] if len(delayed) > 1 else delayed for side in (0, 1)]
    return np.asarray((halves + [part.mean(axis=0) for part in parts]) / 2)


def _lay_out(channels: Ints, halves: Floats, experience: Experience) -> tuple[SensorArray, float]:
    """The array, and how well the two halves of the data agree on it, from 0 to 1."""
    distances = halves.mean(axis=0)
    tour = shortest_tour(distances)
    shape: Literal["ring", "arc", "grid"] = "grid"
    if is_grid(distances, tour):
        tour = np.arange(len(channels))
        positions, agreement = lay_out_grid(halves)
    else:
        tour, bearings, closed, agreement = lay_out_chain(halves, tour)
        positions, shape = on_circle(bearings), "ring" if closed else "arc"

    members = channels[tour].tolist()
    low, noise, high = noise_levels(experience, members)
    array = SensorArray(
        channels=members,
        shape=shape,
        positions=positions.tolist(),
        noise=noise,
        noise_at_ends=(low, high),
        limits=saturation_limits(experience.senses[:, members], (low, high)),
    )
    return array, agreement


def _exposure(values: Floats, needed: int) -> float:
    """Reaches 1 when every element has swung across the array's usual range often enough."""
    low, high = np.median(np.quantile(values, [0.02, 0.98], axis=0), axis=1)
    side = np.sign(np.round(3.0 * ((values - low) / (high - low + 1e-9) - 0.5)))
    swings = np.array([np.count_nonzero(np.diff(column[column != 0])) for column in side.T])
    return float(np.minimum(swings / needed, 1.0).mean())
