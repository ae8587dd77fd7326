"""The feature generators of section 4.1.1."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Floats, Ints
from ssh_bootstrap.features.language import (
    Anatomy,
    Elements,
    Feature,
    Foci,
    Frames,
    Generator,
    Kind,
    Trace,
)
from ssh_bootstrap.features.patches import mean
from ssh_bootstrap.features.tracker import Tracker

# Given an array, makes the function from its (frames, n) values to their local minima. The
# second argument is -1 where the values are negated to find maxima.
MinimaFinder = Callable[[SensorArray, int], Callable[[Floats], Foci]]


def scalar_trace(values: Floats) -> Trace:
    """The trace of a scalar that has one value a frame, NaN where it is undefined."""
    frames = np.flatnonzero(~np.isnan(values))
    return Trace(frames, np.zeros_like(frames), values[frames])


def splitter(feature: Feature, _: Anatomy) -> Iterator[Feature]:
    if feature.kind is Kind.VECTOR:
        for index in range(feature.size):
            yield feature.derive(str(index), Kind.SCALAR, partial(_element, index))


def vmin(feature: Feature, _: Anatomy) -> Iterator[Feature]:
    if feature.kind in (Kind.VECTOR, Kind.GROUP) and feature.size > 1:
        yield feature.derive("-vmin", Kind.SCALAR, partial(_reduce, np.fmin))


def vmax(feature: Feature, _: Anatomy) -> Iterator[Feature]:
    if feature.kind in (Kind.VECTOR, Kind.GROUP) and feature.size > 1:
        yield feature.derive("-vmax", Kind.SCALAR, partial(_reduce, np.fmax))


def group(feature: Feature, anatomy: Anatomy) -> Iterator[Feature]:
    if feature.parent is None:
        for number, array in enumerate(anatomy.arrays, start=1):
            select = partial(_select, np.array(array.channels))
            suffix = "-g" if number == 1 else f"-g{number}"
            yield feature.derive(suffix, Kind.GROUP, select, size=len(array.channels), array=array)


def image(feature: Feature, _: Anatomy) -> Iterator[Feature]:
    """An image has its group's values; its type says that their positions may be used."""
    if feature.kind is Kind.GROUP:
        yield feature.derive("-im", Kind.IMAGE, _same)


@dataclass(frozen=True)
class LocalExtrema:
    """lmin with polarity 1, lmax with -1."""

    polarity: int
    finder: MinimaFinder

    def __call__(self, feature: Feature, _: Anatomy) -> Iterator[Feature]:
        if feature.kind is Kind.IMAGE and feature.array and feature.array.shape != "grid":
            find = self.finder(feature.array, self.polarity)

            def focus(values: Floats, _: Frames) -> Foci:
                if self.polarity > 0:
                    return find(values)
                return [[(-value, place) for value, place in foci] for foci in find(-values)]

            suffix = "-lmin" if self.polarity > 0 else "-lmax"
            yield feature.derive(suffix, Kind.FOCUSED_IMAGE, focus, polarity=self.polarity)


def tracker(feature: Feature, anatomy: Anatomy) -> Iterator[Feature]:
    if feature.kind is Kind.FOCUSED_IMAGE and feature.array:
        follow = Tracker(feature.array, anatomy.predictor).follow
        yield feature.derive("-tr", Kind.IMAGE_ELEMENT, follow)


def val(feature: Feature, _: Anatomy) -> Iterator[Feature]:
    """The scalar keeps the element's position, as its context (section 4.2.3)."""
    if feature.kind is Kind.IMAGE_ELEMENT:
        yield feature.derive("-val", Kind.SCALAR, _trace)


def is_val(feature: Feature) -> bool:
    """Only such a scalar can be steered by: it is its parent, an element, in another form."""
    return feature.compute is _trace


def standard_generators(finder: MinimaFinder) -> tuple[Generator, ...]:
    lmin, lmax = LocalExtrema(1, finder), LocalExtrema(-1, finder)
    return group, vmin, vmax, splitter, image, lmin, lmax, mean, tracker, val


def _same(value: Any, _: Frames) -> Any:
    return value


def _trace(elements: Elements, _: Frames) -> Trace:
    entries = [
        (frame, key, value, position.real, position.imag)
        for frame, tracks in enumerate(elements)
        for key, (value, position) in tracks.items()
    ]
    table = np.array(entries).reshape(-1, 5)
    return Trace(table[:, 0].astype(int), table[:, 1].astype(int), table[:, 2], table[:, 3:])


def _select(channels: Ints, values: Floats, _: Frames) -> Floats:
    return values.take(channels, axis=1)


def _element(index: int, values: Floats, _: Frames) -> Trace:
    return scalar_trace(values[:, index])


def _reduce(pick: np.ufunc, values: Floats, _: Frames) -> Trace:
    return scalar_trace(pick.reduce(values, axis=1))
