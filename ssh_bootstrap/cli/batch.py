"""What `sweep`, `paper` and `rl` share: many jobs, a progress bar and a way to resume."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ssh_bootstrap.cli.options import add_out_option, whole_number
from ssh_bootstrap.core.files import make_folder, new_run_folder
from ssh_bootstrap.evaluation.sweep.journal import gather
from ssh_bootstrap.evaluation.sweep.plan import Job, Row
from ssh_bootstrap.evaluation.sweep.workers import run_locally, run_on_cluster


def add_batch_options(parser: argparse.ArgumentParser) -> None:
    add_out_option(parser)
    parser.add_argument("--workers", type=whole_number, help="processes (default: one a core)")
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to run on instead")


def run_batch(jobs: Sequence[Job], arguments: argparse.Namespace) -> tuple[Path, list[Row]]:
    """The output folder, and the rows in the order of the jobs."""
    out = make_folder(arguments.out or new_run_folder())
    runner = partial(run_locally, workers=arguments.workers)
    if arguments.cluster:
        runner = partial(run_on_cluster, address=arguments.cluster)
    try:
        arriving = tqdm(gather(jobs, runner, out), total=len(jobs), disable=None, leave=False)
        found = {row["key"]: row for row in arriving}
    except KeyboardInterrupt:
        print(f"ssh-bootstrap: to resume, run it again with --out {out}", file=sys.stderr)
        raise
    return out, [found[job.key] for job in jobs]


def exit_status(rows: Sequence[Row]) -> int:
    """A robot that gets stuck is a result; a run that crashes is a failure."""
    if crashed := sum(row["outcome"] == "crashed" for row in rows):
        message = f"{crashed} of {len(rows)} runs crashed; see runs.csv"
        print(f"ssh-bootstrap: {message}", file=sys.stderr)
    return 1 if crashed else 0
