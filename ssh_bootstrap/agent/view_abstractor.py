"""The stage that names the view at which each action ends."""

import numpy as np

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.agent.stage import Setup, Stage
from ssh_bootstrap.causal.views import first_views, record
from ssh_bootstrap.core.models import CausalModel
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.core.samples import Episode


class ViewAbstractor(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._recorded: Episode | None = None
        self._revision = -1
        self._senses: Floats = np.zeros((0, setup.dimensions.n_senses))

    def step(self, board: Board) -> None:
        episode = board.episode
        if episode is None or episode is self._recorded:
            return
        knowledge = board.knowledge(episode.started + 1)
        if knowledge.dynamic:
            self._recorded = episode
            model = board.views() or CausalModel(
                revision=episode.ended, parent=knowledge.revision, views=first_views(knowledge)
            )
            sense, views = np.array(episode.sense, dtype=float), self._senses_of(model)
            matcher = self.setup.method.matcher
            mismatch = matcher(sense, views, knowledge) if len(views) else np.zeros(0)
            board.causal_model = record(model, episode, mismatch)

    def _senses_of(self, model: CausalModel) -> Floats:
        """Views are only ever added to a model, so each is made into an array once."""
        if model.revision != self._revision:
            self._revision, self._senses = model.revision, self._senses[:0]
        if added := [view.sense for view in model.views[len(self._senses) :]]:
            self._senses = np.concatenate([self._senses, np.array(added, dtype=float)])
        return self._senses
