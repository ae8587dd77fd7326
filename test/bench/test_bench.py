"""The benchmark compares like with like, and says what it should. No speed is asserted."""

import json

import numpy as np
import pytest

from ssh_bootstrap.bench import peers
from ssh_bootstrap.bench.figures import Figure, Options
from ssh_bootstrap.bench.scenes import ROOM, roaming, scanner
from ssh_bootstrap.cli.main import main
from ssh_bootstrap.inspection.formats import read_recording
from ssh_bootstrap.sim.simulator import Simulator
from ssh_bootstrap.sim.world import load_world


@pytest.mark.parametrize("name", peers.installed())
def test_a_peer_drives_the_same_robot_in_the_same_room(name, tmp_path):
    def twin():
        return Simulator(load_world(ROOM).but(start=(3.2, 1.4)), scanner(360), 0)

    ours, theirs = roaming(twin(), 0), peers.installed()[name](twin(), Options(tmp_path))
    for _ in range(30):
        (mine,), other = ours(), theirs()
    # ir-sim numbers its beams from behind.
    assert np.abs(np.sort(mine) - np.sort(other)).mean() < 0.03


def test_figures_come_as_json_with_their_targets(capsys):
    assert main(["bench", "simulator", "--quick", "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    costs = [row for row in rows if "cost of the large map" in row["name"]]
    assert [row["met"] for row in costs] == [row["value"] <= 3 for row in costs]
    assert len(costs) == 2


def test_a_missed_target_is_said():
    assert str(Figure("lost", 1, "samples", most=0)).endswith("1 samples  (at most 0: MISSED)")
    assert str(Figure("speed", 2.5, "x", least=2)).endswith("2.50 x  (at least 2: met)")


@pytest.mark.parametrize(
    ("words", "cause"), [(["simulater"], "unknown part"), (["--map", "none.yaml"], "none.yaml")]
)
def test_a_mistake_is_named(words, cause, capsys):
    assert main(["bench", *words]) == 2
    assert cause in capsys.readouterr().err


def test_the_bag_can_be_inspected(tmp_path):
    pytest.importorskip("rosbags")
    from ssh_bootstrap.bench.recording import write_bag

    write_bag(tmp_path / "bag", 5.0, 0)
    recording = read_recording(tmp_path / "bag", None, [], None)
    assert len(recording.sources[0].times) == 50
    assert recording.commands
