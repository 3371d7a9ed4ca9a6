import numpy as np
import pytest

from helpers import stamp_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.files import read_labels
from ssi_tdt_ros.recordings.results import stamp_text

STAMPS = [stamp_of(index) for index in range(3)]
BOXES = [[1.5, 2, 30, 40], [np.nan] * 4, [5, 6, 70, 80.25]]
CLEAN = "1.5,2,30,40\nNaN,NaN,NaN,NaN\n5,6,70,80.25\n"
CORNER_NAMES = "x_min,y_min,x_max,y_max", "xtl,ytl,xbr,ybr", "X0,Y0,X1,Y1", "left,top,right,bottom"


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
        "The hall run\nExported 3 May\n" + CLEAN,
        CLEAN.replace("NaN", "0"),
        CLEAN.replace("NaN", "-1"),
        '"1,5","2","30","40"\nnan,nan,nan,nan\n"5","6","70","80,25"',
        "x1,y1,x2,y2\n1.5,2,31.5,42\nnan,nan,nan,nan\n5,6,75,86.25",
        *(f"{names}\n1.5,2,31.5,42\nnan,nan,nan,nan\n5,6,75,86.25" for names in CORNER_NAMES),
        "xc,yc,w,h\n16.5,22,30,40\nnan,nan,nan,nan\n40,46.125,70,80.25",
        "bbox_x,bbox_y,bbox_width,bbox_height\n" + CLEAN,
        "x,y,w,h,note\n" + CLEAN.replace("\n", ",walks by; 2 or 3 m | the door\n"),
        CLEAN.replace("\n", ',"behind a door, I think"\n'),
        "x,y,w,h,x2,y2\n1.5,2,30,40,31.5,42\n,,,,,nan\n5,6,70,80.25,75,86.25",
        "x,y,w,h,outside\n1.5,2,30,40,0\n1.5,2,30,40,1\n5,6,70,80.25,0",
        "x,y,w,h,visible\n1.5,2,30,40,TRUE\n1.5,2,30,40,FALSE\n5,6,70,80.25,TRUE",
        'x,y,w,h,note\n1.5,2,30,40,"a ""door"",\n\n2 m"\nnan,nan,nan,nan,12"\n5,6,70,80.25,7"',
        "class,x,y,w,h\ncaf\u00e9,1.5,2,30,40\n,,,,nan\nCafe\u0301,5,6,70,80.25",
        "x,y,w,h,note\n,px,,,\n" + CLEAN,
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
        ("1,2,3,4\n1,2,-3,4\n1,2,-3,4", "line 2.*negative"),
        ("a,b,c,d\n" + CLEAN, "unknown columns a,b,c,d"),
        ("1,1,5,6,7,8\n1,2,5,6,7,8\n2,1,5,6,7,8\n2,2,5,6,7,8", "MOT rows of 2 targets"),
        ("5,6,70,80,0.9,1\n5,7,70,80,0.8,1\n5,8,70,80,0.7,1", "6 numbers a row"),
        ("0,6,70,80,1\n1,6,70,80,1\n2,6,70,80,1", "no box over a pixel"),
        ("0.5,0.5,0.1,0.2\n" * 3, "expected pixels"),
        ("m1,2,3,4,5,60\n" * 3, "do not fit the 3×4 mask"),
        ("frame,x,y,w,h\n3,1,2,3,4", "frame 3; frames run from 0 to 2"),
        ("frame,x,y,w,h\n1,1,2,3,4\n1,1,2,3,4", "more than once"),
        ("stamp,x,y,w,h\n0.5,1,2,3,4", "no frame's"),
        ("frame,x,y,w,h\n#REF,1,2,3,4\n1,1,2,3,4", "line 2: '#REF' is not a number"),
        ("", "no rows"),
        ("frame,x,y,w,h\n0,a,b,c,d\n1,1,2,3,4", "line 2: 'a' is not a number"),
        ("frame,x,y,w,h,source\n0,1,2,3,4,drawn\n1,1,2,3,4,doubtfull", "line 3: the source is"),
        ("a.png,1,2,30,40,dog\nb.png,1,2,30,40,dog\nc.png,5,6,70,80,dog", "sizes or corners"),
        ("".join(f"{x},9,{x + 20},39\n" for x in range(0, 50, 10)), "sizes or corners"),
        ("frame: 0 y: 2 x: 3 h: 40 w: 50\n" * 3, "words among its numbers"),
        ("".join(f"{f} 0 Car 0 0 -1.7 296 161 455 292 2 1.8\n" for f in range(3)), "words among"),
        ("x,y,w,h\n1,2,3,4\n1,5,2,30,40\n1,2,3,4", "line 3: expected 4 columns, but 40 follows"),
        ("1,2,3,4\n" * 31 + "1,5,2,30,40\n" + "1,2,3,4\n" * 20, "line 32: expected 4 columns"),
        ("x,y,w,h,x2,y2\n1,2,30,40,9,9\n2,2,31,40,9,9", "other boxes by x,y,w,h than by x,y,x2,y2"),
        ("x,y,w,h,w\n" + "1,2,3,4,5\n" * 3, "two columns named w"),
        ("n,x,y,w,h\n2,1,2,3,4\n0,1,2,3,4\n1,1,2,3,4", "not in the order of its column n"),
        ("class,x,y,w,h\ndog,1,2,3,4\ncat,1,2,3,4\ndog,1,2,3,4", "2 values of class"),
        ("some words\n" * 30 + CLEAN, "no rows of numbers in its first 20 lines"),
        ("[\n" + "[1, 2, 3, 4],\n" * 2 + "[1, 2, 3, 4]\n]", "JSON, but not COCO's"),
        ('{"frame": 0, "box": [1, 2, 3, 4]}\n' * 3, "is not JSON"),
        ("<boxes>\n" + "<b>1, 2, 3, 4, 5, 6</b>\n" * 3 + "</boxes>", "XML of <boxes>"),
        ("PK\3\4\0\0", "zip file"),
    ],
)
def test_errors_name_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        truth(tmp_path, text)


@pytest.mark.parametrize("tail", ["", ",1", ",1,1", ",1,1,1.0", ",1,-1,-1,-1"])
@pytest.mark.parametrize("header", ["", "frame,id,bb_left,bb_top,bb_width,bb_height\n"])
def test_mot_rows_of_one_target_count_from_one_and_leave_out_absences(tmp_path, header, tail):
    rows = "".join(f"{frame},7,{40 + frame},60,48,50{tail}\n" for frame in (1, 2, 3, 5))
    (file := tmp_path / "labels.txt").write_text(header + rows)
    result = read_labels(file).align(range(6))
    assert result.labelled.tolist() == [True] * 5 + [False]
    assert result.present.tolist() == [True, True, True, False, True, False]
    assert result.boxes[4].tolist() == [45, 60, 48, 50]


def test_a_polygon_that_moves_a_pixel_a_frame_is_not_mot(tmp_path):
    rows = (f"{x},1,{x + 9},1,{x + 9},21,{x},21\n" for x in (1, 2, 3))
    assert truth(tmp_path, "".join(rows)).boxes[2].tolist() == [3, 1, 9, 20]


def test_a_mask_gives_the_box_of_its_figure(tmp_path):
    boxes = truth(tmp_path, "m10,20,5,4,6,2,3,3\nm0,0,0,0,0\nm10,20,5,4,4,4,5").boxes
    np.testing.assert_array_equal(boxes, [[11, 21, 3, 2], [np.nan] * 4, [10, 20, 5, 2]])


def test_one_negative_side_is_left_out_and_named(tmp_path, caplog):
    assert truth(tmp_path, "1,2,3,4\n1,2,-3,4\n1,2,3,4").labelled.tolist() == [True, False, True]
    assert "line 2: the box has a negative side" in caplog.text


@pytest.mark.parametrize(
    "text", ["x1,y1,x2,y2\npx,px,px,px\n1,2,11,22\n", "```csv\nx1,y1,x2,y2\n1,2,11,22\n```\n"]
)
def test_a_row_of_units_or_a_code_fence_changes_nothing(tmp_path, text):
    (tmp_path / "labels.csv").write_text(text)
    assert read_labels(tmp_path / "labels.csv").boxes.tolist() == [[1, 2, 10, 20]]
