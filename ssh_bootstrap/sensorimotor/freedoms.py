"""The degrees of freedom in a fitted motion, and the motor vector for each (section 3.4)."""

import math
from typing import Literal, NamedTuple

import numpy as np

from ssh_bootstrap.core.models import Primitive, SensorArray
from ssh_bootstrap.core.numeric import Floats, on_circle
from ssh_bootstrap.sensorimotor.flow import Flow
from ssh_bootstrap.sensorimotor.motion import Motion

SIGNIFICANCE = 8.0  # standard errors by which a motion must differ from none
SECOND_TRANSLATION = 0.22  # of the first; a weaker one is cross-talk


class Freedoms(NamedTuple):
    """Errors are angles, in radians: how a translation turns, or how the rotation translates."""

    motion: Motion
    rotation: Floats  # a unit motor vector
    translations: Floats  # (k, n_motors), likewise
    directions: Floats  # (k, 2): how each of those moves the image
    speeds: Floats  # (k,): and how fast

    def scatter(self) -> float:
        """The standard error."""
        return max(map(_jackknife, self._impurities(self.motion.replicas)))

    def error_under(self, other: Motion) -> float:
        """The error, if another fit were the truth."""
        return max(math.hypot(*angles) for angles in self._impurities(other.effect))

    def primitives(self, flow: Flow, image: SensorArray) -> list[Primitive]:
        translations = _fastest_first(self.translations, self.speeds)
        return [
            _primitive("rotate", self.rotation, self.motion, flow, image),
            *(_primitive("translate", each, self.motion, flow, image) for each in translations),
        ]

    def _impurities(self, effects: Floats) -> tuple[Floats, Floats]:
        turning = effects[..., 0, :] @ self.translations.T / np.linalg.norm(self.motion.effect[0])
        return turning, effects[..., 1:, :] @ self.rotation @ self.directions.T / self.speeds[0]


def find_freedoms(motion: Motion) -> Freedoms | str:
    """Or what is missing."""
    spin, shift = motion.effect[0], motion.effect[1:]
    if np.linalg.norm(spin) <= SIGNIFICANCE * _jackknife(motion.replicas[:, 0]):
        return (
            "no command turns the image; check that the motors work and that the sensors turn "
            "with the body"
        )

    # A translation is a command that does not turn. The rotation is the command that moves in
    # none of their directions: a sensor off the axle is swung sideways, and that cannot be helped.
    axis = spin / np.linalg.norm(spin)
    directions, speeds, vectors = np.linalg.svd(shift - np.outer(shift @ axis, axis))
    if speeds[0] <= SIGNIFICANCE * _jackknife(motion.replicas[:, 1:] @ vectors[0]) or len(spin) < 2:
        return (
            "no command moves the image in one steady direction; check that the robot is free to "
            "go and that the sensors turn with the body"
        )
    count = np.count_nonzero(speeds > SECOND_TRANSLATION * speeds[0])
    reachable = directions.T[:count]
    rotation = np.linalg.pinv(np.vstack([spin, reachable @ shift]))[:, 0]
    rotation /= np.linalg.norm(rotation)
    return Freedoms(motion, rotation, vectors[:count], reachable, speeds[:count])


def _fastest_first(vectors: Floats, speeds: Floats) -> Floats:
    """Of two translations any mixture is one too: lead with the fastest that the motors allow."""
    if len(vectors) == 1:
        return vectors
    mixtures = on_circle(np.radians(np.arange(0.0, 180.0, 2.0)))
    top_speeds = np.linalg.norm(mixtures * speeds, axis=1) / np.abs(mixtures @ vectors).max(axis=1)
    along, across = mixtures[top_speeds.argmax()]
    return np.asarray(np.array([[along, across], [-across, along]]) @ vectors)


def _primitive(
    kind: Literal["rotate", "translate"],
    vector: Floats,
    motion: Motion,
    flow: Flow,
    image: SensorArray,
) -> Primitive:
    # The sign is free. An arc had better look where it goes.
    effect = motion.effect @ vector
    heading = flow.heading(effect) if kind == "translate" else None
    sign = np.copysign(1.0, vector.sum())
    if heading is not None and image.shape == "arc":
        sign = np.copysign(1.0, heading @ np.sum(image.positions, axis=0))
    return Primitive(
        kind=kind,
        vector=(sign * vector).tolist(),
        field=flow.field(sign * effect).tolist(),
        spin=sign * effect[0],
        heading=None if heading is None else (sign * heading).tolist(),
    )


def _jackknife(replicas: Floats) -> float:
    """The standard error of a vector, from (folds, n) replicas that each leave out a fold."""
    return float(np.sqrt((len(replicas) - 1) * replicas.var(axis=0).sum()))
