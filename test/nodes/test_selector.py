import subprocess

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")

from ssi_tdt_ros.msg import Track

from helpers import COMMAND, clip, iou
from rig import box_of

IMAGES, LABELS = clip("walk", 1)


def drag_once_the_picture_shows(rig, tick=lambda: None):
    def shows():
        tick()
        query = ["xdotool", "search", "--onlyvisible", "--name", "ssi-tdt", "getwindowgeometry"]
        return (
            "480x270" in subprocess.run(query, capture_output=True, text=True, check=False).stdout
        )

    rig.until(shows)
    x, y, w, h = map(round, LABELS[0])
    steps = f"search --name ssi-tdt mousemove --window %1 {x + w} {y + h} mousedown 1 sleep 0.2 "
    steps += f"mousemove --window %1 {x} {y} sleep 0.2 mouseup 1"
    subprocess.run(["xdotool", *steps.split()], check=True)


def test_a_dragged_box_starts_the_track(rig, display):
    rig.start()
    selector = rig.run([*COMMAND, "select", "--label", "picked", *rig.ros_args])
    drag_once_the_picture_shows(rig, lambda: rig.show(IMAGES[0]))
    rig.until(lambda: rig.show(IMAGES[0]).state == Track.TRACKING)
    assert rig.tracks[-1].label == "picked"
    assert iou(box_of(rig.tracks[-1]), LABELS[0]) > 0.8
    assert selector.wait(20) == 0


def test_track_lets_the_user_draw(rig, display, sequence):
    process = rig.run([*COMMAND, "track", str(sequence)])
    drag_once_the_picture_shows(rig)
    assert process.wait(30) == 0
    assert "drew --box 74,100,32,80" in rig.log
