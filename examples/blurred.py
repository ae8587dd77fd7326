"""The default method, with one more feature generator."""

from collections.abc import Iterator
from dataclasses import replace

from scipy.ndimage import convolve1d

from ssh_bootstrap.agent.fast import FAST
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.features.language import Anatomy, Feature, Frames, Kind


def smooth(values: Floats, _: Frames) -> Floats:
    """`values` is (frames, elements), in order round the ring."""
    return convolve1d(values, [0.25, 0.5, 0.25], axis=1, mode="wrap")


def blur(feature: Feature, _: Anatomy) -> Iterator[Feature]:
    """From a group that is a ring, an image with less noise."""
    if feature.kind is Kind.GROUP and feature.array and feature.array.shape == "ring":
        yield feature.derive("-blur", Kind.IMAGE, smooth)


BLURRED = replace(FAST, generators=(*FAST.generators, blur))
