import numpy as np
import pytest

from helpers import stamp_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels import read_labels
from ssi_tdt_ros.recordings.results import stamp_text

STAMPS = [stamp_of(index) for index in range(3)]
BOXES = [[1.5, 2, 30, 40], [np.nan] * 4, [5, 6, 70, 80.25]]
CLEAN = "1.5,2,30,40\nNaN,NaN,NaN,NaN\n5,6,70,80.25\n"


def truth(tmp_path, text, name="labels.txt"):
    (tmp_path / name).write_bytes(text.encode())
    return read_labels(tmp_path / name).align(STAMPS)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", " ").replace(".", ","),
        CLEAN.replace("\n", ",\n"),
        "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n,,,\r\n",
        "X,Y,Width (px),Height (px)\n" + CLEAN,
        "2026 run 3 in the hall\n\n" + CLEAN,
        CLEAN.replace("NaN", "0"),
        CLEAN.replace("NaN", "-1"),
        '"1,5","2","30","40"\nnan,nan,nan,nan\n"5","6","70","80,25"',
        "x1,y1,x2,y2\n1.5,2,31.5,42\nnan,nan,nan,nan\n5,6,75,86.25",
        "h,w,y,x\n40,30,2,1.5\nnan,nan,nan,nan\n80.25,70,6,5",
        "1.5,9,20,2,31.5,30,9,42\n0\n5,6,75,6,75,86.25,5,86.25",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    np.testing.assert_array_equal(truth(tmp_path, text).boxes, BOXES)


@pytest.mark.parametrize(
    "text",
    [
        "frame,x,y,w,h\n2,5,6,70,80\n0,1,2,30,40",
        "0,1,2,30,40\n2,5,6,70,80",
        f"stamp,x,y,w,h\n{stamp_text(STAMPS[0])},1,2,30,40\n{STAMPS[2] / 1e9:.3f},5,6,70,80",
        f"{STAMPS[0]} 1 2 30 40\n{STAMPS[2]} 5 6 70 80",
    ],
)
def test_some_frames_by_number_or_stamp(tmp_path, text):
    result = truth(tmp_path, text)
    assert result.labelled.tolist() == [True, False, True]
    assert result.boxes[[0, 2]].tolist() == [[1, 2, 30, 40], [5, 6, 70, 80]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3,4\n1,2,3,4", "2 labels for 3 frames"),
        ("1,2,3,4\n1,2,3\n1,2,3,4", "line 2.*3 numbers"),
        ("1,2,3,4\n1,2,x,4\n1,2,3,4", "line 2: 'x' is not a number"),
        ("1,2,3,4\n1,2,-3,4\n1,2,3,4", "negative"),
        ("frame,x,y,w,h\n3,1,2,3,4", "frame 3; frames run from 0 to 2"),
        ("frame,x,y,w,h\n1,1,2,3,4\n1,1,2,3,4", "more than once"),
        ("stamp,x,y,w,h\n0.5,1,2,3,4", "no frame's"),
        ("frame,x,y,w,h\n#REF,1,2,3,4\n1,1,2,3,4", "line 2: '#REF' is not a number"),
        ("", "no rows"),
    ],
)
def test_errors_name_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        truth(tmp_path, text)
