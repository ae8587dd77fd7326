"""Typed features, and the tree that generators grow from the raw sense vector (figure 9).

A feature is computed for a run of frames at once: a whole history when it is tested, a single
frame when it is used.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Floats, Ints

MAX_DEPTH = 8


class Kind(Enum):
    """A feature's type. The values of the first three are (frames, n) arrays."""

    VECTOR = "vector"
    GROUP = "group"
    IMAGE = "image"
    FOCUSED_IMAGE = "focused image"  # `Foci`
    IMAGE_ELEMENT = "image element"  # `Elements`
    SCALAR = "scalar"  # a `Trace`


# A frame has only a few, so plain numbers are quicker than arrays.
Focus = tuple[float, complex]  # a value, and its position in the image as x + iy
Foci = list[list[Focus]]  # those of each frame
Elements = list[dict[int, Focus]]  # the same, by an id that lasts from frame to frame


class Trace(NamedTuple):
    """Values that come and go: any number of entries a frame, in order of frame."""

    frames: Ints
    ids: Ints  # the entries of one id are one thing followed through time
    values: Floats
    positions: Floats | None = None  # (entries, 2), for what has a place in an image


class Frames(NamedTuple):
    steps: Ints
    senses: Floats
    signals: Floats  # (frames, primitives): what took effect since the frame before


class Predictor(Protocol):
    """What a tracker may expect of the next frame."""

    trust: float  # the weight of a prediction against a reading, from 0 up to but not 1
    memory: int  # the frames for which a track is kept while it is not seen

    def expect(
        self, value: float, position: complex, signals: Sequence[float], seen: bool = True
    ) -> Focus: ...

    def hides(self, expected: float, value: float) -> bool:
        """Whether a reading is so far beyond what was expected that it has missed the thing."""


class Anatomy(NamedTuple):
    """What is known of the robot when features are generated."""

    n_senses: int
    arrays: Sequence[SensorArray]
    predictor: Predictor


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    kind: Kind
    size: int = 1  # elements, of a vector, group or image
    array: SensorArray | None = None  # the array that it comes from
    polarity: int = 0  # 1 if it follows minima, -1 if maxima
    parent: "Feature | None" = None
    compute: Callable[[Any, Frames], Any] = lambda _, frames: frames.senses

    @cached_property
    def lineage(self) -> tuple["Feature", ...]:
        """From the raw sense vector down to this."""
        return (*self.parent.lineage, self) if self.parent else (self,)

    def derive(
        self, suffix: str, kind: Kind, compute: Callable[[Any, Frames], Any], **changes: Any
    ) -> "Feature":
        """A child, whose value is `compute(this feature's value, frames)`."""
        name = self.name + suffix
        return replace(self, name=name, kind=kind, parent=self, compute=compute, **changes)


# A generator yields nothing for a feature of a type that it does not apply to.
Generator = Callable[[Feature, Anatomy], Iterable[Feature]]


class FeatureTree:
    """Every feature that the generators can make. It has state: trackers remember."""

    def __init__(self, generators: Sequence[Generator], anatomy: Anatomy) -> None:
        level = [Feature("s", Kind.VECTOR, size=anatomy.n_senses)]
        self.features: dict[str, Feature] = {}
        for _ in range(MAX_DEPTH):
            self.features |= {feature.name: feature for feature in level}
            level = [child for f in level for make in generators for child in make(f, anatomy)]

    def scalars(self) -> list[Feature]:
        return [feature for feature in self.features.values() if feature.kind is Kind.SCALAR]

    def evaluate(self, names: Collection[str], frames: Frames) -> dict[str, Any]:
        """The named features' values, computing each ancestor once."""
        known: dict[Feature, Any] = {}
        values = {}
        for name in names:
            value = None
            for feature in self.features[name].lineage:
                if feature not in known:
                    known[feature] = feature.compute(value, frames)
                value = known[feature]
            values[name] = value
        return values
