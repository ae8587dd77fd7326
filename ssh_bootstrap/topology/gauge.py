"""The target and margin that a map is drawn at, and how it outlives the behaviours that made it."""

import numpy as np

from ssh_bootstrap.control.dynamic import MARGIN_SIGMAS
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.maps import Basis, Contours, Gauge, MapModel, Site
from ssh_bootstrap.core.models import Knowledge
from ssh_bootstrap.core.numeric import bearings_of, wrap

CLOSER = 0.7  # of the learned margin


def plant_at(gauge: Gauge | None, knowledge: Knowledge, period: float) -> Plant:
    if gauge and knowledge.dynamic:
        knowledge = knowledge._replace(dynamic=knowledge.dynamic.but(**dict(gauge)))
    return Plant(knowledge, period)


def closer(plant: Plant) -> Gauge:
    """A smaller margin, as far as the noise allows."""
    dynamic, ruler = plant.dynamic, plant.ruler
    least = min(dynamic.margin, MARGIN_SIGMAS * plant.noise / ruler.gain(dynamic.target))
    return _at_margin(plant, max(CLOSER * dynamic.margin, least))


def basis_of(plant: Plant) -> Basis:
    image = plant.signals.model.image
    assert image
    return Basis(
        bearings=dict(zip(image.channels, bearings_of(image.positions).tolist(), strict=True)),
        polarity=plant.polarity,
        target=plant.dynamic.target,
        steps=plant.margin / plant.speed,
        turn=plant.command(0.0, np.sign(plant.spin)).tolist(),
    )


def handed_down(model: MapModel, plant: Plant) -> MapModel:
    """The map for behaviours that were learned again: the robot has changed, and not its room."""
    old, new = model.basis, basis_of(plant)
    assert old
    # Each sensor's gain is learned only roughly, so lengths are kept by the time that they take.
    margin = old.steps * plant.speed
    shared = [channel for channel in old.bearings if channel in new.bearings]
    if len(shared) >= len(old.bearings) / 2 and old.polarity == new.polarity:
        gaps = [wrap(np.diff([one.bearings[channel] for channel in shared])) for one in (old, new)]
        mirrored, gauge = np.median(gaps[0] * gaps[1]) < 0, Gauge(target=old.target, margin=margin)
    else:  # they steer by another sensor, so only the motors are left to compare
        mirrored, gauge = np.dot(old.turn, new.turn) < 0, _at_margin(plant, margin)
    sites = [_mirrored(site) if mirrored else site for site in model.sites]
    return model.but(sites=sites, gauge=gauge, calibration=None)


def _at_margin(plant: Plant, margin: float) -> Gauge:
    dynamic, ruler = plant.dynamic, plant.ruler
    nearer = plant.polarity * (dynamic.margin - margin)
    return Gauge(target=ruler.value(ruler.distance(dynamic.target) - nearer), margin=margin)


def _mirrored(site: Site) -> Site:
    """Way 1 then comes to each corner from the other side, so the senses kept no longer hold."""
    contours = Contours(
        points=[(x, -y) for x, y in site.contours.points],
        normals=[-normal for normal in site.contours.normals],
        links=[(end, start) for start, end in site.contours.links],
    )
    return site.but(contours=contours, places=[place.but(senses=[]) for place in site.places])
