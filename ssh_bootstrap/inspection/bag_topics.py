"""Finds the sensors and the commands among a bag's topics."""

import re

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.inspection.storage import Storage

TWISTS = ("Twist", "TwistStamped")
WHEELS = ("Float64MultiArray", "Float32MultiArray", "Int32MultiArray", "Int16MultiArray")
TRANSFORMS = ("TFMessage", "tfMessage")


class Topics:
    """`laser` and `motors` are the user's choices, if any. Odometry stands in for no commands."""

    def __init__(self, storage: Storage, laser: str | None, motors: str | None) -> None:
        self._storage = storage
        self.notes: list[str] = []
        self.laser = self._choose(("LaserScan",), laser, "--scan", "scan", "")
        self.rangers = sorted(self._of_kind("Range"), key=_natural)
        if not (self.laser or self.rangers):
            held = ", ".join(sorted(storage.kinds)[:12]) or "no messages"
            raise InputError(f"no LaserScan or Range topic to inspect; the bag holds {held}")
        near = self.laser or self.rangers[0]
        self.motors = self._choose(TWISTS + WHEELS * bool(motors), motors, "--motors", "cmd", near)
        self.odometry = None if self.motors else self._choose(("Odometry",), None, "", "odom", near)
        chosen = self.laser, self.motors, self.odometry, *self.rangers
        self.wanted = {*filter(None, chosen), *self._of_kind(*TRANSFORMS)}

    def _of_kind(self, *kinds: str) -> list[str]:
        return [topic for topic, kind in self._storage.kinds.items() if kind in kinds]

    def _choose(
        self, kinds: tuple[str, ...], asked: str | None, option: str, word: str, near: str
    ) -> str | None:
        """The topic asked for, or the one with the plainest name in the sensor's namespace."""
        topics = self._of_kind(*kinds)
        if asked:
            if match := next((t for t in topics if t.lstrip("/") == asked.lstrip("/")), None):
                return match
            have = ", ".join(topics) or "none"
            raise InputError(f"{option}: no {kinds[0]} messages on {asked}; the bag has {have}")
        busiest = max((self._storage.counts[topic] for topic in topics), default=0)
        topics.sort(
            key=lambda topic: (
                word not in topic,
                self._storage.counts[topic] < busiest / 20,
                -len(set(topic.split("/")[:-1]) & set(near.split("/")[:-1])),
                len(topic),
            )
        )
        if option and topics[1:]:
            others = ", ".join(topics[1:])
            self.notes.append(f"Used {topics[0]} and not {others}; {option} picks another.")
        return topics[0] if topics else None


def _natural(name: str) -> str:
    """Sorts /sonar2 before /sonar10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)
