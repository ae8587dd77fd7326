"""The summary of a board that `Agent.status()` returns and the supervisor node publishes."""

from typing import Any

from ssh_bootstrap.agent.board import POWER_ON, Activity, Board
from ssh_bootstrap.core.maps import MapModel, Whereabouts
from ssh_bootstrap.core.models import CausalModel

NO_VIEWS, NO_MAP = CausalModel(), MapModel()


def status_of(board: Board) -> dict[str, Any]:
    """JSON-ready. It holds only settled models, never drafts."""
    progress, activity = board.progress or POWER_ON, board.activity or Activity()
    sensory, motor, _, static, dynamic = knowledge = board.knowledge()
    causal = board.views() or NO_VIEWS
    atlas, where = board.map() or NO_MAP, board.located() or Whereabouts()
    return {
        "stage": progress.stage,
        "confidence": progress.confidence,
        "reached": dict(progress.reached),
        "reason": progress.reason,
        "repairs": [dict(repair) for repair in progress.repairs],
        "behavior": activity.behavior,
        "action": activity.action,
        "actions": list(activity.actions),
        "manual": activity.manual,
        "arrays": [
            {
                "channels": list(array.channels),
                "shape": array.shape,
                "positions": [list(position) for position in array.positions],
            }
            for array in knowledge.arrays
        ],
        "dead": list(sensory.dead) if sensory else [],
        "primitives": [
            {"kind": primitive.kind, "vector": list(primitive.vector)}
            for primitive in (motor.primitives if motor else [])
        ],
        "state_variables": [
            test.feature
            for test in (static.tests if static else [])
            if test.verdict == "state variable"
        ],
        "target": dynamic.target if dynamic and not knowledge.gas else None,
        "distinctive_states": len(knowledge.gas.prototypes) if knowledge.gas else 0,
        "view": causal.current,
        "views": [view.id for view in causal.views],
        "schemas": [[schema.start, schema.action, schema.end] for schema in causal.schemas],
        "place": where.place,
        "places": [place.id for place in atlas.places],
        "paths": [{"from": p.start, "to": p.end, "length": p.length} for p in atlas.paths],
        "goal": where.goal and {k: v for k, v in where.goal if v is not None},
        "names": {place.name: place.id for place in atlas.places if place.name},
        "looks_like": list(where.looks_like),
        "symmetry": where.symmetry,
    }
