"""The chart and its rivals, on strides made up from known shapes."""

import cmath
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssh_bootstrap.core.maps import MapModel, Stride
from ssh_bootstrap.core.numeric import TAU
from ssh_bootstrap.topology.atlas import Atlas
from ssh_bootstrap.topology.chart import Pose
from ssh_bootstrap.topology.navigator import Navigator
from ssh_bootstrap.topology.odometer import Odometer
from ssh_bootstrap.topology.patience import NOTHING_NEW
from ssh_bootstrap.topology.sight import SECTORS

LEFT, RIGHT = TAU / 4, -TAU / 4
ELL = [(14, RIGHT), (5, RIGHT), (6, LEFT), (4, RIGHT), (8, RIGHT), (9, RIGHT)]


def strides(walls, heading=0.0, stretch=lambda heading: 1.0):
    """Along walls on the left, each a (length, turn at its end), with lengths misjudged."""
    point, travel, step = 0j, 0.0, itertools.count()
    for length, turn in walls:
        for index in range(1, 2 * length + 1):
            point, travel = point + cmath.rect(0.5 * stretch(heading), heading), travel + 0.5
            stopped = index == 2 * length and turn < 0
            yield Stride(
                step=next(step),
                point=(point.real, point.imag),
                heading=heading,
                travel=travel,
                wall=heading + LEFT,
                corner=heading + LEFT + turn if stopped else None,
                halted=stopped,
                sight=[0.0] * SECTORS,
                sense=[0.5],
            )
        heading += turn


def hear(walls, **reckoning):
    atlas = Atlas(MapModel(), lambda sense, others: np.zeros(len(others)), ripening=10)
    claims = []
    for stride in strides(walls, **reckoning):
        atlas.hear(stride)
        if stride.halted:
            claims.append(atlas.place and atlas.place.id)
    return atlas, claims


@given(st.floats(-TAU, TAU), st.integers(0, 5), st.floats(0, 0.06))
def test_each_corner_gets_one_id_whatever_the_start_and_drift(heading, first, drift):
    walls = (ELL * 5)[first:]
    atlas, claims = hear(walls, heading=heading, stretch=lambda h: 1 + drift * np.cos(h))
    assert len(atlas.ground.spots.named) == 5
    assert claims[-5:] == claims[-10:-5]
    assert len(set(claims[-5:]) - {None}) == 5


def test_the_halves_of_a_rectangle_are_not_taken_for_each_other():
    _, claims = hear([(12, RIGHT), (7, RIGHT)] * 8)
    assert len(set(claims[-4:]) - {None}) == 4


def test_a_wrong_closure_is_undone():
    """A spiral looks like a lap, until its second turn goes another way."""
    spiral = [(length, RIGHT) for length in (12, 8, 12, 10, 12, 8, 12)] + [(4, LEFT)]
    atlas, _ = hear(spiral)
    assert atlas.ground.enclosed
    atlas, _ = hear([*spiral, (14, LEFT)])
    assert not atlas.ground.enclosed
    assert atlas.ground.spots.named == []


def ring(centre, start, count, leg):
    """Strides round a post, as the odometer has them."""
    for index in range(count):
        bearing = start + index * TAU / 18
        point = centre - cmath.rect(1.4, bearing)
        yield {"point": (point.real, point.imag), "heading": bearing - LEFT, "wall": bearing} | leg


def visit(atlas, centre, leg):
    """Cross to a post and go round it, with a heading that has become vague."""
    for stride in ring(centre, 0.0, 32, {"leg": leg, "compass": (0.01 * leg, 0.01 * leg, 0, 0, 0)}):
        atlas.hear(Stride(step=0, travel=0.0, sight=[0.0] * SECTORS, **stride))


def test_a_post_beside_its_twin_is_new_and_one_that_overlaps_it_is_not():
    atlas, _ = hear([(30, RIGHT), (20, RIGHT)] * 3)
    counts = []
    for leg, centre in enumerate([10 - 10j, 13.5 - 10j, 10.8 - 10.5j], start=1):
        visit(atlas, centre, leg)
        counts.append(len(set(atlas.ground.roads.contours[atlas.ground.chart.stations])))
    assert counts == [2, 3, 3]


def test_finding_a_known_wall_moves_the_island_that_was_charted_on_the_way():
    atlas, _ = hear([(30, RIGHT), (20, RIGHT)] * 3)
    visit(atlas, 10 - 10j, leg=1)
    chart, reckoning = atlas.ground.chart, atlas.ground.reckoning
    outer, before = chart.pieces == 0, chart.points
    here = reckoning.pose
    reckoning.fix(None, Pose(here.point + 0.5, here.angle), 0, np.diag([0.05, 0.05, 1.0]) ** 2)
    assert chart.points[outer] == pytest.approx(before[outer])
    assert 0.25 < (chart.points - before)[~outer].mean().real < 0.5


@pytest.mark.parametrize("room", [(20, 5), (0, 8.5)], ids=["far off", "round it"])
def test_an_enclosure_that_the_robot_finds_itself_outside_is_dropped(room):
    atlas = Atlas(MapModel(), lambda sense, others: np.zeros(len(others)), ripening=10)
    navigator, step = Navigator(atlas), itertools.count()
    for leg, (centre, radius) in enumerate([(0, 6), room]):
        for bearing in -np.arange(0, 2.5 * TAU, 0.5 / radius):
            point, now = centre + cmath.rect(radius, bearing), next(step)
            stride = Stride(
                step=now,
                point=(point.real, point.imag),
                heading=bearing - LEFT,
                travel=now / 2,
                wall=bearing,
                leg=leg,
                sight=[-6.0] * SECTORS,
            )
            atlas.hear(stride)
    for _ in range(3):
        atlas.hear(stride.but(halted=True))
        navigator.steer(stride.but(halted=True))
    chart = atlas.ground.chart
    assert np.abs(chart.points[chart.stations] - room[0]) == pytest.approx(room[1], abs=0.5)


@pytest.mark.parametrize(("approach", "enclosed"), [(1, True), (40, False)])
def test_a_nook_that_it_came_to_from_far_off_does_not_enclose_it(approach, enclosed):
    atlas = Atlas(MapModel(), lambda sense, others: np.zeros(len(others)), ripening=10)
    for stride in strides([(approach, RIGHT), *[(4, RIGHT)] * 12]):
        atlas.hear(stride.but(leg=int(stride.travel > approach)))  # it loses the wall on the way
    assert atlas.ground.enclosed == enclosed


def test_it_gives_up_on_drifting_from_one_scrap_of_wall_to_the_next():
    atlas = Atlas(MapModel(), lambda sense, others: np.zeros(len(others)), ripening=10)
    navigator, troubles = Navigator(atlas), []
    for stride in strides([(700, 0.0)]):
        scrap = stride.but(leg=stride.step // 10)
        atlas.hear(scrap)
        navigator.steer(scrap)
        troubles.append(bool(navigator.agenda.patience.trouble))
    assert troubles.index(True) / 2 == pytest.approx(NOTHING_NEW, abs=10)


@pytest.mark.parametrize("veer", [-0.03, 0.0, 0.03])
def test_a_straight_wall_shows_how_the_robot_veers(veer):
    odometer = Odometer(noise=0.0, calibration=None)
    headings = []
    for _ in range(80):
        odometer.move(0.5, -veer * 0.5)  # the turn that holds it straight
        odometer.stride(0j)
        headings.append(odometer.heading)
    assert odometer.calibration[0] == pytest.approx(veer, abs=0.003)
    assert np.ptp(headings[40:]) < 0.03
