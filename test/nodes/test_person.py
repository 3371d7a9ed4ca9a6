"""The person preset and the hand-over, through the real nodes."""

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")

from geometry_msgs.msg import Point, PointStamped
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.srv import Profile
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2DArray

from helpers import MODELS, clip, iou, stamp_of, track
from people import filmed, on_real_people, operator, strangers
from rig import box_of
from ssi_tdt_ros.nodes.outputs import MESSAGES
from ssi_tdt_ros.tracking import Settings


def trigger(rig, name):
    return rig.call(Trigger, name, Trigger.Request())


@on_real_people
def test_a_click_starts_on_the_whole_person_who_is_remembered_and_recalled_after_a_restart(
    rig, tmp_path
):
    images, labels = operator(91)
    given = {"preset": "person", "models": MODELS, "profiles": tmp_path, "lost_timeout": 0.5}
    given["frame_timeout"] = 60
    process, clicks = (
        rig.start(**given),
        rig.node.create_publisher(PointStamped, "tracker/click", 1),
    )
    x, y, w, h = labels[0]

    def clicked():
        number = rig.show(images[0]).id
        if not number:
            clicks.publish(PointStamped(point=Point(x=x + w / 2, y=y + h / 4)))
        return number

    rig.until(clicked)
    assert iou(box_of(rig.tracks[-1]), labels[0]) > 0.7
    for image in images[1:45]:
        rig.show(image)
    assert not rig.call(Profile, "tracker/remember", Profile.Request(name="../al")).success
    assert rig.call(Profile, "tracker/remember", Profile.Request(name="Al")).success
    process.terminate()
    process.wait(20)

    offers = rig.listen(Track, "tracker/offer")
    rig.start(**given, recall="al", resume="confirm")
    searching = [rig.show(image) for image in strangers(45)]
    assert {(each.state, each.label) for each in searching} == {(Track.LOST, "al")}
    assert not offers
    assert "no return is on offer" in trigger(rig, "tracker/confirm").message
    assert {rig.show(image).state for image in images[60:90]} == {Track.LOST}
    rig.until(lambda: offers)
    assert trigger(rig, "tracker/confirm").success
    found = rig.show(images[90])
    assert (found.state, found.id) == (Track.TRACKING, searching[0].id)
    assert iou(box_of(found), labels[90]) > 0.6
    assert rig.call(Profile, "tracker/recall", Profile.Request(name="al")).id == found.id + 1


@on_real_people
def test_the_node_gives_the_librarys_boxes_and_says_when_it_sees_no_person(rig):
    images, labels = operator(40)
    rig.start(preset="person", models=MODELS, frame_timeout=60)
    rig.show(images[0])
    assert "no person is seen" in rig.init((20, 20, 60, 40)).message
    assert rig.init(labels[0]).message == "started track 2"
    stamps = [(stamp_of(n) - stamp_of(0)) / 1e9 for n in range(40)]
    wanted = track(images, labels, Settings(preset="person", models=MODELS), stamps).boxes
    for image, box in zip(images[1:], wanted[1:], strict=True):
        assert box_of(rig.show(image)) == pytest.approx(box)


@on_real_people
def test_the_hand_over_starts_on_whoever_stands_there_with_no_outside_detector(rig):
    (image,), (label,) = filmed("TUD-Campus", 1, 1)
    image, label = image[:, 280:].copy(), label._replace(x=label.x - 280)
    rig.start(preset="person", models=MODELS)
    rig.start("handover", pick="standing")
    rig.until(lambda: rig.show(image).id)
    assert rig.count > 60
    assert iou(box_of(rig.tracks[-1]), label) > 0.7


def test_a_stop_disarms_a_repeating_hand_over_until_it_is_armed(rig):
    images, labels = clip("walk", 1)
    detector = rig.node.create_publisher(Detection2DArray, "detections", 1)
    rig.start()
    rig.start("handover", repeat=True)

    def offer():
        answer, found = rig.show(images[0]), [MESSAGES.detection(labels[0], 0.9, "person")]
        detector.publish(Detection2DArray(header=answer.header, detections=found))
        rig.idle(0.05)
        return answer.id

    rig.until(offer)
    rig.until(lambda: "started track" in rig.log)
    trigger(rig, "tracker/stop")
    assert not any(offer() for _ in range(45))
    assert trigger(rig, "handover/arm").success
    rig.until(offer)
