"""The messages of a ROS 1 or ROS 2 bag, however it was left."""

import logging
import shutil
import sqlite3
import tempfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import yaml
from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.files import read_bytes
from ssi_tdt_ros.interface.messages import DETECTIONS
from ssi_tdt_ros.recordings.frames import CutOffError, visible_files
from ssi_tdt_ros.recordings.mcap_salvage import is_cut_off, salvage
from ssi_tdt_ros.recordings.message_types import FOXGLOVE_VIDEO, TRANSFORMS, ros2_types
from ssi_tdt_ros.recordings.unpacking import TooLargeError, check_length, unpacked, zstd

MAX_METADATA_MEGABYTES = 5

_log = logging.getLogger(__name__)


class Entry(NamedTuple):
    topic: str
    time: int  # when it was recorded
    message: Any  # None if it is damaged


_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Damage surfaces as whatever the storage, codec or parser underneath happens to raise."""
    try:
        yield
    except TooLargeError as error:  # the frames before it are still of use
        raise CutOffError(f"{path}: {error}") from error
    except (InputError, PermissionError):
        raise
    except Exception as error:
        raise CutOffError(f"{path} is a damaged bag: {error or type(error).__name__}") from error


class Bag:
    """Reads file by file, so neither metadata.yaml nor type definitions need to be there."""

    def __init__(self, path: Path, suffixes: tuple[str, ...]) -> None:
        self.path = path
        self.types: dict[str, str] = {}
        self.counts: dict[str, int] = {}
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._files: list[Path] = []
        self._damage: list[str] = []  # of the parts that cannot be read at all
        for file in _files_of(path, suffixes):
            try:
                with _blaming(file):
                    topics = list(_topics(readable := self._readable(file)))
            except InputError as error:
                self._damage.append(str(error))
                continue
            self._files.append(readable)
            for topic, kind, count in topics:
                self.types[topic] = TRANSFORMS if kind == "tf/msg/tfMessage" else kind
                self.counts[topic] = self.counts.get(topic, 0) + count
        if self._damage and not self._files:
            raise InputError(self._damage[0])

    def topics(self, kinds: tuple[str, ...]) -> list[str]:
        return sorted(t for t, kind in self.types.items() if kind in kinds and self.counts[t])

    def choose(self, topic: str | None, kinds: tuple[str, ...], noun: str) -> str:
        """The one topic of these types, or the named one among several."""
        fitting = self.topics(kinds)
        if not fitting:
            if cut := [file for file in self._files if is_cut_off(file)]:
                raise InputError(f"{cut[0]} is cut off before its first whole {noun} message")
            held = ", ".join(sorted(self.types)) or "nothing"
            raise InputError(f"{self.path} has no {noun} messages; it holds {held}")
        if topic is None and len(fitting) == 1:
            return fitting[0]
        for name in fitting:
            if topic is not None and name.lstrip("/") == topic.lstrip("/"):
                return name
        problem = f"no {noun} topic {topic}" if topic else f"several {noun} topics"
        raise InputError(f"{self.path} has {problem}; choose one of: {', '.join(fitting)}")

    def entries(self, *topics: str) -> Iterator[Entry]:
        """All that can be read, and then an error if a part could not."""
        damage = list(self._damage)
        for file in self._files:
            try:
                with _blaming(file):
                    for topic, time, payload in _payloads(file, topics):
                        yield Entry(topic, time, _deserialized(file, payload, self.types[topic]))
            except CutOffError as error:
                damage.append(str(error))
            if is_cut_off(file):
                damage.append(f"{file} is truncated: it was cut off mid-write")
        if damage:
            raise CutOffError("; ".join(damage))

    def messages(self, topic: str) -> Iterator[tuple[int, Any]]:
        """Each sound message, with the time that it was recorded."""
        for _, time, message in self.entries(topic):
            if message is None:
                _log.warning("left out a damaged message on %s", topic)
            else:
                yield time, message

    def _readable(self, file: Path) -> Path:
        """The file, or a copy in a form that the readers take."""
        if not file.exists():
            raise InputError(f"{file} is named in metadata.yaml but is missing")
        if file.suffix == ".active":
            raise InputError(f"{file} is an unfinished ROS 1 bag; mend it with rosbag reindex")
        journal = file.with_name(f"{file.name}-wal")
        if file.suffix != ".zstd" and not (journal.exists() and journal.stat().st_size):
            return file
        self._scratch = self._scratch or tempfile.TemporaryDirectory()
        if file.suffix == ".zstd":
            plain = Path(self._scratch.name) / file.stem
            with zstd.open(file) as source, plain.open("wb") as target, suppress(EOFError):
                shutil.copyfileobj(source, target)
            return plain
        # A recorder that was killed leaves its last messages in SQLite's journal.
        copy = Path(self._scratch.name) / file.name
        for part in (file, journal):
            shutil.copyfile(part, copy.with_name(part.name))
        with closing(sqlite3.connect(copy)) as database:
            database.execute("PRAGMA journal_mode=DELETE")
        return copy


def _files_of(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    if not path.is_dir():
        return [path]
    metadata = path / "metadata.yaml"
    if not (metadata.exists() and metadata.stat().st_size):
        files = visible_files(path, suffixes)
        # Compression that was interrupted leaves both files; the plain one is whole.
        return [file for file in files if file.with_suffix("") not in files]
    with _blaming(metadata):
        text = read_bytes(metadata, MAX_METADATA_MEGABYTES, "a bag's metadata")
        names = yaml.load(text, yaml.BaseLoader)["rosbag2_bagfile_information"]
        return [path / Path(name).name for name in names["relative_file_paths"]]


def _reader(file: Path) -> rosbag1.Reader | rosbag2.Reader:
    return rosbag1.Reader(file) if file.suffix.lower() == ".bag" else rosbag2.Reader(file)


def _topics(file: Path) -> Iterator[tuple[str, str, int]]:
    if is_cut_off(file):
        yield from ((topic, kind, 1) for topic, kind, _, _ in salvage(file))
        return
    with _reader(file) as reader:
        yield from ((each.topic, each.msgtype, each.msgcount) for each in reader.connections)


def _payloads(file: Path, topics: Collection[str]) -> Iterator[tuple[str, int, bytes]]:
    if is_cut_off(file):
        yield from ((name, time, data) for name, _, time, data in salvage(file) if name in topics)
        return
    with _reader(file) as reader:
        if connections := [each for each in reader.connections if each.topic in topics]:
            yield from ((c.topic, time, data) for c, time, data in reader.messages(connections))


def _deserialized(file: Path, payload: Any, kind: str) -> Any:
    is_ros1, types = file.suffix.lower() == ".bag", ros2_types()
    if is_ros1 and kind == DETECTIONS:
        raise InputError(f"{kind} is read from ROS 2 bags only; {file} is of ROS 1")
    check_length(len(payload))
    with suppress(SerdeError, zstd.ZstdError, ValueError, IndexError, AssertionError):
        if is_ros1:
            payload = types.ros1_to_cdr(payload, kind)
        elif payload[:4] == _ZSTD_MAGIC:  # compressed message by message; CDR never starts so
            payload = unpacked("zstd", payload)
        message: Any = types.deserialize_cdr(payload, kind)
        if kind != FOXGLOVE_VIDEO:
            return message
        header = SimpleNamespace(stamp=message.timestamp, frame_id=message.frame_id)
        return SimpleNamespace(header=header, format=message.format, data=message.data)
    return None
