"""`ssh-bootstrap sweep`: many runs from one YAML file."""

import argparse
import json
import sys
from functools import partial

from ssh_bootstrap.cli.options import add_out_option, add_worker_options
from ssh_bootstrap.core.files import make_folder, new_run_folder, shipped, write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(shipped("config/sweeps"))
    parser.add_argument("file", help=f"a sweep's YAML file, or one of {names}")
    add_out_option(parser)
    add_worker_options(parser)
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to run on instead")
    parser.add_argument("--json", action="store_true", help="print only the summary")


def run(arguments: argparse.Namespace) -> int:
    # Imported late, so that the other commands do not wait for scipy.stats and matplotlib.
    from tqdm import tqdm

    from ssh_bootstrap.evaluation.sweep import plan, results, workers
    from ssh_bootstrap.report.sweep_page import render_sweep, summary_text

    jobs = plan.load_jobs(arguments.file)
    out = make_folder(arguments.out or new_run_folder())
    runner = partial(workers.run_locally, workers=arguments.workers)
    if arguments.cluster:
        runner = partial(workers.run_on_cluster, address=arguments.cluster)
    try:
        arriving = results.gather(jobs, runner, out)
        found = {row["key"]: row for row in tqdm(arriving, total=len(jobs), disable=None)}
    except KeyboardInterrupt:
        print(f"ssh-bootstrap: to resume, run it again with --out {out}", file=sys.stderr)
        raise

    rows = [found[job.key] for job in jobs]
    summaries = results.summarise(rows)
    write_atomically(out / "runs.csv", results.as_csv(rows))
    write_atomically(out / "summary.csv", results.as_csv(results.summary_rows(summaries)))
    write_atomically(out / "summary.html", render_sweep(str(arguments.file), rows, summaries))
    if arguments.json:
        print(json.dumps(results.summary_rows(summaries)))
    else:
        print(
            summary_text(summaries),
            f"Wrote runs.csv, summary.csv and summary.html in {out}",
            sep="\n",
        )
    if crashed := sum(row["outcome"] == "crashed" for row in rows):
        print(
            f"ssh-bootstrap: {crashed} of {len(rows)} runs crashed; see runs.csv", file=sys.stderr
        )
    return 1 if crashed else 0
