"""`ssh-bootstrap inspect`: what a recording says of a robot, against what its driver declares."""

import argparse
import json
from pathlib import Path

from ssh_bootstrap.cli.options import add_out_option, positive_number
from ssh_bootstrap.core.files import make_folder, new_run_folder, write_atomically
from ssh_bootstrap.inspection.formats import read_recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("recording", type=Path, help="a ROS 1 or ROS 2 bag, a CARMEN log or a CSV table")
    add(
        "--motors",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="a table's command columns, by name or by number from 0; or a bag's command topic",
    )
    add("--scan", metavar="TOPIC", help="the laser to inspect, where there are several")
    add("--period", type=positive_number, help="seconds between the rows of a table with no clock")
    add("--json", action="store_true", help="print only the result, as JSON")
    add_out_option(parser)


def run(arguments: argparse.Namespace) -> int:
    path = arguments.recording.expanduser()
    motors = [
        name.strip() for given in arguments.motors for name in given.split(",") if name.strip()
    ]
    recording = read_recording(path, arguments.scan, motors, arguments.period)
    page = make_folder(arguments.out or new_run_folder()) / "report.html"

    # Imported late, so that a refusal does not wait for matplotlib.
    from ssh_bootstrap.inspection.inspect import inspect
    from ssh_bootstrap.report.inspection import words
    from ssh_bootstrap.report.inspection.page import render_inspection

    inspection = inspect(recording)
    write_atomically(page, render_inspection(path.resolve().name, inspection))

    found = words.findings(inspection)
    if arguments.json:
        said = {"findings": [finding._asdict() for finding in found], "notes": recording.notes}
        print(json.dumps(inspection.to_data() | said | {"files": [str(page)]}))
        return 0
    print(*words.summary(inspection), "", sep="\n")
    for subject, confidence, text, _ in found:
        print(f"{subject} ({confidence}): {text}")
    if advice := words.advice(found):
        print("\nNext time:", *advice, sep="\n- ")
    print(f"\nWrote {page}")
    return 0
