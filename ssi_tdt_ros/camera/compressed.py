"""JPEG and PNG payloads to arrays, with their size checked before they are decoded."""

import struct

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.encodings import BAYER
from ssi_tdt_ros.camera.messages import CompressedImage, check_size
from ssi_tdt_ros.errors import InputError

PNG_MAGIC = b"\x89PNG\r\n\x1a\n"
JPEG_MAGIC = b"\xff\xd8"
_JPEG_END = b"\xff\xd9"
_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_JPEG_SEGMENTS = 1024


def payload_size(payload: bytes) -> tuple[int, int]:
    """Width and height, from the header alone."""
    if payload.startswith(PNG_MAGIC) and len(payload) >= 24:
        width, height = struct.unpack_from(">II", payload, 16)
        if payload.rfind(b"IEND") < 0:
            raise InputError("the PNG image is cut short")
    elif payload.startswith(JPEG_MAGIC):
        width, height = _jpeg_size(payload)
    else:
        raise InputError(f"the compressed image ({len(payload)} bytes) is neither JPEG nor PNG")
    check_size(width, height)
    return width, height


def _jpeg_size(payload: bytes) -> tuple[int, int]:
    at = len(JPEG_MAGIC)
    for _ in range(_MAX_JPEG_SEGMENTS):
        if at + 9 > len(payload) or payload[at] != 0xFF:
            break
        marker, length, _, height, width = struct.unpack_from(">BHBHH", payload, at + 1)
        if marker in _JPEG_FRAME_MARKERS:
            check_size(width, height)
            # The decoder would fill the missing part with grey and call that a picture.
            if payload.rfind(_JPEG_END, at) < 0:
                raise InputError("the JPEG image is cut short")
            return width, height
        at += 1 if marker == 0xFF else 2 + length
    raise InputError("the JPEG image has a broken header")


def decode_payload(payload: bytes) -> Array:
    payload_size(payload)
    image: Array | None = cv2.imdecode(np.frombuffer(payload, np.uint8), cv2.IMREAD_UNCHANGED)
    if image is None:
        raise InputError("the compressed image is damaged and does not decode")
    return image


def decode_compressed(message: CompressedImage) -> Array:
    """A BGR or grey array of 8 or 16 bits."""
    original, _, stored = message.format.lower().partition(";")
    if "compresseddepth" in stored:
        raise InputError(f"format {message.format!r} is depth, not a camera image")
    image = decode_payload(bytes(message.data))
    if image.ndim == 2:
        pattern = BAYER.get(original.strip().rstrip("816"))
        if pattern is not None:
            image = cv2.cvtColor(image, pattern)
    elif "compressed rgb" in stored:
        image = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    elif image.shape[2] == 4:
        image = cv2.cvtColor(image, cv2.COLOR_BGRA2BGR)
    return image
