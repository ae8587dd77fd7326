"""The monitor's verdicts on a spin there and back, in made-up surroundings."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssh_bootstrap.control.monitor import Monitor
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.numeric import TAU, bearings_of, on_circle, wrap
from ssh_bootstrap.core.samples import Dimensions, Experience

COUNTS = st.sampled_from([16, 24, 64, 360])
SEEDS = st.integers(0, 10**6)


def self_test(trial, count, seed, posts=0, rate=1.0):
    """A monitor of an even ring, and what that reads beside a wall and so many thin posts."""
    rng, knowledge = np.random.default_rng(seed), trial.agent.board.knowledge()
    positions = on_circle(np.arange(count) * TAU / count).tolist()
    ring = knowledge.motor.image.but(channels=list(range(count)), positions=positions)
    knowledge = knowledge._replace(motor=knowledge.motor.but(image=ring))
    plant, turns = Plant(knowledge, 0.1), np.repeat([0.0, 1.0, -1.0], [1, 20, 20])
    facing = bearings_of(positions) - rate * plant.spin * np.cumsum(turns)[:, None]
    senses = 0.35 / np.cos(facing - rng.uniform(0, TAU)).clip(0.35)
    for _ in range(posts):
        hit = np.abs(wrap(facing - rng.uniform(0, TAU))) < rng.uniform(0.2, 0.6) * TAU / count
        senses[hit] = np.minimum(senses[hit], rng.uniform(0.35, 0.9))
    applied = np.array([plant.command(0.0, turn) for turn in turns])
    dimensions = Dimensions(n_senses=count, n_motors=2, period=0.1)
    return Monitor(knowledge, 0.1), Experience(dimensions, np.arange(len(turns)), senses, applied)


@given(COUNTS, SEEDS, st.integers(0, 30), st.floats(0.85, 1.15))
def test_thin_posts_and_a_little_slip_are_no_fault(toured_tank, count, seed, posts, rate):
    monitor, seen = self_test(toured_tank, count, seed, posts, rate)
    assert monitor.diagnose(seen) is None


@given(COUNTS, SEEDS, st.integers(0, 4))
def test_a_dead_element_is_named_even_among_posts(toured_tank, count, seed, posts):
    monitor, seen = self_test(toured_tank, count, seed, posts)
    fault = monitor.diagnose(replace(seen, senses=seen.senses * (np.arange(count) != 5)))
    assert (fault.depth, fault.cause.split()[:2]) == (0, ["sense", "5"])


@pytest.mark.parametrize("rate", [-1.0, 0.0, 0.4])
def test_an_image_that_turns_otherwise_is_blamed_on_the_motors(toured_tank, rate):
    monitor, seen = self_test(toured_tank, 24, 0, rate=rate)
    assert monitor.diagnose(seen).depth == 1
