"""What the paper says happens, each with the test that a run must pass to agree."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ssh_bootstrap.evaluation.sweep.plan import Row

SONARS = [sonar for sonar in range(24) if sonar != 20]
TOLERANCE_DEGREES = 11.3  # the spacing of 32 representative vectors
FIGURE_9 = {
    *("s", "s-vmin", "s-vmax", "s-g", "s-g-vmin", "s-g-vmax", "s-g-im"),
    *(f"s{sense}" for sense in range(29)),
    *(f"s-g-im-{kind}{rest}" for kind in ("lmin", "lmax") for rest in ("", "-tr", "-tr-val")),
}
CONSTANTS = ["s-g-vmax", "s-vmax", "s-vmin", "s20", "s24"]

COMPASS = (
    "Each threshold is twice a sense's own smallest distance, so compass points that are faced "
    "about equally often are similar by both metrics, and join."
)
SHORT_WALK = "Five minutes of random commands sample the room unevenly, which distorts d1 and d2."
FLAT_MATCH = (
    "Turning moves the image several times more than advancing does, so about half of the "
    "vectors match the first eigenvector almost equally, and noise picks the best."
)
WEAK_ADVANCE = (
    "The field of advancing is barely stronger than the noise in the field of turning, so it "
    "may match no eigenvector, or two."
)
EYE_MIXING = (
    "At our speeds the eye's three motions move the image about equally, so the eigenvalues are "
    "close, and each eigenvector is a mixture of them."
)
STATIC = (
    "A missing or impure primitive, or a broken ring, makes lmin unpredictable; and lmax "
    "sometimes passes the same tests."
)
CONTROL = (
    "A missing or impure primitive, or a broken ring, makes lmin unpredictable, or ends open-loop "
    "paths too soon for the dynamic model."
)
GENTLE_CURVE = (
    "At our speed, a second of advance along this wall turns it by about 10°, less than from one "
    "sonar to the next, so the effect stays predictable. The runs that do fail mostly have a "
    "missing primitive or a broken ring, which is not the paper's reason."
)


class Claim(NamedTuple):
    section: str
    text: str
    published: str
    experiment: str
    measure: Callable[[Row], Any]  # None where the run did not get that far, or has no such thing
    agrees: Callable[[Any], bool] = bool
    cause: str = ""  # why a run of `paper` may disagree
    unit: str = ""


def column(name: str, models: int = 0) -> Callable[[Row], Any]:
    """A column, in the runs that settled at least so many models."""
    return lambda row: row.get(name) if row.get("models", 0) >= models else None


def primitive_count(row: Row) -> int | None:
    return len(row.get("primitives", ())) if row.get("models") else None


def state_variables(row: Row) -> list[str] | None:
    """By the paper's short names, lmin and lmax."""
    if (names := row.get("state_variables")) is None:
        return None
    return [name.removeprefix("s-g-im-").removesuffix("-tr-val") for name in names]


def degrees_from(published: tuple[float, float], kind: str) -> Callable[[Row], float | None]:
    """The angle from a published vector to the first primitive of its kind, ignoring sign."""

    def measure(row: Row) -> float | None:
        found = [vector for its_kind, vector in row.get("primitives", ()) if its_kind == kind]
        if not found:
            return None
        cosine = abs(np.dot(found[0], published)) / np.linalg.norm(published)
        return float(np.degrees(np.arccos(min(1.0, cosine))))

    return measure


def worst_impurity(row: Row) -> float | None:
    errors = row.get("rotate_error_deg"), row.get("translate_error_deg")
    return max((error for error in errors if error is not None), default=None)


def one_array(senses: list[int]) -> Callable[[Row], bool]:
    return lambda row: row.get("array") == senses


def follows(row: Row) -> bool:
    return row.get("following_s") is not None


def equals(value: object) -> Callable[[Any], bool]:
    return lambda measured: bool(measured == value)


def near(degrees: float) -> bool:
    return degrees <= TOLERANCE_DEGREES


# fmt: off
CLAIMS = (
    Claim("2.3", "The 23 working sonars form one group", "yes", "example",
          one_array(SONARS), cause=SHORT_WALK),
    Claim("2.3", "There are seven groups", "7", "example",
          column("groups"), equals(7), COMPASS),
    Claim("2.4", "The scree diagram chooses two dimensions", "2", "example",
          column("scree_choice"), equals(2), SHORT_WALK),
    Claim("2.4", "The image is the ring, in order", "yes", "example",
          column("layout_right"), cause=SHORT_WALK),
    Claim("2.5", "The eye's 25 receptors form one group", "yes", "eye",
          one_array(list(range(25))), cause=SHORT_WALK),
    Claim("2.5", "Its scree diagram chooses two dimensions", "2", "eye",
          column("scree_choice"), equals(2), SHORT_WALK),
    Claim("2.5", "Its image is the grid", "yes", "eye",
          column("layout_right"), cause=SHORT_WALK),
    Claim("3.4", "The tank has two primitives", "2", "example",
          primitive_count, equals(2), WEAK_ADVANCE),
    Claim("3.4", "One turns", "(-0.66, 0.74)", "example",
          degrees_from((-0.66, 0.74), "rotate"), near, FLAT_MATCH, "° away"),
    Claim("3.4", "One advances", "(0.74, 0.68)", "example",
          degrees_from((0.74, 0.68), "translate"), near, WEAK_ADVANCE, "° away"),
    Claim("3.4", "The eye has three degrees of freedom", "3", "eye",
          primitive_count, equals(3), EYE_MIXING),
    Claim("3.4", "Each of its primitives is a pure motion", "10° at worst", "eye",
          worst_impurity, near, EYE_MIXING, "° at worst"),
    Claim("3.6", "A synchro drive gets the same interface", "yes", "synchro",
          column("primitives_right", 1), cause=WEAK_ADVANCE),
    Claim("4.1.3", "The generators make the features of figure 9", "yes", "example",
          lambda row: set(row["features"]) == FIGURE_9 if "features" in row else None,
          cause="A ring that is split into two groups makes two branches."),
    Claim("4.2.1", "Five features are constant", "s20, s24 and three more", "example",
          column("constants"), equals(CONSTANTS), STATIC),
    Claim("4.2.3", "lmin is the only local state variable", "lmin", "example",
          state_variables, equals(["lmin"]), STATIC),
    Claim("4.2.3", "Advancing is predictable in every context, by the unmended test", "yes",
          "example", column("every_context_predictable"),
          cause="Near parallel to a wall, the effect is too large for the constant test and too "
          "small for the correlation test. Beside the dead sonar, turning moves lmin too."),
    Claim("4.2.3", "The constant contexts are 6 and 18", "6, 18", "example",
          column("constant_contexts"), equals([6, 18]),
          "An impure advance moves the zero of the slope toward the next sonar."),
    Claim("5.3.2", "Turning acts on the second derivative, on both sides", "2, 2", "example",
          column("orders"), equals([2, 2]),
          "With few open-loop paths, the first derivative can correlate better by chance."),
    Claim("5.3.3", "It learns to follow walls in closed loop", "yes", "example",
          follows, cause=CONTROL),
    Claim("6.1", "In a cluttered room, the image is the ring", "yes", "cluttered",
          column("layout_right"), cause=SHORT_WALK),
    Claim("6.1", "One primitive turns", "(-0.706, 0.707)", "cluttered",
          degrees_from((-0.706, 0.707), "rotate"), near, FLAT_MATCH, "° away"),
    Claim("6.1", "One advances", "(0.728, 0.683)", "cluttered",
          degrees_from((0.728, 0.683), "translate"), near, WEAK_ADVANCE, "° away"),
    Claim("6.1", "lmin is the only local state variable", "lmin", "cluttered",
          state_variables, equals(["lmin"]), STATIC),
    Claim("6.1", "It learns to follow walls", "yes", "cluttered",
          follows, cause=CONTROL),
    Claim("6.2", "Moved to the T, it learns the control level again", "yes", "t",
          follows, cause=CONTROL),
    Claim("6.3", "Moved to the empty room, its behaviours take it round", "yes", "empty",
          column("lapped"),
          cause="A lap counts only at half of top speed or more, and without contact."),
    Claim("6.4", "In a narrow room, the sonars still form one group", "yes", "narrow",
          one_array(SONARS), cause=SHORT_WALK),
    Claim("6.4", "Failure: the scree diagram chooses four dimensions", "4", "narrow",
          column("scree_choice"), equals(4), SHORT_WALK),
    Claim("6.4", "Failure: the image is not the ring", "yes", "narrow",
          lambda row: not row.get("layout_right"),
          cause="Relaxation keeps neighbours together, so a distorted ring is often in order."),
    Claim("6.4", "Failure: it finds three primitives", "3", "narrow",
          primitive_count, equals(3),
          "No third eigenvector matches a field here. The paper suspects, in section 6.6, that its "
          "own fields had not converged."),
    Claim("6.5", "In a round room, it finds two primitives", "2", "circular",
          primitive_count, equals(2), WEAK_ADVANCE),
    Claim("6.5", "Failure: it finds no local state variable", "none", "circular",
          state_variables, equals([]),
          GENTLE_CURVE),
    Claim("6.5", "Failure: the same, by the unmended test", "yes", "circular",
          lambda row: None if (all_are := row.get("every_context_predictable")) is None
          else not all_are,
          cause=GENTLE_CURVE),
    Claim("7", "A tour of the empty room returns to a view that it knows", "yes", "empty",
          column("returned_to_view"),
          cause="It stops at a corner a little differently each time, so the view may be new."),
)
# fmt: on
