import json

import numpy as np
import pytest

from ssh_bootstrap import Agent


def run_action(trial, action):
    trial.agent.act(action)
    assert trial.agent.actions() == []
    for _ in trial.run(60):
        if trial.agent.actions():
            return trial.agent.status()["view"]
    pytest.fail(f"{action} did not end")


def test_a_seed_fixes_the_run(make_trial, toured_tank):
    assert make_trial().finish().log == toured_tank.log


@pytest.mark.parametrize(
    "call",
    [
        lambda agent: agent.step(np.zeros(28)),
        lambda agent: agent.step(np.zeros((1, 29))),
        lambda agent: agent.step(["x"] * 29),
        lambda agent: agent.step(np.full(29, 1.01)),
        lambda agent: agent.step(np.full(29, -np.inf)),
        lambda agent: agent.step(np.zeros(29), applied=[0, 2]),
        lambda agent: agent.step(np.zeros(29), applied=[0, np.nan]),
        lambda agent: agent.act("fly"),
        lambda agent: agent.forget("everything"),
    ],
)
def test_a_refused_call_changes_nothing(make_trial, call):
    disturbed, control = make_trial("t").finish(3), make_trial("t").finish(3)
    with pytest.raises(ValueError, match=r"\w+"):
        call(disturbed.agent)
    assert disturbed.finish(10).log == control.finish(10).log


@pytest.mark.parametrize(
    "arguments",
    [{"n_senses": 0}, {"n_senses": 10**9}, {"period": 0}, {"seed": -1}, {"method": "slow"}],
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        Agent(**{"n_senses": 29, "n_motors": 2} | arguments)


def test_it_learns_from_what_was_applied_and_not_from_what_it_asked(make_trial):
    trial = make_trial("t")
    rng, sent = np.random.default_rng(0), np.zeros(2)
    for step in range(1500):
        trial.agent.step(trial.harness.sense(trial.simulator.read()), applied=sent)
        sent = rng.uniform(-1, 1, 2) if step % 15 == 0 else sent
        trial.simulator.drive(sent)
    rotate, translate = (p["vector"] for p in trial.agent.status()["primitives"])
    assert np.abs([np.dot(rotate, [1, 1]), np.dot(translate, [1, -1])]).max() < 0.05


def test_commands_stay_in_range_through_a_blackout(tank_model):
    agent = Agent.load(tank_model)
    rng = np.random.default_rng(0)
    for step in range(400):
        sense = np.full(29, np.nan) if step // 50 % 2 else rng.uniform(size=29)
        assert np.abs(agent.step(sense)).max() <= 1
    json.dumps(agent.status(), allow_nan=False)


def test_a_user_can_drive_the_tour_of_figure_29(make_trial, tank_model):
    trial = make_trial(agent=Agent.load(tank_model))
    trial.finish(30).agent.act("pause")
    trial.finish(30)
    assert trial.agent.status()["behavior"] == "idle"
    if "follow+" not in trial.agent.actions():
        run_action(trial, "turn+")

    corner, start = run_action(trial, "follow+"), trial.simulator.position
    assert "follow+" not in trial.agent.actions()
    with pytest.raises(ValueError, match="not applicable"):
        trial.agent.act("follow+")
    # A primitive's sign is free, so either turn may be the one toward the middle of the room.
    leftward = ((3 + 2j - start) * np.exp(-1j * trial.simulator.heading)).imag
    right_tread = trial.agent.status()["primitives"][0]["vector"][0]
    turn = "turn+" if leftward * right_tread > 0 else "turn-"
    views = [run_action(trial, action) for action in [turn, "follow+"] * 4]
    assert len(set(views)) == 8
    assert views[-1] == corner
    assert abs(trial.simulator.position - start) < 0.02
    assert [corner, turn, views[0]] in trial.agent.status()["schemas"]

    run_action(trial, "follow-")
    assert abs(trial.simulator.position - start) > 3
    resting = trial.simulator.position
    assert trial.finish(2).simulator.position == resting
    trial.agent.act("resume")
    assert trial.finish(5).simulator.position != resting
