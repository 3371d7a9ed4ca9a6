import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")

from helpers import box_text, clip, lidar_messages, robot_messages, ssi_tdt, track, write_bag
from ssi_tdt_ros.recordings.opening import open_bag, open_recording
from ssi_tdt_ros.recordings.results import read_results
from ssi_tdt_ros.scenes.detector import detect

IMAGES, LABELS = clip("occlusion", 90)


def test_the_node_in_lockstep_gives_the_librarys_boxes(rig, tmp_path):
    rig.start(initial_box=f'"{box_text(LABELS[0])}"', use_sim_time=True)
    bag, record = write_bag(tmp_path / "bag", IMAGES), tmp_path / "record"
    done = ssi_tdt("replay", bag, "--lockstep", "--clock", "--record", record, *rig.ros_args)
    assert done.returncode == 0, done.stderr
    boxes = [result.estimate.box for result in read_results(record)]
    np.testing.assert_array_equal(boxes, track(IMAGES, LABELS).boxes)
    assert f"{rig.namespace}/tracker/detections" in open_bag(record).counts


def test_the_node_and_the_command_give_the_same_boxes_with_a_bags_detections(rig, tmp_path):
    rng, box = np.random.default_rng(0), box_text(LABELS[0])
    found = {i + 3: (i, detect([LABELS[i]], rng)) for i in range(0, 40, 3)}
    bag = write_bag(tmp_path / "bag", IMAGES[:45], detections=found)
    rig.start(initial_box=f'"{box}"', use_sim_time=True)
    options = "--detections", "/det"
    done = ssi_tdt(
        "replay",
        bag,
        *options,
        "--lockstep",
        "--clock",
        "--record",
        tmp_path / "node",
        *rig.ros_args,
    )
    assert done.returncode == 0, done.stderr
    assert not ssi_tdt("track", bag, *options, "--box", box, "--bag", tmp_path / "command").stderr
    node, command = (
        [r.estimate.box for r in read_results(tmp_path / n)] for n in ("node", "command")
    )
    np.testing.assert_allclose(node, command, atol=1e-3)
    assert np.abs(command - track(IMAGES[:45], LABELS[:45]).boxes).max() > 0.5


def test_the_node_and_the_command_give_the_same_poses_from_a_bag(rig, tmp_path):
    bag, box = (
        write_bag(tmp_path / "bag", IMAGES[:20], more=robot_messages(20)),
        box_text(LABELS[0]),
    )
    rig.start(initial_box=f'"{box}"', use_sim_time=True, target_frame="odom")
    options = "--lockstep", "--clock", "--record", tmp_path / "node", *rig.ros_args
    assert ssi_tdt("replay", bag, *options).returncode == 0
    ssi_tdt("track", bag, "--box", box, "--target-frame", "odom", "--bag", tmp_path / "command")

    def places(name, namespace):
        answers = open_bag(tmp_path / name)
        poses, tracks = (answers.messages(f"{namespace}/tracker/{n}") for n in ("pose", "track"))
        return [
            (pose.pose.position.x, pose.pose.position.z, track.bearing, track.range)
            for (_, pose), (_, track) in zip(poses, tracks, strict=False)
        ]

    assert len(places("node", rig.namespace)) == 20
    np.testing.assert_allclose(places("node", rig.namespace), places("command", ""), atol=1e-4)


def test_the_node_and_the_command_take_a_bags_scan_and_odometry_alike(rig, tmp_path):
    bag, box = (
        write_bag(tmp_path / "bag", IMAGES[:20], more=lidar_messages(20)),
        box_text(LABELS[0]),
    )
    remaps = "scan:=replayed_scan", "odom:=replayed_odom"
    rig.start("tracker", *remaps, initial_box=f'"{box}"', use_sim_time=True)
    options = "--lockstep", "--clock", "--record", tmp_path / "node", *rig.ros_args
    assert ssi_tdt("replay", bag, *options).returncode == 0
    assert not ssi_tdt("track", bag, "--box", box, "--bag", tmp_path / "command").stderr
    node, command = (
        [(t.x, t.confidence, t.range) for _, t in open_bag(tmp_path / name).messages(topic)]
        for name, topic in (
            ("node", f"{rig.namespace}/tracker/track"),
            ("command", "/tracker/track"),
        )
    )
    np.testing.assert_allclose(node, command, atol=1e-4)
    assert np.array(command)[:, 2] == pytest.approx(2.5, abs=0.05)


def test_it_gives_up_on_a_tracker_that_never_comes(rig, sequence):
    done = ssi_tdt("replay", sequence, "--lockstep", "--wait", 0.5, *rig.ros_args)
    assert done.returncode == 1
    assert "in vain" in done.stderr


def test_the_demo(tmp_path):
    done = ssi_tdt("demo", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    auc, followed, misled = map(float, done.stdout.splitlines()[1].split()[1:])
    assert auc > 0.7
    assert followed > 0.8
    assert misled < 0.03
    assert open_recording(tmp_path / "annotated.mp4").count == 300


def test_the_follow_demo_closes_the_loop(tmp_path):
    done = ssi_tdt("demo", "follow", "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.split()[2]) == pytest.approx(1.5, abs=0.3)
    assert open_recording(tmp_path / "follow.mp4").count >= 300
