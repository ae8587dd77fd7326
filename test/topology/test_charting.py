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
from ssh_bootstrap.topology.chart import Chart, Pose
from ssh_bootstrap.topology.odometer import Odometer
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


@given(st.lists(st.floats(-0.05, 0.05), min_size=24, max_size=24))
def test_relaxing_shares_out_a_loops_error(errors):
    chart, pose, step = Chart(), Pose(0j, 0.0), Pose(0.5j, TAU / 24)
    for index, error in enumerate(errors):
        chart.lay(pose, 0.0)
        chart.link(index, (index + 1) % 24, step.turned(error), wall=True)
        pose = pose.of(step.turned(error))
    chart.relax()
    gaps = np.abs(chart.points - np.roll(chart.points, 1))
    assert gaps == pytest.approx(0.5, abs=0.06)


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
