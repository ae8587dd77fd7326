"""`ssh-bootstrap sweep`: many runs from one YAML file."""

import argparse
import json

from ssh_bootstrap.cli.batch import add_batch_options, exit_status, run_batch
from ssh_bootstrap.core.files import shipped, write_atomically
from ssh_bootstrap.evaluation.sweep.plan import load_jobs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(shipped("config/sweeps"))
    parser.add_argument("file", help=f"a sweep's YAML file, or one of {names}")
    add_batch_options(parser)
    parser.add_argument("--json", action="store_true", help="print only the summary")


def run(arguments: argparse.Namespace) -> int:
    jobs = load_jobs(arguments.file)

    # Imported late, so that a refusal does not wait for scipy.stats and matplotlib.
    from ssh_bootstrap.evaluation.sweep import results
    from ssh_bootstrap.report.sweep_page import render_sweep, summary_table
    from ssh_bootstrap.report.tables import aligned, as_csv

    out, rows = run_batch(jobs, arguments)
    summaries = results.summarise(rows, jobs[0].until)
    write_atomically(out / "runs.csv", as_csv(rows))
    write_atomically(out / "summary.csv", as_csv(results.summary_rows(summaries)))
    write_atomically(out / "summary.html", render_sweep(str(arguments.file), rows, summaries))
    if arguments.json:
        print(json.dumps(results.summary_rows(summaries)))
    else:
        print(aligned(summary_table(summaries)))
        print(f"Wrote runs.csv, summary.csv and summary.html in {out}")
    return exit_status(rows)
