import json

import cv2
import pytest

from helpers import box_text, clip, ssi_tdt, write_bag, write_sequence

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
    assert {"look", "judge", "learn"} <= set(result["stage_ms"])


def test_ablate_runs_every_variant(sequence, tmp_path):
    done = ssi_tdt("ablate", sequence, "--starts", 2, "--report", tmp_path / "a.html")
    assert done.stdout.split()[:5] == ["auc", "tdt", "mi-tdt", "ssi-vdt", "ssi-tdt"]
    assert (tmp_path / "a.html").read_text().count("<polyline") == 4
