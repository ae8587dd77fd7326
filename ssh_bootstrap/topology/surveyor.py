"""Turns the robot's steps into strides, which are all that the map is made from."""

import cmath
import math
from collections import deque

import numpy as np

from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.maps import Calibration, Stride, Way
from ssh_bootstrap.core.models import SensorArray
from ssh_bootstrap.core.numeric import Floats, wrap
from ssh_bootstrap.core.samples import Features, Track, readings_of
from ssh_bootstrap.topology.odometer import Odometer
from ssh_bootstrap.topology.sight import Scene, Sight

STRIDE = 0.5  # margins
FIRST_STRIDE = 0.15  # short, so that it is not long said to be at a place that it has left
MAX_GLIMPSES = 4
CALM = 0.1  # radians a step; any faster, and near things leave an element by themselves


class Surveyor:
    def __init__(self, plant: Plant, array: SensorArray, calibration: Calibration | None) -> None:
        self._plant = plant
        self.sight = Sight(plant, array)
        self.odometer = Odometer(self.sight.noise, calibration)
        self._sense: Floats | None = None
        self._scene: Scene | None = None  # while it stands still
        response = plant.signals.model.response
        self._lag = round(float(np.dot(response, range(len(response)))))
        self._headings = deque([0.0] * (len(response) + 2), maxlen=len(response) + 2)
        self._still = 0  # steps since the last command to move
        self._due = FIRST_STRIDE
        self.carried = True  # a new odometer knows nothing of any old one
        self.leg = 0
        self._step: int | None = None

    def step(self, now: Features) -> None:
        plant, headings, (step, sense, applied) = self._plant, self._headings, now.sample
        advance, turned = plant.acted(now)
        self.odometer.move(advance * plant.speed / plant.margin, -turned)
        headings.appendleft(self.odometer.heading)
        self._still = 0 if any(applied.tolist()) else self._still + 1
        if self._still < len(headings):
            self._scene = None
        before, missed = self._sense, self._step is not None and step > self._step + 1
        self._sense, self._step = sense, step
        if self._scene is not None:
            self.carried |= self.sight.has_shifted(self._scene, self.distances)
        elif missed:
            self.carried = True
        elif before is not None and self.sight.has_gone(before, sense):
            self.carried |= max(headings) - min(headings) < CALM * len(headings) / 2

    @property
    def distances(self) -> Floats:
        assert self._sense is not None
        return self.sight.distances(self._sense)

    @property
    def is_due(self) -> bool:
        return self.carried or self.odometer.travel >= self._due

    def normal(self, track: Track) -> float:
        """The direction of its wall, in the odometer's frame."""
        return self.odometer.heading + self.bearing(track)

    def bearing(self, track: Track) -> float:
        """From straight ahead."""
        return wrap(track.bearing - self._plant.ahead)

    def stride(
        self,
        now: Features,
        way: Way,
        wall: Track | None,
        corner: Track | None = None,
        halted: bool = False,
    ) -> Stride:
        odometer, distances, beside = self.odometer, self.distances, 0j
        carried, self.carried = self.carried, False
        if carried:
            wall = corner = self._scene = None
        if halted and wall and self._scene is None:
            bearings = [self.bearing(track) for track in (wall, corner) if track]
            self._scene = self.sight.scene(distances, bearings)
        if wall:
            beside = cmath.rect(self._plant.error(wall), self.normal(wall))
        odometer.stride(beside if wall else None)
        self._due = odometer.travel + (FIRST_STRIDE if halted else STRIDE)
        point = odometer.point + beside
        sight = self.sight.sectors(distances, self._headings[0] - self._headings[self._lag])
        glimpses = [
            (offset.real, offset.imag, odometer.heading + bearing)
            for track in now.tracks
            if track not in (wall, corner)
            for error, bearing in [(self._plant.error(track), self.bearing(track))]
            for offset in [cmath.rect(error, odometer.heading + bearing) - beside]
            if self.sight.shows(distances, bearing, 1 + error)
        ]
        return Stride(
            step=now.sample.step,
            point=(point.real, point.imag),
            heading=odometer.heading,
            travel=odometer.travel,
            compass=odometer.compass,
            wall=self.normal(wall) if wall else None,
            corner=self.normal(corner) if corner else None,
            glimpses=glimpses[:MAX_GLIMPSES],
            leg=self.leg,
            way=way,
            calibration=odometer.calibration if odometer.has_veered else None,
            halted=halted,
            carried=carried,
            sight=sight,
            sense=readings_of(now.sample.sense) if halted else [],
        )

    def way_past(self, track: Track, direction: int) -> Way:
        return 1 if math.sin(self.bearing(track)) * direction > 0 else -1
