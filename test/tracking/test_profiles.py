"""Remembering a person, and finding them again."""

import json
import stat
from pathlib import Path

import pytest

from helpers import iou
from people import BLUE, GREEN, RED, box_at, following_red, person_tracker, scene, show
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking import Reason, State, Tracker


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    """Read it, never change it."""
    return following_red(profiles=tmp_path_factory.mktemp("home") / "new").remember("Zoë B")


def recalling(profile, **settings):
    tracker = person_tracker(profiles=profile.parent, **settings)
    estimate = tracker.recall(" ZOE\u0308 b")
    assert (estimate.state, estimate.reason) == (State.LOST, Reason.NOT_FOUND)
    return tracker


def test_a_new_tracker_finds_them_and_nobody_else(profile):
    tracker = recalling(profile)
    assert {each.state for each in show(tracker, 45, (GREEN, 40), (BLUE, 200))} == {State.LOST}
    found = show(tracker, 40, (GREEN, 85), (RED, 260, 5))
    assert all(each.is_tracking for each in found[20:])
    assert iou(found[-1].box, box_at(299)) > 0.7


def test_with_confirm_they_are_offered_first(profile):
    tracker = recalling(profile, resume="confirm")
    offer = show(tracker, 40, (RED, 100))[-1]
    assert (offer.state, offer.reason) == (State.LOST, Reason.OFFERED)
    assert iou(offer.box, box_at(139)) > 0.7
    assert tracker.confirm().is_tracking


def test_a_correction_ends_the_search(profile):
    tracker = recalling(profile)
    with pytest.raises(InputError, match="no frame"):
        tracker.correct(box_at(100))
    tracker.update(scene((RED, 2)))
    assert tracker.correct(box_at(2)).is_tracking


def test_a_profile_is_its_owners_and_holds_only_embeddings(profile):
    assert [stat.S_IMODE(each.stat().st_mode) for each in (profile, profile.parent)] == [
        0o600,
        0o700,
    ]
    assert list(profile.parent.iterdir()) == [profile]
    assert {*json.loads(profile.read_text())} == {
        "format",
        "version",
        "embedder",
        "looks",
        "mean",
        "views",
    }


def test_version_1_opens(tmp_path):
    red = [0.0, 0.0, 1.0] + [0.0] * 253
    embedder = "08e24c2f1dd976ff8e1f667b93db2950ac8db8da09e163e1ca6463b82d1dbc42"
    content = {"format": "ssi_tdt_ros profile", "version": 1, "embedder": embedder, "looks": 9}
    (file := tmp_path / "zoë b.json").write_text(
        json.dumps(content | {"mean": red, "views": [red]})
    )
    assert show(recalling(file), 30, (RED, 100))[-1].is_tracking


@pytest.mark.parametrize(
    "name", ["", "..", "../x", "/tmp/x", "a/b", "a\\b", ".x", "a\0", "a\nb", "x" * 49]
)
def test_a_name_cannot_leave_its_folder(tmp_path, name):
    tracker = person_tracker(profiles=tmp_path / "profiles")
    tracker.init(scene((RED, 40)), box_at(40))
    for action in (tracker.remember, tracker.recall):
        with pytest.raises(InputError, match="will not do"):
            action(name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "format version 2"),
        ({"embedder": "0"}, "another network"),
        ({"format": None}, "not a profile"),
        ({"views": []}, "embeddings"),
        ({"views": [[1.0]]}, "embeddings"),
        ({"mean": [0.0] * 256}, "unit length"),
        ({"mean": [float("nan")] * 256}, "embeddings"),
        ({"looks": float("inf")}, "cannot be read"),
        (b"\x80\x04\x95 a pickle", "cannot be read"),
        (b"[" * 100_000, "cannot be read"),
        (b" " * 1_000_001, "limit of 1 MB"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_bad_profile_is_named_and_the_track_goes_on(profile, tmp_path, change, cause):
    if isinstance(change, dict):
        change = json.dumps(json.loads(profile.read_text()) | change).encode()
    (tmp_path / "bad.json").write_bytes(change)
    tracker = person_tracker(profiles=tmp_path)
    tracker.init(scene((RED, 40)), box_at(40))
    with pytest.raises(InputError, match=rf"bad\.json.*{cause}"):
        tracker.recall("bad")
    assert tracker.update(scene((RED, 41))).is_tracking


def test_what_cannot_be_remembered_or_recalled_says_why(profile):
    tracker = person_tracker(profiles=profile.parent)
    with pytest.raises(InputError, match=r"nobody is remembered as 'al'.*has zoë b"):
        tracker.recall("al")
    for box, cause in (((200, 20, 60, 40), "nobody to remember"), (box_at(40), "clearly enough")):
        tracker.init(scene((RED, 40)), box)
        with pytest.raises(InputError, match=cause):
            tracker.remember("al")
    with pytest.raises(InputError, match="need the preset person"):
        Tracker().recall("al")


def test_a_write_that_fails_leaves_the_old_profile(tmp_path, monkeypatch):
    tracker = following_red(profiles=tmp_path)
    (file := tmp_path / "al.json").write_text("old")

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(InputError, match="No space left"):
        tracker.remember("al")
    assert (list(Path(tmp_path).iterdir()), file.read_text()) == ([file], "old")
