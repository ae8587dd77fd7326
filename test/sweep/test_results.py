import csv
import io

import numpy as np
import pytest

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.evaluation.intervals import median, share
from ssh_bootstrap.evaluation.sweep.journal import gather
from ssh_bootstrap.evaluation.sweep.plan import Sweep, jobs_of
from ssh_bootstrap.evaluation.sweep.results import CONDITIONS, summarise
from ssh_bootstrap.report.tables import as_csv

JOBS = list(jobs_of(Sweep(worlds=["t"], seeds=3)))


def test_wilson_interval_against_a_published_value():
    # Newcombe (1998), the first example of table 1.
    assert share([True] * 81 + [False] * 182)[1:] == pytest.approx((0.2553, 0.3662), abs=1e-4)


@pytest.mark.parametrize("count", [6, 20, 51])
def test_the_median_interval_covers_the_truth_95_times_in_100(count):
    samples = np.random.default_rng(count).exponential(size=(400, count))
    covered = [low <= np.log(2) <= high for _, low, high in map(median, samples)]
    assert 0.93 <= np.mean(covered) < 0.995


def test_a_crash_counts_against_a_share_and_is_left_out_of_a_median():
    crashed = dict.fromkeys(CONDITIONS, "")
    rows = [crashed | {"lapped": True, "following_s": 50.0}, crashed]
    (summary,) = summarise(rows)
    assert summary.estimates["lapped"].value == 0.5
    assert summary.estimates["following_s"].value == 50
    assert summary.estimates["follow_error_cm"] is summary.estimates["map_right"] is None
    assert summarise([crashed], "map")[0].estimates["map_right"].value == 0
    assert summarise(rows, "follow")[0].estimates["lapped"] is None


def test_a_row_cut_short_by_an_interruption_is_run_again(tmp_path):
    asked = []

    def run(jobs):
        asked.append([job.labels[-1] for job in jobs])
        return [{"key": job.key} for job in jobs]

    rows = list(gather(JOBS, run, tmp_path))
    journal = tmp_path / "journal.jsonl"
    journal.write_bytes(journal.read_bytes()[:-5])
    assert list(gather(JOBS, run, tmp_path)) == list(gather(JOBS, run, tmp_path)) == rows
    assert asked == [[0, 1, 2], [2], []]


def test_somebody_elses_journal_is_left_alone(tmp_path):
    (tmp_path / "journal.jsonl").write_text("dear diary\n")
    with pytest.raises(InputError, match="not a sweep's journal"):
        list(gather(JOBS, list, tmp_path))
    assert (tmp_path / "journal.jsonl").read_text() == "dear diary\n"


def test_csv_has_every_column_and_no_formula():
    text = as_csv([{"fault": "=1+1", "x": -1}, {"fault": "a,b", "y": None}])
    assert list(csv.reader(io.StringIO(text))) == [
        ["fault", "x", "y"],
        ["'=1+1", "-1", ""],
        ["a,b", "", ""],
    ]
