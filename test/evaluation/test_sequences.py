import numpy as np
import pytest

from helpers import write_images
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.running import stamps_and_truth
from ssi_tdt_ros.evaluation.sequences import find_sequences

IMAGES = [np.full((8, 8), value, np.uint8) for value in range(3)]
ROWS = "1,2,4,5\n" * 3
NAN = "1,2,4,5\nNaN,NaN,NaN,NaN\n1,2,4,5\n"
LAYOUTS = {
    "OTB": ("s/img", {"s/groundtruth_rect.txt": NAN}),
    "LaSOT": (
        "cat/s/img",
        {
            "cat/s/groundtruth.txt": ROWS,
            "cat/s/full_occlusion.txt": "0,0,0",
            "cat/s/out_of_view.txt": "0,1,0",
        },
    ),
    "GOT-10k": (
        "val/s",
        {
            "val/s/groundtruth.txt": ROWS,
            "val/s/absence.label": "0\n1\n0\n",
            "val/s/cover.label": "8\n0\n3\n",
        },
    ),
    "UAV123": ("data_seq/UAV123/s", {"anno/UAV123/s.txt": NAN}),
    "VOT": ("s/color", {"s/groundtruth.txt": "1,3,3,2,5,6,2,7\nnan,nan,nan,nan\n1,2,4,5"}),
    "TLD": ("s", {"s/gt.txt": NAN.replace("4,5", "4,6"), "s/init.txt": "1,2,4,6"}),
}


def lay_out(root, images, files):
    write_images(root / images, IMAGES)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_and_their_absent_marks(tmp_path, layout):
    lay_out(tmp_path, *LAYOUTS[layout])
    (sequence,) = find_sequences(tmp_path)
    assert sequence.name == "s"
    expected = [[1, 2, 4, 5], [np.nan] * 4, [1, 2, 4, 5]]
    np.testing.assert_array_equal(stamps_and_truth(sequence)[1].boxes, expected)


def test_otb_with_two_targets_and_an_empty_file(tmp_path):
    lay_out(
        tmp_path,
        "J/img",
        {f"J/groundtruth_rect.{i}.txt": t for i, t in enumerate(("", ROWS, ROWS))},
    )
    assert [each.name for each in find_sequences(tmp_path)] == ["J-1", "J-2"]


def test_a_uav123_part_takes_its_frames_from_the_config(tmp_path):
    lay_out(tmp_path, "data_seq/UAV123/car1", {"anno/UAV123/car1_2.txt": "1,2,4,5\n" * 2})
    with pytest.raises(InputError, match="configSeqs"):
        find_sequences(tmp_path)
    (tmp_path / "configSeqs.m").write_text(
        "struct('name','car1_2','path','x','startFrame',2,'endFrame',3)"
    )
    (sequence,) = find_sequences(tmp_path)
    assert [frame.image[0, 0] for frame in sequence.open().frames()] == [1, 2]
