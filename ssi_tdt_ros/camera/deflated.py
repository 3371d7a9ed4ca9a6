"""image_transport's "zstd" transport: a raw image's fields, then its bytes, deflated by zlib."""

import struct
import zlib
from types import SimpleNamespace
from typing import Any

from ssi_tdt_ros.camera.messages import MAX_BYTES, check_size
from ssi_tdt_ros.errors import InputError

_FIELDS = struct.Struct("<IIBII")  # height, width, big-endian, step, the encoding's length
_ZLIB_OR_GZIP = zlib.MAX_WBITS | 32


def is_deflated(message: Any) -> bool:
    return getattr(message, "format", "") == "zstd"


def deflated_size(message: Any) -> tuple[int, int]:
    if len(message.data) < _FIELDS.size:
        raise InputError("the zstd image is cut short")
    height, width, *_ = _FIELDS.unpack_from(message.data)
    check_size(width, height)
    return width, height


def inflated(message: Any) -> Any:
    """The fields of the raw image."""
    width, height = deflated_size(message)
    payload = bytes(message.data)
    *_, big, step, length = _FIELDS.unpack_from(payload)
    start = _FIELDS.size + length
    try:
        limit = min(3 * height * step, MAX_BYTES) + 1  # chroma planes may follow the rows
        data = zlib.decompressobj(_ZLIB_OR_GZIP).decompress(payload[start:], limit)
    except zlib.error as error:
        raise InputError(f"the zstd image is damaged: {error}") from error
    encoding = payload[_FIELDS.size : start][:64].decode(errors="replace")
    return SimpleNamespace(
        width=width, height=height, step=step, is_bigendian=big, encoding=encoding, data=data
    )
