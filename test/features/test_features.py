import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssh_bootstrap.agent.fast import FAST
from ssh_bootstrap.control.static import anatomy_of
from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import TAU, on_circle, wrap
from ssh_bootstrap.features.basins import Basins
from ssh_bootstrap.features.language import FeatureTree, Frames
from ssh_bootstrap.features.patches import local_planes
from ssh_bootstrap.features.tracker import Tracker

BEARINGS = np.arange(24) * TAU / 24
LMIN = "s-g-im-lmin-tr-val"


def ring(noise=0.0):
    positions = on_circle(BEARINGS).tolist()
    return SensorArray(
        channels=list(range(24)), shape="ring", positions=positions, noise=noise, limits=(-1, 0.99)
    )


def wall(distance, bearing, elements=BEARINGS):
    return distance / np.cos(elements - bearing).clip(distance)


@pytest.fixture
def tree(toured_tank):
    anatomy = anatomy_of(toured_tank.agent.board.knowledge(), 29)
    return FeatureTree(FAST.generators, anatomy._replace(arrays=[ring()]))


def test_the_generators_grow_the_tree_of_figure_9(tree):
    extrema = [
        f"s-g-im-{kind}{rest}" for kind in ("lmin", "lmax") for rest in ("", "-tr", "-tr-val")
    ]
    reductions = ["s-vmin", "s-vmax", "s-g-vmin", "s-g-vmax"]
    elements = [f"s{index}" for index in range(29)]
    assert set(tree.features) == {"s", "s-g", "s-g-im", *extrema, *reductions, *elements}


@given(st.floats(0.1, 0.7), st.floats(0, TAU))
def test_a_wall_is_one_minimum_located_between_elements(distance, bearing):
    [[(value, position)]] = Basins(ring(), 1)(wall(distance, bearing)[None])
    assert value == pytest.approx(distance, rel=0.01)
    assert abs(wrap(np.angle(position) - bearing)) < np.radians(2.5)


@given(st.integers(0, 10**6), st.sampled_from([8, 12, 36, 360]), st.floats(0, TAU))
def test_a_wall_is_located_on_any_ring_however_uneven(seed, count, bearing):
    gap = TAU / count
    bearings = gap * (np.arange(count) + np.random.default_rng(seed).uniform(-0.1, 0.1, count))
    array = ring().but(channels=list(range(count)), positions=on_circle(bearings).tolist())
    [[(_, position)]] = Basins(array, 1)(wall(0.3, bearing, bearings)[None])
    assert abs(wrap(np.angle(position) - bearing)) < gap / 4


def test_the_end_of_an_arc_is_no_minimum():
    half = ring().but(channels=list(range(13)), positions=ring().positions[:13], shape="arc")
    walls = np.array([wall(0.4, bearing, BEARINGS[:13]) for bearing in (-0.3, 0.6)])
    assert list(map(len, Basins(half, 1)(walls))) == [0, 1]


@given(st.integers(0, 10**6), st.floats(0, TAU))
def test_a_noisy_corner_with_dropouts_is_two_minima(seed, bearing):
    rng = np.random.default_rng(seed)
    corner = np.minimum(wall(0.4, bearing), wall(0.4, bearing + TAU / 4))
    image = np.where(corner < 1, corner + rng.normal(0, 0.01, 24), 1.0)
    image[rng.integers(24)] = np.nan
    [minima] = Basins(ring(0.01), 1)(image[None])
    assert [value for value, _ in minima] == pytest.approx([0.4, 0.4], abs=0.04)


def test_a_plateau_at_the_end_of_the_range_is_no_minimum():
    beside_a_wall, in_the_open = Basins(ring(), 1)(np.array([wall(0.4, 1.0), np.ones(24)]))
    assert (len(beside_a_wall), in_the_open) == (1, [])


def test_a_track_keeps_its_identity_until_it_jumps_or_the_data_has_a_gap(tree):
    bearings, steps = [0.0, 0.2, 0.4, 2.0, 2.1, 2.2], np.array([0, 1, 2, 3, 4, 9])
    senses = np.array([np.append(wall(0.4, bearing), np.zeros(5)) for bearing in bearings])
    trace = tree.evaluate([LMIN], Frames(steps, senses, np.zeros((6, 2))))[LMIN]
    assert trace.ids.tolist() == [0, 0, 0, 1, 1, 2]


class Remembering:
    trust, memory = 0.5, 10

    def expect(self, value, position, signals, seen=True):
        return value, position

    def hides(self, expected, value):
        return value > expected + 0.1


def test_a_far_track_in_memory_does_not_take_over_a_near_one():
    # The far thing is seen once, and the near one then moves in front of it.
    foci = [[(0.9, 1.0), (0.3, np.exp(0.8j))], [(0.3, np.exp(0.4j))]]
    still = Frames(np.arange(2), np.zeros((2, 24)), np.zeros((2, 2)))
    _, last = Tracker(ring(), Remembering()).follow(foci, still)
    assert {key: value for key, (value, _) in last.items()} == {1: 0.3}


@given(st.integers(0, 10**6))
def test_the_masks_recover_a_plane_on_any_layout(seed):
    rng = np.random.default_rng(seed)
    positions, plane = rng.uniform(-1, 1, (20, 2)), rng.normal(size=3)
    masks = local_planes(positions, np.zeros((1, 2)), 0.7)[0]
    assert masks @ (plane[0] + positions @ plane[1:]) == pytest.approx(plane)
