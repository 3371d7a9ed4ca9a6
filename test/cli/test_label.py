import csv
import json
import subprocess
import time
from contextlib import closing

import pytest

from helpers import COMMAND, clip, iou, ssi_tdt, write_results
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labelling import Labelling
from ssi_tdt_ros.harness.isolation import running
from ssi_tdt_ros.recordings.spool import Reel
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.picture import Picture

IMAGES, LABELS = clip("walk", 24)


def xdotool(words):
    return subprocess.run(["xdotool", *words.split()], capture_output=True, text=True, check=False)


def until_the_title_has(text, pressing=None):
    deadline = time.monotonic() + 30
    while text not in (
        title := xdotool("search --onlyvisible --name ssi-tdt getwindowname").stdout
    ):
        assert time.monotonic() < deadline, title
        if pressing:
            xdotool(f"key {pressing}")
        time.sleep(0.05)
    xdotool("search --name ssi-tdt windowfocus")


def drag(box):
    x, y, w, h = map(round, box)
    move = "mousemove --window %1"
    xdotool(f"search --name ssi-tdt {move} {x} {y} mousedown 1 {move} {x + w} {y + h} mouseup 1")


def test_a_person_labels_in_a_real_window_is_cut_off_and_resumes(display, sequence, tmp_path):
    out = tmp_path / "labels.csv"
    command = [*COMMAND, "label", sequence, "--out", out]
    with running(command) as process:
        until_the_title_has("frame 0, no label")
        drag(LABELS[0])
        until_the_title_has("frame 0, drawn")
        xdotool("key Up Up")
        until_the_title_has("frame 20, filled")
        drag(LABELS[20])
        until_the_title_has("frame 20, drawn")
        process.kill()
    with running(command) as process:
        until_the_title_has("frame 0, drawn")
        xdotool("key End a")
        until_the_title_has("frame 23, drawn, absent")
        until_the_title_has("frame 22, doubtful", pressing="n")  # the target is still held there
        xdotool("key Right Delete q")
        assert process.wait(30) == 0
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert "".join(row["source"][0] for row in rows) == "d" + "f" * 19 + "dfff"
    assert min(iou([row[k] for k in "xywh"], LABELS[int(row["frame"])]) for row in rows) > 0.7
    done = ssi_tdt("eval", sequence, "--labels", out, "--json")
    assert json.loads(done.stdout)["ssi-tdt"]["followed"] == 1
    assert "22 labels" in done.stderr
    assert not ssi_tdt("eval", sequence, "--labels", out, "--drawn-only").stderr


@pytest.fixture
def labelling_of(tmp_path):
    with closing(Reel()) as reel:

        def make(images, drawn):
            for index, image in enumerate(images):
                reel.append(Picture.of(image), index, index * 10**9 // 30, index / 30)
            labelling = Labelling(reel, tmp_path / "labels.csv", Settings())
            for row, box in drawn.items():
                labelling.draw(row, box)
            while labelling.fill_one():
                pass
            return labelling

        yield make


def test_each_side_fills_what_it_reaches_and_an_absence_lasts(labelling_of):
    images = [*IMAGES[:10], *[IMAGES[0] * 0] * 9, *IMAGES[10:]]
    labels = labelling_of(images, {3: LABELS[3], 14: None, 32: LABELS[23]}).labels
    assert [row for row in range(33) if labels[row].box is None] == list(range(10, 19))
    assert min(iou(labels[row].box, LABELS[row]) for row in (0, 9)) > 0.7
    assert iou(labels[19].box, LABELS[10]) > 0.7


def test_boxes_on_two_things_leave_the_frames_between_in_doubt(labelling_of):
    labelling = labelling_of(IMAGES[:13], {0: LABELS[0], 12: Box(350, 30, 50, 60)})
    assert {labelling.labels[row].source for row in range(1, 12)} == {"doubtful"}
    assert labelling.doubts() == [6]


def test_it_never_replaces_another_file(labelling_of, tmp_path):
    write_results(tmp_path / "labels.csv", LABELS)
    with pytest.raises(InputError, match="not written by ssi-tdt label"):
        labelling_of(IMAGES[:2], {0: LABELS[0]})
