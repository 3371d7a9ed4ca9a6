import json

import numpy as np
import pytest

from helpers import clip, earlier_run, ssi_tdt, write_images
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.crowds import Person, read_crowd, read_people
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.recordings.results import CsvWriter, Result
from ssi_tdt_ros.tracking import Box, Estimate, State

BLANK = np.zeros((60, 200), np.uint8)


def write_rows(path, rows, separator=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


def test_a_motchallenge_folder_gives_a_run_for_each_person_who_can_be_started_on(tmp_path):
    write_images(tmp_path / "img1", [BLANK] * 12)
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nframeRate=2\n")
    rows = [(f, 1, 30, 5, 25, 50, 1, 1, 0.5 if f < 3 else 1) for f in range(1, 9)]
    rows += [(f, 2, 150 + 5 * f, 5, 25, 50, 1, 1, 1) for f in range(1, 7)]  # leaves by a side
    rows += [(f, 3, 70, 5, 25, 50, 1, 1, 1) for f in range(1, 4)]  # too briefly
    rows += [(f, 4, 70, 5, 15, 50, 1, 1, 1) for f in range(1, 9)]  # too small
    rows += [(f, 5, 99, 5, 25, 50, 0, 8, 1) for f in range(1, 9)]  # a distractor, not a person
    write_rows(tmp_path / "gt" / "gt.txt", rows)
    assert [each.person for each in find_sequences(tmp_path)] == [Person(1, 3, 8), Person(2, 1, 12)]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_without_visible_shares_lower_feet_are_in_front(tmp_path, separator):
    rows = [(1, 1, 0, 0, 20, 40, 1, -1, -1, -1), (1, 2, 10, 0, 20, 45, 1, -1, -1, -1)]
    assert read_crowd(write_rows(tmp_path / "gt.txt", rows, separator)).visible.tolist() == [0.5, 1]


def test_a_row_that_does_not_count_still_says_where_the_person_is(tmp_path):
    crowd = read_crowd(
        write_rows(tmp_path / "gt.txt", [(f, 1, 0, 0, 30, 30, 2 - f, 1, 1) for f in (1, 2)])
    )
    assert crowd.labels_of(Person(1, 1, 2)).boxes.tolist() == [[0, 0, 30, 30]] * 2


def test_hidden_frames_count_only_when_they_mislead(tmp_path):
    write_images(tmp_path / "img", [BLANK] * 8)
    shares = {2: 1, 3: 0.1, 4: 0.1, 5: 1}  # and no row for frame 6
    write_rows(tmp_path / "gt.txt", [(f, 7, 0, 0, 30, 30, 1, 1, v) for f, v in shares.items()])
    write_rows(tmp_path / "runs.csv", [("id", "first", "last"), (7, 2, 6)])
    on, off = (Estimate(Box(x, 0, 30, 30), 0.95, State.TRACKING) for x in (0, 90))
    answers = [on, on, off, Estimate(on.box, 0.3, State.UNCERTAIN), on, off, off]
    (sequence,) = find_sequences(tmp_path)
    with (tmp_path / "answers.csv").open("w") as file:
        csv = CsvWriter(file)
        for index, estimate in enumerate(answers, 1):
            csv.write(Result(index, 0, estimate))
    result = scores([earlier_run(sequence, tmp_path / "answers.csv")])
    assert sequence.name == f"{tmp_path.name}-7"
    assert result["auc"] == pytest.approx(20 / 21)
    assert result["followed"] == pytest.approx(1 / 2)
    assert result["misled"] == pytest.approx(2 / 5)
    assert result["sure_on_target"] == pytest.approx(2 / 4)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((0, 1, 2, 2, 9, 9), "from 1"),
        ((2, 1, 2, 2), "expected frame"),
        ((1, 1, 3, 3, 9, 9), "already"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read_crowd(write_rows(tmp_path / "gt.txt", [(1, 1, 2, 2, 9, 9), row]))


@pytest.fixture
def crowd(tmp_path):
    images, labels = clip("walk", 24)
    write_images(tmp_path / "img", images)
    rows = [(f, who, *box, 1, 1, 1) for f, box in enumerate(labels, 1) for who in (1, 2)]
    write_rows(tmp_path / "gt.txt", rows)
    write_rows(tmp_path / "runs.csv", [("id", "first", "last"), (1, 1, 15), (2, 6, 24)])
    return tmp_path


def test_starts_thinning_and_paired_differences(crowd):
    changes = ["--versus", "seed=5", "--versus", "variant=tdt, hold_above=1"]
    done = ssi_tdt("eval", crowd, "--starts", 2, "--every", 3, *changes, "--json")
    ours, same, blind = json.loads(done.stdout).values()
    assert ours["followed"] == 1
    assert same["difference"]["auc"] == {"mean": 0, "standard_error": 0}
    # It follows only on the first frame, of 5 and of 7.
    assert blind["difference"]["followed"] == pytest.approx(
        {"mean": (1 / 5 + 1 / 7) / 2 - 1, "standard_error": (1 / 5 - 1 / 7) / 2}
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("varaint=tdt", "'varaint'"),
        ("ridge=much", "expected a float"),
        ("usual_memory=0", "positive"),
    ],
)
def test_a_bad_change_is_refused(crowd, change, cause):
    done = ssi_tdt("eval", crowd, "--versus", change)
    assert (done.returncode, cause in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("id", "frame", "x1", "y1", "x2", "y2"), (1, 1, 2, 2, 9, 9)], "has the columns"),
        ([range(1, 18)], "expected 10 columns"),
    ],
)
def test_another_format_is_not_taken_for_mots(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        read_crowd(write_rows(tmp_path / "gt.txt", rows))


def test_mot17_counts_each_person_once(tmp_path, caplog):
    for name in ("02-DPM", "02-FRCNN", "02-SDP", "04-DPM", "04-SDP", "05-DPM"):
        write_images(tmp_path / f"MOT17-{name}" / "img1", [BLANK] * 6)
        (tmp_path / f"MOT17-{name}" / "seqinfo.ini").write_text("[Sequence]\nframeRate=2\n")
        rows = [(f, 1, 30, 5, 25, 50, 1, 1, 1) for f in range(1, 7)]
        write_rows(tmp_path / f"MOT17-{name}" / "gt" / "gt.txt", rows)
    names = [each.name.removeprefix("MOT17-") for each in find_sequences(tmp_path)]
    assert names == ["02-FRCNN-1", "04-SDP-1", "05-DPM-1"]
    assert "left out 3 copies" in caplog.text
    assert len(find_sequences(tmp_path / "MOT17-02-DPM")) == 1


@pytest.mark.parametrize("header", [[], [("id", "first", "last")]])
def test_a_damaged_first_run_is_not_taken_for_a_title(tmp_path, header):
    with pytest.raises(InputError, match="'#REF!' is not a number"):
        read_people(
            write_rows(tmp_path / "runs.csv", [*header, (1, "#REF!", 9), (2, 1, 9), (3, 1, 9)])
        )
