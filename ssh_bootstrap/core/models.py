"""What is learned, level by level. These schemas are also the saved file and the model topics.

Rates are per step, for a unit of a primitive's signal. A position is a point in the learned
layout of an array, whose centre is the origin; it has nothing to do with the room.
"""

from typing import Literal, NamedTuple

from pydantic import Field

from ssh_bootstrap.core.schema import Schema, require

Position = list[float]
Verdict = Literal["constant", "increasing", "decreasing", "context", "unpredictable"]


class Model(Schema):
    """A fit. It is a draft, shown but not built upon, until its confidence reaches 1."""

    revision: int = 0  # the step at which it was fitted; it takes effect at the next
    parent: int = 0  # the revision of the model below, on which it was built
    confidence: float = Field(default=1.0, ge=0.0, le=1.0)
    missing: str = ""  # in a draft: what is lacking, and what a user can do about it
    due: int | None = None  # in a draft: the step of the next fit, if the estimator knows best

    @property
    def settled(self) -> bool:
        return self.confidence >= 1.0


class SensorArray(Schema):
    """Channels that sample one continuous quantity, and where they sit (section 2.4)."""

    channels: list[int]
    shape: Literal["ring", "arc", "grid"]
    positions: list[Position]
    noise: float = Field(default=0.0, ge=0.0)  # standard deviation of a reading at rest
    noise_at_ends: tuple[float, float] | None = None  # of the low readings, and of the high
    raggedness: tuple[float, float] = (0.0, 0.0)  # the largest usual dip and peak of one element
    limits: tuple[float, float] = (-1.0, 2.0)  # readings outside are saturated

    def check(self) -> None:
        require(len(set(self.channels)) == len(self.channels) >= 3, "needs 3 distinct channels")
        require(len(self.positions) == len(self.channels), "needs one position a channel")
        require(all(len(position) >= 2 for position in self.positions), "a position is too short")

    def noise_near(self, polarity: int) -> float:
        """The noise of the low readings, for polarity 1, or of the high ones."""
        return self.noise_at_ends[polarity < 0] if self.noise_at_ends else self.noise


class SensoryModel(Model):
    """Section 2. Channels in none of these lists stand alone, as a compass's do."""

    arrays: list[SensorArray] = Field(default_factory=list)
    dead: list[int] = Field(default_factory=list)  # never vary
    unsteady: list[int] = Field(default_factory=list)  # vary whatever the robot does


class Primitive(Schema):
    """A motor vector for one degree of freedom (section 3.4)."""

    kind: Literal["rotate", "translate"]
    vector: list[float]  # unit length
    field: list[list[float]]  # its motion field: a vector at each position of the image
    spin: float = 0.0  # how fast it carries the image round the origin, in radians
    heading: Position | None = None  # the pole that a ring's image flows away from

    def check(self) -> None:
        require(abs(sum(x * x for x in self.vector) - 1) < 1e-3, "vector must have unit length")


class MotorModel(Model):
    """Section 3."""

    image: SensorArray | None = None  # the array that showed the motion, its spacing refined
    primitives: list[Primitive] = Field(default_factory=list)
    # The share of a command that takes effect in its own step, in the next, and so on.
    response: list[float] = Field(default_factory=lambda: [1.0])

    def check(self) -> None:
        require(not self.settled or (self.image and self.primitives), "needs image and primitives")
        require(abs(sum(self.response) - 1) < 1e-3, "response must sum to 1")


class FeatureModel(Model):
    """The tree of generated features (figure 9): each name with its type."""

    features: dict[str, str] = Field(default_factory=dict)


class FeatureTest(Schema):
    """What the static action model found out about one scalar feature (section 4.2)."""

    feature: str
    verdict: Literal["constant", "drifting", "unpredictable", "state variable"]
    effects: list[Verdict] = Field(default_factory=list)  # one for each primitive
    fit: float = 0.0  # the share of its change that the best model explains


class Gain(Schema):
    """The factor on a variable's slopes, by its value; linear in between."""

    values: list[float]
    gains: list[float]

    def check(self) -> None:
        require(len(self.values) == len(self.gains) > 0, "needs one gain a value")
        require(min(self.gains) > 0, "gains must be positive")


class StateVariable(Schema):
    """The static action model of the local state variable that the behaviours use."""

    feature: str
    polarity: Literal[1, -1]  # 1 for a minimum, -1 for a maximum
    advance: int  # the primitive whose effect depends on the context
    turn: int  # the primitive that leaves the value alone and changes the context
    contexts: list[Position]
    slopes: list[float]  # the effect of `advance` in each context
    correlations: list[float]
    constant_contexts: list[Position]  # where that effect is zero
    spin: float  # the effect of `turn` on the context's bearing
    gain: Gain | None = None  # with one, slopes also scale with the length of the position

    def check(self) -> None:
        require(
            len(self.contexts) == len(self.slopes) == len(self.correlations),
            "needs one slope and one correlation a context",
        )
        require(any(self.slopes) and self.spin, "the primitives must have an effect")
        require(self.constant_contexts, "needs a constant context")
        positions = self.contexts + self.constant_contexts
        require(all(len(position) >= 2 for position in positions), "a position is too short")


class Gas(Schema):
    """Distinctive states: the units of a growing neural gas over the senses."""

    weights: list[float]  # of each sense, in a distance
    prototypes: list[list[float]]  # a sense vector for each unit
    edges: list[tuple[int, int]]  # between neighbours, by their place in that list

    def check(self) -> None:
        require(len(self.prototypes) >= 2, "needs two prototypes")
        lengths = {len(prototype) for prototype in self.prototypes}
        require(lengths == {len(self.weights)}, "a prototype needs one number a weight")
        ends = {unit for edge in self.edges for unit in edge}
        require(ends <= set(range(len(self.prototypes))), "an edge names an unknown unit")


class StaticModel(Model):
    """Section 4.2. A method with no control laws has a gas in place of a variable."""

    tests: list[FeatureTest] = Field(default_factory=list)
    variable: StateVariable | None = None
    gas: Gas | None = None

    def check(self) -> None:
        require(not self.settled or self.variable or self.gas, "needs a variable or a gas")


class Correction(Schema):
    """How turning moves the variable while the robot advances in one constant context."""

    order: Literal[1, 2]  # the derivative that it acts on
    gain: float  # for a unit signal of advance
    correlation: float

    def check(self) -> None:
        require(self.gain, "gain must not be zero")


class DynamicModel(Model):
    """Section 5.3.2, and the value that the behaviours hold the variable at."""

    target: float = 0.5
    margin: float = Field(default=0.5, gt=0.0)  # from the target to where the variable ends
    corrections: list[Correction] = Field(default_factory=list)  # one a constant context
    gain: Gain | None = None  # the variable's, fitted again over all of its range
    # With a gas, only this counts: near each prototype, each primitive's effect on each sense.
    slopes: list[list[list[float]]] = Field(default_factory=list)


class View(Schema):
    id: int
    sense: list[float | None]


class Transition(Schema):
    """A schema of section 7: `action`, begun at view `start`, ended at view `end`."""

    start: int
    action: str
    end: int
    count: int = Field(default=1, ge=1)


class CausalModel(Model):
    """Section 7. It grows as the robot travels."""

    views: list[View] = Field(default_factory=list)
    schemas: list[Transition] = Field(default_factory=list)
    current: int | None = None  # the view at which the last action ended
    returns: int = 0  # how often a path has ended at a view already known

    def check(self) -> None:
        ids = list(range(1, len(self.views) + 1))
        require([view.id for view in self.views] == ids, "views must be numbered from 1")
        ends = {view for schema in self.schemas for view in (schema.start, schema.end)}
        require(ends <= set(ids), "a schema names an unknown view")


class Knowledge(NamedTuple):
    """The models in force. Each rests on the one before, so all after a None are None."""

    sensory: SensoryModel | None = None
    motor: MotorModel | None = None
    feature: FeatureModel | None = None
    static: StaticModel | None = None
    dynamic: DynamicModel | None = None

    @property
    def depth(self) -> int:
        """How many there are."""
        return len(self) if self.dynamic else sum(map(bool, self))

    @property
    def revision(self) -> int:
        """That of the last, on which the next model will be built."""
        last = self.dynamic or self.static or self.feature or self.motor or self.sensory
        return last.revision if last else 0

    @property
    def gas(self) -> Gas | None:
        return self.static.gas if self.static else None

    @property
    def arrays(self) -> list[SensorArray]:
        """The sensory model's arrays, one of them with the spacing that its motion showed."""
        image = self.motor.image if self.motor else None
        return [
            image if image and set(image.channels) == set(array.channels) else array
            for array in (self.sensory.arrays if self.sensory else [])
        ]
