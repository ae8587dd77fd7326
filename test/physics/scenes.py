"""A seeded room, start and set of quirks for a robot of a TurtleBot3 Burger's size."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

SCAN_SECONDS = 0.2
RANGE_MIN, RANGE_MAX, NOISE = 0.12, 3.5, 0.01
LIDAR_BEHIND_AXLE = 0.032
LEG_RADIUS = 0.015
QUIRKS = ("plain", "backwards", "mirrored", "posts", "chair leg", "beside a wall", "all")


@dataclass(frozen=True)
class Scene:
    seed: int
    quirk: str
    corners: tuple[complex, ...]
    start: complex
    heading: float
    legs: tuple[complex, ...] = ()
    yaw: float = 0.0  # of the lidar on the body
    mirrored: bool = False
    posts: bool = False
    signs: tuple[int, int] = (1, 1)  # what the base makes of forward, and of turn
    no_return: float = math.inf
    lag: float = 0.1  # seconds, from a command to the wheels

    @property
    def walls(self):
        return list(zip(self.corners, self.corners[1:] + self.corners[:1], strict=True))

    def clearance(self, point):
        def to_wall(a, b):
            return abs(point - a - np.clip(((point - a) / (b - a)).real, 0, 1) * (b - a))

        legs = [abs(point - leg) - LEG_RADIUS for leg in self.legs]
        return min([to_wall(*wall) for wall in self.walls] + legs)


def scene(seed):
    """Odd seeds get an L-shaped room, and every seventh has every quirk at once."""
    rng, quirk = np.random.default_rng([seed, 6]), QUIRKS[seed % len(QUIRKS)]
    width, depth = rng.uniform(3.0, 4.5), rng.uniform(2.5, 3.5)
    corners = (0j, complex(width), complex(width, depth), complex(0, depth))
    free = complex(width, depth)
    if seed % 2:
        free = complex(width, rng.uniform(1.8, 2.1))
        notch = complex(rng.uniform(1.6, 2.0), free.imag)
        corners = (0j, complex(width), free, notch, notch + 1.3j, complex(0, notch.imag + 1.3))
    start = complex(rng.uniform(0.5, free.real - 0.5), rng.uniform(0.5, free.imag - 0.5))
    made = Scene(seed, quirk, corners, start, rng.uniform(-math.pi, math.pi))

    if quirk in ("beside a wall", "all"):
        # The back corners of the body clear the wall by 3 cm as it turns.
        made = replace(made, start=complex(start.real, 0.155))
    if quirk in ("chair leg", "all"):
        spots = (made.start + cmath.rect(0.6, a) for a in rng.uniform(0, math.tau, 99))
        inside = (s for s in spots if 0.4 < s.real < free.real - 0.4 and 0.4 < s.imag < 1.4)
        made = replace(made, legs=(next(inside, free / 2),))
    return replace(
        made,
        yaw={"backwards": math.pi, "all": rng.uniform(0, math.tau)}.get(quirk, 0.0),
        mirrored=quirk in ("mirrored", "all"),
        posts=quirk in ("posts", "all"),
        signs=(-1, 1) if quirk == "all" else (1, 1),
        no_return=(math.inf, 0.0, math.nan)[seed % 3],
    )
