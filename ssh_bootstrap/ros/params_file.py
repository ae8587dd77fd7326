"""Reads a ROS parameter file strictly, where ROS would ignore a misspelt name."""

from collections.abc import Iterator, Sequence
from fnmatch import filter as matching
from pathlib import Path
from typing import Any

import yaml

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import read_yaml
from ssh_bootstrap.ros.settings import checked

KEY = "ros__parameters"
MAX_DEPTH = 20  # a YAML alias can nest a mapping inside itself


def read_params_file(path: Path, nodes: Sequence[str]) -> dict[str, Any]:
    """The values set for any of these fully named nodes. They share one value a parameter."""
    values: dict[str, Any] = {}
    for pattern, section in _sections(read_yaml(path, yaml.SafeLoader), "", path):
        if not matching(nodes, pattern.replace("/**", "*")):
            raise InputError(f"{path}: no node is called {pattern}; /** stands for all of them")
        for name, value in checked(section, path).items():
            if values.setdefault(name, value) != value:
                raise InputError(f"{path}: {name} has two values, and the nodes must agree on it")
    return values


def _sections(tree: object, name: str, path: Path) -> Iterator[tuple[str, dict[str, object]]]:
    """Each node's name, which may be nested under its namespaces, with its parameters."""
    if not isinstance(tree, dict) or name.count("/") > MAX_DEPTH:
        raise InputError(f"{path}: expected a node's name or /**, then {KEY}, then 'name: value'")
    for key, branch in tree.items():
        if key == KEY and name and isinstance(branch, dict):
            yield name, branch
        else:
            yield from _sections(branch, f"{name}/{str(key).strip('/')}", path)
