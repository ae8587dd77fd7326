"""The options that several commands share."""

import argparse
import math
from pathlib import Path

from ssh_bootstrap.agent.stage import METHODS
from ssh_bootstrap.core.files import shipped


def add_simulation_options(parser: argparse.ArgumentParser) -> None:
    worlds, robots = ", ".join(shipped("worlds")), ", ".join(shipped("config/robots"))
    add = parser.add_argument
    add("--world", default="first", help=f"a YAML file, or one of {worlds} (default: first)")
    add("--robot", default="tank", help=f"a YAML file, or one of {robots} (default: tank)")
    add("--method", help=f"{', '.join(METHODS)} or module:attribute (default: fast)")
    add("--seed", type=whole_number, default=0, help="fixes the whole run (default: 0)")
    add("--model", type=Path, help="a saved model to carry on from; it is only read")
    add_out_option(parser)


def add_out_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, help="the folder to write (default: a new one in runs/)"
    )


def whole_number(text: str) -> int:
    if (number := int(text)) < 0:
        raise argparse.ArgumentTypeError("must be 0 or more")
    return number


def positive_number(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise argparse.ArgumentTypeError("must be more than 0")
    return number
