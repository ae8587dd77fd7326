"""Finding, reading and writing files, with errors that name the file."""

import json
import os
import time
from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from ssh_bootstrap.core.errors import InputError

PathLike = str | os.PathLike[str]

MAX_YAML_BYTES = 1_000_000
MAX_JSON_BYTES = 100_000_000


def share_folder() -> Path:
    """The folder that holds `worlds/` and `config/`, in a source tree or under any prefix."""
    for parent in Path(__file__).resolve().parents:
        for folder in (parent, parent / "share" / "ssh_bootstrap"):
            if (folder / "package.xml").is_file() and (folder / "worlds").is_dir():
                return folder
    raise InputError("the installed package has lost its share/ssh_bootstrap folder; reinstall it")


def shipped(folder: str) -> dict[str, Path]:
    """The YAML files that come with the package, by name."""
    return {path.stem: path for path in sorted((share_folder() / folder).glob("*.yaml"))}


def locate(name_or_path: PathLike, folder: str) -> Path:
    """The user's file at that path, or else the shipped file of that name."""
    path = Path(name_or_path).expanduser()
    if path.is_file():
        return path
    known = shipped(folder)
    name = str(name_or_path).lower().removesuffix(".yaml")
    if name not in known:
        raise InputError(f"{name_or_path}: no such file, and not one of {', '.join(known)}")
    return known[name]


class _Loader(yaml.SafeLoader):
    """Keys match in any letter case, and one given twice is refused instead of dropped."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                key.value = key.value.lower()
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"'{key.value}' is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path, loader: type[yaml.SafeLoader] = _Loader) -> object:
    try:
        return yaml.load(read_bytes(path, MAX_YAML_BYTES), loader)
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{path}: {line}{error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not YAML text: {str(error).splitlines()[0]}") from None


def read_json(path: Path) -> object:
    content = read_bytes(path, MAX_JSON_BYTES)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit // 1_000_000} MB")
    return content


def write_atomically(path: Path, content: str | bytes) -> None:
    """Whatever happens, `path` holds either its old content or all of the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def new_run_folder() -> Path:
    """Where a run writes by default: a folder that no other run has used."""
    return Path("runs") / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"


def make_folder(path: Path) -> Path:
    """Called before the work, so that a bad path does not cost its result."""
    try:
        path.expanduser().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be made a folder: {error.strerror}") from None
    return path.expanduser()
