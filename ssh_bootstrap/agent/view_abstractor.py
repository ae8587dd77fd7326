"""The stage that names the view at which each action ends."""

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.agent.stage import Setup, Stage
from ssh_bootstrap.causal.views import first_views, record
from ssh_bootstrap.core.models import CausalModel
from ssh_bootstrap.core.samples import Episode


class ViewAbstractor(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._recorded: Episode | None = None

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
            board.causal_model = record(model, episode, self.setup.method.matcher, knowledge)
