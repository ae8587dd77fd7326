"""Sections 2 and 3, by their mathematical properties."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from ssh_bootstrap.core.models import Knowledge, SensorArray
from ssh_bootstrap.core.numeric import TAU, on_circle
from ssh_bootstrap.core.samples import Dimensions, Experience
from ssh_bootstrap.paper import groups, image, motion, primitives
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.sensorimotor import scaling

seeds = pytest.mark.parametrize("seed", range(5))
BEARINGS = np.arange(12) * TAU / 12


def experience_of(senses, applied=None, steps=None):
    applied = np.zeros((len(senses), 2)) if applied is None else applied
    dimensions = Dimensions(n_senses=senses.shape[1], n_motors=2, period=0.1)
    steps = np.arange(len(senses)) if steps is None else steps
    return Experience(dimensions, steps, senses, applied)


def ring_readings(phases):
    return 0.5 + 0.4 * np.cos(BEARINGS - phases[:, None])


def test_the_metrics_by_hand():
    values = np.array([[0.1, 0.9, 0.1], [0.9, 0.1, 0.1]])
    assert groups.d1(values)[0] == pytest.approx([0, 0.8, 0.4])
    assert groups.d2(values, 50)[0] == pytest.approx([0, 0, 0.5])


@seeds
def test_both_metrics_obey_the_triangle_inequality(seed):
    values = np.random.default_rng(seed).random((40, 6)) ** np.arange(1, 7)
    for d in groups.d1(values), groups.d2(values, 50):
        assert np.allclose(d, d.T)
        assert (d[:, None, :] <= d[:, :, None] + d[None] + 1e-12).all()


def test_closeness_must_hold_from_both_sides():
    places = np.array([[0.0], [1.0], [2.9], [10.0]])
    close = groups.close(cdist(places, places), 2.0)
    assert np.argwhere(np.triu(close)).tolist() == [[0, 1], [1, 2]]


@seeds
def test_a_shuffled_ring_is_found_in_order_despite_missing_readings(seed):
    rng = np.random.default_rng(seed)
    # As in a room, neighbours have nearly the same distribution, and others less so.
    swing = (ring_readings(np.arange(2000) * 0.07) - 0.5) * (0.8 + 0.15 * np.cos(BEARINGS))
    senses = np.column_stack([0.5 + 0.06 * np.sin(BEARINGS) + swing, np.full(2000, 0.2)])
    senses[rng.random(senses.shape) < 0.001] = np.nan
    order = rng.permutation(13)
    model = image.fit_sensory(experience_of(senses[:, order]), Knowledge(), Constants())
    (ring,) = model.arrays
    assert ring.shape == "ring"
    assert set(np.diff(order[ring.channels]) % 12) in ({1}, {11})
    assert order[model.dead].tolist() == [12]


def test_senses_that_never_change_give_a_draft_that_says_why():
    model = image.fit_sensory(experience_of(np.ones((50, 8))), Knowledge(), Constants())
    assert not model.settled
    assert "array" in model.missing


@seeds
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_scaling_recovers_euclidean_points_and_their_dimension(seed, dimensions):
    points = np.random.default_rng(seed).normal(size=(60, dimensions))
    positions, variances = scaling.metric_scaling(cdist(points, points))
    assert pdist(positions[:, :dimensions]) == pytest.approx(pdist(points))
    assert variances.sum() == pytest.approx(points.var(axis=0).sum())
    assert np.count_nonzero(variances > 1e-9) == dimensions


def test_the_scree_rule_takes_the_largest_drop():
    assert image.scree_choice(np.array([5.0, 4.5, 4.0, 3.0, 0.5, 0.4])) == 4


@seeds
def test_relaxation_never_raises_the_error(seed):
    rng = np.random.default_rng(seed)
    distances, positions = groups.d1(rng.random((9, 15))), rng.normal(size=(15, 2))
    for _ in range(20):
        before, positions = positions, scaling.relaxed_once(positions, distances)
        assert image.stress(positions, distances) < image.stress(before, distances)


@pytest.mark.parametrize(("motors", "count", "gap"), [(1, 2, 1.9), (2, 32, 0.19), (3, 100, 0.25)])
def test_representative_vectors_are_unit_and_spread_out(motors, count, gap):
    vectors = motion.representative_vectors(motors)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(np.ones(count))
    assert pdist(vectors).min() > gap


def test_a_turning_image_flows_along_the_ring_and_gaps_are_skipped():
    vectors = motion.representative_vectors(2, 4)
    applied = np.repeat(vectors[[0, 2]], 900, axis=0)
    phases, steps = np.cumsum(0.07 * applied[:, 0]), np.arange(1800)
    phases[450:] += 2.0
    steps[450:] += 5
    positions = on_circle(BEARINGS)
    ring = SensorArray(channels=list(range(12)), shape="ring", positions=positions.tolist())
    experience = experience_of(ring_readings(phases), applied, steps)
    fields = motion.average_motion_fields(experience, ring, vectors, Constants(similarity=1e6))
    anticlockwise = on_circle(BEARINGS + TAU / 4)
    assert primitives.cosines(anticlockwise / 12**0.5, fields) == pytest.approx(
        [1, 0, -1, 0], abs=0.01
    )


@seeds
def test_linear_fields_give_back_the_vectors_that_cause_them(seed):
    rng = np.random.default_rng(seed)
    vectors = motion.representative_vectors(2)
    first = rng.integers(32)
    causes = vectors[[first, (first + 8) % 32]]
    *effects, unrelated = np.linalg.qr(rng.normal(size=(24, 3)))[0].T
    fields = (vectors @ causes.T * [4, 1] @ np.array(effects)).reshape(32, 12, 2)

    eigenvectors, deviations = primitives.principal_components(fields)
    assert deviations == pytest.approx(np.array([4, 1]) / 2**0.5)
    for eigenvector, cause in zip(eigenvectors, causes, strict=True):
        found = primitives.matching_vector(eigenvector, fields, vectors, 45)
        assert abs(found @ cause) == pytest.approx(1)
    assert primitives.matching_vector(unrelated, fields, vectors, 45) is None
