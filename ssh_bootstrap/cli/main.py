"""The entry point: picks a command, and turns a user's mistake into one line."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from ssh_bootstrap.core.errors import InputError

# Each is a module here, with `add_arguments(parser)` and `run(arguments) -> exit status`.
COMMANDS = {
    "run": "learn in the simulator, with no ROS, and write the model and a report",
    "nodes": "run the learner as ROS 2 nodes in one process, on the simulator or a real robot",
    "inspect": "check a robot's sensors and motors from a ROS bag, a CARMEN log or a CSV table",
    "sweep": "run robots x worlds x faults x methods x seeds, and sum up the results",
    "paper": "run the experiments of Pierce and Kuipers, and check each of their claims",
    "rl": "learn to reach a rewarded spot, by raw primitives, SODA's actions and the behaviours",
    "bench": "time each feature through each interface, beside ir-sim and MuJoCo",
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="ssh-bootstrap",
        description="A robot learns its senses, its motors and its way about from raw numbers.",
        allow_abbrev=False,
    )
    commands = parser.add_subparsers(dest="command", required=True)
    words = sys.argv[1:] if argv is None else argv
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in words[:1]:  # only the one that is asked for is loaded
            module = importlib.import_module(f"ssh_bootstrap.cli.{name}")
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    arguments = parser.parse_args(words)
    try:
        return int(arguments.run(arguments))
    except InputError as error:
        print(f"ssh-bootstrap: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
