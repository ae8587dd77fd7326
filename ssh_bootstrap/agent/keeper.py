"""Saves and loads the whole set of models, as one versioned JSON file."""

from pathlib import Path
from typing import Any

from pydantic import Field

from ssh_bootstrap.agent.board import MODELS, Board, Progress, StageName
from ssh_bootstrap.agent.stage import is_built_in
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import PathLike, read_json, write_atomically
from ssh_bootstrap.core.maps import MapModel
from ssh_bootstrap.core.models import (
    CausalModel,
    DynamicModel,
    FeatureModel,
    MotorModel,
    SensoryModel,
    StaticModel,
)
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.core.schema import Schema, parse, require
from ssh_bootstrap.topology.export import as_graphml

FORMAT = "ssh_bootstrap model"
VERSION = 1
MODEL_FILE = "model.json"


class SavedModel(Schema):
    """The settled models, and the map even while a repair has retracted what it rests on.

    `steps` lets robot time, and so revisions, carry on after loading.
    """

    format: str = FORMAT
    version: int = VERSION
    dimensions: Dimensions
    method: str
    seed: int = Field(ge=0)
    steps: int = Field(ge=0)
    reached: dict[StageName, float]
    sensory_model: SensoryModel | None = None
    motor_model: MotorModel | None = None
    feature_model: FeatureModel | None = None
    static_model: StaticModel | None = None
    dynamic_model: DynamicModel | None = None
    causal_model: CausalModel | None = None
    map_model: MapModel | None = None

    @classmethod
    def of(
        cls, board: Board, dimensions: Dimensions, method: str, seed: int, steps: int
    ) -> "SavedModel":
        models: dict[str, Any] = dict(zip(MODELS, board.knowledge(), strict=False))
        if causal := board.views():
            # The robot may be anywhere when this is loaded.
            models["causal_model"] = causal.but(current=None)
        if places := board.map_model:
            models["map_model"] = places.but(revision=0)  # retractions are not saved
        reached = dict(board.progress.reached) if board.progress else {}
        reached.pop("stuck", None)
        return cls(
            dimensions=dimensions, method=method, seed=seed, steps=steps, reached=reached, **models
        )

    def board(self) -> Board:
        board = Board(**{name: getattr(self, name) for name in (*MODELS, "map_model")})
        sites = model.sites if (model := board.map()) else []
        stage = "ready" if sites and sites[-1].complete else board.stage()
        board.progress = Progress(stage=stage, reached=self.reached)
        return board

    def check(self) -> None:
        in_force = self.board().knowledge(self.steps)
        for name, model in zip(MODELS, in_force, strict=False):
            require(getattr(self, name) is model, f"{name}: does not rest on the models before it")
        sensory, motor, feature, static, dynamic = in_force
        senses, motors = self.dimensions.n_senses, self.dimensions.n_motors
        if sensory:
            channels = [*sensory.dead, *sensory.unsteady]
            channels += [channel for array in sensory.arrays for channel in array.channels]
            require(sensory.arrays, "sensory_model: has no array")
            require(set(channels) <= set(range(senses)), "sensory_model: no such channel")
        if motor:
            require(motor.image in in_force.arrays, "motor_model: no such image")
            lengths = {len(primitive.vector) for primitive in motor.primitives}
            require(lengths == {motors}, f"motor_model: a primitive needs {motors} numbers")
        if motor and feature and static and (variable := static.variable):
            used = {variable.advance, variable.turn}
            require(used <= set(range(len(motor.primitives))), "static_model: no such primitive")
            require(variable.feature in feature.features, "static_model: no such feature")
            paired = not dynamic or len(dynamic.corrections) == len(variable.constant_contexts)
            require(paired, "dynamic_model: needs one correction a constant context")
        if motor and static and (gas := static.gas):
            require(len(gas.weights) == senses, f"static_model: a prototype needs {senses} numbers")
            shape = [[senses] * len(motor.primitives)] * len(gas.prototypes)
            fits = not dynamic or [list(map(len, unit)) for unit in dynamic.slopes] == shape
            require(fits, "dynamic_model: needs a slope for each prototype, primitive and sense")
        views = self.causal_model.views if self.causal_model else []
        require(all(len(v.sense) == senses for v in views), f"a view needs {senses} numbers")
        if (atlas := self.map_model) and atlas.places:
            turns = atlas.basis and len(atlas.basis.turn) == motors
            require(turns, f"map_model: needs a basis, with a turn of {motors} numbers")
            lengths = {len(sense) for place in atlas.places for sense in place.senses}
            require(lengths <= {senses}, f"a place's senses need {senses} numbers")

    def save(self, path: PathLike) -> None:
        write_atomically(Path(path).expanduser(), self.to_json() + "\n")

    def export_map(self, path: PathLike) -> None:
        write_atomically(Path(path).expanduser(), as_graphml(self.map_model or MapModel()))

    def keep_in(self, folder: Path) -> list[Path]:
        """Write a run's files. One that has nothing to say must not replace an earlier run's."""
        written, places = [], self.map_model and self.map_model.places
        if self.sensory_model or places:
            written.append(folder / MODEL_FILE)
            self.save(written[-1])
        if places:
            written.append(folder / "map.graphml")
            self.export_map(written[-1])
        return written

    @classmethod
    def load(
        cls, path: PathLike, fitting: Dimensions | None = None, method: str | None = None
    ) -> "SavedModel":
        """A model of other dimensions than `fitting`, or of another method, is refused."""
        data = read_json(Path(path).expanduser())
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise InputError(f"{path}: not an ssh_bootstrap model")
        if data.get("version") != VERSION:
            raise InputError(
                f"{path}: has format version {data.get('version')!r}, and this release reads "
                f"version {VERSION}; upgrade ssh_bootstrap"
            )
        saved = parse(cls, data, path)
        if fitting and fitting != saved.dimensions:
            raise InputError(f"{path}: is for a robot with {saved.dimensions}, not {fitting}")
        # An import path in a file is never followed unless the user has named it too.
        if not (saved.method in (method, method.lower()) if method else is_built_in(saved.method)):
            raise InputError(f"{path}: was learned by method '{saved.method}'; ask for that method")
        return saved
