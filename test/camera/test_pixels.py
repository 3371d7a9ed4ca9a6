"""Large frames, of which only what is read is converted."""

import cv2
import numpy as np
import pytest

from helpers import compressed, iou
from ssi_tdt_ros.camera.encodings import ENCODINGS
from ssi_tdt_ros.camera.images import pixels_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.harness.timing.footage import LARGE, LARGEST, Footage
from ssi_tdt_ros.tracking import State, Tracker
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

FOOTAGE = Footage((2048, 1152), 1)
TRUE = Picture.of(FOOTAGE.image(0))


def padded(message, extra=4):
    """The same with unused bytes at the end of each row."""
    luma_bytes = message.height * message.step
    planes = np.split(message.data, [luma_bytes]) if message.encoding == "nv24" else [message.data]
    rows = [each.reshape(-1, message.step * (1 + at)) for at, each in enumerate(planes)]
    rows = [np.pad(each, ((0, 0), (0, extra * (1 + at)))).ravel() for at, each in enumerate(rows)]
    message.data, message.step = np.concatenate(rows), message.step + extra
    return message


@pytest.mark.parametrize("is_padded", [False, True])
@pytest.mark.parametrize(
    "encoding", [name for name in ENCODINGS if "uc" not in name and "mono" not in name]
)
def test_a_window_and_a_small_copy_show_what_the_whole_frame_does(encoding, is_padded):
    message = FOOTAGE.message(0, encoding)
    picture = Picture.of(pixels_of(padded(message) if is_padded else message))
    unit = 257 if picture.pixels.is_deep else 1
    for pose in (Pose.of(FOOTAGE.first_boxes[0]), Pose(2000, 30, 300, 200, 0.4)):
        seen, true = (each.unlevelled(pose, 2, 2, (90, 60)) for each in (picture, TRUE))
        assert abs(seen / unit - true).mean() < 2.5
    for factor in (1, 8):
        seen, true = (each.reduced(factor).pixels.array for each in (picture, TRUE))
        assert abs(seen / unit - true).mean() < 2.5
    assert abs(picture.pixels.array / unit - TRUE.pixels.array).mean() < 2.5


@pytest.mark.parametrize("encoding", ["jpeg", "yuyv", "bayer_grbg16"])
def test_boxes_are_in_the_pixels_of_the_whole_frame(encoding):
    footage, tracker = Footage(LARGEST, 12), Tracker()
    pictures = (Picture.of(pixels_of(footage.message(i, encoding))) for i in range(footage.count))
    tracker.init(next(pictures), footage.first_boxes[0])
    *_, last = map(tracker.update, pictures)
    assert last.state == State.TRACKING
    assert iou(last.box, footage.boxes(footage.count - 1)[0]) > 0.8


def test_a_jpeg_is_decoded_as_finely_as_its_target_needs():
    picture = Picture.of(pixels_of(Footage(LARGE, 1).message(0, "jpeg")))
    widths = [picture.for_target(size).pixels.size[0] for size in (20, 170, 200, 400, 1000)]
    assert widths == [1920, 1920, 960, 480, 480]
    assert picture.for_target(400).size == LARGE


def test_a_large_jpeg_that_does_not_decode_leaves_the_track_as_it_was():
    image, tracker = FOOTAGE.image(0), Tracker()
    first = tracker.init(image, FOOTAGE.first_boxes[0])
    message = compressed(image, ".jpg", "jpeg")
    message.data = message.data[: message.data.index(b"\xff\xc4")] + b"\xff\xd9"
    assert cv2.imdecode(np.frombuffer(message.data, np.uint8), cv2.IMREAD_COLOR) is None
    with pytest.raises(InputError, match="does not decode"):
        tracker.update(Picture.of(pixels_of(message)))
    assert iou(tracker.update(image).box, first.box) > 0.9
