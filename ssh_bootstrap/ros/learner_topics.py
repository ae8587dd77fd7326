"""The learner's topics: one for each field of the board, and a few about the whole."""

import json
from array import array
from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np
from rclpy.qos import QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty, String

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.core.numeric import is_outside
from ssh_bootstrap.core.samples import Command, Dimensions, Features, Sample, Track
from ssh_bootstrap.core.schema import Schema, parse, require
from ssh_bootstrap.ros.topic import (
    EVERY,
    LATEST,
    VOLATILE,
    Timebase,
    Topic,
    plain_topic,
    text_topic,
)

S = TypeVar("S", bound=Schema)

EVENTS = ("episode", "stride")  # each one counts; of the other schemas only the latest does


def schema_topic(name: str, schema: type[S]) -> Topic[S]:
    return Topic(
        name,
        String,
        EVERY if name in EVENTS else LATEST,
        lambda value: String(data=value.to_json()),
        lambda message: parse(schema, json.loads(message.data), schema.__name__),
    )


DIMENSIONS = schema_topic("dimensions", Dimensions)
STATUS = text_topic("status", LATEST)
CHOICES = text_topic("choices", LATEST)
HEARTBEAT = plain_topic("heartbeat", Empty, QoSProfile(depth=1))
ACTION = text_topic("action", VOLATILE)
ANSWER = text_topic("answer", LATEST)
GOAL = text_topic("goal", VOLATILE)
NAME = text_topic("name", VOLATILE)
RESULT = text_topic("result", LATEST)


def board_topics(dimensions: Dimensions) -> dict[str, Topic[Any]]:
    """By field of the board. What changes every step is a JointState, and the rest is JSON."""
    codec = _Vectors(dimensions)
    per_step: dict[type, tuple[Any, Any]] = {
        Sample: (codec.encode_sample, codec.decode_sample),
        Features: (codec.encode_features, codec.decode_features),
        Command: (codec.encode_command, codec.decode_command),
    }
    topics: dict[str, Topic[Any]] = {}
    for name, optional in get_type_hints(Board).items():
        kind = get_args(optional)[0]
        if kind in per_step:
            topics[name] = Topic(name, JointState, EVERY, *per_step[kind])
        else:
            topics[name] = schema_topic(name, kind)
    return topics


def applied_motor_topic(dimensions: Dimensions) -> Topic[Command]:
    codec = _Vectors(dimensions)
    return Topic("applied_motor", JointState, EVERY, codec.encode_command, codec.decode_command)


class _Vectors:
    """JointState is the one standard message that carries stamped float64 vectors exactly.

    Senses go in `position`, motors in `velocity`, and tracks in `name` and `effort`.
    """

    def __init__(self, dimensions: Dimensions) -> None:
        self._dimensions = dimensions
        self._time = Timebase(dimensions.period)

    def encode_command(self, command: Command) -> JointState:
        header = self._time.header(command.step)
        return JointState(header=header, velocity=array("d", command.motor))

    def decode_command(self, message: JointState) -> Command:
        return Command(self._time.step(message.header), np.array(message.velocity))

    def encode_sample(self, sample: Sample) -> JointState:
        message = self.encode_command(Command(sample.step, sample.applied))
        message.position = array("d", sample.sense.tolist())
        return message

    def decode_sample(self, message: JointState) -> Sample:
        step, applied = self.decode_command(message)
        sense = np.array(message.position)
        senses, motors = self._dimensions.n_senses, self._dimensions.n_motors
        require(len(sense) == senses, f"position needs {senses} numbers")
        require(len(applied) == motors, f"velocity needs {motors} numbers")
        require(not is_outside(sense), "position must lie in 0..1, or be NaN")
        require(all(-1 <= value <= 1 for value in message.velocity), "velocity must lie in -1..1")
        return Sample(step, sense, applied)

    def encode_features(self, features: Features) -> JointState:
        message = self.encode_sample(features.sample)
        message.name = [track.feature for track in features.tracks]
        for track in features.tracks:
            message.effort.extend(track[1:])
        return message

    def decode_features(self, message: JointState) -> Features:
        numbers = iter(message.effort)
        tracks = tuple(_next_track(name, numbers) for name in message.name)
        return Features(self.decode_sample(message), tracks)


def _next_track(feature: str, numbers: Iterator[float]) -> Track:
    key, value, radius, bearing = islice(numbers, 4)
    return Track(feature, int(key), value, radius, bearing)
