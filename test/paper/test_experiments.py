"""The published method from power-on to a tour, and the command that reports on it."""

import json

import numpy as np
import pytest

from ssh_bootstrap.cli.main import main
from ssh_bootstrap.evaluation.experiments.claims import CLAIMS
from ssh_bootstrap.evaluation.experiments.findings import Tally, tally
from ssh_bootstrap.evaluation.experiments.observations import LMIN
from ssh_bootstrap.evaluation.experiments.protocols import PROTOCOLS, experiments, room_by_room
from ssh_bootstrap.evaluation.sweep.workers import run_job
from ssh_bootstrap.report.paper_page import PLATES

shares_the_run = pytest.mark.xdist_group("paper")


@pytest.fixture(scope="module")
def example():
    """The method fails for many seeds, so this is the first run that gets all the way."""
    jobs = [job for job in experiments(5, ["example"]) if job.labels[3] == "paper"]
    return next(row for row in map(run_job, jobs) if row.get("lapped"))


@shares_the_run
def test_the_published_method_learns_to_follow_at_half_a_metre(example):
    assert example["sensorimotor_s"] == 25 * 60 + 0.1
    assert example["following_s"] >= 55 * 60
    assert LMIN in example["state_variables"]
    assert example["constant_contexts"] == pytest.approx([6, 18], abs=1)
    assert example["clearance_cm"] == pytest.approx(50, abs=5)
    assert example["follow_error_cm"] < 10


@shares_the_run
def test_the_learned_gain_is_speed_times_turn_rate(example):
    gain = (0.025 * 0.5**0.5) * (np.radians(10) * 0.5**0.5)  # of unit vectors, per step
    second_derivative = np.array(example["arrays"]["regressors"])[:, 1, 0]
    assert sorted(second_derivative) == pytest.approx([-gain, gain], rel=0.5)


@shares_the_run
def test_the_command_draws_every_figure_from_its_journal(example, tmp_path, capsys):
    # One run stands in for them all, as the real ones take a minute.
    with (tmp_path / "journal.jsonl").open("w") as journal:
        for job in experiments(1, [name for name in PROTOCOLS if name != "budget"]):
            row = example | {"key": job.key, "experiment": job.name, "method": job.labels[3]}
            if job.labels[3] == "fast":
                del row["arrays"]
            if job.name == "cluttered":
                row["transfers"] = [row | {"experiment": name} for name in ("t", "empty")]
            print(json.dumps(row), file=journal)

    assert main(["paper", "--quick", "--json", "--out", str(tmp_path)]) == 0

    claims = json.loads(capsys.readouterr().out)["claims"]
    assert [claim["claim"] for claim in claims] == [claim.text for claim in CLAIMS]
    assert "not reached" not in {claim["reproduced"] for claim in claims}
    assert (tmp_path / "paper.html").read_text().count("<img") == len(PLATES) + 1
    assert "| 2.3 | There are seven groups | 7 |" in (tmp_path / "results.md").read_text()
    saved = np.load(tmp_path / f"arrays/example-{example['seed']}.npz")
    assert saved["d1"].tolist() == example["arrays"]["d1"]


def test_a_transfer_keeps_what_the_paper_keeps():
    (job,) = [job for job in experiments(1, ["cluttered"]) if job.labels[3] == "fast"]
    cluttered, t, empty = room_by_room([job], [run_job(job)])
    assert [row["world"] for row in (cluttered, t, empty)] == ["cluttered", "t", "empty"]
    assert cluttered["primitives"] == t["primitives"] == empty["primitives"]
    assert t["state_variables"] == empty["state_variables"]
    assert empty["lapped"]


def test_a_crash_does_not_reproduce_a_failure():
    claim = next(claim for claim in CLAIMS if claim.text == "Failure: the image is not the ring")
    run = {"experiment": "narrow", "method": "paper", "outcome": "motor"}
    rows = [run | {"outcome": "crashed"}, run | {"layout_right": True}]
    assert tally(claim, rows, paper=True) == (0, 1, False)


def test_verdicts():
    verdicts = [Tally(agreeing, 20, None).verdict for agreeing in (16, 15, 5, 4)]
    assert verdicts == ["yes", "in part", "in part", "no"]
    assert Tally(0, 0, None).verdict == "not reached"


def test_no_seeds_is_refused(capsys):
    assert main(["paper", "--seeds", "0"]) == 2
    assert "--seeds" in capsys.readouterr().err
