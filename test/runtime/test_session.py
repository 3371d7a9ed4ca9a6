import cv2
import pytest

from helpers import clip, compressed, iou, raw, stamp_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime import history
from ssi_tdt_ros.runtime.health import Camera, Health
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.runtime.session import Session
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste
from ssi_tdt_ros.tracking import Box, Settings, State
from ssi_tdt_ros.tracking.pipeline import Pipeline
from ssi_tdt_ros.tracking.tracker import CATCH_UP_FRAMES

IMAGES, LABELS = clip("walk")


def feed(session, indices, stamp=stamp_of):
    return [session.process(raw(IMAGES[i], stamp=stamp(i)), stamp_of(i), 30) for i in indices]


def test_idle_decodes_nothing(monkeypatch):
    message = compressed(IMAGES[0], ".jpg")
    monkeypatch.delattr(cv2, "imdecode")
    answer = Session(Settings(), 10**8).process(message, 0, 30)
    assert (answer.selected, answer.size) == (None, (480, 270))


def test_history_is_bounded_in_bytes():
    session = Session(Settings(), 3 * IMAGES[0].nbytes)
    feed(session, range(10))
    with pytest.raises(InputError, match=r"too old: .* the history spans 0\.100 s"):
        session.start(LABELS[5], stamp=stamp_of(5))
    assert session.start(LABELS[6], stamp=stamp_of(6)) == 1


@pytest.mark.parametrize("how", ["start", "correct"])
def test_a_late_box_is_caught_up_in_steps_through_every_frame(monkeypatch, how):
    session, decoded, decode = Session(Settings(), 10**8), [], history.pixels_of
    feed(session, [0])
    session.start((380, 30, 40, 90), "mine")
    feed(session, range(1, 70))
    monkeypatch.setattr(history, "pixels_of", lambda m: decoded.append(m) or decode(m))
    track_id = getattr(session, how)(LABELS[2], stamp=stamp_of(2))
    assert len(decoded) == 1 + CATCH_UP_FRAMES
    answers = feed(session, range(70, 90))
    assert all(
        iou(a.selected.estimate.box, LABELS[70 + i]) > 0.6
        for i, a in enumerate(answers)
        if a.selected.is_tracking
    )
    assert (answers[0].selected.is_tracking, answers[-1].selected.is_tracking) == (False, True)
    assert (track_id, answers[-1].selected.label) == ((2, "") if how == "start" else (1, "mine"))


@pytest.mark.parametrize("zoom", [4, 8])
def test_the_default_history_reaches_a_second_back_on_large_raw_frames(zoom):
    session = Session(Settings(), TrackerOptions().history_megabytes * 10**6)
    for index in range(36):
        large = cv2.resize(IMAGES[index], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
        if index == 32:
            session.start([zoom * side for side in LABELS[1]], stamp=stamp_of(1))
        answer = session.process(raw(large, stamp=stamp_of(index)), 0, 30)
    assert answer.selected.is_tracking
    assert iou(answer.selected.estimate.box, [zoom * side for side in LABELS[35]]) > 0.7


def test_an_image_of_its_own_is_searched_for():
    session = Session(Settings(), 0)
    session.start(LABELS[0], stamp=5, image=compressed(IMAGES[0]))
    answers = feed(session, range(30, 60))
    assert not answers[0].selected.is_tracking
    assert answers[-1].selected.is_tracking
    assert iou(answers[-1].selected.estimate.box, LABELS[59]) > 0.5


@pytest.mark.parametrize("stamp", [lambda i: 0, lambda i: 7, lambda i: stamp_of(i % 10)])
def test_stamps_that_are_zero_stuck_or_looping(stamp):
    session = Session(Settings(), 10**8)
    feed(session, [0], stamp)
    session.start(LABELS[0])
    assert all(answer.selected.is_tracking for answer in feed(session, range(1, 30), stamp))


def test_silence_says_lost_once_and_then_ends_the_track():
    session = Session(Settings(), 0)
    feed(session, [0])
    session.start(LABELS[0])
    answers = [session.wait(0.1, 1.0, 3.0) for _ in range(30)]
    assert [answer.selected.estimate.state for answer in answers if answer] == [State.LOST]
    assert session.state_name == "LOST"
    for _ in range(20):
        session.wait(0.1, 1.0, 3.0)
    assert session.state_name == "IDLE"


def test_dropped_frames_are_counted_from_the_stamps():
    health = Health(0.0)
    for index in (0, 1, 2, 3, 6, 7, 9):
        health.frame(stamp_of(index), index / 30, index / 30, stamp_of(index) + 5_000_000)
    values = health.values(0.3)
    assert (values["dropped_frames"], values["latency_ms"], values["rate_hz"]) == (
        "3",
        "5.00",
        "20.0",
    )


def test_a_steady_loss_shows_against_camera_info_and_gets_its_remedy():
    health = Health(0.0)
    for index in range(91):
        health.camera_info(stamp_of(index))
        if index % 15 == 0:
            health.frame(stamp_of(index), index / 30, index / 30 + 0.004, 0)
    assert health.values(3.0)["dropped_frames"] == "84"
    assert "rmem_max" in health.summary(3.0, Camera("image", True), 1, "IDLE", False)[1]


@pytest.mark.parametrize("seed", range(3))
def test_two_targets_never_settle_on_one_person(seed):
    """One of two twins is gone after they have met."""
    scenery, session, both = backdrop(seed, 480, 270), Session(Settings(), 0), []
    for index in range(150):
        image, boxes = (
            scenery.copy(),
            [Box(100 + 2 * index, 90, 36, 90), Box(340 - 2 * index, 90, 36, 90)],
        )
        for box in boxes[: 2 if index < 60 else 1]:
            paste(image, figure(seed), box)
        targets = session.process(raw(image, stamp=stamp_of(index)), 0, 30).targets
        both.append([each.estimate.box for each in targets if each.is_tracking])
        for box in boxes * (index == 0):
            session.add(box)
    assert len(both[30]) == 2
    assert all(len(held) < 2 or iou(*held) < 0.6 for held in both)
    assert len(both[-1]) == 1


def test_a_tracker_that_fails_once_searches_and_finds_its_target_again(monkeypatch):
    complaints = []
    session = Session(Settings(), 10**8, complaints.append)
    feed(session, [0])
    session.start(LABELS[0])
    feed(session, range(1, 10))
    with monkeypatch.context() as patch:
        patch.setattr(Pipeline, "_learn", lambda *_: 1 / 0)
        assert feed(session, [10])[0].selected.estimate.state == State.LOST
    states = [each.selected.estimate.state for each in feed(session, range(11, 30))]
    assert (states[0], states[-1]) == (State.UNCERTAIN, State.TRACKING)
    assert ["ZeroDivisionError" in each for each in complaints] == [True]
