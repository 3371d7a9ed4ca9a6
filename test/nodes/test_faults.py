"""A fault of our own, planted in a real node, costs no more than it must."""

import sys

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import Twist
from ssi_tdt_ros.msg import Track, TrackArray

from helpers import clip

IMAGES, LABELS = clip("walk", 12)
PLANTING = """
import pkgutil, sys
from ssi_tdt_ros.nodes.entry import run_node
owner, name, condition = pkgutil.resolve_name(sys.argv.pop(1)), sys.argv.pop(1), sys.argv.pop(1)
sound = getattr(owner, name)
def faulty(*given, **named):
    if eval(condition):
        raise ZeroDivisionError("planted")
    return sound(*given, **named)
setattr(owner, name, faulty)
raise SystemExit(run_node(sys.argv.pop(1)))
"""


def start_with_fault(rig, place, condition, node="tracker"):
    """The method at `place` raises whenever the condition holds of its arguments, `given`."""
    rig.expects_fault, (owner, _, name) = True, f"ssi_tdt_ros.{place}".rpartition(".")
    options = ["-p", "frame_timeout:=60"] * (node == "tracker")
    return rig.run([sys.executable, "-c", PLANTING, owner, name, condition, node,
                    *rig.ros_args, *options])  # fmt: skip


def test_a_request_that_fails_is_answered_and_the_track_goes_on(rig):
    start_with_fault(rig, "tracking.pipeline:Pipeline.__init__", "given[2].x == 300")
    rig.show(IMAGES[0])
    assert rig.init(LABELS[0]).id == 1
    for service in ("init", "add"):
        answer = rig.init((300, 9, 40, 40), service=service)
        assert (answer.success, "ZeroDivisionError: planted" in answer.message) == (False, True)
    assert (rig.show(IMAGES[1]).state, rig.tracks[-1].id) == (Track.TRACKING, 1)


def test_a_target_whose_tracker_fails_reads_lost_beside_the_others(rig):
    everyone = rig.listen(TrackArray, "tracker/tracks")
    start_with_fault(rig, "tracking.pipeline:Pipeline.update", "given[0].estimate.box.x > 290")
    rig.show(IMAGES[0])
    assert rig.init((300, 9, 40, 40)).id == 1
    assert rig.init(LABELS[0], service="add").id == 2
    last = [rig.show(image) for image in IMAGES[1:]][-1]
    rig.until(lambda: everyone and everyone[-1].header == last.header)
    assert [each.state for each in everyone[-1].tracks] == [Track.LOST, Track.TRACKING]
    rig.diagnosis("track 1 reads LOST: an internal error", DiagnosticStatus.ERROR)


def test_a_frame_that_fails_after_it_was_answered_ends_nothing(rig):
    start_with_fault(rig, "nodes.views:Views.publish_pictures", "True")
    rig.show(IMAGES[0])
    assert rig.init(LABELS[0]).success
    assert [rig.show(image).state for image in IMAGES[1:]] == [Track.TRACKING] * 11
    rig.diagnosis("planted", DiagnosticStatus.ERROR)


def test_a_follower_that_fails_stops_and_then_goes_on(rig):
    commands = rig.listen(Twist, "cmd_vel")
    tracker = rig.node.create_publisher(Track, "tracker/track", 1)
    start_with_fault(
        rig, "runtime.following.steering:Steering._speed", "given[0]._track.id == 2", "follower"
    )

    def speed_after(track_id):
        track = Track(state=Track.TRACKING, id=track_id, bearing=0.0, range=4.0)
        track.header.stamp = rig.now()
        tracker.publish(track)
        rig.idle(0.03)
        return commands[-1].linear.x if commands else 0

    rig.until(lambda: speed_after(1) > 0.1)
    rig.until(lambda: speed_after(2) == 0 and "planted" in rig.log)
    rig.until(lambda: speed_after(1) > 0.1)


ONE_TOPIC_OF_TWO_TYPES = "image:=both", "detections:=both"


def test_a_node_that_cannot_start_active_ends_with_the_cause(rig):
    assert rig.start("tracker", *ONE_TOPIC_OF_TWO_TYPES).wait(30) == 1
    assert f"cannot activate: ROS refuses {rig.namespace}/both" in rig.log


def test_a_managed_activation_that_fails_is_refused_and_diagnosed(rig):
    rig.start("tracker", *ONE_TOPIC_OF_TWO_TYPES, autostart=False)
    assert rig.transition("configure")
    assert not rig.transition("activate")
    rig.diagnosis("cannot activate", DiagnosticStatus.ERROR)
    assert "not active" in rig.init(LABELS[0]).message
    rig.until(lambda: not rig.node.count_subscribers(f"{rig.namespace}/depth"))
