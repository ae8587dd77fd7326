"""The messages of a ROS 1 or ROS 2 bag, through `rosbags`. Nothing else imports that library."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import MessageDefinitionFormat
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ssh_bootstrap.core.errors import InputError

REPAIRS = {".bag": "rosbag reindex", ".mcap": "mcap recover", ".db3": "sqlite3's .recover"}


class Storage:
    """A damaged file can make the library, or SQLite or a decompressor below it, raise anything."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.notes: list[str] = []
        self._ros1 = path.suffix == ".bag"
        self._readers = self._open(path, stack)
        self._store = get_typestore(Stores.ROS1_NOETIC if self._ros1 else Stores.ROS2_HUMBLE)
        self.counts: Counter[str] = Counter()
        self.kinds: dict[str, str] = {}  # a topic's type, without its package
        self._types: dict[str, str] = {}
        self._definitions = {}
        for connection in (c for reader in self._readers for c in reader.connections):
            if connection.msgcount:
                self.counts[connection.topic] += connection.msgcount
                self.kinds[connection.topic] = connection.msgtype.rpartition("/")[2]
                self._types[connection.topic] = connection.msgtype
                self._definitions[connection.topic] = connection.msgdef
        self._stores: dict[str, Any] = {}

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, float, bytes]]:
        """Each with the time at which it was received, since stamps may be on any clock."""
        for reader in self._readers:
            if wanted := [c for c in reader.connections if c.topic in topics]:
                try:
                    for connection, nanoseconds, data in reader.messages(wanted):
                        yield connection.topic, nanoseconds * 1e-9, data
                except Exception as error:
                    self.notes.append(f"The bag is damaged part of the way in ({_brief(error)}).")

    def decode(self, topic: str, data: bytes) -> Any:
        """Raises ValueError if the message is damaged."""
        try:
            kind = self._types[topic]
            if kind not in self._stores:
                self._stores[kind] = self._store_for(topic)
            store = self._stores[kind]
            return (store.deserialize_ros1 if self._ros1 else store.deserialize_cdr)(data, kind)
        except Exception as error:
            raise ValueError(_brief(error)) from None

    def _store_for(self, topic: str) -> Any:
        """Newer bags carry their definitions, which may differ: Range gained a field in Iron."""
        definition = self._definitions[topic]
        if definition.format != MessageDefinitionFormat.MSG:
            return self._store
        store = get_typestore(Stores.EMPTY)
        store.register(get_types_from_msg(definition.data, self._types[topic]))
        return store

    def _open(self, path: Path, stack: ExitStack) -> list[Any]:
        files = [path]
        if path.is_dir():
            with suppress(Exception):
                return [stack.enter_context(rosbag2.Reader(path))]
            # metadata.yaml is lost when a recorder is killed, and stale when a file is renamed.
            files = [file for file in path.iterdir() if file.suffix in (".db3", ".mcap")]
            files.sort(key=lambda file: (len(file.name), file.name))
            if not files:
                raise InputError("its metadata.yaml leads to no readable .db3 or .mcap file")
        readers, failures = [], []
        for file in files:
            try:
                reader = (rosbag1.Reader if self._ros1 else rosbag2.Reader)(file)
                readers.append(stack.enter_context(reader))
            except Exception as error:
                failures.append(
                    f"{file.name} is cut short, damaged or not a bag ({_brief(error)}); "
                    f"{REPAIRS[file.suffix]} may save it"
                )
        if not readers:
            raise InputError(failures[0])
        self.notes += [f"{failure}." for failure in failures]
        return readers


def _brief(error: Exception) -> str:
    return (str(error).splitlines() or [type(error).__name__])[0][:120].rstrip(".")
