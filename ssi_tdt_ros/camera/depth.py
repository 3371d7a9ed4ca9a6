"""Depth messages to metres (REP 118), and the depth of what a box holds."""

import struct
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.compressed import JPEG_MAGIC, PNG_MAGIC, decode_payload
from ssi_tdt_ros.camera.encodings import Layout, check_layout, samples
from ssi_tdt_ros.camera.images import is_compressed
from ssi_tdt_ros.errors import InputError

_LAYOUTS = {"16uc1": Layout("u2", 1), "mono16": Layout("u2", 1), "32fc1": Layout("f4", 1)}
_HEADER = struct.Struct("<iff")  # compressedDepth: a format number, then A and B
_MILLIMETRE = 0.001

INNER_SHARE = 0.6  # of each side: a box's rim is mostly background
SAMPLES_PER_SIDE = 32
MIN_READINGS = 0.15  # of the inner box, and of its core
SURFACE_THICKNESS = 0.12  # of the depth: readings this close together are one surface
MIN_SURFACE = 0.25  # of the readings: a nearer surface with fewer is a twig or noise


def decode_depth(message: Any) -> Array:
    """Millimetres as uint16 or metres as float32, as the message has them."""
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
    has_header = not payload.startswith(PNG_MAGIC)
    png = payload[_HEADER.size :] if has_header else payload
    if not png.startswith(PNG_MAGIC):
        raise InputError(f"depth in format {message.format!r} is not PNG; set its format to png")
    values = decode_payload(png)
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError("compressed depth is not a 16-bit image of one channel")
    if not message.format.lower().startswith("32fc1"):
        return values
    if not has_header:
        raise InputError("32FC1 depth lacks its compressedDepth header")
    _, a, b = _HEADER.unpack_from(payload)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values > 0, a / (values.astype(np.float32) - b), np.nan).astype(np.float32)


def target_depth(depth: Array, box: tuple[float, float, float, float]) -> float:
    """Metres along the optical axis to the nearest surface that fills much of the box."""
    x, y, width, height = box
    offsets = 0.5 + INNER_SHARE * np.linspace(-0.5, 0.5, SAMPLES_PER_SIDE)
    rows, columns = np.floor(y + offsets * height), np.floor(x + offsets * width)
    rows = rows[(rows >= 0) & (rows < depth.shape[0])].astype(int)
    columns = columns[(columns >= 0) & (columns < depth.shape[1])].astype(int)
    if not (len(rows) and len(columns)):
        raise InputError("the box lies outside the depth image")
    metres = depth[np.ix_(rows, columns)] * (_MILLIMETRE if depth.dtype == np.uint16 else 1.0)
    valid = np.isfinite(metres) & (metres > 0)
    # A target too near for the sensor is one hole with background around it.
    top, left = len(rows) // 4, len(columns) // 4
    core = valid[top : len(rows) - top, left : len(columns) - left]
    if min(valid.mean(), core.mean()) < MIN_READINGS:
        raise InputError("depth has too few readings inside the box")
    readings = np.sort(metres[valid])
    ends = np.searchsorted(readings, readings * (1 + SURFACE_THICKNESS), side="right")
    support = ends - np.arange(len(readings))
    surfaces = np.flatnonzero(support >= MIN_SURFACE * len(readings))
    if not len(surfaces):
        raise InputError("depth shows no single surface inside the box")
    nearest = surfaces[0]
    fullest = nearest + int(support[nearest : ends[nearest]].argmax())
    return float(np.median(readings[fullest : ends[fullest]]))
