"""JPEG, PNG and TIFF payloads to arrays, with their size checked before they are decoded."""

import struct
from functools import partial

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.encodings import BAYER
from ssi_tdt_ros.camera.messages import MAX_BYTES, CompressedImage, check_size
from ssi_tdt_ros.camera.pixels import Jpeg, Pixels
from ssi_tdt_ros.camera.streams import has_start_code
from ssi_tdt_ros.errors import InputError

PNG_MAGIC = b"\x89PNG\r\n\x1a\n"
JPEG_MAGIC = b"\xff\xd8"
_TIFF_ORDERS = {b"II*\0": "<", b"MM\0*": ">"}
_TIFF_WIDTH, _TIFF_HEIGHT, _TIFF_BITS, _TIFF_SAMPLES = 256, 257, 258, 277
_PNG_CHANNELS = {0: 1, 2: 3, 3: 3}  # by colour type; the rest decode to four
_JPEG_END = b"\xff\xd9"
_JPEG_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_JPEG_SEGMENTS = 1024
_JPEG_SCALES = {1: cv2.IMREAD_COLOR, 2: cv2.IMREAD_REDUCED_COLOR_2, 4: cv2.IMREAD_REDUCED_COLOR_4}
LARGEST_WHOLE_JPEG = 1280 * 960  # pixels


def payload_size(payload: bytes) -> tuple[int, int]:
    """Width and height, from the header alone."""
    if payload.startswith(PNG_MAGIC) and len(payload) >= 26:
        width, height, bits, kind = struct.unpack_from(">IIBB", payload, 16)
        pixel = _PNG_CHANNELS.get(kind, 4) * max(bits // 8, 1)
        if payload.rfind(b"IEND") < 0:
            raise InputError("the PNG image is cut short")
    elif payload.startswith(JPEG_MAGIC):
        width, height, pixel = _jpeg_size(payload)
    elif payload[:4] in _TIFF_ORDERS:
        width, height, pixel = _tiff_size(payload)
    elif has_start_code(payload):
        raise InputError(
            "the compressed image is H.264 or H.265 video; a node must decode that to raw images "
            "first, as docs/recipes.md shows"
        )
    else:
        raise InputError(f"the compressed image ({len(payload)} bytes) is not JPEG, PNG or TIFF")
    check_size(width, height)
    if width * height * pixel > MAX_BYTES:
        raise InputError(
            f"the {width}×{height} image would unpack to {width * height * pixel // 10**6} MB; "
            f"the limit is {MAX_BYTES // 10**6} MB"
        )
    return width, height


def is_known(payload: bytes) -> bool:
    return payload.startswith((PNG_MAGIC, JPEG_MAGIC, *_TIFF_ORDERS))


def _tiff_size(payload: bytes) -> tuple[int, int, int]:
    """And the bytes of a pixel, from the first directory."""
    order, tags = _TIFF_ORDERS[payload[:4]], {_TIFF_BITS: 8, _TIFF_SAMPLES: 1}
    try:
        (start,) = struct.unpack_from(f"{order}I", payload, 4)
        for index in range(*struct.unpack_from(f"{order}H", payload, start)):
            at = start + 2 + 12 * index
            tag, kind, count, value = struct.unpack_from(f"{order}HHII", payload, at)
            if kind == 3 and tag <= _TIFF_SAMPLES:  # shorts; more than two stand elsewhere
                (value,) = struct.unpack_from(f"{order}H", payload, at + 8 if count < 3 else value)
            tags[tag] = value
        return (
            tags[_TIFF_WIDTH],
            tags[_TIFF_HEIGHT],
            max(tags[_TIFF_BITS] // 8, 1) * tags[_TIFF_SAMPLES],
        )
    except (struct.error, KeyError):
        raise InputError("the TIFF image is cut short, or has a broken header") from None


def _jpeg_size(payload: bytes) -> tuple[int, int, int]:
    at = len(JPEG_MAGIC)
    for _ in range(_MAX_JPEG_SEGMENTS):
        if at + 10 > len(payload) or payload[at] != 0xFF:
            break
        marker, length, _, height, width, channels = struct.unpack_from(">BHBHHB", payload, at + 1)
        if marker in _JPEG_FRAME_MARKERS:
            check_size(width, height)
            # The decoder would fill the missing part with grey and call that a picture.
            if payload.rfind(_JPEG_END, at) < 0:
                raise InputError("the JPEG image is cut short")
            return width, height, channels
        at += 1 if marker == 0xFF else 2 + length
    raise InputError("the JPEG image has a broken header")


def decode_payload(payload: bytes) -> Array:
    payload_size(payload)
    return _decoded(payload, cv2.IMREAD_UNCHANGED)


def large_jpeg(payload: bytes) -> Jpeg | None:
    """If it is one in colour, for which decoding at a smaller scale pays."""
    if not payload.startswith(JPEG_MAGIC):
        return None
    width, height, channels = _jpeg_size(payload)
    if width * height <= LARGEST_WHOLE_JPEG or channels != 3:
        return None
    return Jpeg(payload_size(payload), partial(_decoded_smaller, payload))


def _decoded_smaller(payload: bytes, factor: int) -> Array:
    return _decoded(payload, _JPEG_SCALES[factor] | cv2.IMREAD_IGNORE_ORIENTATION)


def _decoded(payload: bytes, flags: int) -> Array:
    image: Array | None = cv2.imdecode(np.frombuffer(payload, np.uint8), flags)
    if image is None:
        raise InputError("the compressed image is damaged and does not decode")
    return image


def compressed_pixels(message: CompressedImage) -> Pixels:
    original, _, stored = message.format.lower().partition(";")
    if "compresseddepth" in stored:
        raise InputError(f"format {message.format!r} is depth, not a camera image")
    payload, is_rgb = bytes(message.data), "compressed rgb" in stored
    if not is_rgb and (jpeg := large_jpeg(payload)):
        return jpeg
    image = decode_payload(payload)
    if image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"the compressed image holds {image.dtype}; expected 8 or 16 bits")
    if image.ndim == 2:
        pattern = BAYER.get(original.strip().rstrip("816"))
        return Pixels(image if pattern is None else cv2.cvtColor(image, pattern))
    if is_rgb:
        return Pixels(image, cv2.COLOR_RGB2BGR)
    return Pixels(image, cv2.COLOR_BGRA2BGR if image.shape[2] == 4 else None)
