import json

import numpy as np
import pytest

from helpers import box_text, clip, ssi_tdt, write_sequence
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.detections import Detected, Detector
from ssi_tdt_ros.recordings.opening import open_recording

LABELS = clip("walk", 24)[1]
ROWS = [f"{frame},-1,{frame}.5,2,30,40,0.9,-1,-1,-1" for frame in (1, 4, 4, 5, 10)]


def offers(sequence, file, text, **options):
    file.write_text(text)
    recording = Detected(open_recording(sequence), sequence, Detector(str(file), **options))
    return [
        (frame.index, round(stamp * 30e-9), rows.tolist())
        for frame in recording.frames()
        for stamp, rows in frame.offers
    ]


def test_a_rate_and_a_delay_give_every_third_frame_three_late(sequence, tmp_path):
    found = offers(sequence, tmp_path / "d.txt", "\n".join(ROWS), rate=10, delay=0.1)
    assert [(now, then, len(rows)) for now, then, rows in found[:4]] == [
        (3, 0, 1),
        (6, 3, 2),
        (9, 6, 0),
        (12, 9, 1),
    ]
    assert found[0][2] == [[1.5, 2, 30, 40, 0.9]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMy detector\r\n\r\nFrame;ID;X;Y;W;H;Score\r\n"
        + "\r\n".join(row.replace(",", ";").replace(".", ",") for row in reversed(ROWS)),
        "score x y w h frame\n" + "\n".join(f"0.9 {f}.5 2 30 40 {f}" for f in (1, 4, 4, 5, 10)),
    ],
)
def test_files_as_users_save_them(sequence, tmp_path, text):
    clean = offers(sequence, tmp_path / "a.txt", "\n".join(ROWS))
    assert offers(sequence, tmp_path / "b.txt", text) == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,30,40,0.9", "line 1: expected frame"),
        ("0,-1,1,2,30,40,0.9", "from 1"),
        ("frame,id,x1,y1,x2,y2,score\n1,-1,1,2,30,40,0.9", "no column x"),
    ],
)
def test_another_format_is_refused(sequence, tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        offers(sequence, tmp_path / "d.txt", text)


def test_a_bad_frame_of_detections_is_skipped_and_named(sequence, tmp_path):
    (file := tmp_path / "d.txt").write_text("\n".join([*ROWS, "7,-1,1,2,-3,4,0.9"]))
    track = "track", sequence, "--box", box_text(LABELS[0]), "--detections", file
    done = ssi_tdt(*track)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 25)
    assert "skipped frame 7" in done.stderr
    assert "is an input" in ssi_tdt(*track, "--out", file).stderr


def test_eval_finds_each_sequences_own_file(tmp_path):
    for name in "ab":
        folder = write_sequence(tmp_path / name, length=40)
        rows = [
            [i + 1, -1, x - 5, y - 5, w + 10, h + 10, 1]
            for i, (x, y, w, h) in enumerate(clip("walk", 40)[1])
        ]
        np.savetxt(folder / "det.txt", rows, delimiter=",")
    plain, offered = (
        json.loads(ssi_tdt("eval", tmp_path, "--json", *more).stdout)["ssi-tdt"]["auc"]
        for more in ((), ("--detections", "det.txt"))
    )
    assert offered < plain - 0.02  # these boxes are too large, and are heeded
    assert (
        "each one's folder" in ssi_tdt("eval", tmp_path, "--detections", folder / "det.txt").stderr
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,10.5,20,30,40,0.9,2\n", "expected frame"),
        ("a,b,c,d,e,f,g\n1,-1,10,20,30,40,0.9\n", "no column frame"),
        ("1,-1,10,20,30,40,0.9,-1,-1,-1,7,8\n", "expected 10 columns"),
    ],
)
def test_a_file_of_another_form_is_refused(sequence, tmp_path, text, cause):
    (file := tmp_path / "det.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        Detected(open_recording(sequence), sequence, Detector(str(file)))
