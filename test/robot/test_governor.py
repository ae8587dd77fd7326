"""Who may move the robot, and how soon it stops, on a clock that the test holds."""

import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from physics.ride import Ride
from physics.rovers import Rover

from ssh_bootstrap.robot.driver import Driver, Limits
from ssh_bootstrap.robot.governor import Governor
from ssh_bootstrap.robot.scans import Scan

TICK = 0.02
AHEAD = [1.0, 0.0]


@pytest.fixture(scope="module")
def surveyed():
    ride = Ride(Rover("lidar")).start()
    assert ride.until(lambda: not ride.governor.guard.surveying, 60)
    return ride.governor.guard


class Bench:
    """A governor in the open, with scans and commands at a steady period."""

    def __init__(self, guard=None, period=0.2, **limits):
        self.governor = Governor(Driver(limits=Limits(**limits)))
        self.governor.guard = copy.deepcopy(guard) or self.governor.guard
        self.ticks, self._every = 0, round(period / TICK)
        self.run(25 * period)

    @property
    def now(self):
        return self.ticks * TICK

    def run(self, seconds, motor=AHEAD, scans=True):
        sent = []
        for _ in range(round(seconds / TICK)):
            if self.ticks % self._every == 0:
                if scans:
                    self.governor.see(0, Scan.of(np.full(360, np.inf), 0, np.pi / 180), self.now)
                if motor is not None:
                    self.governor.ask(motor, self.now)
            sent.append(self.governor.update(self.now))
            self.ticks += 1
        return sent

    def drive(self, seconds=2.4):
        assert self.governor.start(self.now) is None
        assert self.run(seconds)[-1][0] == pytest.approx(0.15)
        return self


def test_it_moves_only_between_start_and_stop(surveyed):
    bench = Bench(surveyed)
    assert not np.any(bench.run(3))
    bench.drive().governor.stop("enough")
    assert not np.any(bench.run(3))
    assert (bench.governor.state, bench.governor.reason) == ("stopped", "enough")


def test_it_will_not_start_without_scans():
    assert Governor(Driver()).start(0.0) == "no fresh readings on scan"


@given(st.lists(st.tuples(st.floats(-1, 1), st.floats(-1, 1)), min_size=1, max_size=8))
def test_speed_and_acceleration_are_capped(surveyed, motors):
    bench = Bench(surveyed).drive()
    sent = np.array([velocity for motor in motors for velocity in bench.run(0.4, motor)])
    assert (np.abs(sent) <= np.array([0.15, 0, 1.0]) + 1e-9).all()
    assert (np.abs(np.diff(sent, axis=0)) / TICK <= np.array([0.5, 0, 3.0]) + 1e-9).all()


@pytest.mark.parametrize("motor", [[np.nan, 0], [0, np.inf], [1.01, 0], [0.5], [], [[1, 0]]])
def test_an_unsound_command_means_zero_at_once(surveyed, motor):
    bench = Bench(surveyed).drive()
    with pytest.raises(ValueError, match="2 numbers"):
        bench.governor.ask(motor, bench.now)
    assert not np.any(bench.run(1, motor=None))


@pytest.mark.parametrize("period", [0.04, 0.1, 0.2, 0.6])
@pytest.mark.parametrize("silence", [{"scans": False}, {"motor": None}])
def test_zero_goes_out_within_three_measured_periods_and_it_resumes(surveyed, period, silence):
    bench = Bench(surveyed, period).drive()
    bench.run(period, **silence)  # the last message came as the period before this began
    assert bench.run(period, **silence)[0].any()
    assert not np.any(bench.run(2 + period, **silence)[round(period / TICK) - 1 :])
    assert bench.governor.state == "waiting"
    assert bench.run(2 + period)[-1].any()


def test_a_survey_too_needs_the_learner_and_a_long_silence_needs_a_start():
    bench = Bench()
    bench.governor.start(bench.now)
    assert bench.run(2)[-1].any()
    assert bench.governor.state == "surveying"
    assert not np.any(bench.run(61, motor=None)[20:])
    assert not np.any(bench.run(2))
    assert "no commands from the learner for 60 s" in bench.governor.reason


@pytest.mark.parametrize(("limits", "words"), [({"seconds": 5}, "5 s"), ({"metres": 1}, "1 m")])
def test_a_run_ends_with_its_budget_and_a_start_renews_it(surveyed, limits, words):
    bench = Bench(surveyed, **limits).drive()
    assert not bench.run(6)[-1].any()
    assert words in bench.governor.reason
    bench.drive()


def test_a_hazard_stops_it_until_it_has_cleared_and_been_started(surveyed):
    bench = Bench(surveyed).drive()
    bench.governor.warn("cliff", "a cliff")
    assert bench.governor.start(bench.now) == "a cliff"
    bench.governor.warn("cliff", None)
    assert not np.any(bench.run(2))
    bench.drive()


def test_it_gives_way_to_a_person_and_reports_what_they_sent(surveyed):
    bench = Bench(surveyed).drive()
    bench.governor.give_way(np.array([-0.075, 0.0, 0.25]), bench.now)
    assert bench.run(0.8) == [None] * 40
    assert bench.governor.applied() == pytest.approx([-0.5, 0.25])
    bench.governor.give_way(np.array([0.5, 0.0, 0.0]), bench.now)
    bench.run(0.2)
    assert bench.governor.applied() is None  # beyond what a motor vector can say
    assert bench.run(2)[-1][0] == pytest.approx(0.15)


def test_relearning_after_a_fault_waits_for_a_start():
    ride = Ride(Rover("lidar")).start()
    assert ride.until(lambda: ride.agent.status()["stage"] == "motor", 120)
    ride.agent.forget("sensory")
    ride.until(lambda: False, 1)
    assert "asked to forget" in ride.governor.reason
    assert not ride.body.outputs.any()
    ride.start().step()
    assert ride.governor.state == "surveying"
