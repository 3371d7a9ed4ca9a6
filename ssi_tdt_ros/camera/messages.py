"""What we read of sensor_msgs, so that rclpy's messages and a bag's serve alike."""

from typing import Any, Protocol

from ssi_tdt_ros.errors import InputError

NANOSECONDS = 1_000_000_000
MAX_SIDE = 8192
MAX_BYTES = 128_000_000  # that a compressed image may unpack to: 8K in colour


class RawImage(Protocol):
    header: Any
    height: int
    width: int
    encoding: str
    is_bigendian: int
    step: int
    data: Any


class CompressedImage(Protocol):
    header: Any
    format: str
    data: Any


def nanoseconds(stamp: Any) -> int:
    return int(stamp.sec) * NANOSECONDS + int(stamp.nanosec)


def check_size(width: int, height: int) -> None:
    if width <= 0 or height <= 0:
        raise InputError(f"the image is empty ({width}×{height})")
    if max(width, height) > MAX_SIDE:
        raise InputError(f"the {width}×{height} image is over the limit of {MAX_SIDE} px a side")
