"""The estimators are pure functions, so their invariances are tested on one recording."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ssh_bootstrap.core.models import Knowledge, SensoryModel
from ssh_bootstrap.core.numeric import TAU, bearings_of, on_circle, wrap
from ssh_bootstrap.core.samples import Experience, Sample
from ssh_bootstrap.sensorimotor.babbling import Babbler
from ssh_bootstrap.sensorimotor.layout import fit_layout
from ssh_bootstrap.sensorimotor.primitives import fit_primitives
from ssh_bootstrap.sensorimotor.tour import shortest_tour

SEEDS = st.integers(0, 10**6)
LIVE = [channel for channel in range(24) if channel != 20]
few = settings(max_examples=6)


@pytest.fixture(scope="module")
def babble(make_trial):
    trial = make_trial("t")
    dimensions = trial.agent.dimensions
    babbler, command, samples = Babbler(dimensions, np.random.default_rng(0), 0.2), np.zeros(2), []
    for step in range(1000):
        samples.append(Sample(step, trial.harness.sense(trial.simulator.read()), command))
        command = babbler(samples[-1].sense)
        trial.simulator.drive(command)
    return Experience.of(dimensions, samples)


def neighbours(order):
    return {frozenset((order[index - 1], order[index])) for index in range(len(order))}


def motor_model(experience):
    return fit_primitives(experience, Knowledge(fit_layout(experience, Knowledge())))


def assert_pure(model, mix=((1, 0), (0, 1))):
    assert [primitive.kind for primitive in model.primitives] == ["rotate", "translate"]
    for primitive, true in zip(model.primitives, ([1, -1], [1, 1]), strict=True):
        treads = np.dot(mix, primitive.vector)
        cosine = abs(treads @ true) / np.linalg.norm(treads) / np.sqrt(2)
        assert cosine > np.cos(np.radians(2))


@given(SEEDS, st.integers(5, 80))
def test_the_shortest_tour_of_points_on_a_circle_is_their_order(seed, count):
    bearings = np.random.default_rng(seed).uniform(0, TAU, count)
    points = on_circle(bearings)
    tour = shortest_tour(np.linalg.norm(points[:, None] - points, axis=2))
    assert neighbours(tour) == neighbours(np.argsort(bearings))


@few
@given(SEEDS, st.floats(0.5, 2.0), st.booleans())
def test_the_layout_ignores_channel_order_and_monotone_distortion(babble, seed, power, invert):
    order = np.random.default_rng(seed).permutation(29)
    senses = babble.senses[:, order] ** power
    model = fit_layout(replace(babble, senses=1 - senses if invert else senses), Knowledge())
    (array,) = model.arrays
    assert model.settled
    assert neighbours(order[array.channels]) == neighbours(LIVE)
    assert (order[model.dead].tolist(), order[model.unsteady].tolist()) == ([20], [24])


@few
@given(st.floats(0, TAU), st.floats(0.5, 2.0), st.booleans())
def test_the_primitives_follow_any_mixing_of_the_motors(babble, angle, stretch, mirror):
    mix = on_circle([angle, angle + TAU / 4]) * [stretch, -1 if mirror else 1]
    assert_pure(motor_model(replace(babble, applied=babble.applied @ np.linalg.inv(mix).T)), mix)


@pytest.mark.parametrize("lag", [0, 3])
def test_the_lag_is_found(babble, lag):
    model = motor_model(replace(babble, applied=np.roll(babble.applied, -lag, axis=0)))
    assert model.response == [0.0] * lag + [1.0]
    assert_pure(model)


def test_motion_shows_the_gap_that_the_dead_sonar_leaves(babble):
    image = motor_model(babble).image
    bearing_of = dict(zip(image.channels, bearings_of(image.positions), strict=True))
    assert np.degrees(abs(wrap(bearing_of[21] - bearing_of[19]))) == pytest.approx(30, abs=3)
    assert np.degrees(abs(wrap(bearing_of[12] - bearing_of[0]))) == pytest.approx(180, abs=4)


def test_a_sparse_ring_is_spaced_by_turning_whatever_was_guessed(babble):
    kept = [0, 3, 6, 12, 15, 18, 21]
    guess = on_circle(np.radians([0, 80, 110, 140, 220, 250, 330])).tolist()
    (array,) = fit_layout(babble, Knowledge()).arrays
    sensory = SensoryModel(arrays=[array.but(channels=kept, positions=guess)])
    model = fit_primitives(babble, Knowledge(sensory))
    gaps = np.degrees(np.diff(np.unwrap(bearings_of(model.image.positions))))
    assert (model.image.shape, model.image.channels) == ("ring", kept)
    assert gaps == pytest.approx(15 * np.diff(kept), rel=0.15)


@pytest.mark.parametrize("reading", [0.0, 1e-17, 1.0])
def test_the_layout_waits_for_an_array_that_has_had_nothing_in_range(babble, reading):
    senses = np.hstack([babble.senses, np.full((len(babble), 12), reading)])
    assert not fit_layout(replace(babble, senses=senses), Knowledge()).settled


def test_no_window_spans_lost_samples(babble):
    kept = babble.steps % 50 < 40
    gappy = Experience(
        babble.dimensions, *(a[kept] for a in (babble.steps, babble.senses, babble.applied))
    )
    assert set(gappy.steps[gappy.windows(5)] % 50) == set(range(35))
    assert_pure(motor_model(gappy))


def test_commands_that_did_not_cause_the_motion_give_no_model(babble):
    assert not motor_model(replace(babble, applied=np.roll(babble.applied, 333, axis=0))).settled
