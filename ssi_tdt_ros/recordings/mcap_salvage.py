"""The messages of an mcap file that was cut off mid-write, its unfinished chunk included.

Such a file has no index, so the usual readers refuse it or drop its last chunk.
"""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ssi_tdt_ros.recordings.unpacking import MAX_BYTES, unpacked, zstd

MAGIC = b"\x89MCAP0\r\n"
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK = 3, 4, 5, 6
_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE_HEAD = struct.Struct("<HIQQ")  # channel, sequence, log time, publish time
_CHUNK_HEAD_BYTES = 28  # two times, the unpacked size and a checksum


def is_cut_off(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            return False
        file.seek(-len(MAGIC), io.SEEK_END)
        return file.tell() == 0 or file.read() != MAGIC


def salvage(path: Path) -> Iterator[tuple[str, str, int, bytes]]:
    """Topic, type, log time and payload of each whole message."""
    types: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    with path.open("rb") as file:
        file.seek(len(MAGIC))
        for opcode, body in _records(file):
            if opcode == _SCHEMA:
                types[struct.unpack_from("<H", body)[0]] = _string(body, 2)
            elif opcode == _CHANNEL:
                channel, schema = struct.unpack_from("<HH", body)
                channels[channel] = _string(body, 4), types.get(schema, "")
            elif opcode == _MESSAGE:
                channel, _, time, _ = _MESSAGE_HEAD.unpack_from(body)
                yield *channels[channel], time, body[_MESSAGE_HEAD.size :]


def _records(stream: BinaryIO) -> Iterator[tuple[int, bytes]]:
    while len(head := stream.read(_RECORD.size)) == _RECORD.size:
        opcode, length = _RECORD.unpack(head)
        if opcode == 0 or length > MAX_BYTES:  # a power loss can leave zeros or noise
            return
        body = stream.read(length)
        if opcode == _CHUNK:
            yield from _records(io.BytesIO(_unpacked(body)))
        elif len(body) == length:
            yield opcode, body


def _unpacked(chunk: bytes) -> bytes:
    try:
        compression = _string(chunk, _CHUNK_HEAD_BYTES)
        packed = chunk[_CHUNK_HEAD_BYTES + 4 + len(compression) + 8 :]
        return unpacked(compression, packed) if compression in ("zstd", "lz4") else packed
    except (struct.error, zstd.ZstdError, RuntimeError):
        return b""


def _string(body: bytes, at: int) -> str:
    (length,) = struct.unpack_from("<I", body, at)
    return body[at + 4 : at + 4 + length].decode()
