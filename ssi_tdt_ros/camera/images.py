"""Either kind of image message."""

from typing import Any

import cv2

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.compressed import compressed_pixels, payload_size
from ssi_tdt_ros.camera.deflated import deflated_size, inflated, is_deflated
from ssi_tdt_ros.camera.encodings import layout_of, raw_pixels
from ssi_tdt_ros.camera.pixels import Pixels
from ssi_tdt_ros.errors import InputError


def is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def image_size(message: Any) -> tuple[int, int]:
    """Width and height of a well-formed message. Decodes nothing."""
    if is_deflated(message):
        return deflated_size(message)
    if is_compressed(message):
        return payload_size(bytes(message.data))
    layout_of(message)
    return message.width, message.height


def pixels_of(message: Any) -> Pixels:
    message = inflated(message) if is_deflated(message) else message
    try:
        pixels = compressed_pixels(message) if is_compressed(message) else raw_pixels(message)
    except cv2.error as error:
        raise InputError(f"the image does not decode: {error.err}") from error
    if pixels.size == (1, 1):  # Humble's OpenCV fails on that, when it is read
        raise InputError("the image is a single pixel")
    return pixels


def decode_image(message: Any) -> Array:
    """A BGR or grey array of 8 or 16 bits."""
    return pixels_of(message).array
