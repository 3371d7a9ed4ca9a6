import struct
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import compressed, raw
from ssi_tdt_ros.camera.encodings import ENCODINGS
from ssi_tdt_ros.camera.images import decode_image, image_size
from ssi_tdt_ros.errors import InputError

BGR = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
ORANGE = np.full((6, 8, 3), (30, 120, 220), np.uint8)
Y, U, V = 136, 72, 178  # that orange in BT.601


def in_order(image, name):
    planes = dict(zip("bgr", np.moveaxis(image, 2, 0), strict=True)) | {"a": image[..., 0]}
    return np.dstack([planes[letter] for letter in name])


def mosaic(image, pattern):
    result = np.empty(image.shape[:2], image.dtype)
    for i, letter in enumerate(pattern):
        result[i // 2 :: 2, i % 2 :: 2] = image[0, 0, "bgr".index(letter)]
    return result


@pytest.mark.parametrize("big", [False, True])
@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize("bits", [8, 16])
def test_colour_mono_generic_and_bayer(bits, padding, big):
    image, orange = (each if bits == 8 else each.astype(np.uint16) * 250 for each in (BGR, ORANGE))
    cases = [(in_order(image, n), f"{n}{bits}", image) for n in ("rgb", "bgr", "rgba", "bgra")]
    cases += [(image, f"{bits}UC3", image)]
    cases += [(image[..., 0], n, image[..., 0]) for n in (f"mono{bits}", f"{bits}UC1")]
    cases += [
        (mosaic(orange, p), f"bayer_{p}{bits}", orange) for p in ("rggb", "bggr", "gbrg", "grbg")
    ]
    for array, encoding, expected in cases:
        decoded = decode_image(raw(array, encoding, padding=padding, big=big))
        np.testing.assert_array_equal(decoded, expected, encoding)


@pytest.mark.parametrize("padding", [0, 4])
@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("uyvy", [[U, Y, V, Y] * 4] * 6),
        ("yuv422", [[U, Y, V, Y] * 4] * 6),
        ("yuyv", [[Y, U, Y, V] * 4] * 6),
        ("yuv422_yuy2", [[Y, U, Y, V] * 4] * 6),
        ("nv12", [[Y] * 8] * 6 + [[U, V] * 4] * 3),
        ("nv21", [[Y] * 8] * 6 + [[V, U] * 4] * 3),
    ],
)
def test_yuv(encoding, rows, padding):
    message = raw(np.array(rows, np.uint8), encoding, padding=padding, width=8, height=6)
    np.testing.assert_allclose(decode_image(message).astype(int), ORANGE, atol=3)


def test_nv24_with_odd_sides_and_padding():
    data = bytes(([Y] * 7 + [0]) * 5 + ([U, V] * 7 + [0, 0]) * 5)
    message = raw(BGR, "nv24", width=7, height=5, step=8, data=data)
    np.testing.assert_allclose(decode_image(message).astype(int), ORANGE[:5, :7], atol=3)


def test_compressed_formats():
    np.testing.assert_array_equal(decode_image(compressed(BGR, text="jpeg")), BGR)
    np.testing.assert_array_equal(
        decode_image(compressed(BGR, text="rgb8; png compressed bgr8")), BGR
    )
    bayer = compressed(mosaic(ORANGE, "grbg"), text="bayer_grbg8; png compressed mono8")
    np.testing.assert_array_equal(decode_image(bayer), ORANGE)
    np.testing.assert_allclose(
        decode_image(compressed(ORANGE, ".jpg", "")).astype(int), ORANGE, atol=3
    )
    assert image_size(compressed(BGR, ".jpg")) == image_size(compressed(BGR)) == (8, 6)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": b"123"}, "has 3 bytes"),
        ({"step": 5}, "step 5"),
        ({"encoding": "mono8", "step": 8}, "has 144 bytes"),
        ({"width": 0}, "empty"),
        ({"encoding": "32FC1"}, "unknown image encoding '32FC1'"),
        ({"width": 8193}, "8192"),
        ({"encoding": "yuyv", "width": 7}, "odd"),
    ],
)
def test_malformed_images_name_the_cause(changes, cause):
    with pytest.raises(InputError, match=cause):
        decode_image(raw(BGR, **changes))


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_huge_and_cut_payloads_are_refused_undecoded(suffix, monkeypatch):
    huge, cut = compressed(BGR, suffix), compressed(BGR, suffix)
    at = 16 if suffix == ".png" else huge.data.index(b"\xff\xc0") + 5
    size = struct.pack(">II" if suffix == ".png" else ">HH", 9000, 9000)
    huge.data = huge.data[:at] + size + huge.data[at + len(size) :]
    cut.data = cut.data[:-20]
    monkeypatch.delattr(cv2, "imdecode")
    with pytest.raises(InputError, match="8192"):
        decode_image(huge)
    with pytest.raises(InputError, match="cut short"):
        decode_image(cut)


@given(st.sampled_from(sorted(ENCODINGS)), st.integers(0, 9), st.integers(0, 9), st.integers(-2, 2))
def test_any_small_message_decodes_to_its_size_or_is_refused(encoding, width, height, slack):
    layout = ENCODINGS[encoding]
    step = max(0, width * layout.channels * int(layout.sample[1]) + slack)
    data = bytes(int(height * layout.rows_per_line) * step)
    with suppress(InputError):
        message = raw(BGR, encoding, width=width, height=height, step=step, data=data)
        assert decode_image(message).shape[:2] == (height, width)
