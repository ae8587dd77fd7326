"""The sweep command, with real worker processes and a real Dask scheduler."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ssh_bootstrap.cli.main import main
from ssh_bootstrap.evaluation.sweep.plan import Sweep, jobs_of
from ssh_bootstrap.evaluation.sweep.workers import run_locally, run_on_cluster

METHODS = """
import os, time
from dataclasses import replace
from pathlib import Path
from ssh_bootstrap.agent.fast import FAST

HERE = Path(__file__).parent

def stall(*arguments):
    '''The first process to come here says so, and never returns.'''
    try:
        os.symlink(str(os.getpid()), HERE / "stalled")
    except FileExistsError:
        return FAST.explorer(*arguments)
    time.sleep(600)

RAISES = replace(FAST, explorer=lambda *_: 1 / 0)
DIES = replace(FAST, explorer=lambda *_: os._exit(1))
STALLS = replace(FAST, explorer=stall)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with a module of methods that every process can import."""
    (tmp_path / "unruly.py").write_text(METHODS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    yield tmp_path
    sys.modules.pop("unruly", None)


def sweep_of(*methods):
    text = f"worlds: [circular]\nseeds: 1\nminutes: 0.2\nmethods: {json.dumps(methods)}"
    Path("sweep.yaml").write_text(text)
    return ["sweep", "sweep.yaml", "--out", "out", "--workers", "1"]


def rows():
    with Path("out/runs.csv").open() as file:
        return list(csv.DictReader(file))


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.1)
    pytest.fail("it never happened")


def stalled_process():
    wait_for(Path("stalled").is_symlink)
    return int(Path("stalled").readlink().name)


def test_a_run_that_raises_or_dies_is_a_row_and_the_rest_go_on(folder, capsys):
    assert main([*sweep_of("unruly:RAISES", "unruly:DIES", "fast"), "--json"]) == 1
    raised, died, ran = rows()
    assert raised["outcome"] == died["outcome"] == "crashed"
    assert raised["reason"].startswith("ZeroDivisionError")
    assert ran["robot_s"] == "12.0"
    printed = capsys.readouterr()
    assert [line["runs"] for line in json.loads(printed.out)] == [1, 1, 1]
    assert "2 of 3 runs crashed" in printed.err
    assert "ZeroDivisionError" in Path("out/summary.html").read_text()


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_sweep_leaves_no_worker_and_resumes(folder, interruption):
    arguments = sweep_of("fast", "unruly:STALLS")
    command = [Path(sys.executable).with_name("ssh-bootstrap"), *arguments]
    journal = Path("out/journal.jsonl")
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as sweep:
        try:
            stalled_process()
            wait_for(lambda: journal.read_text().endswith("\n"))
        finally:
            sweep.send_signal(interruption)
        # The worker shares these pipes, so they close only when it has gone too.
        _, errors = sweep.communicate(timeout=120)
    if interruption == signal.SIGINT:
        assert (sweep.returncode, b"to resume" in errors) == (130, True)

    journal.write_text(json.dumps(json.loads(journal.read_text()) | {"reason": "kept"}) + "\n")
    assert main(arguments) == 0
    assert [row["reason"] for row in rows()] == ["kept", ""]


def test_a_cluster_that_loses_a_worker_gives_the_rows_of_a_local_run(folder):
    distributed = pytest.importorskip("distributed")
    jobs = list(jobs_of(Sweep(worlds=["circular"], methods=["unruly:STALLS"], seeds=4, minutes=1)))
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        arriving = run_on_cluster(jobs, cluster.scheduler_address)
        first = next(arriving)
        os.kill(stalled_process(), signal.SIGKILL)
        remote = sorted([first, *arriving], key=lambda row: row["seed"])
    assert any(row["rotate_error_deg"] is not None for row in remote)
    assert remote == list(run_locally(jobs, workers=1))
