"""The stage that makes the map, keeps track of the robot on it, and says where to go."""

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.agent.stage import Setup, Stage
from ssh_bootstrap.control.plant import Plant
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.maps import MAX_NAME, Gauge, MapModel, Place, Stride, Whereabouts
from ssh_bootstrap.core.models import Knowledge
from ssh_bootstrap.core.numeric import Floats
from ssh_bootstrap.topology.atlas import Atlas
from ssh_bootstrap.topology.gauge import basis_of, closer, handed_down, plant_at
from ssh_bootstrap.topology.navigator import Navigator
from ssh_bootstrap.topology.recognition import Recogniser

RIPENING_SECONDS = 40.0  # nobody passing stands in one spot for this long


class Mapper(Stage):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._navigator: Navigator | None = None
        self._blank = MapModel()
        self._stride: Stride | None = None
        self._published: object = None
        self._knowledge = Knowledge()  # that the map rests on
        self._errands = 0

    def step(self, board: Board) -> None:
        stride = board.stride
        if stride is self._stride or stride is None:
            return
        if navigator := self._navigating(board):
            self._stride = stride
            navigator.atlas.hear(stride)
            board.order = navigator.steer(stride, self._errands)
            atlas, free = navigator.atlas, not (self._blank.gauge or navigator.agenda.goal)
            if free and atlas.crowding.is_crowded(atlas.ground.spots.all):
                gauge = closer(self._plant())
                navigator = self._begin(
                    self._blank.but(gauge=gauge, calibration=None, next_id=atlas.next_id)
                )
            self._show(board, navigator)

    def go_to(self, board: Board, place: int | str | None) -> None:
        """A place is given by its id or its name. None cancels."""
        goal = None if place is None else _find(board, place).id
        if navigator := self._navigating(board):
            navigator.agenda.go_to(goal)
            self._errands += goal is not None
            if self._stride:
                board.order = navigator.steer(self._stride.but(manual=False), self._errands)
            self._show(board, navigator)
        elif self._navigator:  # in a repair, when there is no place to go to but a goal to cancel
            self._navigator.agenda.go_to(None)

    def name(self, board: Board, place: int | str, name: str) -> None:
        """An empty name takes the old one away."""
        found = _find(board, place)
        if not (isinstance(name, str) and name.isprintable() and len(name) <= MAX_NAME):
            raise InputError(f"a name is one line of at most {MAX_NAME} characters")
        if (name := name.strip()).isdecimal():
            raise InputError(f"the name '{name}' would be taken for an id")
        for other in _places(board):
            if name and other.id != found.id and other.name.casefold() == name.casefold():
                raise InputError(f"place {other.id} is already called '{other.name}'")
        navigator = self._navigating(board)
        assert navigator
        for ground in navigator.atlas.sites:
            for spot in ground.spots.named:
                spot.name = name if spot.id == found.id else spot.name
        self._show(board, navigator)

    def forget(self, board: Board) -> None:
        """A retraction alone leaves the places, to be handed down."""
        board.map_model = _erased(board)

    def _navigating(self, board: Board) -> Navigator | None:
        """It starts afresh whenever the behaviours are relearned, or the map is forgotten."""
        knowledge = board.knowledge()
        if not (knowledge.dynamic and knowledge.static and knowledge.static.variable):
            return None
        era = knowledge.revision, board.mapping_since()
        if not self._navigator or era != (self._blank.parent, self._blank.revision):
            self._knowledge, known, goal = knowledge, board.map(), None
            if not known and (old := board.map_model) and old.places:
                known = handed_down(old, self._plant())
                goal = self._navigator.agenda.goal if self._navigator else None
            navigator = self._begin((known or _erased(board)).but(parent=era[0], revision=era[1]))
            if goal and goal.state == "driving":
                navigator.agenda.go_to(goal.place)
        return self._navigator

    def _plant(self, gauge: Gauge | None = None) -> Plant:
        return plant_at(gauge, self._knowledge, self.setup.dimensions.period)

    def _mismatch(self, sense: Floats, others: Floats) -> Floats:
        return self.setup.method.matcher(sense, others, self._knowledge)

    def _begin(self, known: MapModel) -> Navigator:
        ripening = self.setup.dimensions.steps(RIPENING_SECONDS)
        known = known.but(basis=basis_of(self._plant(known.gauge)))
        self._blank, self._published, self._stride = known, None, None
        self._navigator = Navigator(Atlas(known, self._mismatch, ripening))
        return self._navigator

    def _show(self, board: Board, navigator: Navigator) -> None:
        atlas, stride = navigator.atlas, self._stride
        sites = atlas.sites
        summary = [
            (id(g), g.chart.revision, g.complete, [(s.id, s.name) for s in g.spots.named])
            for g in sites
        ]
        if summary != self._published:
            self._published = summary
            board.map_model = self._blank.but(
                sites=[ground.site() for ground in sites],
                paths=[path for ground in sites for path in ground.paths()],
                next_id=atlas.next_id,
                calibration=stride.calibration if stride else self._blank.calibration,
            )
        pose, looks_like = None, []
        if stride and not atlas.is_lost:
            point, heading = atlas.locator.pose.turned(stride.heading)
            pose = point.real, point.imag, heading
        if stride and stride.corner is not None and stride.way > 0 and sites:
            recognise = Recogniser(sites[-1].spots.named, self._mismatch)
            looks_like = [spot.id for spot in recognise(stride.sense) if spot.id]
        board.whereabouts = Whereabouts(
            step=stride.step if stride else 0,
            place=atlas.place.id if atlas.place else None,
            pose=pose,
            looks_like=looks_like,
            symmetry=atlas.symmetry,
            goal=navigator.agenda.goal,
            explored=navigator.agenda.progress(),
            trouble=navigator.agenda.patience.trouble,
        )


def _erased(board: Board) -> MapModel:
    return MapModel(next_id=board.map_model.next_id if board.map_model else 1)


def _places(board: Board) -> list[Place]:
    return model.places if (model := board.map()) else []


def _find(board: Board, place: object) -> Place:
    places, wanted = _places(board), str(place).strip().casefold()
    for candidate in places:
        if wanted and wanted in (str(candidate.id), candidate.name.casefold()):
            return candidate
    known = ", ".join(f"{p.id} ({p.name})" if p.name else str(p.id) for p in places[:20])
    known += ", ..." * (len(places) > 20)
    raise InputError(
        f"unknown place {place!r}; "
        + (f"pick one of {known}" if places else "none is on the map yet")
    )
