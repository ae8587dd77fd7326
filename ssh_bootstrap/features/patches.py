"""Convolution masks for images that fill an area, which section 4.1.1 proposes for the eye."""

from collections.abc import Iterator

import numpy as np

from ssh_bootstrap.core.numeric import Floats, bridge_gaps
from ssh_bootstrap.features.language import Anatomy, Elements, Feature, Frames, Kind

WIDTH = 0.7  # in radii of the array


def local_planes(positions: Floats, points: Floats, width: float) -> Floats:
    """(points, 3, n): masks that give an image's smoothed value and gradient at each point."""
    offsets = positions[None, :, :2] - points[:, None, :2]
    design = np.concatenate([np.ones_like(offsets[:, :, :1]), offsets], axis=2)
    weights = np.exp(-(offsets**2).sum(axis=2) / (2 * width**2))
    weighted = design.transpose(0, 2, 1) * weights[:, None, :]
    return np.asarray(np.linalg.pinv(weighted @ design) @ weighted)


def mean(feature: Feature, _: Anatomy) -> Iterator[Feature]:
    """The value at the centre of the image, blurred. Its position is the gradient there."""
    if feature.kind is Kind.IMAGE and feature.array and feature.array.shape == "grid":
        positions = np.array(feature.array.positions)
        radius = float(np.sqrt((positions**2).sum(axis=1).mean()))
        mask = local_planes(positions, np.zeros((1, 2)), WIDTH * radius)[0].T

        def compute(values: Floats, _: Frames) -> Elements:
            planes = bridge_gaps(values).dot(mask).tolist()
            return [{0: (value, complex(x, y))} for value, x, y in planes]

        yield feature.derive("-mean", Kind.IMAGE_ELEMENT, compute, polarity=1)
