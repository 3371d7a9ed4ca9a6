"""Raw image messages to arrays: the one table of encodings that the node and the bags share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import RawImage, check_size
from ssi_tdt_ros.camera.pixels import LARGE, Pixels, Plane, Planes, yuv_mix
from ssi_tdt_ros.errors import InputError


@dataclass(frozen=True)
class Layout:
    sample: str
    channels: int
    to_bgr: int | None = None
    rows_per_line: float = 1.0  # over 1 where chroma rows follow the luma plane
    even_sides: tuple[bool, bool] = (False, False)  # width, height


# ROS names the first two pixels of the top row; OpenCV starts one row and one column in.
BAYER = {
    "bayer_rggb": cv2.COLOR_BayerBG2BGR,
    "bayer_bggr": cv2.COLOR_BayerRG2BGR,
    "bayer_gbrg": cv2.COLOR_BayerGR2BGR,
    "bayer_grbg": cv2.COLOR_BayerGB2BGR,
}
_UYVY = Layout("u1", 2, cv2.COLOR_YUV2BGR_UYVY, even_sides=(True, False))
_YUYV = Layout("u1", 2, cv2.COLOR_YUV2BGR_YUY2, even_sides=(True, False))
ENCODINGS = {
    "uyvy": _UYVY,
    "yuv422": _UYVY,
    "yuyv": _YUYV,
    "yuv422_yuy2": _YUYV,
    "nv12": Layout("u1", 1, cv2.COLOR_YUV2BGR_NV12, 1.5, (True, True)),
    "nv21": Layout("u1", 1, cv2.COLOR_YUV2BGR_NV21, 1.5, (True, True)),
    "nv24": Layout("u1", 1, None, 3.0),
}
for _bits, _sample in ((8, "u1"), (16, "u2")):
    ENCODINGS |= {
        f"mono{_bits}": Layout(_sample, 1),
        f"bgr{_bits}": Layout(_sample, 3),
        f"rgb{_bits}": Layout(_sample, 3, cv2.COLOR_RGB2BGR),
        f"bgra{_bits}": Layout(_sample, 4, cv2.COLOR_BGRA2BGR),
        f"rgba{_bits}": Layout(_sample, 4, cv2.COLOR_RGBA2BGR),
        f"{_bits}uc1": Layout(_sample, 1),
        f"{_bits}uc3": Layout(_sample, 3),
        f"{_bits}uc4": Layout(_sample, 4, cv2.COLOR_BGRA2BGR),
        **{f"{name}{_bits}": Layout(_sample, 1, code) for name, code in BAYER.items()},
    }


def check_layout(message: RawImage, layout: Layout) -> None:
    """Refuse a message whose sizes disagree, without touching its pixels."""
    width, height, step = message.width, message.height, message.step
    check_size(width, height)
    what = f"the {width}×{height} {message.encoding} image"
    if (layout.even_sides[0] and width % 2) or (layout.even_sides[1] and height % 2):
        raise InputError(f"{what} has an odd side, which its encoding does not allow")
    row = width * layout.channels * np.dtype(layout.sample).itemsize
    if step < row:
        raise InputError(f"{what} has step {step}, but one row takes {row} bytes")
    expected = int(height * layout.rows_per_line) * step
    # Drivers pad a buffer's end a little. A whole row too many means that the step is wrong.
    if not expected <= len(message.data) < expected + step:
        raise InputError(f"{what} has {len(message.data)} bytes; step {step} needs {expected}")


def layout_of(message: RawImage) -> Layout:
    layout = ENCODINGS.get(message.encoding.lower())
    if layout is None:
        raise InputError(
            f"unknown image encoding {message.encoding!r}; "
            "expected an 8- or 16-bit colour, mono, Bayer or YUV encoding"
        )
    check_layout(message, layout)
    return layout


def samples(message: RawImage, layout: Layout) -> Array:
    """The message's samples as rows × columns [× channels], in native order; a view if possible."""
    dtype = np.dtype((">" if message.is_bigendian else "<") + layout.sample)
    rows = int(message.height * layout.rows_per_line)
    shape = rows, message.width, layout.channels
    strides = message.step, layout.channels * dtype.itemsize, dtype.itemsize
    values: Array = np.ndarray(shape, dtype, message.data, strides=strides)
    if not (dtype.isnative and values.flags.aligned):
        values = values.astype(dtype.newbyteorder("="))
    return values[..., 0] if layout.channels == 1 else values


def raw_pixels(message: RawImage) -> Pixels:
    layout, name = layout_of(message), message.encoding.lower()
    image, size = samples(message, layout), (message.width, message.height)
    if layout.channels > 2 or (layout.to_bgr is None and name != "nv24"):
        return Pixels(image, layout.to_bgr)
    if name == "nv24":
        whole = partial(_nv24_to_bgr, image[: message.height], message)
    else:
        whole = partial(cv2.cvtColor, image, layout.to_bgr)
    if size[0] * size[1] <= LARGE or size[0] % 2 or size[1] % 2:
        return Pixels(whole())
    return Planes(size, *_planes(image, message), whole)


def _planes(image: Array, message: RawImage) -> tuple[Sequence[Plane], Array]:
    name, width, height = message.encoding.lower(), message.width, message.height
    if name.startswith("bayer"):
        rows = [(image[first::2].reshape(-1, width // 2, 2), (2, 2)) for first in (0, 1)]
        mix = np.array([[each == colour for each in [*name[6:10], ""]] for colour in "bgr"])
        return rows, mix / mix.sum(axis=1, keepdims=True)
    if image.ndim == 3:
        planes = [(image, (1, 1)), (image.reshape(height, width // 2, 4), (2, 1))]
        return planes, yuv_mix(6, *((1, 2, 4) if ENCODINGS[name] is _UYVY else (0, 3, 5)))
    if name == "nv24":
        lines = np.frombuffer(message.data, np.uint8, 3 * height * message.step)
        chroma = lines[height * message.step :].reshape(height, -1, 2)[:, :width], (1, 1)
    else:
        chroma = image[height:].reshape(-1, width // 2, 2), (2, 2)
    return [(image[:height], (1, 1)), chroma], yuv_mix(
        3, *((0, 2, 1) if name == "nv21" else (0, 1, 2))
    )


def _nv24_to_bgr(luma: Array, message: RawImage) -> Array:
    """OpenCV has no NV24, so its chroma is thinned out to NV12's and converted as that."""
    height, width = luma.shape
    plane = height * message.step
    pairs = np.frombuffer(message.data, np.uint16, plane, plane).reshape(height, -1)
    even_luma = np.pad(luma, ((0, height % 2), (0, width % 2)), mode="edge")
    nv12 = np.vstack([even_luma, pairs[::2, :width:2].copy().view(np.uint8)])
    image: Array = cv2.cvtColor(nv12, cv2.COLOR_YUV2BGR_NV12)[:height, :width]
    return image


def encoding_of(image: Array) -> str:
    """The ROS name for a BGR or grey array."""
    return f"{'mono' if image.ndim == 2 else 'bgr'}{8 * image.itemsize}"
