"""Either kind of image message."""

from typing import Any

import cv2

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.compressed import decode_compressed, payload_size
from ssi_tdt_ros.camera.deflated import deflated_size, inflated, is_deflated
from ssi_tdt_ros.camera.encodings import decode_raw, layout_of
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


def decode_image(message: Any) -> Array:
    """A BGR or grey array of 8 or 16 bits."""
    message = inflated(message) if is_deflated(message) else message
    try:
        return decode_compressed(message) if is_compressed(message) else decode_raw(message)
    except cv2.error as error:
        raise InputError(f"the image does not decode: {error.err}") from error
