"""Every ROS parameter of the package, each with its type, bounds and description."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from ssh_bootstrap.agent.keeper import MODEL_FILE, SavedModel
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.samples import Dimensions

Value = str | bool | int | float
V = TypeVar("V", str, bool, int, float)

# Parameters that ROS gives to every node.
BUILT_IN = ("use_sim_time", "start_type_description_service")
KINDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


def _setting(default: V, description: str, bounds: tuple[V, V] | None = None) -> V:
    return field(default=default, metadata={"description": description, "bounds": bounds})


@dataclass(frozen=True)
class Settings:
    world: str = _setting("first", "A world file, or the name of a shipped one.")
    robot: str = _setting("tank", "A robot file, or the name of a shipped one.")
    method: str = _setting("", "How to learn. Empty means the model's method, or fast.")
    seed: int = _setting(0, "Fixes the start, the noise and the learner's luck.", (0, 2**63 - 1))
    speed: float = _setting(
        10.0, "The most robot-seconds to simulate in a second; 0 for no cap.", (0.0, 1000.0)
    )
    model: str = _setting("", "A saved model to carry on from. It is only read.")
    out: str = _setting("", "The folder to save model.json in. Empty means a new one in runs/.")
    driver: str = _setting("", "A real robot's driver file, or the name of a shipped one.")
    real_time: bool = _setting(
        False, "Whether the robot is real: fits run beside it, and it resumes what is in `out`."
    )

    def model_to_load(self) -> str:
        """A real robot's checkpoint comes first, or a restart would lose what it had learned."""
        checkpoint = Path(self.out, MODEL_FILE).expanduser()
        return str(checkpoint) if self.real_time and checkpoint.exists() else self.model

    def saved_model(self, fitting: Dimensions | None = None) -> SavedModel | None:
        path = self.model_to_load()
        return SavedModel.load(path, fitting, self.method or None) if path else None


PARAMETERS: dict[str, Field[Any]] = {parameter.name: parameter for parameter in fields(Settings)}
SIMULATED = tuple(name for name in PARAMETERS if name not in ("driver", "real_time"))


def checked(values: Mapping[str, object], source: object) -> dict[str, Any]:
    """Ours among the values, each as its own type. An error names `source` and the parameter."""
    return {
        name: _convert(name, value, source)
        for name, value in values.items()
        if name not in BUILT_IN
    }


def _convert(name: str, given: object, source: object) -> Value:
    if name not in PARAMETERS:
        raise InputError(f"{source}: unknown parameter '{name}'; use {', '.join(PARAMETERS)}")
    parameter = PARAMETERS[name]
    kind, bounds = type(getattr(Settings, name)), parameter.metadata["bounds"]
    # By way of text: launch arguments are text, and YAML reads `speed: 5` as a whole number.
    if kind is bool:
        if isinstance(given, bool):
            return given
    elif type(given) in (str, int, float):
        with suppress(ValueError):
            value: Value = kind(str(given))
            if not bounds or bounds[0] <= value <= bounds[1]:
                return value
    within = f" from {bounds[0]} to {bounds[1]}" if bounds else ""
    raise InputError(f"{source}: {name} must be {KINDS[kind]}{within}, not {given!r}")
