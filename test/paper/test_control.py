"""Sections 4, 5 and 7, by their mathematical properties."""

import numpy as np
import pytest
from scipy.stats import linregress

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core import models
from ssh_bootstrap.core.numeric import TAU, bearings_of, on_circle
from ssh_bootstrap.core.samples import Track
from ssh_bootstrap.features.language import Trace
from ssh_bootstrap.paper.constants import Constants
from ssh_bootstrap.paper.correlator import Correlator, excursions_of
from ssh_bootstrap.paper.dynamic import filtered, target_model
from ssh_bootstrap.paper.extrema import StrictMinima
from ssh_bootstrap.paper.laws import PaperLaws
from ssh_bootstrap.paper.method import euclidean_mismatch
from ssh_bootstrap.paper.static import constant_contexts

CONTEXTS = on_circle(np.arange(8) * TAU / 8)
RING = models.SensorArray(channels=list(range(8)), shape="ring", positions=CONTEXTS.tolist())
SLOPE, GAIN = -0.02, 0.002


def laws_for(constants, order=2):
    """For a robot whose motors are its primitives, so that signals need no scaling."""
    turn = models.Primitive(kind="rotate", vector=[1, 0], field=[])
    advance = models.Primitive(kind="translate", vector=[0, 1], field=[])
    variable = models.StateVariable(
        feature="y",
        polarity=1,
        advance=1,
        turn=0,
        contexts=CONTEXTS.tolist(),
        slopes=(SLOPE * CONTEXTS[:, 0]).tolist(),
        correlations=[-1, -0.75, 0.9, 0.4, 1, 1, 0, -1],
        constant_contexts=CONTEXTS[[2, 6]].tolist(),
        spin=0.1,
    )
    correction = models.Correction(order=order, gain=GAIN, correlation=1)
    knowledge = models.Knowledge(
        sensory=models.SensoryModel(arrays=[RING]),
        motor=models.MotorModel(image=RING, primitives=[turn, advance]),
        static=models.StaticModel(variable=variable),
        dynamic=target_model(constants).but(corrections=[correction] * 2),
    )
    return PaperLaws(Plant(knowledge, 0.1), constants)


def track(value, context, identity=0):
    return Track("y", identity, value, 1.0, float(bearings_of(CONTEXTS[context])))


def follow(laws, direction=1, bias=0.0):
    value, rate, values = 0.45, 0.0, []
    for _ in range(600):
        advance, turn = laws.correct(track(value, 2), 0, direction, 0.0)
        rate += GAIN * advance * (turn + bias)
        values.append(value := value + rate)
    return np.array(values)


@pytest.mark.parametrize("seed", range(5))
def test_a_correlator_agrees_with_scipy(seed):
    x, noise = np.random.default_rng(seed).normal(size=(2, 50))
    y = 3 + 0.5 * x + noise
    reference = linregress(x, y)
    assert Correlator.of(x, y) == pytest.approx(
        (reference.slope, reference.rvalue, y.std() / x.std())
    )


def test_verdicts():
    x = np.arange(20.0)
    verdicts = [Correlator.of(x, y).verdict(0.001, 0.6) for y in (-1e-4 * x, x, -x, x % 2)]
    assert verdicts == ["constant", "increasing", "decreasing", "unpredictable"]
    assert Correlator.of(x[:3], 0 * x[:3]).verdict(0.001, 0.6) == "unpredictable"


def test_an_excursion_restarts_at_a_new_command_a_gap_or_a_new_track():
    steps = np.array([0, 1, 2, 3, 4, 9, 10, 11, 12])
    commands = np.array([0, 1, 1, 2, 2, 2, 2, 2, 2])
    ids = np.array([0, 0, 0, 0, 0, 0, 0, 1, 1])
    points = excursions_of(Trace(np.arange(9), ids, steps**2.0), steps, commands)
    assert points.elapsed.tolist() == [1, 2, 1, 2, 1, 1]
    assert points.change.tolist() == [1, 4, 5, 12, 19, 23]


def test_a_plateau_is_no_minimum_and_the_ring_has_no_end():
    minima = StrictMinima(RING, 1)(np.array([[0.2, 1, 1, 1, 0.5, 0.5, 1, 0.3], [1.0] * 8]))
    assert minima == [[(0.2, 1.0)], []]


@pytest.mark.parametrize("shift", [-0.4, 0.0, 0.4])
def test_constant_contexts_are_nearest_to_the_zeros(shift):
    assert constant_contexts(np.cos((np.arange(24) + shift) * TAU / 24)).tolist() == [6, 18]


@pytest.mark.parametrize("seed", range(5))
def test_filtering_keeps_a_second_order_law_exact(seed):
    turn = np.random.default_rng(seed).normal(size=100)
    rates = np.append(0, np.cumsum(GAIN * turn))
    values = np.append(0, np.cumsum((rates[1:] + rates[:-1]) / 2))
    smooth, _, second = filtered(values, turn, 10)
    assert second == pytest.approx(GAIN * smooth)


def test_homing_is_figure_13():
    laws = laws_for(Constants())
    assert [laws.can_home(track(0.6, k)) for k in range(4)] == [1, 0.5, 0, 0]
    for step in (1, 2):
        expected = (2 * 0.05 * -0.1 + 0.05**2 * -0.1 * step) / SLOPE
        assert laws.home(track(0.6, 0)) == pytest.approx((expected, 0))
    assert laws.home(track(0.5, 0, identity=1)) == (0, 0)


@pytest.mark.parametrize("direction", [1, -1])
def test_the_published_law_is_critically_damped_at_omega(direction):
    time = 0.05 * np.arange(1, 601)
    expected = 0.5 - 0.05 * (1 + time) * np.exp(-time)
    assert follow(laws_for(Constants(integral=0)), direction) == pytest.approx(expected, abs=0.002)


def test_the_integral_removes_the_error_of_an_impure_advance():
    published = follow(laws_for(Constants(integral=0)), bias=0.1)
    assert published[-1] == pytest.approx(0.5 + 0.1 * GAIN / 0.05**2)
    assert follow(laws_for(Constants()), bias=0.1)[-1] == pytest.approx(0.5, abs=1e-3)


def test_a_first_order_effect_gets_the_pi_law():
    _, turn = laws_for(Constants(), order=1).correct(track(0.49, 2), 0, 1, 0.0)
    assert turn == pytest.approx((2 * 0.05 + 0.05**2) * 0.01 / GAIN)


def test_views_match_by_euclidean_distance():
    views = np.array([[0.3, 0.4, 0.9], [0.0, 0.1, 0.9]])
    sense = np.array([0.0, 0.0, np.nan])
    assert euclidean_mismatch(sense, views, None, Constants()) == pytest.approx([2.0, 0.4])
