"""A bag's compressed chunks and messages, none of which is unpacked past a limit."""

import bz2
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import lz4.frame
from rosbags.rosbag1 import reader as ros1_reader
from rosbags.rosbag2 import storage_mcap

from ssi_tdt_ros.files import MEGABYTE

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["MAX_BYTES", "TooLargeError", "check_length", "unpacked", "zstd"]

MAX_BYTES = 512 * MEGABYTE
_PIECE = 8 * MEGABYTE  # lz4 allocates all that it is allowed
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "zstd": zstd.ZstdDecompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "bz2": bz2.BZ2Decompressor,
}


class TooLargeError(Exception):
    """No ValueError, which readers take for damage."""


def check_length(length: int) -> None:
    if length > MAX_BYTES:
        raise TooLargeError(
            f"a chunk or message is over the limit of {MAX_BYTES // MEGABYTE} MB, unpacked"
        )


def unpacked(method: str, packed: bytes, *_: object) -> bytes:
    """Of what was cut off, as much as there is."""
    pieces, length = list[bytes](), 0
    while packed:  # it may be several frames
        decompressor = _DECOMPRESSORS[method]()
        while not decompressor.eof and (piece := decompressor.decompress(packed, _PIECE)):
            check_length(length := length + len(piece))
            pieces.append(piece)
            packed = b""
        packed = decompressor.unused_data if decompressor.eof else b""
    return b"".join(pieces)


# rosbags has no setting for a limit, and would unpack whatever a chunk holds.
storage_mcap.DECOMPRESSORS.update({name: partial(unpacked, name) for name in ("zstd", "lz4")})
ros1_reader.decompressors.update({name: partial(unpacked, name) for name in ("bz2", "lz4")})
