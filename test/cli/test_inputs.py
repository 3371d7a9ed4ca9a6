"""No input is overwritten, and none is read past its limit."""

import bz2
import os
import struct
import tracemalloc
from pathlib import Path

import lz4.frame
import pytest

from helpers import clip, ssi_tdt, write_bag, write_images, write_results
from ssi_tdt_ros.camera.rvl import decode_rvl
from ssi_tdt_ros.cli.arguments import parse
from ssi_tdt_ros.cli.inputs import files_read, sequences_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.files import read_labels
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.recordings import unpacking
from ssi_tdt_ros.recordings.opening import open_recording
from ssi_tdt_ros.recordings.outputs import check_outputs
from ssi_tdt_ros.runtime.parameter_files import read_parameters

IMAGES, LABELS = clip("walk", 3)
ROWS = "9,9,30,30\n" * 3
FILES = {
    "set/crowd/gt.txt": "".join(f"{frame},1,9,9,30,30,1,1,1\n" for frame in (1, 2, 3)),
    "set/crowd/runs.csv": "id,first,last\n1,1,3\n",
    "set/crowd/seqinfo.ini": "frameRate=10",
    "set/crowd/det/det.csv": "",
    "elsewhere/groundtruth.csv": ROWS,
    "elsewhere/out_of_view.txt": "0,0,0",
    "elsewhere/meta_info.ini": "anno_fps: 10Hz",
    "uav/anno/UAV123/a.txt": ROWS,
    "uav/configSeqs.m": "",
    "model/nanotrack_head.onnx": "",
    "model.yaml": "/**: {ros__parameters: {box_model: model}}",
    "set/scores.json": "",
}


@pytest.fixture
def benchmarks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("set/crowd/img1", "elsewhere/img", "uav/data_seq/UAV123/a"):
        write_images(Path(folder), IMAGES)
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    Path("set/linked").symlink_to("../elsewhere")
    Path("elsewhere/img/2.png").rename("moved.png")
    Path("elsewhere/img/2.png").symlink_to("../../moved.png")
    Path("results").mkdir()
    write_results(Path("results/crowd-1.csv"), LABELS)


def check(command, output):
    arguments = parse(command.split())
    sequences = sequences_of(arguments) if arguments.command == "eval" else ()
    check_outputs([Path(output)], files_read(arguments, sequences))


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("eval set", "set/crowd/runs.csv"),
        ("eval set", "set/crowd/seqinfo.ini"),
        ("eval set", "elsewhere/groundtruth.csv"),
        ("eval set", "elsewhere/out_of_view.txt"),
        ("eval set", "elsewhere/img/1.png"),
        ("eval set", "moved.png"),
        ("eval set --detections det.csv", "set/crowd/det/det.csv"),
        ("eval set --results results", "results/crowd-1.csv"),
        ("eval set --nanotrack model", "model/nanotrack_head.onnx"),
        ("eval uav/anno/UAV123", "uav/configSeqs.m"),
        ("eval uav/anno/UAV123", "uav/data_seq/UAV123/a/1.png"),
        ("track set/crowd/img1", "set/crowd/seqinfo.ini"),
        ("track elsewhere --box-model model", "model/nanotrack_head.onnx"),
        ("label elsewhere --params-file model.yaml", "model/nanotrack_head.onnx"),
    ],
)
def test_no_output_replaces_a_file_that_is_found_and_read(benchmarks, command, output):
    with pytest.raises(InputError, match="is an input"):
        check(command, output)


def test_an_earlier_output_among_the_inputs_is_replaced(benchmarks):
    assert ssi_tdt("eval", "set", "--json", "set/scores.json").returncode == 0
    assert "crowd-1" in Path("set/scores.json").read_text()
    assert "is an input" in ssi_tdt("eval", "set", "--json", "set/crowd/runs.csv").stderr


def refused(cause, read, megabytes=50):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            read()
        assert tracemalloc.get_traced_memory()[1] < megabytes * 10**6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "name", [name for name in FILES if name.startswith(("set/c", "else", "uav"))]
)
def test_each_file_of_a_benchmark_has_a_limit(benchmarks, name):
    Path("elsewhere/groundtruth.csv").rename("elsewhere/groundtruth.txt")
    os.truncate(name.replace("groundtruth.csv", "groundtruth.txt"), 10**9)
    words = ["eval", name[:9] if name.startswith("set") else name.partition("/")[0]]
    words += ["--detections", "det.csv"] * name.startswith("set")
    refused("over the limit", lambda: sequences_of(parse(words))[0].read_labels())


@pytest.mark.parametrize(
    ("line", "count", "cause"),
    [("1,1\n", 2_000_001, "2,000,000 lines"), ("1,", 10**6, "200,000 characters")],
)
def test_a_table_of_too_many_or_too_long_lines(tmp_path, line, count, cause):
    (file := tmp_path / "labels.txt").write_text(line * count)
    refused(cause, lambda: read_labels(file))


def test_json_an_image_a_bags_metadata_and_a_device(tmp_path):
    os.truncate(write_images(tmp_path / "images", IMAGES) / "1.png", 10**9)
    refused("over the limit", lambda: next(open_recording(tmp_path / "images").frames()).image)
    os.truncate(write_bag(tmp_path / "bag", IMAGES) / "metadata.yaml", 10**9)
    refused("over the limit", lambda: open_recording(tmp_path / "bag"))
    (file := tmp_path / "labels.json").write_text("[" + "{}," * 17_000_000)
    refused("50 MB for JSON", lambda: read_labels(file), megabytes=120)
    refused("not a file", lambda: read_parameters(Path("/dev/zero")))
    refused("not a file", find_sequences(tmp_path / "images", Path("/dev/zero"))[0].read_labels)


@pytest.mark.parametrize(
    "entry", ["a{0}: &a{0} {{x: *a{1}, y: *a{1}}}", "a{0}: &a{0} {{<<: [*a{1}, *a{1}]}}"]
)
def test_yaml_whose_aliases_stand_for_billions_of_values(tmp_path, entry):
    lines = ["a0: &a0 {b: 1}", *(entry.format(level + 1, level) for level in range(40))]
    (file := tmp_path / "a.yaml").write_text("\n".join(lines))
    refused("1,000,000 values", lambda: read_parameters(file))


@pytest.mark.parametrize(
    ("size", "words", "count", "cause"),
    [((8192, 8192), b"\0", 8, "million pixels"), ((4000, 3000), b"\0", 17_000_000, "16 MB")],
)
def test_rvl_past_its_limits(size, words, count, cause):
    payload = struct.pack("<II", *size) + words * count
    refused(cause, lambda: decode_rvl(payload), megabytes=1)


def test_rvl_of_nothing_but_holes():
    with pytest.raises(InputError, match="1,000,000 holes"):
        decode_rvl(struct.pack("<II", 4000, 3000) + b"\x10" * 2_000_000)


@pytest.mark.parametrize("form", ["mcap STORAGE", "mcap MESSAGE", "sqlite3 MESSAGE", "BZ2", "LZ4"])
def test_what_a_bag_would_unpack_to_has_a_limit(tmp_path, monkeypatch, form):
    kind, _, compression = form.rpartition(" ")
    bag = tmp_path / ("bag" if kind else "a.bag")
    write_bag(bag, IMAGES, kind or "ros1", compression=compression)
    assert [
        (frame.image == IMAGES[frame.index]).all() for frame in open_recording(bag).frames()
    ] == [True] * 3
    monkeypatch.setattr(unpacking, "MAX_BYTES", IMAGES[0].nbytes // 2)
    monkeypatch.setattr("ssi_tdt_ros.recordings.bag.check_length", lambda _: None)  # once unpacked
    with pytest.raises(InputError, match="over the limit"):
        list(open_recording(bag).frames())


@pytest.mark.parametrize(
    ("method", "module"), [("zstd", unpacking.zstd), ("lz4", lz4.frame), ("bz2", bz2)]
)
def test_several_frames_and_pieces_unpack_whole(method, module):
    parts = [bytes(range(256)) * 70_000 if method != "bz2" else bytes(17_000_000), b"end"]
    assert unpacking.unpacked(method, b"".join(map(module.compress, parts))) == b"".join(parts)
