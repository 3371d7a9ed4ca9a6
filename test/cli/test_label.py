import csv
import json
import subprocess
import time
from contextlib import ExitStack, closing

import pytest

from helpers import COMMAND, box_text, clip, iou, ssi_tdt, write_bag, write_images, write_results
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.label_store import LabelStore
from ssi_tdt_ros.evaluation.labelling import Labelling
from ssi_tdt_ros.harness.isolation import running
from ssi_tdt_ros.recordings.opening import open_recording
from ssi_tdt_ros.recordings.spool import Reel
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.frame.picture import Picture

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
    """Each call opens the one file anew, as another window would."""
    with ExitStack() as stack:

        def make(images, drawn, fingerprint="r1", fps=30):
            reel = stack.enter_context(closing(Reel()))
            for index, image in enumerate(images):
                reel.append(Picture.of(image), index, index * 10**9 // fps, index / fps)
            store = LabelStore(tmp_path / "labels.csv", reel, fingerprint)
            labelling = Labelling(reel, store, Settings())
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


def saved(tmp_path):
    text = (tmp_path / "labels.csv").read_text(errors="surrogateescape")
    return list(csv.DictReader(line for line in text.splitlines() if line[0] != "#"))


def test_a_filled_absence_is_doubtful_until_it_has_been_seen(labelling_of):
    labelling = labelling_of(IMAGES, {0: LABELS[0], 4: None, 20: None})
    assert {labelling.labels[row] for row in range(5, 20)} == {(None, "doubtful")}
    assert 5 in labelling.doubts()
    labelling.confirm_absence(7, seen={5, 6, 7, 8, 12})
    assert "".join(labelling.labels[row].source[1] for row in range(5, 20)) == "r" * 4 + "o" * 11
    with pytest.raises(InputError, match="not a doubtful absence"):
        labelling.confirm_absence(0, seen={0})


def test_a_person_confirms_an_absence_in_the_window(display, tmp_path):
    frames = write_images(tmp_path / "frames", [*IMAGES[:5], *[IMAGES[0] * 0] * 19])
    command = [*COMMAND, "label", frames, "--box", box_text(LABELS[0]), "--out", "labels.csv"]
    with running(command, cwd=tmp_path) as process:
        until_the_title_has("frame 0, drawn")
        xdotool("key End a")
        for row in (22, 21, 20):
            xdotool("key Left")
            until_the_title_has(f"frame {row}, doubtful, absent")
        xdotool("key c")
        until_the_title_has("frame 20, drawn, absent")
        xdotool("key q")
        assert process.wait(30) == 0
    assert [row["source"] for row in saved(tmp_path)[5:]] == ["doubtful"] * 15 + ["drawn"] * 4


@pytest.mark.parametrize("separator", ",;")
def test_what_the_user_adds_to_the_file_is_kept(labelling_of, tmp_path, separator):
    labelling = labelling_of(IMAGES[:6], {0: LABELS[0]})
    header, *rows = (file := tmp_path / "labels.csv").read_text().splitlines()
    lines = [
        f"ID,{header},Note (mine)",
        *(f'{at},{row},"T\udcfcr_ {at}"' for at, row in enumerate(rows)),
    ]
    text = "\n".join(["Hall run", *lines, "# to do"]).replace(",", separator).replace("_", ",")
    file.write_text(text, errors="surrogateescape")  # while the window is open
    labelling.erase(0)
    assert [row["source"] for row in saved(tmp_path)] == ["unfilled"] * 6
    labelling_of(IMAGES[:6], {5: LABELS[5]})
    assert [(row["ID"], row["Note (mine)"], row["source"][0]) for row in saved(tmp_path)] == [
        (str(at), f"T\udcfcr, {at}", "fffffd"[at]) for at in range(6)
    ]
    assert file.read_bytes().startswith(b"# Hall run\n# to do\n")


def test_two_windows_keep_each_others_labels(labelling_of, tmp_path):
    first, second = labelling_of(IMAGES[:9], {0: LABELS[0]}), labelling_of(IMAGES[:9], {})
    second.draw(4, LABELS[4])
    first.draw(8, None)
    while second.fill_one() or first.fill_one():
        pass
    assert [row["frame"] for row in saved(tmp_path) if row["source"] == "drawn"] == ["0", "4", "8"]
    assert len(saved(tmp_path)) == 9


def test_a_file_that_was_spoilt_meanwhile_is_not_overwritten(labelling_of, tmp_path):
    labelling = labelling_of(IMAGES[:3], {0: LABELS[0]})
    (file := tmp_path / "labels.csv").write_text(text := file.read_text().replace("drawn", "mine"))
    with pytest.raises(InputError, match="the source is 'mine'"):
        labelling.draw(2, None)
    assert file.read_text() == text


def test_a_file_belongs_to_one_recording(labelling_of, tmp_path):
    own, copy = (
        write_bag(tmp_path / "own", IMAGES[:3]),
        write_bag(tmp_path / "copy", IMAGES[:3], "sqlite3"),
    )
    other = write_bag(tmp_path / "other", [*IMAGES[:2], IMAGES[3]])
    labelling_of(IMAGES[:3], {0: LABELS[0]}, open_recording(own).fingerprint())
    assert len(labelling_of(IMAGES[:3], {}, open_recording(copy).fingerprint()).labels) == 3
    with pytest.raises(InputError, match="another recording"):
        labelling_of(IMAGES[:3], {}, open_recording(other).fingerprint())
    assert ssi_tdt("eval", copy, "--labels", tmp_path / "labels.csv").returncode == 0
    assert "another recording" in ssi_tdt("eval", other, "--labels", tmp_path / "labels.csv").stderr


VERSION_1 = """frame,stamp,x,y,w,h,source
0,0.000000000,90.00,100.00,32.00,80.00,drawn
1,0.033333333,92.00,100.00,32.00,80.00,filled
2,0.066666667,94.00,100.00,32.00,80.00,doubtful
3,0.100000000,nan,nan,nan,nan,drawn
4,0.133333333,nan,nan,nan,nan,filled
"""


def test_a_file_of_version_1_opens_whole_with_its_filled_absences_in_doubt(labelling_of, tmp_path):
    (file := tmp_path / "labels.csv").write_text(VERSION_1)
    with pytest.raises(InputError, match="another stamp"):
        labelling_of(IMAGES[:5], {}, fps=10)
    done = ssi_tdt("eval", write_images(tmp_path / "frames", IMAGES[:5]), "--labels", file)
    assert (done.returncode, "2 doubtful frames" in done.stderr) == (0, True)
    boxes = [(90 + 2 * at, 100, 32, 80) for at in range(3)] + [None] * 2
    sources = ["drawn", "filled", "doubtful", "drawn", "doubtful"]
    assert labelling_of(IMAGES[:5], {}).labels == dict(enumerate(zip(boxes, sources, strict=True)))
    assert file.read_text() == VERSION_1


def test_a_file_of_version_1_fits_a_folder_whose_stated_rate_was_not_read_then(
    labelling_of, tmp_path
):
    reel = labelling_of(IMAGES[:5], {}, fps=10).reel
    (tmp_path / "labels.csv").write_text(VERSION_1)
    assert len(LabelStore(tmp_path / "labels.csv", reel, "r1", is_folder=True).changes()) == 5
