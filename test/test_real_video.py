"""These fail when accuracy on real video drops. Each bound is on a mean over many runs."""

import json
from pathlib import Path

from helpers import FOOTAGE, MODELS, needs_footage, needs_models, ssi_tdt

pytestmark = needs_footage
# Short ones, of faces, people, animals and vehicles, in colour, grey and heat.
SEQUENCES = ["Bird2", "Couple", "Crossing", "Dancer2", "Deer", "Jogging-2", "Subway", "David3",
             "davis_blackswan", "davis_car_roundabout", "davis_cows", "davis_dog", "tir_horse",
             "tld_jumping"]  # fmt: skip


def scores_of(folder, *options):
    done = ssi_tdt("eval", folder, "--json", *options)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["ssi-tdt"]


def test_sequences(tmp_path):
    for name in SEQUENCES:
        (tmp_path / name).symlink_to(Path(FOOTAGE, "sequences", name).resolve())
    scores = scores_of(tmp_path, "--starts", 2)
    assert len(scores["sequences"]) == len(SEQUENCES)
    assert scores["auc"] > 0.69
    assert scores["followed"] > 0.92
    assert scores["misled"] < 0.03


def test_a_crowd_from_a_robots_height():
    scores = scores_of(Path(FOOTAGE, "crowds", "ETH-Sunnyday"))
    assert scores["auc"] > 0.68
    assert scores["followed"] > 0.92
    assert scores["misled"] < 0.08


@needs_models
def test_the_person_preset_in_the_heaviest_crowd(tmp_path):
    """On those who come in its second half."""
    crowd = Path(FOOTAGE, "crowds", "MOT16-09").resolve()
    for name in "video.mp4", "gt.txt":
        (tmp_path / name).symlink_to(crowd / name)
    title, *runs = (crowd / "runs.csv").read_text().splitlines()
    late = [run for run in runs if int(run.split(",")[1]) > 262]
    (tmp_path / "runs.csv").write_text("\n".join([title, *late]))
    scores = scores_of(tmp_path, "--preset=person", "--models", MODELS)
    assert scores["auc"] > 0.71
    assert scores["followed"] > 0.86
    assert scores["misled"] < 0.035
