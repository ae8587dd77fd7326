"""How TF says that a sensor sits on the base."""

import math
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ssh_bootstrap.inspection.recording import Mount

BASES = ("base_link", "base_footprint")
LEVEL = math.cos(math.radians(30))  # a sensor that is tilted further has no plain yaw


class Mounts:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, list[float]]] = {}

    def add(self, message: Any) -> None:
        for link in message.transforms:
            turn = link.transform.rotation
            parent, quaternion = link.header.frame_id.lstrip("/"), [turn.x, turn.y, turn.z, turn.w]
            if 0.5 < math.hypot(*quaternion) < 2:
                self._parents[link.child_frame_id.lstrip("/")] = parent, quaternion

    def of(self, frame: str) -> Mount | None:
        """None unless recorded transforms join the frame to a base."""
        chain = self._ancestors(frame.lstrip("/"))
        bases = (f for base in BASES for f in (*chain, *self._parents) if f.endswith(base))
        for base in bases:
            above = self._ancestors(base)
            if common := next((ancestor for ancestor in chain if ancestor in above), None):
                # Beyond the base's own tree lies odom, whose transform is a pose and no mounting.
                if common != base and not common.endswith(BASES):
                    continue
                (x, _, _), (y, _, _), (_, _, up) = above[common].T @ chain[common]
                return Mount(math.atan2(y, x), bool(up < 0)) if abs(up) > LEVEL else None
        return None

    def _ancestors(self, frame: str) -> dict[str, Any]:
        """The frame's rotation in itself, in its parent, and so on up."""
        rotation = np.eye(3)
        chain = {frame: rotation}
        while frame in self._parents and self._parents[frame][0] not in chain:
            frame, quaternion = self._parents[frame]
            chain[frame] = rotation = Rotation.from_quat(quaternion).as_matrix() @ rotation
        return chain
