"""`ssh-bootstrap rl`: learning curves for raw primitives, SODA's actions and the behaviours."""

import argparse
import importlib.util

from ssh_bootstrap.cli.batch import add_batch_options, exit_status, run_batch
from ssh_bootstrap.cli.options import whole_number
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import write_atomically

LIMITS = {"seeds": 1000, "episodes": 10_000}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--robot", default="tank", help="a YAML file or a shipped name (default: tank)")
    add("--worlds", nargs="+", default=["t", "random"], help="the same (default: t random)")
    add("--seeds", type=int, default=20, help="runs in each world (default: 20)")
    add("--first-seed", type=whole_number, default=23000, help="of those runs (default: 23000)")
    add("--episodes", type=int, default=40, help="in each run (default: 40)")
    add_batch_options(parser)
    add("--json", action="store_true", help="print only the tables")


def run(arguments: argparse.Namespace) -> int:
    for name, limit in LIMITS.items():
        if not 1 <= (count := getattr(arguments, name)) <= limit:
            raise InputError(f"--{name}: must be from 1 to {limit}, not {count}")
    if not importlib.util.find_spec("gymnasium"):
        raise InputError("rl needs Gymnasium: install the package's [gym] extra")
    # Imported late, as Gymnasium is an extra.
    from ssh_bootstrap.gym.benchmark import lessons
    from ssh_bootstrap.report import rl_page
    from ssh_bootstrap.report.tables import aligned, as_csv, as_json

    worlds = list(dict.fromkeys(arguments.worlds))
    jobs = list(
        lessons(arguments.robot, worlds, arguments.seeds, arguments.first_seed, arguments.episodes)
    )
    out, rows = run_batch(jobs, arguments)
    rows = [{"actions": job.actions} | row for job, row in zip(jobs, rows, strict=True)]
    episodes = [
        {name: row[name] for name in ("world", "actions", "seed")} | {"episode": number} | episode
        for row in rows
        for number, episode in enumerate(row.get("episodes", ()), 1)
    ]
    write_atomically(out / "runs.csv", as_csv(rows, without="episodes"))
    write_atomically(out / "episodes.csv", as_csv(episodes))
    write_atomically(out / "rl.html", rl_page.render_rl(rows, arguments.episodes))

    tables = {
        "learning": rl_page.learning_table(rows, arguments.episodes),
        "climbing": rl_page.climbing_table(rows),
    }
    if arguments.json:
        print(as_json(tables))
    else:
        print(*map(aligned, tables.values()), sep="\n\n")
        print(f"Wrote rl.html, runs.csv and episodes.csv in {out}")
    return exit_status(rows)
