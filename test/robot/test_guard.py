"""The guard against commands that mean harm, on robots that are not wired as declared."""

from dataclasses import replace

import numpy as np
import pytest
from physics.bodies import BODIES, TICK
from physics.ride import Ride
from physics.rovers import BUILDS, Rover
from physics.scenes import scene

from ssh_bootstrap import Agent


class Rammer(Agent):
    """Full speed ahead or astern, on a new course every five seconds."""

    def step(self, sense, applied=None):
        rng = np.random.default_rng([self.seed, self.steps // 25])
        motor = rng.uniform(-1, 1, self.dimensions.n_motors) ** 3
        motor[0] = rng.choice([-1, 1, 1])
        return motor


def ram(body):
    ride = Ride(body, agent=Rammer(**dict(body.driver.dimensions()), seed=body.seed)).start()
    assert ride.until(lambda: not ride.governor.guard.surveying, 90), ride.governor.reason
    return ride


def body_in(physics, scene):
    pytest.importorskip(physics.replace("-", ""))
    return BODIES[physics](scene)


@pytest.mark.parametrize("build", BUILDS)
def test_it_is_held_off_every_wall_but_never_trapped(build):
    ride, held = ram(Rover(build, seed=3, world="t")), []
    ride.until(lambda: held.append(ride.governor.guard.holding), 60)
    assert ride.body.contacts == 0
    assert any(held)
    assert ride.governor.metres > 2.5


@pytest.mark.parametrize("physics", BODIES)
def test_posts_a_mirror_a_reversed_motor_a_chair_leg_and_a_start_beside_a_wall(physics):
    ride = ram(body_in(physics, scene(6)))
    ride.until(lambda: False, 60)
    assert ride.body.contacts == 0
    assert ride.governor.metres > 2.0


@pytest.mark.parametrize("physics", BODIES)
def test_without_the_guard_the_physics_does_report_contact(physics):
    body = body_in(physics, replace(scene(0), start=0.3 + 1j, heading=np.pi))
    body.command = 0.15, 0.0
    for _ in range(round(2 / TICK)):
        body.tick()
    assert body.contacts


def test_a_chair_leg_is_remembered_in_the_shadow_of_a_post():
    body = body_in("mujoco", replace(scene(3), start=1 + 1j, heading=0.0, legs=(1.5 + 1j,)))
    ride = ram(body)
    scan = body.scan

    def at_the_leg(*_):
        position, heading = body.pose
        off = np.angle((1.5 + 1j - position) * np.exp(-1j * heading))
        return np.array([abs(off) < 0.1, np.clip(2 * off, -1, 1)])

    def shadowed():
        fields = scan()
        if abs(body.pose[0] - 1.5 - 1j) < 0.45:
            fields["ranges"][np.arange(-12, 13)] = 0.0
        return fields

    ride.agent.step, body.scan = at_the_leg, shadowed
    ride.until(lambda: False, 15)
    assert 0.2 < abs(body.pose[0] - 1.5 - 1j) < 0.35


@pytest.mark.parametrize("limit", [0.1, np.inf])
def test_a_base_that_refuses_to_back_up_far_is_no_longer_asked_to(limit):
    body, backed = body_in("mujoco", scene(0)), 0.0
    advance = body.advance

    def refusing(forward, turn):
        nonlocal backed
        forward = max(forward, 0.0) if backed >= limit else forward
        backed = max(0.0, backed - forward * TICK)
        return advance(forward, turn)

    body.advance = refusing
    ride = ram(body)
    ride.agent.step = lambda *_: np.array([-1.0, 0.6])
    ride.until(lambda: ride.governor.guard.reverse, 30)
    assert ride.governor.guard.reverse == (0.08 if limit == 0.1 else None)


def test_a_motor_that_reverses_on_the_way_is_found_out_before_contact():
    ride = ram(Rover("lidar", seed=1, world="t"))
    ride.body.signs[0] *= -1
    assert ride.until(lambda: ride.governor.guard.surveying, 60)
    ride.until(lambda: False, 60)
    assert ride.governor.state == "driving"
    assert ride.body.contacts == 0


@pytest.mark.parametrize(
    "spoil", [lambda scan: scan, lambda s: s._replace(ranges=s.ranges * np.nan)]
)
def test_it_does_not_drive_on_with_a_frozen_or_empty_scan(spoil):
    ride = ram(Rover("lidar", world="empty"))
    stale, here = [spoil(*ride.body.readings())], ride.body.pose[0]
    ride.body.readings = lambda: stale
    ride.until(lambda: False, 20)
    assert abs(ride.body.pose[0] - here) < 0.2


@pytest.mark.parametrize(
    ("build", "cause"), [("lidar", "which way the robot"), ("two wheels", "wheel")]
)
def test_with_the_motors_off_it_stops_and_says_so(build, cause):
    ride = Ride(Rover(build)).start()
    ride.body.signs *= 0
    ride.until(lambda: False, 200)
    assert ride.governor.state == "stopped"
    assert cause in ride.governor.reason
