import json

import pytest

from ssh_bootstrap import Agent

LEARNED = ("stage", "reached", "arrays", "dead", "primitives", "target", "views", "schemas")


def test_a_model_survives_saving_unchanged(toured_tank, tank_model, tmp_path):
    loaded = Agent.load(tank_model)
    for key in LEARNED:
        assert loaded.status()[key] == toured_tank.agent.status()[key], key
    loaded.save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == tank_model.read_text()


def test_a_half_learned_model_carries_on(make_trial, tmp_path):
    trial = make_trial("t")
    next(_ for _ in trial.run() if trial.agent.status()["stage"] == "motor")
    trial.agent.save(tmp_path / "half.json")
    loaded = Agent.load(tmp_path / "half.json")
    assert loaded.status()["stage"] == "motor"
    assert make_trial("t", agent=loaded).finish().toured


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda model: model.pop("format"), "not an ssh_bootstrap model"),
        (lambda model: model.update(version=99), "format version 99"),
        (lambda model: model.update(method="os:abort"), "ask for that method"),
        (lambda model: model.update(sensory_model=None), "does not rest on"),
        (lambda model: model["dimensions"].update(n_senses=5), "no such channel"),
        (lambda model: model["dimensions"].update(n_motors=3), "needs 3 numbers"),
        (lambda model: model["motor_model"]["image"]["channels"].__setitem__(0, 99), "image"),
        (lambda model: model["static_model"]["variable"].update(turn=7), "no such primitive"),
        (lambda model: model["dynamic_model"].update(target=float("nan")), "finite"),
    ],
)
def test_a_bad_model_is_refused_with_the_file_and_the_cause(tank_model, spoil, cause):
    model = json.loads(tank_model.read_text())
    spoil(model)
    tank_model.write_text(json.dumps(model))
    with pytest.raises(ValueError, match=f"tank.json: .*{cause}"):
        Agent.load(tank_model)


def test_a_truncated_model_is_refused(tank_model):
    tank_model.write_text(tank_model.read_text()[:500])
    with pytest.raises(ValueError, match=r"tank\.json: not valid JSON"):
        Agent.load(tank_model)
