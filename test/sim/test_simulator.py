import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import shipped
from ssh_bootstrap.sim.rays import Rays
from ssh_bootstrap.sim.robot import load_robot
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world

FORWARD = np.ones(2)


def placed(robot="tank", start=(3, 0.5), heading=0, **faults):
    world = load_world("empty").but(start=start, heading=heading)
    return Simulator(world, load_robot(robot).but(faults=faults))


def sense(simulator):
    return simulator.robot.harness().sense(simulator.read())


def test_the_tank_has_the_papers_channels():
    senses = sense(placed())
    assert len(senses) == 29
    assert senses[6] == pytest.approx(0.5)  # a quarter turn clockwise from the front
    assert senses[4] == pytest.approx(0.5 / np.cos(np.radians(30)))
    assert senses[[0, 18, 20, 24]].tolist() == [1.0, 1.0, 0.2, 1.0]
    compass = [sense(placed(heading=heading))[25:].tolist() for heading in (10, 80, 200, -80)]
    assert compass == np.eye(4).tolist()


def test_the_first_tread_is_the_right_one():
    simulator = placed(start=(3, 2))
    for _ in range(10):
        simulator.drive(np.array([1.0, -1.0]))
    assert (simulator.position, np.degrees(simulator.heading)) == pytest.approx((3 + 2j, 100))
    assert 0.999 < sense(simulator)[24] < 1


def test_against_a_wall_it_can_turn_and_leave_but_not_slide():
    simulator = placed(heading=-45)
    for _ in range(40):
        simulator.drive(FORWARD)
    touching = simulator.position
    simulator.drive(np.array([1.0, 0.9]))
    assert simulator.contact
    assert simulator.position == touching
    assert simulator.heading > np.radians(-45)
    simulator.drive(-FORWARD)
    assert not simulator.contact


@given(st.integers(0, 10**6))
def test_a_point_never_passes_through_a_thin_wall(seed):
    cell = {"wall": [(1, 0), (1, 4)]}
    world = load_world("empty").but(obstacles=[cell], start=(0.9, 0.1))
    simulator = Simulator(world, load_robot("tank").but(period=0.5), seed)
    for command in np.random.default_rng(seed).uniform(-0.3, 1, (60, 2)):
        simulator.drive(command)
        assert 0 < simulator.position.real < 1
        assert simulator.position.imag > 0


@given(st.floats(0.1, 5.9), st.floats(0.1, 3.9), st.floats(0, 7))
def test_a_ray_ends_on_the_wall_of_a_box(x, y, angle):
    (distance,) = Rays(load_world("empty").walls(), np.zeros(1), 10.0).cast(complex(x, y), angle)
    end = complex(x, y) + distance * np.exp(1j * angle)
    assert min(end.real, 6 - end.real, end.imag, 4 - end.imag) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("robot", shipped("config/robots"))
def test_a_seed_fixes_every_shipped_robot(robot):
    def run(seed):
        faults = {"noise": 0.01, "slip": 0.1, "dropouts": 0.1, "people": 1}
        simulator = Simulator(load_world("picture"), load_robot(robot).but(faults=faults), seed)
        for _ in range(5):
            simulator.drive(np.full(len(simulator.robot.motors), 0.5))
        return sense(simulator)

    np.testing.assert_array_equal(run(1), run(1))
    assert not np.array_equal(run(1), run(2), equal_nan=True)


def test_a_wide_sonar_hears_the_nearest_echo_and_loses_an_oblique_one():
    ranges = placed("sonar", heading=10).read()[0]
    assert ranges[4] == pytest.approx(0.5, abs=0.002)  # ten degrees off the wall's normal
    assert ranges[1] == 2.0  # the wall is within range, at 62 degrees or more


def test_proximity_is_higher_when_near():
    near, far = (placed("infrared", start=(3, y)).read()[0][4] for y in (0.2, 0.6))
    assert 1 > near > far > 0


@pytest.mark.parametrize(
    ("faults", "signal", "moved"),
    [
        ({}, 1.0, 0.125),
        ({"lag": 0.3}, 1.0, 0.05),
        ({"dead_band": 0.2}, 0.19, 0.0),
        ({"inertia": 0.3}, 1.0, 0.025 * sum(1 - np.exp(-step / 3) for step in range(1, 6))),
    ],
)
def test_motor_faults_change_how_far_half_a_second_goes(faults, signal, moved):
    simulator = placed(**faults)
    for _ in range(5):
        simulator.drive(signal * FORWARD)
    assert simulator.position.real - 3 == pytest.approx(moved)


def test_spoilt_channels_are_dead_stuck_and_jammed():
    simulator = placed("ring64", dead=1, stuck=2, jammed=3)
    senses = np.array([sense(simulator) for _ in range(5)])
    assert np.count_nonzero(senses.std(axis=0) > 1e-9) == 3
    assert np.count_nonzero(senses[0] != sense(placed("ring64"))) == 6


@given(st.integers(0, 10**6))
def test_mixed_motors_have_the_stated_condition_and_stay_in_range(seed):
    mix = load_robot("omni4").but(faults={"scramble": seed, "mix": 3}).harness().mix
    assert np.linalg.cond(mix) == pytest.approx(3)
    assert np.abs(mix).sum(axis=1).max() == pytest.approx(1)


@pytest.mark.parametrize(
    ("sensor", "cause"),
    [
        ("sonar: {count: 8}", "sensors.0.sonar: unknown key"),
        ("ranges: {count: 0, max_range: 1}", "sensors.0.ranges.count"),
        ("ranges: {count: 8, max_range: 1, stuck: {8: 0.2}}", "no such ray"),
        ("ranges: {count: 3, max_range: 1, at: [0, 20, 10]}", "one way round"),
    ],
)
def test_a_bad_robot_gets_the_file_and_the_cause(tmp_path, sensor, cause):
    path = tmp_path / "bad.yaml"
    path.write_text(f"motors: [{{forward: 1}}]\nsensors:\n  - {sensor}\n")
    with pytest.raises(InputError, match=f"bad.yaml: .*{cause}"):
        load_robot(path)
