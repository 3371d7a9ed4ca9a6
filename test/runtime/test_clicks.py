import numpy as np
import pytest

from helpers import clip, iou, raw, stamp_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.session import Session
from ssi_tdt_ros.scenes.painting import figure, paste, with_noise
from ssi_tdt_ros.tracking import Box, Settings

GROUND = np.full((240, 480, 3), 120, np.uint8)


def walked(count):
    session, rng = Session(Settings(), 32_000_000), np.random.default_rng(0)
    for index in range(count):
        paste(image := GROUND.copy(), figure(0), box := Box(40 + 6 * index, 80, 32, 80))
        session.process(raw(with_noise(image, rng), stamp=stamp_of(index)), 0, 0)
    return session, box


def test_a_late_click_starts_on_what_its_picture_showed():
    session, box = walked(16)
    session.start_at(68, 110, stamp_of(2))
    while session.is_behind:
        session.catch_up()
    estimate = session.answer().selected.estimate
    assert estimate.is_tracking
    assert iou(estimate.box, box) > 0.3


def test_a_stray_click_on_bare_ground_leaves_the_track():
    session, box = walked(3)
    number = session.start(box)
    with pytest.raises(InputError, match="nothing stands out"):
        session.start_at(300, 200)
    assert session.selected == number


def test_a_click_on_a_target_in_clutter_starts_on_it():
    for seed in range(6):
        (image,), (box,) = clip("walk", 1, seed)
        (session := Session(Settings(), 0)).process(raw(image), 0, 0)
        session.start_at(box.x + box.w / 2, box.y + box.h / 2)
        assert iou(session.answer().selected.estimate.box, box) > 0.2
