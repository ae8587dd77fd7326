"""The default sensory estimator: groups, and the order and spacing within each (section 2)."""

import numpy as np

from ssh_bootstrap.core.models import Knowledge, SensorArray, SensoryModel
from ssh_bootstrap.core.numeric import TAU, Floats, Ints, bridge_gaps, on_circle, wrap
from ssh_bootstrap.core.samples import Experience
from ssh_bootstrap.sensorimotor.channels import characterise, noise_level, saturation_limits
from ssh_bootstrap.sensorimotor.dissimilarity import by_chance, closed_groups, mean_root_difference
from ssh_bootstrap.sensorimotor.tour import shorten, shortest_tour

MIN_ELEMENTS = 5
MAX_FRAMES = 900
RELATED = 0.8  # channels are similar below this share of their dissimilarity by chance
BLOCK_SECONDS = 2.0  # alternate blocks make two halves of the data, which must agree
AGREEMENT = np.radians(4.0)
SWINGS = {"ring": 3, "arc": 6}  # an arc could be a ring whose far side has yet to see anything


def fit_layout(experience: Experience, _: Knowledge) -> SensoryModel:
    senses = bridge_gaps(experience.senses.T).T
    characters = characterise(senses)
    draft = SensoryModel(
        confidence=0.0,
        dead=np.flatnonzero(characters.dead).tolist(),
        unsteady=np.flatnonzero(characters.unsteady).tolist(),
    )
    graded = np.flatnonzero(characters.graded)
    if len(graded) < MIN_ELEMENTS:
        return draft.but(
            missing=f"only {len(graded)} of the {senses.shape[1]} senses vary smoothly, and an "
            f"array needs {MIN_ELEMENTS}; check that the motors move the robot and that there is "
            "something within range of its sensors"
        )

    halves = _dissimilarity_of_halves(senses[:, graded], experience)
    whole = halves.mean(axis=0)
    groups = [group for group in closed_groups(whole < RELATED) if len(group) >= MIN_ELEMENTS]
    if not groups:
        return draft.but(
            missing=f"no {MIN_ELEMENTS} senses vary alike, as neighbours in an array would; the "
            "sensors may be too far apart or too noisy"
        )

    arrays, confidences = [], []
    for group in groups:
        within = halves[:, group[:, None], group]
        array, agreement = _lay_out(graded[group], within, experience)
        arrays.append(array)
        confidences.append(agreement * _exposure(senses[:, array.channels], array))
    confidence = min(confidences)
    missing = (
        "the order of the sensors does not hold steady; the robot must be free to turn all the "
        "way round, with something in range"
    )
    return draft.but(arrays=arrays, confidence=confidence, missing=missing * (confidence < 1))


def _dissimilarity_of_halves(values: Floats, experience: Experience) -> Floats:
    """(2, n, n), relative to chance, so that a channel that has seen little is not near to all."""
    stride = -(-len(values) // MAX_FRAMES)
    half = (np.arange(len(values)) // experience.dimensions.steps(BLOCK_SECONDS) % 2)[::stride]
    values = values[::stride]
    chance = by_chance(values)
    parts = [values[half == side] if half.any() else values for side in (0, 1)]
    return np.stack([mean_root_difference(part) / chance for part in parts])


def _lay_out(channels: Ints, halves: Floats, experience: Experience) -> tuple[SensorArray, float]:
    """The array, and the share of its elements that each half of the data leaves in place."""
    distances = halves.mean(axis=0)
    tour = shortest_tour(distances)
    gaps = _gaps(distances[np.ix_(tour, tour)])
    widest = int(gaps.argmax())
    is_arc = gaps[widest] > max(TAU / 7, 2.6 * np.median(gaps))
    start = widest + 1 if is_arc else int(tour.argmin())
    tour, gaps = np.roll(tour, -start), np.roll(gaps, -start)
    bearings = np.cumsum(gaps) - gaps

    members = channels[tour].tolist()
    noise = noise_level(experience, members)
    array = SensorArray(
        channels=members,
        shape="arc" if is_arc else "ring",
        positions=on_circle(bearings).tolist(),
        noise=noise,
        limits=saturation_limits(experience.senses[:, members], noise),
    )
    bearing_of = bearings[np.argsort(tour)]
    agreement = min(_in_order(bearing_of[shorten(tour, half)]) for half in halves)
    return array, agreement


def _gaps(ordered: Floats) -> Floats:
    """The angle from each element to the next, by reading dissimilarity as a number of hops."""
    count = len(ordered)
    index = np.arange(count)
    hops = np.arange(count // 3 + 2)
    typical = np.maximum.accumulate([np.median(ordered[index, (index + k) % count]) for k in hops])
    gaps = np.interp(ordered[index, (index + 1) % count], typical, hops).clip(0.5)
    return np.asarray(gaps * TAU / gaps.sum())


def _in_order(bearings: Floats) -> float:
    """The share of steps round a tour that do not go against its direction."""
    steps = wrap(np.roll(bearings, -1) - bearings)
    return float(np.mean(steps * np.sign(np.median(steps)) > -AGREEMENT))


def _exposure(values: Floats, array: SensorArray) -> float:
    """Reaches 1 when every element has swung across the array's usual range often enough."""
    low, high = np.median(np.quantile(values, [0.02, 0.98], axis=0), axis=1)
    side = np.sign(np.round(3.0 * ((values - low) / (high - low + 1e-9) - 0.5)))
    swings = np.array([np.count_nonzero(np.diff(column[column != 0])) for column in side.T])
    return float(np.minimum(swings / SWINGS[array.shape], 1.0).mean())
