import csv
import io
import json
import resource
import signal
import subprocess

import cv2
import numpy as np
import pytest

from helpers import (
    COMMAND,
    box_text,
    clip,
    raw,
    robot_messages,
    ssi_tdt,
    stamp_of,
    track,
    write_bag,
    write_images,
)
from ssi_tdt_ros.recordings.opening import open_bag, open_recording
from ssi_tdt_ros.recordings.results import read_results
from ssi_tdt_ros.runtime.session import Session
from ssi_tdt_ros.tracking import Settings

IMAGES, LABELS = clip("walk", 24)
BOX = box_text(LABELS[0])


def test_every_container_and_the_api_give_the_same_boxes(tmp_path):
    expected = [[f"{value:.4f}" for value in box] for box in track(IMAGES, LABELS).boxes]
    for source in (
        write_images(tmp_path / "images", IMAGES),
        write_bag(tmp_path / "mcap", IMAGES),
        write_bag(tmp_path / "sqlite", IMAGES, "sqlite3"),
        write_bag(tmp_path / "one.bag", IMAGES, "ros1"),
    ):
        header, *rows = csv.reader(io.StringIO(ssi_tdt("track", source, "--box", BOX).stdout))
        assert ",".join(header) == "frame,stamp,x,y,w,h,confidence,state"
        assert [row[2:6] for row in rows] == expected
    assert rows[1][:2] == ["1", "1700000000.156790122"]


def test_every_output(tmp_path):
    bag = write_bag(tmp_path / "<b>ag", IMAGES)
    outputs = ["--out", "a.csv", "--video", "a.mp4", "--bag", "answers", "--report", "a.html"]
    assert ssi_tdt("track", bag, "--box", BOX, *outputs, cwd=tmp_path).returncode == 0
    from_csv, from_bag = read_results(tmp_path / "a.csv"), read_results(tmp_path / "answers")
    assert (
        [r.stamp for r in from_csv] == [r.stamp for r in from_bag] == list(map(stamp_of, range(24)))
    )
    np.testing.assert_allclose(
        *([r.estimate.box for r in each] for each in (from_csv, from_bag)), atol=1e-4
    )
    assert open_bag(tmp_path / "answers").counts["/tracker/detections"] == 24
    assert open_recording(tmp_path / "a.mp4").count == 24
    report = (tmp_path / "a.html").read_text()
    assert "&lt;b&gt;ag" in report
    assert "data:image/jpeg" in report


def test_a_cut_mcap_gives_its_frames_and_fails(tmp_path):
    file = next(write_bag(tmp_path / "bag", IMAGES).glob("*.mcap"))
    file.write_bytes(file.read_bytes()[: int(10.5 * IMAGES[0].nbytes)])
    done = ssi_tdt("track", file, "--box", BOX, "--out", tmp_path / "a.csv")
    assert done.returncode == 1
    assert "cut off" in done.stderr
    assert len(read_results(tmp_path / "a.csv")) == 10


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_bag(folder / "bag", IMAGES[:2])
    write_bag(folder / "empty", [])
    write_bag(folder / "odd", IMAGES[:2], encoding="xyz9")
    write_images(folder / "images", IMAGES[:3]).joinpath("1.png").write_text("no picture")
    for name in ("junk.mp4", "junk.mcap", "junk.db3", "junk.bag"):
        (folder / name).write_text("junk" * 50)
    (folder / "old.csv").write_text("kept")
    return folder


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nothing.mp4", "does not exist"),
        ("bag --topic /other", "no image topic /other; choose one of: /cam"),
        ("empty", "no image messages"),
        ("odd", "unknown image encoding 'xyz9'"),
        ("bag --box 700,10,40,40", "outside the 480×270 image"),
        ("bag --box -90,10,40,40", "outside"),
        ("bag --box 1,2,3", "four numbers"),
        ("bag --start 9", "before --start"),
        ("images", "1.png is damaged"),
        ("junk.mp4", "damaged"),
        ("junk.mcap", "damaged"),
        ("junk.db3", "damaged"),
        ("junk.bag", "damaged"),
        ("junk.mp4 --video junk.mp4", "is an input"),
        ("bag --report bag/metadata.yaml", "is an input"),
        ("bag --params-file junk.mp4", "no ros__parameters"),
        ("bag --depth /other", "no depth topic /other"),
        ("bag --bag empty", "already exists"),
        ("bag --report nowhere/a.html", "does not exist"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(inputs, arguments, cause):
    before = sorted(inputs.rglob("*"))
    done = ssi_tdt("track", "--box", BOX, "--out", "old.csv", *arguments.split(), cwd=inputs)
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr
    assert sorted(inputs.rglob("*")) == before
    assert (inputs / "old.csv").read_text() == "kept"


def test_without_box_or_display_it_shows_a_way_that_works(sequence, tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert "--first-frame" in ssi_tdt("track", sequence).stderr
    ssi_tdt("track", sequence, "--first-frame", tmp_path / "first.png")
    np.testing.assert_array_equal(cv2.imread(str(tmp_path / "first.png")), IMAGES[0])


def rows_of(done):
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


def test_a_frame_that_cannot_be_read_keeps_its_row_and_the_track_goes_on(tmp_path):
    folder = write_images(tmp_path / "images", IMAGES, "{}.jpg")
    (folder / "9.jpg").write_bytes((folder / "9.jpg").read_bytes()[:3000])
    outputs = "--video", "a.mp4", "--bag", "a", "--report", "a.html"
    done = ssi_tdt("track", folder, "--box", BOX, *outputs, cwd=tmp_path)
    assert [row["state"][0] for row in rows_of(done)] == list("T" * 8 + "U" + "T" * 15)
    assert "left out frame 8" in done.stderr


def test_bearing_range_and_pose_from_a_bag_under_the_nodes_parameter_file(tmp_path):
    bag = write_bag(tmp_path / "bag", IMAGES, more=robot_messages(24))
    box = box_text(LABELS[6])
    (tmp_path / "robot.yaml").write_text(
        f"/**: {{ros__parameters: {{max_depth_age: 1e-1, frame_timeout: 5.0, target_frame: a}}}}\n"
        f"tracker: {{ros__parameters: {{target_frame: odom, initial_box: [{box}]}}}}"
    )
    options = "--params-file", "robot.yaml", "--start", 0.2, "--bag", "out"
    done = ssi_tdt("track", bag, *options, cwd=tmp_path)
    for row in rows_of(done):
        frame, x, y, w, h = (float(row[name]) for name in ("frame", *"xywh"))
        left, up = (240 - x - w / 2) * 3 / 400, (135 - y - h / 2) * 3 / 400
        expected = (
            np.arctan(left / 3),
            np.linalg.norm([3, left, up]),
            3 + 0.02 * frame,
            left,
            1 + up,
        )
        assert list(map(float, list(row.values())[8:])) == pytest.approx(expected, abs=1e-3)
    assert open_bag(tmp_path / "out").counts["/tracker/pose"] == 18
    assert "frame_timeout: not used here" in done.stderr


@pytest.mark.parametrize(
    "output",
    [
        "--video=a.mp4",
        "--video=a.avi",
        "--out=a.csv",
        "--report=a.html",
        "--bag=b",
        "--first-frame=a.png",
    ],
)
def test_a_full_disk_leaves_the_old_file(sequence, tmp_path, output):
    for suffix in ("mp4", "avi", "csv", "html", "png"):
        (tmp_path / f"a.{suffix}").write_text("kept")

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = ssi_tdt("track", sequence, "--box", BOX, output, cwd=tmp_path, preexec_fn=little_room)
    assert done.returncode == 1
    assert "File too large" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"] * 5


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_no_signal_leaves_a_draft(sequence, tmp_path, number):
    (frames := tmp_path / "frames").mkdir()
    for index in range(3000):
        (frames / f"{index}.png").symlink_to(sequence / "img" / "1.png")
    outputs = "--video=a.mp4", "--bag=b", "--report=a.html"
    command = [*COMMAND, "track", frames, "--box", BOX, *outputs]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(number)
        process.communicate()
    assert process.returncode != 0
    assert list(tmp_path.iterdir()) == [frames]


def test_lost_timeout_ends_the_track_on_the_frame_on_which_the_node_does(tmp_path):
    images = [*IMAGES[:8], *[IMAGES[0] * 0] * 40, *IMAGES[8:]]
    session, states = Session(Settings(), 0), []
    for index, image in enumerate(images):
        answer = session.process(raw(image, stamp=stamp_of(index)), 0, 0.31)
        if not index:
            session.start(LABELS[0])
        states.append(bool(answer.selected))
    end = states.index(False, 1)
    (tmp_path / "a.yaml").write_text("/**: {ros__parameters: {lost_timeout: 0.31}}")
    command = [
        "track",
        write_bag(tmp_path / "bag", images),
        "--box",
        BOX,
        "--params-file",
        "a.yaml",
    ]
    done = ssi_tdt(*command, "--bag=b", "--video=a.mp4", "--report=a.html", cwd=tmp_path)
    assert [float(row["w"]) > 0 for row in rows_of(done)] == [at < end for at in range(64)]
    assert {row["state"] for row in rows_of(done)[end:]} == {"LOST"}
    assert f"ends on frame {end}" in done.stderr
    ids = [track.id for _, track in open_bag(tmp_path / "b").messages("/tracker/track")]
    assert ids == [at < end for at in range(64)]
    assert rows_of(ssi_tdt(*command, "--lost-timeout=0", cwd=tmp_path))[-1]["state"] == "TRACKING"

    (tmp_path / "b.yaml").write_text("/**: {ros__parameters: {seed: 0}}")
    (tmp_path / "labels.csv").write_text(f"frame,x,y,w,h\n0,{BOX}\n63,{box_text(LABELS[-1])}")
    files = "--labels=labels.csv", "--params-file=a.yaml", "--params-file=b.yaml"
    scores = json.loads(
        ssi_tdt("eval", "bag", *files, "--json", "--report=b.html", cwd=tmp_path).stdout
    )
    assert [each["followed"] for each in scores.values()] == [0.5, 1]
