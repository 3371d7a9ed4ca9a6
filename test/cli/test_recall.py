"""--remember and --recall."""

from helpers import MODELS, box_text, iou, ssi_tdt, write_images
from people import on_real_people, operator, strangers
from ssi_tdt_ros.recordings.results import read_results
from ssi_tdt_ros.tracking import State


@on_real_people
def test_one_run_remembers_and_another_recalls_past_the_lost_timeout(tmp_path):
    images, labels = operator(100)
    given = "--preset=person", "--models", MODELS, "--profiles", tmp_path
    first = write_images(tmp_path / "first", images[:40], "{}.bmp")
    done = ssi_tdt("track", first, *given, "--box", box_text(labels[0]), "--remember=Al")
    assert done.returncode == 0, done.stderr
    later = write_images(tmp_path / "later", [*strangers(40), *images[60:100]], "{}.bmp")
    outputs = "--out", tmp_path / "a.csv", "--report", tmp_path / "a.html", "--lost-timeout=0.5"
    done = ssi_tdt("track", later, *given, "--recall=al", *outputs)
    assert (done.returncode, done.stderr) == (0, "")
    estimates = [each.estimate for each in read_results(tmp_path / "a.csv")]
    assert {each.state for each in estimates[:40]} == {State.LOST}
    assert estimates[-1].is_tracking
    assert iou(estimates[-1].box, labels[99]) > 0.6
    assert "no stretch looks wrong" in (tmp_path / "a.html").read_text()
    done = ssi_tdt("track", later, *given, "--recall=al", "--box=9,9,50,50")
    assert (done.returncode, "one of them" in done.stderr) == (1, True)


def test_without_the_preset_both_are_refused_before_any_output(sequence):
    for options in (["--recall=al"], ["--remember=al", "--box=9,9,50,50"]):
        done = ssi_tdt("track", sequence, *options)
        assert (done.returncode, done.stdout, "the preset person" in done.stderr) == (1, "", True)
