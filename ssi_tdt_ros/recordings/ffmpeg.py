"""What videos and a bag's video streams share of PyAV."""

from typing import Any

import av
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import MAX_SIDE, check_size

OLDEST = 17
_VERSION = int(av.__version__.partition(".")[0])
if _VERSION < OLDEST:  # as Ubuntu's python3-av is
    raise ModuleNotFoundError(f"PyAV {av.__version__} is older than {OLDEST}", name="av")

# Before 19, a tag that is not UTF-8 keeps a file from opening, unless it is told so.
OPEN_OPTIONS: dict[str, Any] = {"metadata_errors": "ignore"} if _VERSION < 19 else {}
# A stream may change its size on the way; this refuses it before its pictures are allocated.
DECODER_OPTIONS = {"max_pixels": str(MAX_SIDE**2)}


def image_of(frame: Any) -> Array:
    """As FFmpeg would write it to an image file: upright, and with all its bits."""
    check_size(frame.width, frame.height)
    is_deep = frame.format.components[0].bits > 8
    if frame.format.name.startswith("gray"):
        image = frame.to_ndarray(format="gray16le" if is_deep else "gray", threads=1)
    elif is_deep:
        image = frame.to_ndarray(format="rgb48le", interpolation="BICUBIC", threads=1)[..., ::-1]
    else:
        image = frame.to_ndarray(format="bgr24", interpolation="BICUBIC", threads=1)
    return np.ascontiguousarray(np.rot90(image, round(frame.rotation / 90)))
