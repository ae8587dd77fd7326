import numpy as np
import pytest

from ssh_bootstrap.robot.driver import Driver, Sense
from ssh_bootstrap.robot.sampler import Sampler, senses_of
from ssh_bootstrap.robot.scans import Scan

SCAN = Scan.of(np.full(360, 1.5), 0.0, np.pi / 180)


def samples_of(times, motor_at=lambda now: np.zeros(2)):
    sampler, samples = Sampler(Driver()), []
    events = [(t, False) for t in np.arange(0, times[-1], 0.02)] + [(t, True) for t in times]
    for now, is_scan in sorted(events):
        if is_scan:
            samples += sampler.hear(0, SCAN, now)
        else:
            sampler.note(motor_at(now), now)
    return samples


@pytest.mark.parametrize(("hertz", "seconds"), [(2, 0.5), (5, 0.2), (11.4, 0.175), (40, 0.175)])
def test_a_step_is_a_whole_number_of_scans(hertz, seconds):
    samples = samples_of(np.arange(0.005, 60, 1 / hertz))
    assert len(samples) == pytest.approx(60 / seconds, abs=5)
    assert all((sample.sense == 0.5).all() for sample in samples)


def test_through_jitter_and_an_outage_the_commands_still_add_up():
    times = np.arange(0, 40, 0.2) + np.random.default_rng(0).uniform(0, 0.06, 200)
    times = np.delete(times, [50, *range(100, 110)])
    samples = samples_of(times, lambda now: np.array([5 < now < 20.3, 0.0]))
    assert [sample.step for sample in samples] == list(range(len(samples)))
    assert sum(np.isnan(sample.sense).all() for sample in samples) == 5
    assert 0.2 * sum(sample.applied[0] for sample in samples) == pytest.approx(15.3, abs=0.25)


def test_a_pause_takes_no_steps_but_leaves_a_gap():
    samples = samples_of(np.arange(0.005, 30, 0.2), lambda t: None if 5 < t < 25 else np.zeros(2))
    assert sorted(np.diff([sample.step for sample in samples]))[-2:] == [1, 2]
    assert len(samples) < 50


@pytest.mark.parametrize(("range_max", "sense"), [(0.0, 0.25), (100.0, 0.25), (1.0, 0.75)])
def test_the_scale_is_the_reach_unless_the_sensor_sees_less_far(range_max, sense):
    scan = Scan.of([0.75, np.inf, 0.0, 0.1, -np.inf], 0.0, 2 * np.pi / 5, 0.0, range_max)
    senses = senses_of(Sense(scan="scan", bins=5), scan, radius=0.2)
    np.testing.assert_equal(senses, [sense, 1.0, np.nan, np.nan, np.nan])


def test_other_numbers_are_scaled_between_their_bounds():
    sense = Sense(topic="imu", count=4, low=-2, high=2)
    senses = senses_of(sense, np.array([1.0, -9.0, np.inf, np.nan]), radius=0.2)
    np.testing.assert_equal(senses, [0.75, 0.0, np.nan, np.nan])
