import cv2
import pytest

from helpers import clip, compressed, iou, raw, stamp_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime import session as session_module
from ssi_tdt_ros.runtime.health import Health
from ssi_tdt_ros.runtime.session import MAX_CATCH_UP_FRAMES, Session
from ssi_tdt_ros.tracking import Settings, State

IMAGES, LABELS = clip("walk")


def feed(session, indices, stamp=stamp_of):
    return [session.process(raw(IMAGES[i], stamp=stamp(i)), stamp_of(i), 30) for i in indices]


def test_idle_decodes_nothing(monkeypatch):
    message = compressed(IMAGES[0], ".jpg")
    monkeypatch.delattr(cv2, "imdecode")
    answer = Session(Settings(), 10**8).process(message, 0, 30)
    assert (answer.estimate, answer.size) == (None, (480, 270))


def test_history_is_bounded_in_bytes():
    session = Session(Settings(), 4 * IMAGES[0].nbytes)
    feed(session, range(10))
    with pytest.raises(InputError, match=r"too old: the history spans 0\.100 s"):
        session.start(LABELS[5], stamp=stamp_of(5))
    assert session.start(LABELS[6], stamp=stamp_of(6)) == 1


def test_catch_up_is_bounded(monkeypatch):
    session, decoded, decode = Session(Settings(), 10**8), [], session_module.decode_image
    feed(session, range(80))
    monkeypatch.setattr(session_module, "decode_image", lambda m: decoded.append(m) or decode(m))
    session.start(LABELS[0], stamp=stamp_of(0))
    assert len(decoded) == 1 + MAX_CATCH_UP_FRAMES
    assert iou(session.answer().estimate.box, LABELS[79]) > 0.6


def test_an_image_of_its_own_is_searched_for():
    session = Session(Settings(), 0)
    session.start(LABELS[0], stamp=5, image=compressed(IMAGES[0]))
    answers = feed(session, range(30, 60))
    assert not answers[0].is_tracking
    assert answers[-1].is_tracking
    assert iou(answers[-1].estimate.box, LABELS[59]) > 0.5


@pytest.mark.parametrize("stamp", [lambda i: 0, lambda i: 7, lambda i: stamp_of(i % 10)])
def test_stamps_that_are_zero_stuck_or_looping(stamp):
    session = Session(Settings(), 10**8)
    feed(session, [0], stamp)
    session.start(LABELS[0])
    assert all(answer.is_tracking for answer in feed(session, range(1, 30), stamp))


def test_silence_says_lost_once_and_then_ends_the_track():
    session = Session(Settings(), 0)
    feed(session, [0])
    session.start(LABELS[0])
    answers = [session.wait(0.1, 1.0, 3.0) for _ in range(30)]
    assert [answer.estimate.state for answer in answers if answer] == [State.LOST]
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
