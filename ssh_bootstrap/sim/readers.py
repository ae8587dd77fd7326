"""How each kind of sensor reads the world."""

import cmath
import math
from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy import ndimage

from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.sim.people import People
from ssh_bootstrap.sim.rays import Rays
from ssh_bootstrap.sim.sensors import Eye, Proximity, Ranges, Sensor
from ssh_bootstrap.sim.walls import Walls
from ssh_bootstrap.sim.world import World

CONE_RAYS = 7


class Scene(Protocol):
    world: World
    walls: Walls
    people: People | None
    position: complex
    heading: float
    steps: int

    @property
    def seconds(self) -> float: ...


Noise = Callable[[int], Floats]


def reader(sensor: Sensor, scene: Scene, noise: Noise | None) -> Callable[[], Floats]:
    if battery := sensor.battery:
        return lambda: battery.read(scene.seconds)
    if compass := sensor.compass:
        return lambda: compass.read(scene.heading)
    if sensor.eye:
        return _eye_reader(sensor.eye, scene, noise)
    assert sensor.rays
    return _ray_reader(sensor.rays, scene, noise)


def _ray_reader(rays: Ranges, scene: Scene, noise: Noise | None) -> Callable[[], Floats]:
    spread = np.linspace(-0.5, 0.5, CONE_RAYS) * math.radians(rays.cone) if rays.cone else [0.0]
    glancing = math.cos(math.radians(rays.oblique)) if rays.oblique < 90 else 0.0
    fan = Rays(scene.walls, np.add.outer(spread, rays.angles()).ravel(), rays.max_range, glancing)
    respond = rays.respond if isinstance(rays, Proximity) else None
    held: Floats | None = None

    def read() -> Floats:
        nonlocal held
        heading = 0.0 if rays.fixed else scene.heading
        reading = fan.cast(scene.position, heading)
        if scene.people:
            turned = fan.directions * cmath.rect(1.0, heading)
            reading = np.minimum(reading, scene.people.cast(scene.position, turned))
        if rays.cone:
            reading = reading.reshape(CONE_RAYS, -1).min(axis=0)
        if noise:
            reading = (reading + noise(rays.count)).clip(0.0, rays.max_range)
        if rays.turns > 1:
            fired = np.arange(rays.count) % rays.turns == scene.steps % rays.turns
            held = reading = reading if held is None else np.where(fired, reading, held)
        for ray, value in rays.stuck.items():
            reading[ray] = value
        return respond(reading) if respond else reading

    return read


def _eye_reader(eye: Eye, scene: Scene, noise: Noise | None) -> Callable[[], Floats]:
    if not scene.world.picture:
        raise ValueError("has no picture for the robot's eye to look at")
    low, high = scene.walls.bounds()
    brightness = scene.world.picture.pixels("L") / 255.0
    pixel = np.array([(high - low).imag, (high - low).real]) / brightness.shape
    # A receptor averages the floor that lies under it.
    brightness = ndimage.gaussian_filter(brightness, 0.5 * eye.width / eye.size / pixel)
    offsets = eye.offsets() @ np.array([1, 1j])

    def read() -> Floats:
        points = scene.position - low + offsets * cmath.rect(1.0, scene.heading)
        cells = points.imag / pixel[0] - 0.5, points.real / pixel[1] - 0.5
        reading = ndimage.map_coordinates(brightness, cells, order=1, mode="reflect")
        return np.asarray((reading + noise(len(reading))).clip(0.0, 1.0) if noise else reading)

    return read
