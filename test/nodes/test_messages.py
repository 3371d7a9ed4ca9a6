import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")

from rclpy.serialization import deserialize_message
from ssi_tdt_ros.msg import Track
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from ssi_tdt_ros.camera.images import decode_image
from ssi_tdt_ros.camera.locator import Location
from ssi_tdt_ros.interface.messages import Target
from ssi_tdt_ros.nodes.outputs import image_message
from ssi_tdt_ros.recordings.message_types import MESSAGES, TRACK, ros2_types
from ssi_tdt_ros.tracking import Box, Estimate, State


@pytest.mark.parametrize(
    ("encoding", "channels"),
    [
        ("rgb8", 3),
        ("bgra8", 4),
        ("rgba8", 4),
        ("bayer_rggb8", 1),
    ],
)
def test_cv_bridge_agrees(encoding, channels):
    bridge = pytest.importorskip("cv_bridge", reason="cv_bridge is not installed").CvBridge()
    pixels = np.random.default_rng(0).integers(0, 256, (6, 8, channels), np.uint8)
    message = image_message(pixels, Header(), encoding)
    np.testing.assert_array_equal(decode_image(message), bridge.imgmsg_to_cv2(message, "bgr8"))


def test_bags_written_without_ros_hold_the_generated_types():
    header, target = (
        MESSAGES.header(5, "a"),
        Target(1, "", Estimate(Box(1, 2, 4, 6), 0.5, State.TRACKING)),
    )
    written = [
        bytes(ros2_types().serialize_cdr(message, message.__msgtype__))
        for message in (
            MESSAGES.track(header, (30, 20), target, Location()),
            MESSAGES.detections(header, [(target, Location())]),
        )
    ]
    track = deserialize_message(written[0], Track)
    assert (track.y, track.height, track.image_width, track.confidence) == (2, 6, 30, 0.5)
    (detection,) = deserialize_message(written[1], Detection2DArray).detections
    assert (detection.bbox.center.position.y, detection.id) == (5, "1")
    assert [name for name, _ in ros2_types().fielddefs[TRACK][1]] == list(
        Track.get_fields_and_field_types()
    )
    assert all(getattr(Track, state.name) == state for state in State)
