"""What labelling tools export, held against the frames."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import write_bag, write_images
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.sequences import find_sequences

IMAGES = [np.full((120, 160, 3), value, np.uint8) for value in range(12)]
NAMES = [f"{index + 1:03}.png" for index in range(12)]
BOXES = [None if index in (4, 5, 11) else [10 + 3 * index, 20, 30, 40] for index in range(12)]
EXPECTED = [box or [np.nan] * 4 for box in BOXES]
VOC = "filename,width,height,class,xmin,ymin,xmax,ymax\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_images(tmp_path_factory.mktemp("exports") / "frames", IMAGES, "{:03}.png")


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    return write_bag(tmp_path_factory.mktemp("exports") / "bag", IMAGES)


def truth(source, text):
    (file := source.with_name("labels")).write_text(text)
    (sequence,) = find_sequences(source, file)
    return sequence.read_labels().align(sequence.open().stamps())


def assert_whole(result):
    np.testing.assert_array_equal(result.boxes, EXPECTED)
    assert result.labelled.all()


def voc(names=NAMES, size="160,120"):
    corners = [f"person,{b[0]},20,{b[0] + 30},60" if b else ",,,," for b in BOXES]
    return [f"{name},{size},{each}\n" for name, each in zip(names, corners, strict=True)]


def coco(names=NAMES, boxes=BOXES, **changes):
    images = [
        {"id": at, "file_name": name, "width": 160, "height": 120}
        for at, name in enumerate(names, 1)
    ]
    found = [{"image_id": at, "category_id": 1, "bbox": b} for at, b in enumerate(boxes, 1) if b]
    found[-1] |= changes
    return json.dumps({"images": images[::-1], "annotations": found}, indent=1)


def box(x, y, w, h, **more):
    others = "".join(f' {name}="{value}"' for name, value in more.items())
    return f'<box xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}" occluded="0"{others}/>'


def cvat(body, task="<size>12</size><start_frame>0</start_frame><stop_frame>11</stop_frame>"):
    size = "<original_size><width>160</width><height>120</height></original_size>"
    meta = f"<version>1.1</version><meta><task>{task}{size}</task></meta>"
    return f'<?xml version="1.0" encoding="utf-8"?>\n<annotations>{meta}\n{body}</annotations>'


def track(shapes, number=0):
    return f'<track id="{number}" label="person">{"".join(shapes)}</track>\n'


SHAPES = [
    box(*(BOXES[f] or BOXES[0]), frame=f, outside=int(not BOXES[f])) for f in range(12) if f != 5
]


@given(st.permutations(voc()))
def test_voc_rows_in_any_order_beside_the_images_size(folder, bag, rows):
    assert_whole(truth(folder, VOC + "".join(rows)))
    assert_whole(truth(bag, VOC + "".join(rows)))


@pytest.mark.parametrize("form", ["data/{:03}.png", r"C:\data\{:03}.JPG", "{:03}", "{}"])
def test_file_names_as_tools_and_spreadsheets_leave_them(folder, form):
    assert_whole(truth(folder, VOC + "".join(voc(map(form.format, range(1, 13)))[::-1])))


def test_file_names_count_for_more_than_frame_numbers(folder):
    rows = (f"{at},{row}" for at, row in enumerate(voc(), 1))
    assert_whole(truth(folder, f"frame,{VOC}" + "".join(rows)))


@pytest.mark.parametrize("counter", ["", "index", "id"])
def test_file_names_count_for_more_than_the_rows_own_numbers(bag, counter):
    rows = (f"{at},{row}" for at, row in enumerate(voc()[::-1]))
    assert_whole(truth(bag, f"{counter},{VOC}" + "".join(rows)))


def test_an_image_without_a_row_is_not_labelled(folder):
    result = truth(folder, "007.png,28,20,30,15\n002.png,13,20,30,40")
    assert np.flatnonzero(result.labelled).tolist() == [1, 6]
    assert result.boxes[6].tolist() == [28, 20, 30, 15]


def test_coco(folder, bag, caplog):
    assert_whole(truth(folder, coco()))
    assert_whole(truth(bag, coco()))
    assert "3 images" in caplog.text


def test_coco_of_a_part_of_a_video_as_cvat_names_it(bag):
    result = truth(bag, coco([f"frame_{at:06}.png" for at in range(6)], BOXES[:6]))
    assert result.labelled.tolist() == [True] * 6 + [False] * 6
    np.testing.assert_array_equal(result.boxes[:6], EXPECTED[:6])


def test_coco_with_a_box_on_only_some_images_leaves_the_rest_unlabelled(folder):
    sparse = [each if at % 3 == 0 else None for at, each in enumerate(BOXES)]
    assert np.flatnonzero(truth(folder, coco(boxes=sparse)).labelled).tolist() == [0, 3, 6, 9]


def test_cvat_for_video(bag):
    assert_whole(truth(bag, cvat(track(SHAPES))))


def test_cvat_for_video_of_shapes_that_became_a_track_each(bag):
    pairs = [[box(*b, frame=f + o, outside=o) for o in (0, 1)] for f, b in enumerate(BOXES) if b]
    assert_whole(truth(bag, cvat("".join(track(each, at) for at, each in enumerate(pairs)))))


def test_cvat_with_a_frame_step_and_a_target_that_stays_away(bag):
    task = (
        "<start_frame>1</start_frame><stop_frame>9</stop_frame><frame_filter>step=2</frame_filter>"
    )
    shapes = [box(*BOXES[1], frame=frame, outside=int(frame == 5)) for frame in (1, 3, 5)]
    result = truth(bag, cvat(track(shapes), task))
    assert np.flatnonzero(result.labelled).tolist() == [1, 3, 5, 7, 9]
    assert np.flatnonzero(result.present).tolist() == [1, 3]


def test_cvat_for_images(folder):
    images = (
        f'<image id="{at}" name="{NAMES[at]}" width="160" height="120">'
        f"{box(*each, label='person') if each else '<tag/>'}</image>"
        for at, each in enumerate(BOXES)
    )
    assert_whole(truth(folder, cvat("".join(images))))


@pytest.mark.parametrize(
    "shape",
    [
        box(5, 25, 40, 30, frame=0, rotation=90),
        '<polygon frame="0" points="10,30;25,20;40,60"/>',
        '<ellipse frame="0" cx="25" cy="40" rx="20" ry="15" rotation="90"/>',
        '<mask frame="0" rle="0, 1200" left="10" top="20" width="30" height="40"/>',
    ],
)
def test_cvats_other_shapes_give_their_upright_box(bag, shape):
    np.testing.assert_allclose(truth(bag, cvat(track([shape]))).boxes[0], BOXES[0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (VOC + "".join(voc(size="320,240")), "images of 320×240, not the 160×120 frames"),
        (VOC + "".join(voc([f"x{name}" for name in NAMES])), "'x001.png', which is none of"),
        (VOC + "".join(voc() + voc()[:1]), "frame 0 more than once"),
        ("x,y,width,height,bw,bh\n" + "9,9,160,120,30,40\n" * 12, "every box the size of"),
        ("300,200,30,40\n" * 12, "12 of the 12 boxes .* wholly outside"),
        ("100,80,130,120\n" * 12, "mostly outside the 160×120 frames; are they corners"),
        (coco(image_id=1), "2 boxes on 001.png"),
        (coco(image_id=99), "image 99, which it does not list"),
        (coco(category_id=2), "2 categories"),
        (coco(bbox=[1, 2, 3]), "not \\[x, y, w, h"),
        (coco(bbox=[1, 2, -3, 4]), "has no area"),
        (coco(boxes=[[0.1, 0.2, 0.3, 0.4]] * 12), "expected pixels"),
        (coco()[:-9], "is not JSON"),
        ("[" * 100_000, "is not JSON"),
        (cvat(track(SHAPES) + track(SHAPES, 1)), "2 tracks"),
        (cvat(track(SHAPES), "<size>500</size>"), "labels frame 499"),
        (cvat(track(SHAPES), "<size>9999999999</size>"), "spans over"),
        (cvat(track(SHAPES)).replace(">160<", ">320<"), "images of 320×120"),
        (cvat(track(['<points frame="0" points="1,2"/>'])), "<points> gives no box"),
        (cvat(track(['<box frame="0" xtl="1"/>'])), "has no 'ytl'"),
        (cvat(""), "has no box"),
        (cvat(track(SHAPES))[:-9], "is not XML"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations/>', "DOCTYPE"),
    ],
    ids=lambda value: value[:30],
)
def test_what_does_not_fit_is_refused_with_the_cause(folder, text, cause):
    with pytest.raises(InputError, match=cause):
        truth(folder, text)


def test_some_files_names_do_not_place_them_in_a_video(bag):
    with pytest.raises(InputError, match=r"names 4 image files.*these 12 frames"):
        truth(bag, VOC + "".join(voc()[:4]))


@given(st.sampled_from([coco(), cvat(track(SHAPES))]), st.data())
def test_damage_gives_labels_or_an_input_error(folder, text, data):
    at, junk = data.draw(st.integers(0, len(text))), data.draw(st.text('-e9".[{', max_size=3))
    try:
        assert truth(folder, text[:at] + junk + text[at + 1 :]).boxes.shape == (12, 4)
    except InputError as error:
        assert "labels" in str(error)
