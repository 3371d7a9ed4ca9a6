"""The messages of a ROS 1 or ROS 2 bag, however it was left."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import zstandard
from rosbags import rosbag1, rosbag2
from ruamel.yaml import YAML

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import CutOffError, visible_files
from ssi_tdt_ros.recordings.mcap_salvage import is_cut_off, salvage
from ssi_tdt_ros.recordings.message_types import ros1_types, ros2_types

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Damage surfaces as whatever the storage, codec or parser underneath happens to raise."""
    try:
        yield
    except (InputError, OSError):
        raise
    except Exception as error:
        raise InputError(f"{path} is a damaged bag: {error or type(error).__name__}") from error


class Bag:
    """Reads file by file, so neither metadata.yaml nor type definitions need to be there."""

    def __init__(self, path: Path, suffixes: tuple[str, ...]) -> None:
        self.path = path
        self.types: dict[str, str] = {}
        self.counts: dict[str, int] = {}
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._files = []
        for file in _files_of(path, suffixes):
            with _blaming(file):
                self._files.append(self._unpacked(file))
                for topic, kind, count in _topics(self._files[-1]):
                    self.types[topic] = kind
                    self.counts[topic] = self.counts.get(topic, 0) + count

    def choose(self, topic: str | None, kinds: tuple[str, ...], noun: str) -> str:
        """The one topic of these types, or the named one among several."""
        fitting = sorted(t for t, kind in self.types.items() if kind in kinds and self.counts[t])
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

    def messages(self, topic: str) -> Iterator[tuple[int, Any]]:
        """Each message with the time that it was recorded."""
        for file in self._files:
            with _blaming(file):
                for time, payload in _payloads(file, topic):
                    yield time, _deserialized(file, payload, self.types[topic])
        for file in filter(is_cut_off, self._files):
            raise CutOffError(f"{file} is truncated: it was cut off mid-write")

    def _unpacked(self, file: Path) -> Path:
        if file.suffix != ".zstd":
            return file
        self._scratch = self._scratch or tempfile.TemporaryDirectory()
        plain = Path(self._scratch.name) / file.stem
        with file.open("rb") as source, plain.open("wb") as target:
            zstandard.ZstdDecompressor().copy_stream(source, target)
        return plain


def _files_of(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    if not path.is_dir():
        return [path]
    metadata = path / "metadata.yaml"
    if not (metadata.exists() and metadata.stat().st_size):
        files = visible_files(path, suffixes)
        # Compression that was interrupted leaves both files; the plain one is whole.
        return [file for file in files if file.with_suffix("") not in files]
    with _blaming(metadata):
        names = YAML(typ="safe").load(metadata)["rosbag2_bagfile_information"]
        files = [path / Path(name).name for name in names["relative_file_paths"]]
    for file in files:
        if not file.exists():
            raise InputError(f"{file} is named in metadata.yaml but is missing")
    return files


def _reader(file: Path) -> rosbag1.Reader | rosbag2.Reader:
    return rosbag1.Reader(file) if file.suffix.lower() == ".bag" else rosbag2.Reader(file)


def _topics(file: Path) -> Iterator[tuple[str, str, int]]:
    if is_cut_off(file):
        yield from ((topic, kind, 1) for topic, kind, _, _ in salvage(file))
        return
    with _reader(file) as reader:
        yield from ((each.topic, each.msgtype, each.msgcount) for each in reader.connections)


def _payloads(file: Path, topic: str) -> Iterator[tuple[int, bytes]]:
    if is_cut_off(file):
        yield from ((time, data) for name, _, time, data in salvage(file) if name == topic)
        return
    with _reader(file) as reader:
        if connections := [each for each in reader.connections if each.topic == topic]:
            yield from ((time, data) for _, time, data in reader.messages(connections))


def _deserialized(file: Path, payload: bytes, kind: str) -> Any:
    if file.suffix.lower() == ".bag":
        if kind not in ros1_types().types:
            raise InputError(f"{kind} is read from ROS 2 bags only; {file} is of ROS 1")
        return ros1_types().deserialize_ros1(payload, kind)
    if payload[:4] == _ZSTD_MAGIC:  # compressed message by message; CDR never starts so
        payload = zstandard.ZstdDecompressor().decompressobj().decompress(payload)
    return ros2_types().deserialize_cdr(payload, kind)
