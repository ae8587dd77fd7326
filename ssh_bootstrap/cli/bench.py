"""`ssh-bootstrap bench`: how fast everything is on this machine."""

import argparse
import importlib
import json
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from ssh_bootstrap.bench.figures import Options
from ssh_bootstrap.cli.options import whole_number
from ssh_bootstrap.core.errors import InputError

# Each is a module of `bench` with `measure(options)`, and the optional packages that it needs.
PARTS = {
    "simulator": (),
    "agent": (),
    "channels": (),
    "memory": ("psutil",),
    "commands": ("rosbags",),
    "ros": ("psutil", "rclpy"),
    "latency": ("psutil", "rclpy"),
}
PEERS = ("irsim", "mujoco")
QUICK = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("parts", nargs="*", type=str.lower, help=f"any of {', '.join(PARTS)} (default: all)")
    add("--map", help="a large world or map_server YAML file (default: offices drawn at random)")
    add("--seed", type=whole_number, default=0, help="draws starts and commands (default: 0)")
    add("--quick", action="store_true", help="run for a tenth as long")
    add("--json", action="store_true", help="print only the figures, as JSON")


def run(arguments: argparse.Namespace) -> int:
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        raise InputError(f"unknown part '{unknown[0]}'; use {', '.join(PARTS)}")
    if absent := _absent(PEERS):
        print(f"Not compared with {absent}: install the [bench] extra", file=sys.stderr)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        options = Options(Path(folder), arguments.seed, QUICK if arguments.quick else 1.0)
        options = options._replace(map=arguments.map)
        for part in dict.fromkeys(arguments.parts or PARTS):
            if absent := _absent(PARTS[part]):
                if arguments.parts:
                    raise InputError(f"{part} needs {absent}")
                print(f"Skipped {part}, which needs {absent}", file=sys.stderr)
                continue
            if not arguments.json:
                print(part, flush=True)
            for figure in importlib.import_module(f"ssh_bootstrap.bench.{part}").measure(options):
                rows.append({"part": part, **figure._asdict(), "met": figure.met})
                if not arguments.json:
                    print(figure, flush=True)
    if arguments.json:
        print(json.dumps(rows))
    return 0


def _absent(packages: tuple[str, ...]) -> str:
    return " and ".join(name for name in packages if not find_spec(name))
