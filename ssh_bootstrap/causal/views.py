"""Views name the states where behaviours end; schemas record what leads from one to another."""

from collections.abc import Callable

import numpy as np

from ssh_bootstrap.core.models import CausalModel, Knowledge, Transition, View
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Episode

# How unlike one sense vector is to each of (views, n_senses) others; below 1 is a match.
Matcher = Callable[[Floats, Floats, Knowledge], Floats]

MAX_VIEWS = 2000
AGREEING = 0.85  # the share of an array that must agree: a ray that grazes an edge may not


def robust_mismatch(sense: Floats, views: Floats, knowledge: Knowledge) -> Floats:
    """Arrays must agree nearly everywhere, and lone channels roughly. Drift is ignored."""
    assert knowledge.sensory
    assert knowledge.dynamic
    differences = np.fmax(np.abs(views - sense), 0.0)
    alone = np.ones(len(sense), dtype=bool)
    alone[knowledge.sensory.unsteady] = False
    mismatches = []
    for array in knowledge.sensory.arrays:
        alone[array.channels] = False
        tolerance = 0.2 * knowledge.dynamic.margin + 3.0 * array.noise
        rank = round(AGREEING * (len(array.channels) - 1))
        ranked = np.partition(differences.take(array.channels, axis=1), rank)
        mismatches.append(ranked[:, rank] / tolerance)
    mismatches.append(differences[:, alone].max(axis=1, initial=0.0) / 0.5)
    return np.asarray(np.max(mismatches, axis=0))


def first_views(knowledge: Knowledge) -> list[View]:
    """A gas's prototypes are views before any action has ended at them."""
    prototypes = knowledge.gas.prototypes if knowledge.gas else []
    return [View(id=number, sense=list(sense)) for number, sense in enumerate(prototypes, 1)]


def record(model: CausalModel, episode: Episode, mismatch: Floats) -> CausalModel:
    """The model after one more action has ended, at a sense so unlike each of its views."""
    views = model.views
    end = views[int(mismatch.argmin())].id if mismatch.min(initial=1.0) < 1 else None
    returned = end is not None and episode.action.startswith("follow")
    if end is None and len(views) < MAX_VIEWS:
        end = len(views) + 1
        views = [*views, View(id=end, sense=episode.sense)]

    schemas = {(schema.start, schema.action, schema.end): schema for schema in model.schemas}
    if episode.chained and model.current is not None and end is not None:
        key = model.current, episode.action, end
        count = schemas[key].count + 1 if key in schemas else 1
        schemas[key] = Transition(start=key[0], action=key[1], end=end, count=count)
    return model.but(
        views=views, schemas=list(schemas.values()), current=end, returns=model.returns + returned
    )
