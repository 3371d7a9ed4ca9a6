import json
import subprocess
from importlib.util import find_spec

import cv2
import pytest

from helpers import box_text, clip, ssi_tdt, write_bag, write_images, write_results, write_sequence

IMAGES, LABELS = clip("walk", 24)
needs_peers = pytest.mark.skipif(
    not hasattr(cv2, "legacy"), reason="this OpenCV has no contrib trackers"
)


def as_json(*arguments):
    done = ssi_tdt(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@needs_peers
def test_a_folder_with_peers_jobs_and_a_report(tmp_path):
    write_sequence(tmp_path / "set" / "<script>a", "covered", 50)
    write_sequence(tmp_path / "set" / "b")
    report = tmp_path / "r.html"
    scores = as_json(
        "eval", tmp_path / "set", "--against", "kcf,mosse", "--jobs", 2, "--report", report
    )
    assert list(scores) == ["ssi-tdt", "kcf", "mosse"]
    assert list(scores["kcf"]["sequences"]) == ["<script>a", "b"]
    assert scores["ssi-tdt"]["auc"] > 0.7
    assert "&lt;script&gt;a" in report.read_text()
    assert "<script" not in report.read_text()


def test_earlier_results_score_as_a_fresh_run_does(tmp_path):
    bag, labels = write_bag(tmp_path / "bag", IMAGES), tmp_path / "labels.csv"
    labels.write_text(
        "frame,x,y,w,h\n" + "".join(f"{i},{box_text(LABELS[i])}\n" for i in (0, 9, 23))
    )
    ssi_tdt(
        "track", bag, "--box", box_text(LABELS[0]), "--out", "a.csv", "--bag", "a", cwd=tmp_path
    )
    fresh = as_json("eval", bag, "--labels", labels)["ssi-tdt"]
    for results in ("a.csv", "a"):
        earlier = as_json("eval", bag, "--labels", labels, "--results", tmp_path / results)[
            "results"
        ]
        assert earlier["auc"] == pytest.approx(fresh["auc"])
        assert earlier["mean_ms"] is None


@needs_peers
def test_bench_gives_ratios_and_stages(sequence):
    result = as_json("bench", sequence)
    assert list(result["trackers"]) == ["ssi-tdt", "csrt", "kcf", "mosse"]
    assert result["trackers"]["csrt"]["mean/csrt"] == 1
    assert {"local search", "decide", "learn"} <= set(result["stage_ms"])


def test_bench_times_every_interface():
    done = ssi_tdt("bench", "--interfaces", 3, "--json")
    assert done.returncode == 0, done.stderr
    rows = json.loads(done.stdout)["interfaces"]
    interfaces = {"API", "decoder", "track", "eval", *["node", "replay"] * bool(find_spec("rclpy"))}
    assert {row["interface"] for row in rows} == interfaces
    assert all({"640x480", "1920x1080"} <= set(row["cpu_ms"]) for row in rows)
    assert min(each for row in rows for each in row["cpu_ms"].values()) > 0


def test_the_installed_command_runs_jobs(tmp_path):
    for name in "ab":
        write_sequence(tmp_path / name, length=3)
    command = ["ssi-tdt", "eval", tmp_path, "--jobs=2", "--json"]
    done = subprocess.run(command, capture_output=True, timeout=180, check=True)
    assert list(json.loads(done.stdout)["ssi-tdt"]["sequences"]) == ["a", "b"]


def test_ablate_runs_every_variant(sequence, tmp_path):
    done = ssi_tdt("ablate", sequence, "--starts", 2, "--report", tmp_path / "a.html")
    assert done.stdout.split()[:5] == ["auc", "tdt", "mi-tdt", "ssi-vdt", "ssi-tdt"]
    assert (tmp_path / "a.html").read_text().count("-tdt</text>") == 2


def test_several_results_and_parameter_files_side_by_side(sequence, tmp_path):
    write_results(tmp_path / "good.csv", LABELS)
    write_results(tmp_path / "$_bad$.csv", [*LABELS[:10], *[(400, 9, 9, 9)] * 5, *LABELS[15:]])
    (tmp_path / "a.yaml").write_text("tracker: {ros__parameters: {variant: tdt}}")
    given = ["--results", "good.csv", "--results", "$_bad$.csv", "--params-file", "a.yaml"]
    done = ssi_tdt("eval", sequence, *given, "--json", "s.json", "--report", "r.html", cwd=tmp_path)
    scores = json.loads((tmp_path / "s.json").read_text())
    assert list(scores) == ["good.csv", "$_bad$.csv", "a.yaml"]
    assert scores["$_bad$.csv"]["partings"] == {"walk": [[10, 14]]}
    assert scores["a.yaml"]["auc"] == as_json("eval", sequence, "--variant", "tdt")["tdt"]["auc"]
    assert ["$_bad$.csv", "walk", "10", "14"] in [line.split() for line in done.stdout.split("\n")]
    assert "$_bad$.csv overlap</text>" in (tmp_path / "r.html").read_text()
    assert "repeats the boxes of good.csv" in done.stderr


def test_it_says_when_the_labels_are_a_trackers_own(sequence, tmp_path):
    done = ssi_tdt("eval", sequence, "--labels", write_results(tmp_path / "r.csv", LABELS))
    assert done.returncode == 0
    assert "a tracker's own output" in done.stderr


@needs_peers
def test_one_bad_item_does_not_cost_the_rest(tmp_path):
    write_sequence(tmp_path / "cut").joinpath("img", "9.png").write_text("no picture")
    write_sequence(tmp_path / "test").joinpath("groundtruth_rect.txt").write_text("9,9,50,50")
    flat = write_images(tmp_path / "flat", [cv2.resize(IMAGES[0], (1280, 720))] * 3)
    (flat / "groundtruth.txt").write_text("100,10,600,8\n" * 3)
    done = ssi_tdt("eval", tmp_path, "--against", "csrt", "--json")
    scores = json.loads(done.stdout)
    assert scores["ssi-tdt"]["left_out"] == ["test"]
    assert scores["ssi-tdt"]["sequences"]["cut"]["followed"] == pytest.approx(23 / 24)
    assert scores["csrt"]["sequences"]["flat"]["followed"] == 0
    for cause in ("9.png is damaged", "only the first box", "csrt cannot start"):
        assert cause in done.stderr
