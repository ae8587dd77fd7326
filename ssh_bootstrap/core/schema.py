"""Validated, immutable records: the form of every file and of every model sent between nodes.

Only what pydantic 1 (Ubuntu 24.04) and pydantic 2 have in common is used.
"""

import json
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from ssh_bootstrap.core.errors import InputError

S = TypeVar("S", bound="Schema")


class Schema(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False):
    """A record that refuses unknown keys and numbers that are not finite."""

    def __init__(self, /, **data: Any) -> None:
        super().__init__(**data)
        self.check()

    def check(self) -> None:
        """Raise ValueError if the fields contradict each other."""

    def but(self: S, **changes: Any) -> S:
        """A validated copy with some fields changed."""
        return type(self)(**self.__dict__ | changes)

    def to_json(self) -> str:
        return json.dumps(self, default=dict, allow_nan=False)

    def to_data(self) -> dict[str, Any]:
        """Plain dicts, lists and numbers."""
        return dict(json.loads(self.to_json()))


def require(condition: object, message: str) -> None:
    """For use in `Schema.check`."""
    if not condition:
        raise ValueError(message)


def parse(schema: type[S], data: object, source: object) -> S:
    """Validate decoded JSON or YAML; an error names `source`, the key and the cause."""
    if not isinstance(data, dict):
        raise InputError(f"{source}: expected 'key: value' entries at the top level")
    try:
        return schema(**{str(key): value for key, value in data.items()})
    except ValidationError as error:
        raise InputError(f"{source}: {_explain(error)}") from None
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None


def _explain(error: ValidationError) -> str:
    # A misspelt key also leaves the right one missing; the misspelling is the cause.
    first = min(error.errors(), key=lambda problem: "extra" not in problem["type"])
    cause = "unknown key" if "extra" in first["type"] else first["msg"]
    return f"{'.'.join(map(str, first['loc']))}: {cause.removeprefix('Value error, ')}"
