"""A quick slice of the benchmarks: whole runs, scored against ground truth."""

import numpy as np
import pytest

from ssh_bootstrap import Agent
from ssh_bootstrap.core.numeric import bearings_of
from ssh_bootstrap.evaluation.scores import score
from ssh_bootstrap.sim.robot import load_robot
from ssh_bootstrap.sim.world import load_world

TANK = load_robot("tank")
SMALL = load_world("empty").but(room={"box": (0, 0, 3, 2.2)})


def scores_of(trial, seconds=None):
    trial.finish(seconds)
    return score(trial.log, trial.simulator, trial.agent.status())


@pytest.mark.parametrize("scramble", [None, 7])
@pytest.mark.parametrize(
    ("world", "error_cm"), [("empty", 2), ("cluttered", 3.5), ("t", 2), ("narrow", 2)]
)
def test_the_tank_climbs_from_raw_numbers_to_views(make_trial, world, error_cm, scramble):
    scores = scores_of(make_trial(world, seed=scramble or 1, scramble=scramble))
    for claim in ("layout_right", "dead_right", "primitives_right", "lapped", "returned_to_view"):
        assert scores[claim], claim
    assert max(scores["rotate_error_deg"], scores["translate_error_deg"]) < 2
    assert scores["following_s"] < 180
    assert scores["follow_error_cm"] < error_cm
    assert scores["contacts_following"] == 0


def test_it_laps_the_circular_room(make_trial):
    assert scores_of(make_trial("circular"))["lapped"]


@pytest.mark.parametrize(
    "robot",
    [
        "synchro",
        "omni3",
        "omni4",
        "ring8",
        "uneven",
        "sonar",
        "lidar",
        "arc",
        "infrared",
        "two_arrays",
    ],
)
def test_other_robots_need_no_settings(make_trial, robot):
    scores = scores_of(make_trial(SMALL, robot, scramble=1))
    assert (scores["layout_right"], scores["primitives_right"], scores["lapped"]) == (True,) * 3


@pytest.mark.parametrize(
    "faults",
    [
        {"noise": 0.03, "lag": 0.3},
        {"mix": 3, "distortion": 2},
        {"dropouts": 0.1, "inertia": 0.3},
        {"dead": 1, "stuck": 1, "jammed": 1},
        {"dead_band": 0.2, "slip": 0.1},
    ],
    ids="+".join,
)
def test_faults_do_not_stop_it(make_trial, faults):
    scores = scores_of(make_trial(SMALL, scramble=2, **faults))
    assert (scores["layout_right"], scores["lapped"], scores["repairs"]) == (True, True, 0)


@pytest.mark.parametrize("count", [5, 8])
def test_a_short_arc_is_not_closed_into_a_ring(make_trial, count):
    arc = {"count": count, "max_range": 1.5, "first": -15 * (count - 1), "step": 30}
    trial = make_trial(SMALL, load_robot("ring8").but(sensors=[{"ranges": arc}]), scramble=1)
    trial.until = "follow"
    assert scores_of(trial)["layout_right"]
    span = np.ptp(np.unwrap(bearings_of(trial.agent.status()["arrays"][0]["positions"])))
    assert np.degrees(span) == pytest.approx(30 * (count - 1), rel=0.15)


@pytest.mark.parametrize("dead", [2, 6])
def test_a_ring_that_is_blind_on_one_side_follows_on_the_other(make_trial, dead):
    ring = {"count": 8, "max_range": 1.5, "stuck": {dead: 0.0}}
    trial = make_trial(SMALL, load_robot("ring8").but(sensors=[{"ranges": ring}]), scramble=1)
    assert scores_of(trial)["lapped"]
    assert len(trial.agent.board.static_model.variable.constant_contexts) == 1


def test_people_in_sight_of_a_long_range_do_not_hide_the_walls(make_trial):
    trial = make_trial("small_random", "arc", seed=155, scramble=155, people=2)
    trial.until = "follow"
    assert scores_of(trial)["following_s"] < 180


def test_infrared_settles_on_maxima(make_trial):
    trial = make_trial(SMALL, "infrared").finish()
    assert trial.agent.board.static_model.variable.feature == "s-g-im-lmax-tr-val"


def test_the_eye_learns_its_grid_and_follows_a_contour(make_trial):
    scores = scores_of(make_trial("picture", "eye", scramble=0), 400)
    assert scores["grid_error"] < 0.06
    assert scores["primitives_right"]
    assert scores["brightness_error"] < 0.05


def test_a_model_works_in_another_room_and_control_alone_can_be_relearned(make_trial, tank_model):
    agent = Agent.load(tank_model)
    before = agent.status()
    scores = scores_of(make_trial("t", agent=agent))
    assert scores["lapped"]
    assert scores["following_s"] < 20

    agent.forget("control")
    assert (agent.status()["stage"], agent.status()["views"]) == ("control", [])
    assert scores_of(make_trial("cluttered", agent=agent))["lapped"]
    assert agent.status()["primitives"] == before["primitives"]


@pytest.mark.parametrize(
    ("kind", "stage"),
    [("sensor dies", "sensory"), ("channels swap", "sensory"), ("motor reverses", "motor")],
)
def test_it_repairs_itself(make_trial, kind, stage):
    trials = [make_trial(SMALL, seed=seed, mishap={"at": 120, "kind": kind}) for seed in range(5)]
    trials.sort(key=lambda trial: scores_of(trial)["noticed_after_shown_s"] or np.inf)
    trial = trials[2]  # the median; a swap of two neighbours can go unseen for long
    scores = score(trial.log, trial.simulator, trial.agent.status())
    assert [repair["stage"] for repair in trial.agent.status()["repairs"]] == [stage]
    assert scores["noticed_after_shown_s"] <= 10
    assert scores["recovered_s"] <= 180
    assert scores["layout_right"]
    assert scores["translate_error_deg"] < 2


def test_passers_by_set_off_no_repair(make_trial, tank_model):
    scores = scores_of(make_trial(agent=Agent.load(tank_model), people=2), 300)
    assert (scores["lapped"], scores["repairs"]) == (True, 0)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"faults": {"jammed": 23}}, "only noise"),
        ({"sensors": [{"ranges": {"count": 4, "max_range": 1}}]}, "too few sensors"),
        ({"motors": [{}, {}]}, "no sense responds to the motors"),
        (
            {"sensors": [{"ranges": {"count": 24, "max_range": 1, "fixed": True}}]},
            "turn with the body",
        ),
    ],
)
def test_a_hopeless_robot_ends_stuck_with_the_cause_and_stands_still(make_trial, changes, cause):
    trial = make_trial(SMALL, TANK.but(**changes)).finish()
    status = trial.agent.status()
    assert (status["stage"], status["primitives"]) == ("stuck", [])
    assert cause in status["reason"]
    assert not trial.agent.step(trial.harness.sense(trial.simulator.read())).any()
