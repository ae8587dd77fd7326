"""`ssh-bootstrap paper`: the experiments of Pierce and Kuipers, by their method and by ours."""

import argparse

import numpy as np

from ssh_bootstrap.cli.batch import add_batch_options, exit_status, run_batch
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import make_folder, write_atomically

SEEDS = 20
MAX_SEEDS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--seeds", type=int, help=f"runs of each experiment (default: {SEEDS})")
    size.add_argument("--quick", action="store_true", help="one seed, and no shortened schedules")
    add_batch_options(parser)
    parser.add_argument("--json", action="store_true", help="print only the tables")


def run(arguments: argparse.Namespace) -> int:
    seeds = SEEDS if arguments.seeds is None else arguments.seeds
    if not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"--seeds: must be from 1 to {MAX_SEEDS}, not {seeds}")

    # Imported late, so that a refusal does not wait for scipy.stats and matplotlib.
    from ssh_bootstrap.evaluation.experiments.protocols import PROTOCOLS, experiments, room_by_room
    from ssh_bootstrap.report import paper_tables
    from ssh_bootstrap.report.paper_page import render_paper
    from ssh_bootstrap.report.tables import aligned, as_csv, as_json

    if arguments.quick:
        jobs = experiments(1, [name for name in PROTOCOLS if name != "budget"])
    else:
        jobs = experiments(seeds)
    out, finished = run_batch(jobs, arguments)
    rows = room_by_room(jobs, finished)

    folder = make_folder(out / "arrays")
    for row in rows:
        if "arrays" in row:
            np.savez_compressed(folder / f"{row['experiment']}-{row['seed']}.npz", **row["arrays"])
    write_atomically(out / "runs.csv", as_csv(rows, without="arrays"))
    write_atomically(out / "results.md", paper_tables.results_md(rows))
    write_atomically(out / "paper.html", render_paper(rows))

    tables = {"claims": paper_tables.claims_table(rows), "budget": paper_tables.budget_table(rows)}
    if arguments.json:
        print(as_json(tables))
    else:
        print(*map(aligned, tables.values()), "\n".join(paper_tables.headline(rows)), sep="\n\n")
        print(f"Wrote paper.html, results.md, runs.csv and arrays/ in {out}")
    return exit_status(rows)
