"""What every stage is given, and what it must do."""

import pkgutil
from abc import ABC, abstractmethod
from typing import NamedTuple

from ssh_bootstrap.agent.board import Board
from ssh_bootstrap.agent.method import Method
from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.samples import Dimensions

METHODS = {"fast": "ssh_bootstrap.agent.fast:FAST"}

FIT_SECONDS = 1.0


def find_method(name: str) -> Method:
    """A built-in method by name, or a user's by its import path, `module:attribute`."""
    path = METHODS.get(name.lower(), name)
    if ":" not in path:
        raise InputError(f"unknown method '{name}'; use {', '.join(METHODS)} or module:attribute")
    try:
        method = pkgutil.resolve_name(path)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"method '{name}' cannot be imported: {error}") from None
    if not isinstance(method, Method):
        raise InputError(f"method '{name}' is a {type(method).__name__}, not a Method")
    return method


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
