from fractions import Fraction
from functools import cache

import av
import numpy as np
import pytest

from helpers import box_text, clip, robot_messages, ssi_tdt, stamp_of, write_bag
from ssi_tdt_ros.camera.images import image_size
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import readable
from ssi_tdt_ros.recordings.message_types import (
    FFMPEG_PACKET,
    FOXGLOVE_VIDEO,
    MESSAGES,
    blank,
)
from ssi_tdt_ros.recordings.opening import open_recording

IMAGES, LABELS = clip("walk", 24)
IMAGE = "sensor_msgs/msg/CompressedImage"


@cache
def packets(encoder="libx264", b_frames=0):
    """Each frame's number and bytes, as they are sent. Every eighth is a key frame."""
    codec = av.CodecContext.create(encoder, "w")
    codec.width, codec.height, codec.pix_fmt, codec.time_base = 480, 270, "yuv420p", Fraction(1, 30)
    codec.gop_size, codec.max_b_frames = 8, b_frames
    codec.options = {"b_strategy": "0", "sc_threshold": "0"} if encoder == "libx264" else {}
    codec.bit_rate, sent = 4_000_000, []
    for index, image in enumerate(IMAGES):
        (frame := av.VideoFrame.from_ndarray(image, "bgr24")).pts = index
        sent += codec.encode(frame)
    return [(each.pts, bytes(each)) for each in sent + codec.encode(None)]


def message(kind, text, index, payload):
    each, header = blank(kind), MESSAGES.header(stamp_of(index), "camera")
    if kind == FOXGLOVE_VIDEO:
        each.timestamp, each.frame_id = header.stamp, header.frame_id
    else:
        each.header = header
    setattr(each, "encoding" if kind == FFMPEG_PACKET else "format", text)
    each.data = np.frombuffer(payload, np.uint8)
    return each


def video_bag(folder, sent, kind=FOXGLOVE_VIDEO, text="h264", images=(), more=()):
    entries = [
        ("/cam/image/ffmpeg", stamp_of(at) + 5000, message(kind, text, *each))
        for at, each in enumerate(sent)
    ]
    return write_bag(folder / "bag", images, more=[*entries, *more])


def assert_shows(bag, indices):
    frames = list(readable(open_recording(bag).frames()))
    assert [frame.stamp for frame in frames] == list(map(stamp_of, indices))
    for index, frame in zip(indices, frames, strict=True):
        gaps = [np.abs(frame.image - image.astype(int)).mean() for image in IMAGES]
        assert np.argmin(gaps) == index


@pytest.mark.parametrize(
    ("kind", "text", "encoder"),
    [
        (FOXGLOVE_VIDEO, "h264", "libx264"),
        (FFMPEG_PACKET, "libx264", "libx264"),
        (FFMPEG_PACKET, "h264;yuv420p;bgr8;bgr8", "libx264"),
        (IMAGE, "H.264", "libx264"),
        (IMAGE, "", "libx264"),
        (FFMPEG_PACKET, "hevc_nvenc", "libx265"),
        (FOXGLOVE_VIDEO, "vp9", "libvpx-vp9"),
        (FOXGLOVE_VIDEO, "av1", "libsvtav1"),
    ],
)
def test_each_form_gives_each_picture_at_its_stamp(tmp_path, kind, text, encoder):
    assert_shows(video_bag(tmp_path, packets(encoder), kind, text), range(24))


@pytest.mark.parametrize("stamped_when_sent", [False, True])
def test_reordered_pictures_come_in_order(tmp_path, stamped_when_sent):
    sent = packets(b_frames=2)
    assert sent != sorted(sent)
    if stamped_when_sent:
        sent = [(at, payload) for at, (_, payload) in enumerate(sent)]
    assert_shows(video_bag(tmp_path, sent), range(24))


def test_a_recording_that_joins_midway_begins_at_a_key_frame(tmp_path, caplog):
    assert_shows(video_bag(tmp_path, packets()[3:]), range(8, 24))
    assert "5 packets before its first key frame" in caplog.text


def test_one_without_a_key_frame_is_refused(tmp_path):
    with pytest.raises(InputError, match="no h264 key frame"):
        list(open_recording(video_bag(tmp_path, packets()[1:7])).frames())


def test_parameter_sets_in_a_message_of_their_own_are_no_frame(tmp_path):
    (_, first), *later = packets()
    at = first.index(b"\0\0\1\x65")
    assert_shows(video_bag(tmp_path, [(0, first[:at]), (0, first[at:]), *later]), range(24))


def test_a_packet_that_does_not_decode_keeps_its_number(tmp_path, caplog):
    sent = [(index, b"junk" if index == 7 else payload) for index, payload in packets()]
    assert_shows(video_bag(tmp_path, sent), [*range(7), *range(8, 24)])
    assert "left out frame 7" in caplog.text


def test_images_are_preferred_to_their_packed_copy(tmp_path):
    bag = video_bag(tmp_path, packets(), images=IMAGES[:2])
    assert open_recording(bag).topic == "/cam"
    assert len(open_recording(bag, "/cam/image/ffmpeg").stamps()) == 24


def test_it_is_tracked_with_its_depth_and_camera_info(tmp_path):
    bag = video_bag(tmp_path, packets(), more=robot_messages(24, folder="/cam"))
    rows = ssi_tdt("track", bag, "--box", box_text(LABELS[0])).stdout.splitlines()[1:]
    assert [row.split(",")[7] for row in rows] == ["TRACKING"] * 24
    assert all(3 < float(row.split(",")[9]) < 3.5 for row in rows)


def test_the_live_node_is_told_what_it_got():
    with pytest.raises(InputError, match=r"H\.264.*recipes"):
        image_size(message(IMAGE, "h264", *packets()[0]))
