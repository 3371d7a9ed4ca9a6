import contextlib
import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from helpers import compressed, deflated, png_header, rvl, ssi_tdt
from ssi_tdt_ros.camera.depth import decode_depth
from ssi_tdt_ros.camera.images import decode_image, image_size
from ssi_tdt_ros.camera.rvl import decode_rvl
from ssi_tdt_ros.errors import InputError

IMAGE = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)


def test_rvl_reads_known_bytes():
    # Two zeros, two readings; +5 is 10 in two nibbles, and −1 is 1.
    assert decode_rvl(struct.pack("<III", 2, 2, 0x22A11000)).tolist() == [[0, 0], [5, 4]]


@given(arrays(np.uint16, (6, 9), elements=st.sampled_from([0, 0, 1, 7, 900, 4000, 65535])))
def test_rvl_undoes_its_encoder(depth):
    message = SimpleNamespace(format="16UC1; compressedDepth rvl", data=bytes(12) + rvl(depth))
    np.testing.assert_array_equal(decode_depth(message), depth)


@given(st.sampled_from(["rvl", "tiff", "zstd"]), st.integers(0, 2000), st.binary(max_size=12))
def test_damage_is_an_input_error_or_an_image(kind, place, junk):
    whole = {
        "rvl": bytes(12) + rvl(IMAGE[..., 0].astype(np.uint16)),
        "tiff": compressed(IMAGE, ".tiff").data,
        "zstd": deflated(IMAGE),
    }[kind]
    decode = decode_depth if kind == "rvl" else decode_image
    with pytest.raises(InputError):
        decode(SimpleNamespace(format=kind, data=whole[: place % (len(whole) // 2)]))
    with contextlib.suppress(InputError):
        data = whole[: place % 60] + junk + whole[place % 60 + len(junk) :]
        assert decode(SimpleNamespace(format=kind, data=data)).size


@pytest.mark.parametrize("image", [IMAGE, IMAGE[..., 0], IMAGE.astype(np.uint16) * 200])
def test_tiff(image):
    message = compressed(image, ".tiff", "bgr8; tiff compressed bgr8")
    assert image_size(message) == (30, 20)
    np.testing.assert_array_equal(decode_image(message), image)


def test_float_depth_in_a_tiff_is_depth_and_no_camera_image():
    message = compressed(
        metres := np.full((4, 6), 2.5, np.float32), ".tiff", "32FC1; tiff compressed"
    )
    np.testing.assert_array_equal(decode_depth(message), metres)
    with pytest.raises(InputError, match="float32"):
        decode_image(message)


def test_files_past_the_limits_are_refused_before_they_are_decoded(tmp_path):
    for name, payload, cause in (
        ("a.png", png_header(20000, 20000), "over the limit of 8192"),
        ("b.png", png_header(8000, 8000), "would unpack to 512 MB"),
        (
            "c.bmp",
            cv2.imencode(".bmp", np.zeros((2, 9000), np.uint8))[1].tobytes(),
            "limit of 8192",
        ),
    ):
        (tmp_path / name).mkdir()
        (tmp_path / name / name).write_bytes(payload)
        assert cause in ssi_tdt("track", tmp_path / name, "--box", "0,0,9,9").stderr
