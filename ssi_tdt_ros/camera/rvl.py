"""RVL, image_transport's fast depth codec (A. Wilson, "Fast Lossless Depth Image Compression").

Counts of zeros and of readings alternate, each count of readings followed by their differences.
A number is nibbles of three bits, least significant first; the fourth bit says that more follow.
"""

import struct

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import check_size
from ssi_tdt_ros.errors import InputError

_SIZE = struct.Struct("<II")
_LONGEST_NUMBER = 9  # nibbles
# Decoding takes far more time and memory than a PNG's, so the limits are those of real cameras.
MAX_PIXELS, MAX_BYTES, MAX_RUNS = 4096 * 3072, 16_000_000, 1_000_000
_BLOCK = 1 << 20  # nibbles that are unpacked at once


def decode_rvl(payload: bytes) -> Array:
    if len(payload) < _SIZE.size + 4:
        raise InputError("the RVL depth image is cut short")
    width, height = _SIZE.unpack_from(payload)
    check_size(width, height)
    if width * height > MAX_PIXELS or len(payload) > MAX_BYTES:
        raise InputError(
            f"the {width}×{height} RVL depth image of {len(payload) // 10**6} MB is over the limit "
            f"of {MAX_PIXELS / 1e6:.1f} million pixels and {MAX_BYTES // 10**6} MB"
        )
    numbers = _numbers(payload[_SIZE.size :][: 4 * width * height + 16])
    counts, at, left = list[int](), 0, width * height
    while left > 0 and at + 1 < len(numbers):
        zeros, readings = numbers.item(at), numbers.item(at + 1)
        if not zeros + readings:
            break
        if len(counts) >= 2 * MAX_RUNS:
            raise InputError(f"the RVL depth image is over the limit of {MAX_RUNS:,} holes")
        counts += zeros, readings
        at, left = at + 2 + readings, left - zeros - readings
    if left or at > len(numbers):
        raise InputError("the RVL depth image is damaged or cut short")
    runs, flags = np.array(counts), np.tile([False, True], len(counts) // 2)
    zigzag = numbers[:at][np.repeat(flags, np.where(flags, runs, 2))]
    depth = np.zeros(width * height, np.uint16)
    depth[np.repeat(flags, runs)] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), dtype=np.int32)
    return depth.reshape(height, width)


def _numbers(words: bytes) -> Array:
    """Nibbles fill little-endian words from the top."""
    packed = np.frombuffer(words, "<u4", len(words) // 4).astype(">u4").view(np.uint8)
    nibbles = np.empty(2 * len(packed), np.uint8)
    nibbles[::2], nibbles[1::2] = packed >> 4, packed & 15
    starts = range(0, len(nibbles), _BLOCK)
    ends = (start + np.flatnonzero(nibbles[start : start + _BLOCK] < 8) for start in starts)
    return np.concatenate([_ending_at(each, nibbles) for each in ends])


def _ending_at(ends: Array, nibbles: Array) -> Array:
    numbers: Array = nibbles[ends].astype(np.int32)
    longer = np.arange(len(ends))
    for back in range(1, _LONGEST_NUMBER):
        places = ends[longer] - back
        goes_on = (nibbles[places] > 7) & (places >= 0)
        longer = longer[goes_on]
        numbers[longer] = numbers[longer] << 3 | nibbles[places[goes_on]] & 7
    return numbers
