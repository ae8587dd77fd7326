"""Forward, turn, lag and dead band: right where the recording shows them, and null where not."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ssh_bootstrap.core.numeric import wrap
from ssh_bootstrap.inspection import recording
from ssh_bootstrap.inspection.dead_band import find_dead_band
from ssh_bootstrap.inspection.findings import Lack
from ssh_bootstrap.inspection.inspect import inspect
from ssh_bootstrap.inspection.matching import match
from ssh_bootstrap.inspection.recording import (
    TWIST,
    Commands,
    Recording,
    Source,
    Stretches,
    laser_source,
)
from ssh_bootstrap.report.inspection.finding import LACKS
from ssh_bootstrap.report.inspection.page import render_inspection
from ssh_bootstrap.report.inspection.words import findings
from ssh_bootstrap.robot.scans import Scan

ANSWERS = "forward_deg", "turn_reversed", "latency_s"


def scans_of(run, ranges=None, first=0.0, way=1):
    rows = run.ranges if ranges is None else ranges
    return [Scan.of(row, first, way * run.step, 0.05, run.reach) for row in rows]


def inspected(run, commands=None, delay=0.0, **changes):
    sent = np.insert(run.commands if commands is None else commands, 1, 0.0, axis=1)
    source = laser_source("/scan", run.times + delay, scans_of(run, **changes), None)
    inspection = inspect(Recording([source], Commands("/cmd_vel", TWIST, run.times, sent)))
    return inspection.to_data() | {"said": " ".join(f.text for f in findings(inspection))}


def test_matching_recovers_the_true_motion(lidar_run):
    firsts = np.arange(0, 290, 5)
    moves = match(dict(enumerate(scans_of(lidar_run, first=math.radians(40)))), firsts, firsts + 3)
    east, north, turn = (lidar_run.poses[firsts + 3] - lidar_run.poses[firsts]).T
    shift = (east + 1j * north) * np.exp(-1j * (lidar_run.poses[firsts, 2] + turn / 2))
    assert np.mean(np.abs(moves.turn - turn) < 0.01) > 0.9
    assert np.mean(np.abs(moves.shift - shift) < 0.015) > 0.9


@settings(max_examples=8)
@given(st.floats(-3.1, 3.1), st.sampled_from([1, -1]), st.sampled_from([1, -1]), st.floats(0, 1.2))
def test_any_mounting_wiring_and_lag_is_found(lidar_run, first, way, wiring, delay):
    result = inspected(lidar_run, lidar_run.commands * (1, wiring), delay, first=first, way=way)
    error = wrap(math.radians(result["forward_deg"] + way * 40) - first)
    assert abs(math.degrees(error)) < 2
    assert result["turn_reversed"] == (way != wiring)
    assert result["latency_s"] == pytest.approx(0.3 + delay, abs=0.05)


@pytest.mark.parametrize("shift", [70, 130, 200])
def test_commands_that_did_not_cause_the_motion_give_no_answers(lidar_run, shift):
    result = inspected(lidar_run, np.roll(lidar_run.commands, shift, axis=0))
    assert [result[key] for key in ANSWERS] == [None] * 3


def test_shuffled_beams_are_named_and_not_matched(lidar_run):
    order = np.random.default_rng(0).permutation(120)
    result = inspected(lidar_run, ranges=lidar_run.ranges[:, order])
    assert [result[key] for key in ANSWERS] == [None] * 3
    assert "not in their declared order" in result["said"]


def test_one_endless_arc_cannot_tell_forward_from_an_offset_laser(simulate):
    result = inspected(simulate(pilot=lambda _: itertools.repeat((0.1, 0.5)), seconds=20))
    assert [result[key] for key in ANSWERS] == [None, False, None]


def test_a_regular_wiggle_cannot_tell_a_long_lag_from_a_reversed_turn(simulate):
    def wiggle(_):
        return ((0.0, 0.6 * (-1) ** (step // 10)) for step in itertools.count())

    run = simulate(pilot=wiggle, lag=1.2)
    # The start of the wiggle would give the lag away.
    run.times, run.ranges, run.commands = run.times[50:], run.ranges[50:], run.commands[50:]
    assert inspected(run)["turn_reversed"] is None


@pytest.mark.parametrize("ceiling", [0.0, 0.01])
def test_one_bare_wall_does_not_show_forward(lidar_run, ceiling):
    """Nor does the circle that some drivers draw at the laser's reach pass for a second wall."""
    rng, speeds = np.random.default_rng(0), 0.2 * np.sign(np.sin(lidar_run.times**1.3))
    gaps = 0.8 - np.cumsum(0.1 * speeds * math.cos(1.0))
    facing = np.cos(lidar_run.step * np.arange(120) - 1.0).clip(1e-6)
    ranges = (gaps[:, None] / facing).clip(max=2.0 if ceiling else np.inf)
    commands = np.column_stack([speeds, 0 * speeds])
    result = inspected(lidar_run, commands, ranges=ranges + rng.normal(0, ceiling, ranges.shape))
    assert result["forward_deg"] is None


def test_a_passer_by_is_not_taken_for_the_robots_own_motion():
    """The robot stands by a bare wall, and somebody walks along it."""
    angles = np.radians(np.arange(360.0))
    wall = 0.8 / np.sin(angles).clip(1e-6)
    scans = {}
    for row, along in enumerate((0.6, 0.7)):
        ahead, aside = along * np.cos(angles), along * np.sin(angles)
        person = np.where(
            (np.abs(aside) < 0.2) & (ahead > 0), ahead - np.sqrt(abs(0.04 - aside**2)), 99
        )
        scans[row] = Scan.of(np.minimum(wall, person), 0.0, angles[1], 0.05, 2.0)
    moves = match(scans, np.array([0]), np.array([1]))
    assert moves.turn[0] == pytest.approx(0, abs=0.01)
    assert np.isnan(moves.shift[0])


def test_a_parked_robot_has_no_dead_beams(lidar_run):
    result = inspected(lidar_run, 0 * lidar_run.commands, ranges=lidar_run.ranges[[0] * 300])
    assert (result["dead"], result["arrays"], result["forward_deg"]) == ([], [], None)
    assert "it saw nothing move" in result["said"]


def test_one_wheel_running_backward_is_named(lidar_run):
    result = inspected(lidar_run, lidar_run.commands[:, ::-1] * (0.1, 10))
    assert "one wheel may run backward" in result["said"]
    assert [result[key] for key in ANSWERS] == [None] * 3


def test_sonars_answer_and_the_page_is_drawn_when_the_laser_cannot(lidar_run, sonar_run):
    laser = laser_source("/scan", lidar_run.times, scans_of(lidar_run), None)
    names = [f"/sonar{number}" for number in range(16)]
    sonars = Source("sonars", [{}] * 16, names, sonar_run.times, sonar_run.ranges)
    # The laser's scans are of another drive.
    sent = np.insert(sonar_run.commands, 1, 0.0, axis=1)
    laser = replace(laser, times=laser.times + 70)
    found = inspect(Recording([laser, sonars], Commands("/cmd_vel", TWIST, sonar_run.times, sent)))
    assert found.to_data()["latency_s"] == pytest.approx(0.2, abs=0.05)
    assert "Motion" in render_inspection("", found)


def stairs(rng):
    while True:
        share = rng.choice([0.1, 0.15, 0.3, 0.6, 1.0]) * rng.choice([-1, 1])
        yield from [share * np.array([(0.3, 0), (0, 1.2)])[rng.integers(2)]] * 20


@pytest.mark.parametrize(("share", "ignored"), [(0.2, (0.045, 0.18)), (0.0, (0, 0))])
def test_the_dead_band(simulate, share, ignored):
    result = inspected(simulate(pilot=stairs, seconds=90, noise=0.01, dead_band=share))
    assert result["dead_band"] == pytest.approx(
        dict(zip(("advance", "turn"), ignored, strict=True))
    )


@pytest.mark.parametrize(("then", "expected"), [(0.2, 0.05), (-0.2, None)])
def test_standing_against_a_wall_is_no_dead_band(then, expected):
    """Only going on the same way shows that nothing was in the way."""
    sent = np.repeat([0.05, then], 10)
    band = find_dead_band("advance", 0.2 * np.arange(20), sent, sent * (sent == then), 0.008)
    assert (band and band.ignored) == expected


def test_a_long_recording_keeps_its_lively_stretches(monkeypatch):
    monkeypatch.setattr(recording, "MAX_ROWS", 300)
    kept = Stretches()
    for time in range(5000):
        kept.add(time, time, np.full(3, 2 + math.sin(time) * (2000 <= time < 2300)))
    assert kept.rows()[1] == list(range(2000, 2300))
    assert "Of 5000 rows, 300 were used" in kept.notes("rows")[0]


def test_every_reason_has_its_words():
    assert set(LACKS) == set(Lack)
