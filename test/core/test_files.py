import os

import pytest

from ssh_bootstrap.core import files
from ssh_bootstrap.core.errors import InputError


def test_a_failed_write_keeps_the_old_content_and_leaves_no_litter(tmp_path, monkeypatch):
    path = tmp_path / "model.json"
    files.write_atomically(path, "old")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match=r"model\.json: cannot be written: No space"):
        files.write_atomically(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_beyond_the_limit_is_refused(tmp_path):
    path = tmp_path / "huge.yaml"
    path.write_bytes(b"#" * (files.MAX_YAML_BYTES + 1))
    with pytest.raises(InputError, match="larger than the limit"):
        files.read_yaml(path)


def test_yaml_cannot_build_python_objects(tmp_path):
    path = tmp_path / "world.yaml"
    path.write_text("room: !!python/object/apply:os.getcwd []")
    with pytest.raises(InputError, match="line 1"):
        files.read_yaml(path)


def test_an_unknown_name_lists_the_shipped_ones():
    with pytest.raises(InputError, match=r"emtpy: no such file, and not one of .*empty"):
        files.locate("emtpy", "worlds")
    assert files.locate("T", "worlds").name == "t.yaml"
