from threading import Event

import pytest
from physics.benchmark import measure
from physics.ride import Ride
from physics.rovers import Rover

from ssh_bootstrap import Agent
from ssh_bootstrap.robot.driver import Driver
from ssh_bootstrap.robot.pilot import Pilot


def test_the_mujoco_robot_with_every_quirk_follows_walls_maps_and_goes_to_a_place():
    pytest.importorskip("mujoco")
    result = measure("mujoco", 6)
    assert result["passed"], result


def test_an_agent_that_hangs_leaves_the_robot_standing():
    ride, release = Ride(Rover("lidar")), Event()
    ride.agent.step = lambda *_: release.wait() and [1.0, 0.0]
    ride.pilot = Pilot(ride.body.driver, ride.agent)
    ride.governor = ride.pilot.governor
    try:
        ride.start().until(lambda: False, 25)
    finally:
        release.set()
    assert ride.governor.reason == "no commands from the learner"
    assert not ride.body.outputs.any()


def test_another_robots_agent_is_refused():
    with pytest.raises(ValueError, match="the agent is for"):
        Pilot(Driver(), Agent(29, 2))
