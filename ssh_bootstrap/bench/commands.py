"""Each command as a user runs it, start-up included."""

import os
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from ssh_bootstrap.bench.figures import Figure, Options
from ssh_bootstrap.bench.recording import write_bag
from ssh_bootstrap.core.errors import InputError

COMMAND = "import sys; from ssh_bootstrap.cli.main import main; sys.exit(main())"
BAG_MINUTES = (3, 30)
REFUSED = 2  # the exit status

FILES = {
    "sweep.yaml": "{{worlds: [random], seeds: 4, first_seed: {seed}}}",
    "many_runs.yaml": "{{worlds: [random], seeds: 100000000}}",
    "many_beams.yaml": "motors: [turn: 9]\nsensors: [ranges: {{count: 1000000, max_range: 1}}]",
    "long_world.yaml": "obstacles:\n" + "- box: [0, 0, 1, 1]\n" * 100_000,
    "wide_table.csv": ("0.5," * 20_000 + "1\n") * 100,
}


def measure(options: Options) -> Iterator[Figure]:
    folder, seed = options.folder, options.seed
    for name, text in FILES.items():
        (folder / name).write_text(text.format(seed=seed))
    lines = [
        "--help",
        f"run --seed {seed}",
        f"run --robot lidar --world random --seed {seed}",
        "sweep sweep.yaml --workers 1",
    ]
    if options.scale >= 1:
        lines.append("paper --quick --workers 1")
    if find_spec("gymnasium"):
        lines.append("rl --worlds t --seeds 1 --episodes 5 --workers 1")
    for line in lines:
        yield Figure(line, _cpu_seconds(line, folder), "CPU-s")

    costs = []
    for minutes in BAG_MINUTES:
        write_bag(folder / f"bag{minutes}", 60 * minutes * options.scale, seed)
        costs.append(_cpu_seconds(f"inspect bag{minutes}", folder))
        yield Figure(f"inspect, {minutes * options.scale:g} minutes of lidar", costs[-1], "CPU-s")
    yield Figure("cost of ten times the recording", costs[1] / costs[0], "x", most=10)

    for line in (
        "run --robot many_beams.yaml",
        "run --world long_world.yaml",
        "sweep many_runs.yaml",
        "inspect wide_table.csv",
    ):
        yield Figure(f"refusing {line}", _cpu_seconds(line, folder, REFUSED), "CPU-s", most=2)


def _cpu_seconds(line: str, folder: Path, status: int = 0) -> float:
    before = os.times()
    ended = subprocess.run(
        [sys.executable, "-c", COMMAND, *line.split()],
        cwd=folder,
        capture_output=True,
        text=True,
        check=False,
    )
    if ended.returncode != status:
        said = "".join(ended.stderr.strip().splitlines()[-1:])
        raise InputError(f"`{line}` ended with status {ended.returncode}: {said}")
    after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
