"""What every stage is given, and what it must do."""

import pkgutil
from abc import ABC, abstractmethod
from typing import NamedTuple

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.agent.method import Configurable, Method
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.samples import Dimensions
from ssh_bootstrap.core.schema import S, parse

METHODS = {
    "fast": "ssh_bootstrap.agent.fast:FAST",
    "paper": "ssh_bootstrap.paper.method:PAPER",
    "soda": "ssh_bootstrap.soda.method:SODA",
    "curious": "ssh_bootstrap.curiosity.method:CURIOUS",
}

FIT_SECONDS = 1.0


def is_built_in(method: str) -> bool:
    return _split(method)[0].lower() in METHODS


def find_method(method: str) -> Method:
    """A built-in method by name, or a user's by its import path, `module:attribute`.

    Settings follow after commas, as in `paper,omega=0.1,schedule=0.25`.
    """
    name, entries = _split(method)
    path = METHODS.get(name.lower(), name)
    if ":" not in path:
        raise InputError(f"unknown method '{name}'; use {', '.join(METHODS)} or module:attribute")
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"method '{name}' cannot be imported: {error}") from None
    if isinstance(found, Configurable):
        return found.build(settings_of(method, found.settings))
    if not isinstance(found, Method):
        raise InputError(f"method '{name}' is a {type(found).__name__}, not a Method")
    if entries:
        raise InputError(f"method '{name}' has no settings, so cannot take '{entries[0]}'")
    return found


def settings_of(method: str, schema: type[S]) -> S:
    """The validated settings that follow a method's name."""
    name, entries = _split(method)
    settings = {}
    for entry in entries:
        key, equals, value = (part.strip() for part in entry.lower().partition("="))
        if not equals:
            raise InputError(f"method '{name}': expected setting=value, not '{entry}'")
        if key in settings:
            raise InputError(f"method '{name}': '{key}' is given twice")
        settings[key] = value
    return parse(schema, settings, f"method '{name}'")


def _split(method: str) -> tuple[str, list[str]]:
    name, *entries = (part.strip() for part in method.split(","))
    return name, entries


def fit_interval(dimensions: Dimensions) -> int:
    """Models are fitted only at steps that are multiples of this, so a simulator can wait there."""
    return dimensions.steps(FIT_SECONDS)


class Setup(NamedTuple):
    dimensions: Dimensions
    method: Method
    seed: int


class Stage(ABC):
    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def step(self, board: Board) -> None:
        """Act on what is new on the board. A second call with nothing new changes nothing."""
