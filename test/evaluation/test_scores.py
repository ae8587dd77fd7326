"""The scores must be able to fail."""

import copy

import numpy as np
import pytest

from ssh_bootstrap.evaluation.laps import laps_of
from ssh_bootstrap.evaluation.log import Log, Moment
from ssh_bootstrap.evaluation.scores import score


@pytest.fixture
def status(toured_tank):
    return copy.deepcopy(toured_tank.agent.status())


def test_two_swapped_neighbours_spoil_the_layout(toured_tank, status):
    channels = status["arrays"][0]["channels"]
    channels[3], channels[4] = channels[4], channels[3]
    status["dead"] = []
    scores = score(toured_tank.log, toured_tank.simulator, status)
    assert (scores["layout_right"], scores["dead_right"]) == (False, False)


def test_a_primitives_error_is_its_angle_from_the_true_one(toured_tank, status):
    angle = np.radians(45 + 7)
    status["primitives"] = [{"kind": "translate", "vector": [-np.cos(angle), -np.sin(angle)]}]
    scores = score(toured_tank.log, toured_tank.simulator, status)
    assert scores["translate_error_deg"] == pytest.approx(7)
    assert not scores["primitives_right"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda moments: [m._replace(contact=i % 300 == 0) for i, m in enumerate(moments)],
        lambda moments: [moment for moment in moments for _ in range(2)],  # half the speed
        lambda moments: moments[:-400],
        lambda moments: [m._replace(stage="control") for m in moments],
    ],
)
def test_a_lap_must_be_whole_brisk_closed_loop_and_free_of_contact(toured_tank, status, spoil):
    assert score(toured_tank.log, toured_tank.simulator, status)["lapped"]
    assert not score(Log(spoil(toured_tank.log.moments)), toured_tank.simulator, status)["lapped"]


def test_a_spin_and_a_trip_to_and_fro_are_no_lap():
    there = np.linspace(0, 3, 100)
    spots, headings = np.r_[there, there[::-1]], np.linspace(0, 2 * np.pi, 200)
    moments = [
        Moment(x, h, "mapping", "follow", False) for x, h in zip(spots, headings, strict=True)
    ]
    assert laps_of(Log(moments)) == []
    round_trip = [m._replace(position=np.exp(1j * m.heading)) for m in moments]
    assert len(laps_of(Log(round_trip))) == 1


def test_a_look_alike_corner_is_not_a_return(toured_tank, status):
    moments, walls = toured_tank.log.moments, toured_tank.simulator.walls
    corners = [
        arrival._replace(view=1)
        for arrival in toured_tank.log.arrivals
        if arrival.action == "follow+"
        and min(abs(walls.starts - moments[arrival.moment].position)) < 0.6
    ]
    for count, returned in ((4, False), (5, True)):
        log = Log(moments, corners[-5:][:count])
        assert score(log, toured_tank.simulator, status)["returned_to_view"] == returned
