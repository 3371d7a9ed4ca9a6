"""Depth messages to metres (REP 118)."""

import struct
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.compressed import JPEG_MAGIC, decode_payload, is_known
from ssi_tdt_ros.camera.deflated import inflated, is_deflated
from ssi_tdt_ros.camera.encodings import Layout, check_layout, samples
from ssi_tdt_ros.camera.images import is_compressed
from ssi_tdt_ros.camera.rvl import decode_rvl
from ssi_tdt_ros.errors import InputError

_LAYOUTS = {"16uc1": Layout("u2", 1), "mono16": Layout("u2", 1), "32fc1": Layout("f4", 1)}
_HEADER = struct.Struct("<iff")  # compressedDepth: a format number, then A and B
_MILLIMETRE = 0.001

ASPECT_TOLERANCE = 0.01
# Metres. Drivers write 0, 65535 mm or the largest float where they have no reading.
NEAREST, FARTHEST = 0.02, 1000.0
_SATURATED_MILLIMETRES = 65535


def decode_depth(message: Any) -> Array:
    """Millimetres as uint16 or metres as float32, as the message has them."""
    message = inflated(message) if is_deflated(message) else message
    if is_compressed(message):
        return _decode_compressed(message)
    layout = _LAYOUTS.get(message.encoding.lower())
    if layout is None:
        raise InputError(f"depth has encoding {message.encoding!r}; expected 16UC1 or 32FC1")
    check_layout(message, layout)
    return samples(message, layout)


def _decode_compressed(message: Any) -> Array:
    payload = bytes(message.data)
    if payload.startswith(JPEG_MAGIC):
        raise InputError("depth is JPEG-compressed, which destroys it; use compressedDepth")
    has_header = not is_known(payload)
    body = payload[_HEADER.size :] if has_header else payload
    if has_header and message.format.lower().endswith("rvl"):
        values = decode_rvl(body)
    elif is_known(body) and not body.startswith(JPEG_MAGIC):
        values = decode_payload(body)
    else:
        raise InputError(f"depth in format {message.format!r} is not PNG, RVL or TIFF")
    if values.dtype == np.float32 and values.ndim == 2:
        return values
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError("compressed depth is not a 16-bit image of one channel")
    if not message.format.lower().startswith("32fc1"):
        return values
    if not has_header:
        raise InputError("32FC1 depth lacks its compressedDepth header")
    _, a, b = _HEADER.unpack_from(payload)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values > 0, a / (values.astype(np.float32) - b), np.nan).astype(np.float32)


def check_depth(depth: Array, size: tuple[int, int]) -> None:
    """Metres as floats or millimetres as uint16, over the whole of an image of this size."""
    if not isinstance(depth, np.ndarray):
        raise InputError(f"depth is a NumPy array; got {type(depth).__name__}")
    if depth.dtype not in (np.float32, np.float64, np.uint16) or depth.ndim != 2 or not depth.size:
        raise InputError(
            "depth is rows × columns of float metres or uint16 millimetres; "
            f"got {depth.dtype} of shape {depth.shape}"
        )
    if abs(depth.shape[0] / size[1] * size[0] / depth.shape[1] - 1) > ASPECT_TOLERANCE:
        raise InputError(
            f"depth is not registered: it is {depth.shape[1]}×{depth.shape[0]}, "
            f"the image {size[0]}×{size[1]}"
        )


def in_metres(values: Array) -> Array:
    """float32, with NaN for whatever is not a possible reading."""
    if values.dtype == np.uint16:
        values = values * (values < _SATURATED_MILLIMETRES) * np.float32(_MILLIMETRE)
    metres: Array = np.where((values > NEAREST) & (values < FARTHEST), values, np.nan)
    return metres.astype(np.float32, copy=False)
