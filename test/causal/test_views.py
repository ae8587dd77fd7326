import numpy as np
import pytest

from ssh_bootstrap.causal.views import record, robust_mismatch
from ssh_bootstrap.core.models import CausalModel
from ssh_bootstrap.core.samples import Episode

HERE = np.concatenate([np.full(24, 0.5), [1.0, 1, 0, 0, 0]])


def changed(channels, value):
    sense = HERE.copy()
    sense[channels] = value
    return sense


@pytest.fixture
def visit(toured_tank):
    def visit(*senses, chained=True):
        model, knowledge = CausalModel(), toured_tank.agent.board.knowledge()
        for sense in senses:
            readings = [None if np.isnan(x) else x for x in sense]
            episode = Episode(action="follow+", started=0, ended=1, sense=readings, chained=chained)
            views = np.array([view.sense for view in model.views], dtype=float).reshape(-1, 29)
            model = record(model, episode, robust_mismatch(sense, views, knowledge))
        return model

    return visit


@pytest.mark.parametrize(
    ("other", "views"),
    [
        (changed([24], 0.3), 1),  # the battery has run down
        (changed([3], 1.0), 1),  # one ray slips past an edge
        (changed([3, 4, 25], np.nan), 1),
        (changed(slice(0, 8), 0.7), 2),
        (changed([25, 26], [0, 1]), 2),  # it faces another way
    ],
)
def test_what_makes_a_view_another_view(visit, other, views):
    assert len(visit(HERE, other).views) == views


def test_schemas_count_actions_that_began_at_a_view(visit):
    there = changed(slice(0, 24), 0.9)
    model = visit(HERE, there, HERE, there)
    assert [(s.start, s.end, s.count) for s in model.schemas] == [(1, 2, 2), (2, 1, 1)]
    assert not visit(HERE, there, chained=False).schemas
