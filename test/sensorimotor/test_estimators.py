"""The estimators are pure functions, so their invariances are tested on one recording."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import procrustes

from ssh_bootstrap.core.models import Knowledge, Primitive, SensoryModel
from ssh_bootstrap.core.numeric import TAU, bearings_of, on_circle, wrap
from ssh_bootstrap.core.samples import Experience, Sample
from ssh_bootstrap.sensorimotor.babbling import Babbler
from ssh_bootstrap.sensorimotor.layout import fit_layout
from ssh_bootstrap.sensorimotor.primitives import fit_primitives
from ssh_bootstrap.sensorimotor.tour import shorten, shortest_tour
from ssh_bootstrap.sim.robot import load_robot
from ssh_bootstrap.sim.sensors import Ranges, Sensor

SEEDS = st.integers(0, 10**6)
LIVE = [channel for channel in range(24) if channel != 20]
few = settings(max_examples=6)


def babble_of(trial, steps):
    dimensions = trial.agent.dimensions
    babbler, samples = Babbler(dimensions, np.random.default_rng(0), 0.2), []
    command = np.zeros(dimensions.n_motors)
    for step in range(steps):
        samples.append(Sample(step, trial.harness.sense(trial.simulator.read()), command))
        command = babbler(samples[-1].sense)
        trial.simulator.drive(command)
    return Experience.of(dimensions, samples)


@pytest.fixture(scope="module")
def babble(make_trial):
    return babble_of(make_trial("t"), 1000)


def shuffled_layout(experience):
    """The channels of each array by their true numbers, and the arrays."""
    order = np.random.default_rng(1).permutation(experience.dimensions.n_senses)
    model = fit_layout(replace(experience, senses=experience.senses[:, order]), Knowledge())
    assert model.settled
    return [order[array.channels] for array in model.arrays], model.arrays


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


@given(SEEDS, st.integers(5, 40))
def test_no_reversal_or_single_move_shortens_a_shortened_tour(seed, count):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    tour = shorten(np.arange(count), distances).tolist()
    assert sorted(tour) == list(range(count))
    rivals = [tour]
    for first, last in itertools.combinations(range(count), 2):
        before, stretch, after = tour[:first], tour[first : last + 1], tour[last + 1 :]
        for changed in (stretch[::-1], stretch[1:] + stretch[:1], stretch[-1:] + stretch[:-1]):
            rivals.append(before + changed + after)
    lengths = distances[rivals, np.roll(rivals, 1, axis=1)].sum(axis=1)
    assert lengths[0] < lengths.min() + 1e-5


@pytest.mark.parametrize(("step", "shape"), [(0.5, "ring"), (0.375, "arc")])
def test_very_many_beams_are_put_in_order_and_told_from_a_few_sonars(make_trial, step, shape):
    beams, sonars = Ranges(count=720, max_range=8.0, step=step), Ranges(count=16, max_range=1.0)
    robot = load_robot("tank").but(sensors=[Sensor(ranges=beams), Sensor(ranges=sonars)])
    (many, few), arrays = shuffled_layout(babble_of(make_trial("cluttered", robot), 1500))
    assert [array.shape for array in arrays] == [shape, "ring"]
    assert sorted(many) == list(range(720))
    assert np.abs((np.diff(many) + 360) % 720 - 360).max() <= 4
    assert neighbours(few) == neighbours(range(720, 736))


def test_a_fine_grid_is_laid_out(make_trial):
    robot = load_robot("eye16")
    eye = robot.sensors[0].eye.but(size=21)
    trial = make_trial("picture", robot.but(sensors=[Sensor(eye=eye)]))
    (elements,), (array,) = shuffled_layout(babble_of(trial, 1500))
    assert (array.shape, len(elements)) == ("grid", 21 * 21)
    assert procrustes(eye.offsets()[elements], array.positions)[2] < 0.03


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


def test_a_gap_of_four_elements_is_measured(babble):
    senses = babble.senses.copy()
    senses[:, 5:8] = 0.5
    image = motor_model(replace(babble, senses=senses)).image
    bearing_of = dict(zip(image.channels, bearings_of(image.positions), strict=True))
    assert np.degrees(abs(wrap(bearing_of[8] - bearing_of[4]))) == pytest.approx(60, abs=5)


def test_the_edges_of_a_sonars_echoes_give_pure_primitives(make_trial):
    errors = []
    for seed in range(5):
        model = motor_model(babble_of(make_trial("cluttered", "sonar", seed), 1200))
        right, left = model.primitives[1].vector
        errors.append(np.degrees(abs(np.arctan((right - left) / (right + left)))))
    assert max(errors) < 1


def test_a_draft_that_lacks_only_time_says_when_it_will_have_had_enough(babble):
    def first(steps):
        rows = (each[:steps] for each in (babble.steps, babble.senses, babble.applied))
        return Experience(babble.dimensions, *rows)

    assert fit_layout(first(150), Knowledge()).due == 179
    draft = fit_primitives(first(300), Knowledge(fit_layout(babble, Knowledge())))
    assert not draft.settled
    assert 300 < draft.due < 600


def test_with_nothing_in_range_the_babbler_sets_out_in_a_straight_line(babble):
    babbler = Babbler(babble.dimensions, np.random.default_rng(0), 0.0)
    babbler.favour([Primitive(kind="translate", vector=[0.6, 0.8], field=[])])
    commands = np.abs([babbler(np.ones(29)) for _ in range(300)])
    assert commands[100:] == pytest.approx(np.tile([0.75, 1.0], (200, 1)))
