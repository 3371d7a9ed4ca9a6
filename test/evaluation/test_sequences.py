import numpy as np
import pytest

from helpers import earlier_run, write_images, write_results
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.benchmarks import own_scores
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.recordings.opening import open_recording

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
    np.testing.assert_array_equal(
        sequence.read_labels().align(sequence.open().stamps()).boxes, expected
    )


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


def test_uav20l_uses_uav123s_images(tmp_path, caplog):
    lay_out(tmp_path, "data_seq/UAV123/s", {"anno/UAV123/s.txt": NAN, "anno/UAV20L/s.txt": ROWS})
    assert [each.labels.parent.name for each in find_sequences(tmp_path)] == ["UAV20L", "UAV123"]
    assert "mix UAV20L and UAV123" in caplog.text
    (sequence,) = find_sequences(tmp_path / "anno" / "UAV20L")
    assert (sequence.name, len(sequence.open().stamps())) == ("s", 3)


def test_tiger1_starts_on_its_sixth_label(tmp_path):
    lay_out(tmp_path, "Tiger1/img", {"Tiger1/groundtruth_rect.txt": ROWS * 118})
    assert find_sequences(tmp_path)[0].read_labels().first_box()[0] == 5


def own(tmp_path, files, answers):
    write_images(tmp_path / "s", [np.zeros((100, 100), np.uint8)] * len(answers))
    for name, text in files.items():
        (tmp_path / "s" / name).write_text(text)
    (sequence,) = find_sequences(tmp_path / "s")
    return own_scores([earlier_run(sequence, write_results(tmp_path / "r.csv", answers))])


def test_lasots_own_scores_by_hand(tmp_path):
    files = {
        "groundtruth.txt": "10,10,30,30\n10,10,30,30\n10,10,30,30\n0,10,30,30\n10,10,30,-3",
        "full_occlusion.txt": "0,0,1,0,0",
    }
    answers = [(50, 50, 5, 5), (25, 10, 30, 30), *[(60, 60, 30, 30)] * 3]
    assert own(tmp_path, files, answers) == pytest.approx(
        {"lasot_success": 27 / 21 / 5, "lasot_precision": 4 / 5, "lasot_norm_precision": 3 / 5}
    )


def test_got10ks_own_scores_by_hand(tmp_path):
    files = {"groundtruth.txt": "70,10,30,30\n" * 4, "cover.label": "8\n8\n0\n1"}
    answers = [(0, 0, 5, 5), (70, 10, 90, 30), (0, 0, 5, 5), (70, 10, 18, 30)]
    assert own(tmp_path, files, answers) == pytest.approx(
        {"got10k_ao": 0.8, "got10k_sr50": 1.0, "got10k_sr75": 0.5}
    )


@pytest.mark.parametrize(
    ("images", "file", "text"),
    [
        ("s", "meta_info.ini", "[METAINFO]\nurl: https://a.example/%\nanno_fps: 10Hz\n"),
        ("s/img1", "seqinfo.ini", "[Sequence]\r\nframeRate = 10\r\n"),
        ("s/color", "sequence", "channels.color=color/%08d.jpg\nfps=10\n"),
    ],
)
def test_a_benchmarks_own_frame_rate_counts_unless_one_is_given(tmp_path, images, file, text):
    lay_out(tmp_path, images, {f"s/{file}": text, "s/groundtruth.txt": ROWS})
    assert find_sequences(tmp_path)[0].open().stamps()[1] == 10**8
    assert open_recording(tmp_path / images).stamps()[1] == 10**8
    assert open_recording(tmp_path / "s", fps=5).stamps()[1] == 2 * 10**8
    (tmp_path / "s" / file).write_text(text.replace("10", "fast"))
    with pytest.raises(InputError, match="gives the rate 'fast"):
        open_recording(tmp_path / "s")
