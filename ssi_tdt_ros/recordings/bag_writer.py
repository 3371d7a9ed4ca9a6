"""New mcap bags."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.message_types import ros2_types
from ssi_tdt_ros.recordings.outputs import replacing
from ssi_tdt_ros.recordings.spool import Spool


class BagWriter:
    def __init__(self) -> None:
        self.entries = Spool[tuple[str, str, int, bytes]]()

    def write(self, topic: str, kind: str, time: int, payload: bytes | memoryview) -> None:
        self.entries.append((topic, kind, time, bytes(payload)))

    def write_message(self, topic: str, time: int, message: Any) -> None:
        kind = message.__msgtype__
        self.write(topic, kind, time, ros2_types().serialize_cdr(message, kind))


@contextmanager
def new_bag(path: Path) -> Iterator[BagWriter]:
    if path.exists():
        raise InputError(f"{path} already exists; a bag is written to a new folder")
    bag = BagWriter()
    with closing(bag.entries):
        yield bag
        # Version 9 changes how QoS is stored, which older distributions do not read.
        with (
            replacing(path) as draft,
            Writer(draft, version=8, storage_plugin=StoragePlugin.MCAP) as writer,
        ):
            connections = {}
            for topic, kind, time, payload in bag.entries:
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=ros2_types())
                writer.write(connections[topic], time, payload)
