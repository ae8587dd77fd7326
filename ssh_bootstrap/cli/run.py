"""`ssh-bootstrap run`: one simulated robot, from power-on to a map of the room."""

import argparse
import json
import signal
import sys
import threading

from tqdm import tqdm

from ssh_bootstrap.agent.agent import Agent
from ssh_bootstrap.agent.keeper import SavedModel
from ssh_bootstrap.cli.options import add_simulation_options, positive_number
from ssh_bootstrap.core.files import make_folder, new_run_folder, write_atomically
from ssh_bootstrap.evaluation.scores import score
from ssh_bootstrap.evaluation.trial import Trial
from ssh_bootstrap.report.words import describe
from ssh_bootstrap.sim.simulator import Simulator

# How much of the progress bar is filled when each stage begins and ends.
BAR = {"sensory": (0, 30), "motor": (30, 45), "control": (45, 60), "mapping": (60, 100)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_simulation_options(parser)
    parser.add_argument(
        "--minutes",
        type=positive_number,
        help="run for this much robot time (default: until the map is done)",
    )
    parser.add_argument("--gif", action="store_true", help="also write the run as an animation")
    parser.add_argument("--json", action="store_true", help="print only the status and scores")


def run(arguments: argparse.Namespace) -> int:
    simulator = Simulator.from_files(arguments.world, arguments.robot, arguments.seed)
    dimensions = simulator.robot.dimensions()
    if arguments.model:
        agent = Agent.restore(SavedModel.load(arguments.model, dimensions, arguments.method))
    else:
        agent = Agent(**dict(dimensions), seed=arguments.seed, method=arguments.method or "fast")
    out = make_folder(arguments.out or new_run_folder())

    trial = Trial(simulator, agent, until="map")
    interrupted = _drive(trial, arguments.minutes, quiet=arguments.json)

    # Imported late: matplotlib takes longer to load than a short run takes.
    from ssh_bootstrap.report.animation import animate
    from ssh_bootstrap.report.run_page import render_run

    status = agent.status()
    scores = score(trial.log, simulator, status)
    written = agent.snapshot().keep_in(out)
    if written or not (out / "report.html").exists():
        written.append(out / "report.html")
        title = f"{arguments.robot} in {arguments.world}, seed {arguments.seed}"
        write_atomically(written[-1], render_run(title, trial, scores))
    if arguments.gif:
        written.append(out / "run.gif")
        write_atomically(written[-1], animate(trial.log, simulator))

    if arguments.json:
        print(json.dumps(status | {"scores": scores, "files": list(map(str, written))}))
    else:
        print(*describe(agent.board, scores), *(f"Wrote {path}" for path in written), sep="\n")
    if interrupted:
        return 130
    if status["stage"] == "stuck":
        print(f"ssh-bootstrap: stuck in the {status['reason']}", file=sys.stderr)
        return 1
    if not (arguments.minutes or trial.succeeded):
        print("ssh-bootstrap: time ran out before the room was toured and mapped", file=sys.stderr)
        return 1
    return 0


def _drive(trial: Trial, minutes: float | None, quiet: bool) -> bool:
    """Run the trial. Ctrl-C and SIGTERM stop it between steps; returns whether one did."""
    stop = threading.Event()
    signals = signal.SIGINT, signal.SIGTERM
    handlers = [signal.signal(number, lambda *_: stop.set()) for number in signals]
    shape = "{desc} |{bar}| {percentage:3.0f}%"
    with tqdm(total=100, bar_format=shape, disable=quiet, leave=False, miniters=0) as bar:
        for _ in trial.run(minutes * 60 if minutes else None):
            if stop.is_set():
                break
            progress = trial.agent.board.progress
            assert progress
            start, end = BAR.get(progress.stage, (100, 100))
            touring = progress.stage == "mapping" and not trial.agent.board.stride
            done = trial.lap_share() if touring else progress.confidence
            label = f"{progress.stage:>7} stage, {trial.simulator.seconds:4.0f} robot-s"
            bar.set_description_str(label, refresh=False)
            bar.update(max(0, round(start + (end - start) * done) - bar.n))
    for number, handler in zip(signals, handlers, strict=True):
        signal.signal(number, handler)
    return stop.is_set()
