"""What was learned, in plain words."""

from collections.abc import Iterable, Iterator

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.evaluation.anatomy import Scores

SHAPES = {"ring": "a ring", "arc": "an arc", "grid": "a grid"}
EFFECTS = {"rotate": "turns it on the spot", "translate": "drives it straight"}


def describe(board: Board, scores: Scores) -> Iterator[str]:
    for part in (senses, motors, control, views, places):
        yield from part(board)
    yield from verdict(board, scores)


def senses(board: Board) -> Iterator[str]:
    knowledge = board.knowledge()
    if model := knowledge.sensory:
        for array in knowledge.arrays:
            listable = array.shape != "grid" and len(array.channels) <= 32
            order = f", in the order {_list(array.channels)}" if listable else ""
            yield f"{len(array.channels)} senses form {SHAPES[array.shape]}{order}."
        if model.dead:
            yield f"Never changing: sense {_list(model.dead)}."
        if model.unsteady:
            yield f"Changing whatever the robot does: sense {_list(model.unsteady)}."


def motors(board: Board) -> Iterator[str]:
    if model := board.knowledge().motor:
        for primitive in model.primitives:
            vector = _list(f"{value:.2f}" for value in primitive.vector)
            yield f"The motor vector ({vector}) {EFFECTS[primitive.kind]}."
        if delay := round(sum(steps * share for steps, share in enumerate(model.response))):
            yield f"A command takes effect about {delay} step{'s' * (delay > 1)} late."


def control(board: Board) -> Iterator[str]:
    _, motor, _, static, dynamic = board.knowledge()
    if static and static.variable:
        passed = [test.feature for test in static.tests if test.verdict == "state variable"]
        meaning = f"a tracked {'minimum' if static.variable.polarity > 0 else 'maximum'}"
        if motor and motor.image and motor.image.shape == "grid":
            meaning = "a local value"
        yield (
            f"Of {len(static.tests)} generated features it can control {len(passed)}, and steers "
            f"by {static.variable.feature}, {meaning} of the array."
        )
    if static and (gas := static.gas):
        yield (
            f"A growing neural gas has divided its senses into {len(gas.prototypes)} distinctive "
            "states. An action holds a primitive until the state changes, then climbs to the new "
            "state's prototype."
        )
    elif dynamic:
        yield f"It follows a path by holding that feature at {dynamic.target:.2f}."


def views(board: Board) -> Iterator[str]:
    if model := board.views():
        named = (
            "Its distinctive states are" if board.knowledge().gas else "Its actions have ended at"
        )
        yield (
            f"{named} {len(model.views)} views, "
            f"joined by {len(model.schemas)} (view, action, view) schemas."
        )


def places(board: Board) -> Iterator[str]:
    if (model := board.map()) and model.places:
        anchors = sum(place.kind == "anchor" for place in model.places)
        islands = f", {anchors} of them on contours with no corner" * bool(anchors)
        state = "finished" if model.sites[-1].complete else "unfinished"
        yield (
            f"Its {state} map has {len(model.places)} place{'s' * (len(model.places) > 1)}"
            f"{islands}, joined by {len(model.paths)} paths."
        )
    if (where := board.located()) and where.symmetry > 1:
        yield f"It cannot tell where it is: {where.symmetry} positions look exactly alike."


def repairs(board: Board) -> Iterator[str]:
    for repair in board.progress.repairs if board.progress else []:
        yield f"At {repair.seconds:.0f} s it went back to the {repair.stage} stage: {repair.cause}."


def verdict(board: Board, scores: Scores) -> Iterator[str]:
    """What only the simulator knows."""
    if board.progress and board.progress.reason:
        yield f"Stuck in the {board.progress.reason}."
    yield from repairs(board)
    if scores["brightness_error"] is not None:
        yield (
            f"It was following a contour of the picture after {scores['following_s']:.0f} "
            f"robot-seconds, holding its brightness to {scores['brightness_error']:.1%} (RMS)."
        )
    elif scores["following_s"] is not None:
        yield (
            f"It was following a wall after {scores['following_s']:.0f} robot-seconds, "
            f"{scores['clearance_cm']:.0f} cm away, to within {scores['follow_error_cm']:.1f} cm "
            f"(RMS), with {scores['contacts_following'] or 'no'} steps in contact."
        )
    if scores["returned_to_view"]:
        yield "A lap brought it back to a view that it knew."
    if scores["effort"] is not None:
        verdict = "matches" if scores["map_right"] else "does not match"
        yield (
            f"The map {verdict} the room's true corners and islands. Making it took "
            f"{scores['effort']:.1f} times the length of the contours."
        )


def some(items: Iterable[str], most: int = 16) -> str:
    listed = list(items)
    return _list(listed[:most]) + f" and {len(listed) - most} more" * (len(listed) > most)


def _list(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
