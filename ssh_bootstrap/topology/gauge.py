"""The target and margin that a map is drawn at, and how it outlives the behaviours that made it."""

import numpy as np

from ssh_bootstrap.control.dynamic import MARGIN_SIGMAS
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.maps import Contours, Gauge, MapModel, Site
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
    margin = max(CLOSER * dynamic.margin, least)
    nearer = plant.variable.polarity * (dynamic.margin - margin)
    return Gauge(target=ruler.value(ruler.distance(dynamic.target) - nearer), margin=margin)


def handed_down(model: MapModel, old: Plant, new: Plant) -> MapModel | None:
    """The map for behaviours that were learned again; None if they steer by another sensor."""
    before, after = _bearings(old), _bearings(new)
    shared = [channel for channel in before if channel in after]
    if len(shared) < len(before) / 2 or old.variable.polarity != new.variable.polarity:
        return None
    steps = [wrap(np.diff([ring[channel] for channel in shared])) for ring in (before, after)]
    mirrored = np.median(steps[0] * steps[1]) < 0
    # Each sensor's gain is learned only roughly, so lengths are kept by the time that they take.
    margin = old.dynamic.margin * new.speed / old.speed
    return model.but(
        sites=[_mirrored(site) if mirrored else site for site in model.sites],
        gauge=Gauge(target=old.dynamic.target, margin=margin),
        calibration=None,
    )


def _bearings(plant: Plant) -> dict[int, float]:
    image = plant.signals.model.image
    assert image
    return dict(zip(image.channels, bearings_of(image.positions).tolist(), strict=True))


def _mirrored(site: Site) -> Site:
    """Way 1 then comes to each corner from the other side, so the senses kept no longer hold."""
    contours = Contours(
        points=[(x, -y) for x, y in site.contours.points],
        normals=[-normal for normal in site.contours.normals],
        links=[(end, start) for start, end in site.contours.links],
    )
    return site.but(contours=contours, places=[place.but(senses=[]) for place in site.places])
