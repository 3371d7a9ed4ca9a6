import struct
from fractions import Fraction

import av
import numpy as np
import pytest

from helpers import clip
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import CutOffError
from ssi_tdt_ros.recordings.opening import open_recording
from ssi_tdt_ros.recordings.video_writer import new_video

IMAGES = clip("walk", 12)[0]
TENTHS = [index * 10**8 for index in range(12)]


def write_video(path, images=IMAGES):
    with new_video(path) as writer:
        for index, image in enumerate(images):
            writer.write(image, index * 10**8)
    return path


def encode(path, codec, images=IMAGES, times=range(12), form="yuv420p", sound=0, **options):
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, 10, width=480, height=270, pix_fmt=form)
        audio = sound and container.add_stream("mp2", 32000, layout="mono")
        for time, image in zip(times, images, strict=True):
            frame = av.VideoFrame.from_ndarray(image, "bgr24" if image.ndim == 3 else form)
            frame.pts, frame.time_base = time, Fraction(1, 10)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if audio:
            silence = av.AudioFrame.from_ndarray(
                np.zeros((1, 32000 * sound), np.int16), layout="mono"
            )
            silence.sample_rate, silence.pts = 32000, 0
            container.mux(audio.encode(silence) + audio.encode())
    return path


def frames_of(path):
    frames = list(open_recording(path).frames())
    assert open_recording(path).stamps() == [frame.stamp for frame in frames]
    return frames


def test_video_keeps_its_rate_and_is_read_upright(tmp_path):
    path = write_video(tmp_path / "phone.mp4")
    data = bytearray(path.read_bytes())
    at = data.index(b"tkhd") + 44
    data[at : at + 36] = struct.pack(">9i", 0, 1 << 16, 0, -(1 << 16), 0, 0, 0, 0, 1 << 30)
    path.write_bytes(data)
    frames = frames_of(path)
    assert [frame.stamp for frame in frames] == TENTHS
    assert np.abs(frames[0].image - np.rot90(IMAGES[0], -1).astype(int)).mean() < 6


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libsvtav1"), ("a.avi", "libx264"), ("a.ts", "libx264"), ("a.h264", "libx264")],
)
def test_codecs_and_containers(tmp_path, name, codec):
    frames = frames_of(encode(tmp_path / name, codec))
    assert [frame.stamp for frame in frames] == TENTHS
    assert np.abs(frames[-1].image - IMAGES[-1].astype(int)).mean() < 6


def test_sixteen_bits_uneven_times_and_sound_that_outlasts_the_picture(tmp_path):
    images, times = [29000 + image[..., 1].astype(np.uint16) for image in IMAGES[:4]], [0, 1, 5, 6]
    frames = frames_of(encode(tmp_path / "a.mkv", "ffv1", images, times, "gray16le", sound=4))
    assert [frame.stamp for frame in frames] == [time * 10**8 for time in times]
    np.testing.assert_array_equal([frame.image for frame in frames], images)


def test_an_mp4_that_was_trimmed_by_an_edit_list_is_whole(tmp_path):
    data = bytearray(write_video(path := tmp_path / "a.mp4", IMAGES * 4).read_bytes())
    ticks, movie = (
        struct.unpack_from(">I", data, data.rindex(b) + 16)[0] for b in (b"mdhd", b"mvhd")
    )
    struct.pack_into(">Ii", data, data.rindex(b"elst") + 12, movie, 2 * ticks)  # 1 s, from 2 s on
    path.write_bytes(data)
    assert [frame.stamp for frame in frames_of(path)] == TENTHS[:10]


def test_a_tag_that_is_not_utf8_does_not_matter(tmp_path):
    data = encode(path := tmp_path / "a.avi", "mjpeg", form="yuvj420p").read_bytes()
    assert b"Lavf" in data
    path.write_bytes(data.replace(b"Lavf", b"L\xe4v\xff"))
    assert len(frames_of(path)) == 12


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return path


@pytest.mark.parametrize("name", ["cut.avi", "cut.mkv", "cut.mov"])
def test_a_cut_video_is_not_taken_for_whole(tmp_path, name):
    path = cut(encode(tmp_path / name, "mjpeg", form="yuvj420p", movflags="faststart"))
    with pytest.raises(CutOffError, match="of its 12 frames"):
        list(open_recording(path).frames())


def test_an_unfinished_mp4_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match="unfinished"):
        open_recording(cut(write_video(tmp_path / "cut.mp4")))
