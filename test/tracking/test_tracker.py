import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import MODELS, PRESETS, clip, iou, track
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking import Settings, State, Tracker

IMAGES, LABELS = clip("walk", 25)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_same_frames_give_the_same_boxes(preset):
    first = track(IMAGES, LABELS, Settings(preset, models=MODELS))
    again = track(
        IMAGES, LABELS, Settings(preset, models=MODELS), stamps=[100 + i / 30 for i in range(25)]
    )
    np.testing.assert_array_equal(first.boxes, again.boxes)


def test_a_caller_may_reuse_its_buffer():
    buffer, tracker = IMAGES[0].copy(), Tracker()
    tracker.init(buffer, LABELS[0])
    for image in IMAGES[1:]:
        buffer[:] = image
        estimate = tracker.update(buffer)
    assert estimate == track(IMAGES, LABELS).results[-1].estimate


@pytest.mark.parametrize("late", [0, 4])
def test_a_caller_may_draw_on_its_arrays_before_a_correction(late):
    def estimates(scribbles):
        tracker, handed = Tracker(), []

        def lent(array):
            handed.append(array.copy())
            return handed[-1]

        depth = np.full((135, 240), 3.0, np.float32)
        tracker.init(lent(IMAGES[0]), LABELS[0], 0.0, lent(depth))
        for index, image in enumerate(IMAGES[1:], 1):
            yield tracker.update(lent(image), index / 30, lent(depth))
            for each in handed * scribbles:
                each[...] = 7
            if index % 8 == 0:
                box, own = LABELS[index - late], lent(IMAGES[index - late]) if late else None
                yield tracker.correct(box._replace(x=box.x + 30), (index - late) / 30, own)

    assert list(estimates(scribbles=True)) == list(estimates(scribbles=False))


def test_a_box_partly_outside_is_clipped():
    assert Tracker().init(IMAGES[0], (-10, 250, 50, 50)).box == (0, 250, 40, 20)


def test_bad_input_is_refused_and_the_track_goes_on():
    tracker = Tracker()
    with pytest.raises(InputError, match="call init or recall first"):
        tracker.update(IMAGES[0])
    tracker.init(IMAGES[0], LABELS[0])
    for call, cause in (
        (lambda: tracker.init(IMAGES[0], (700, 10, 40, 40)), "lies outside the 480×270 image"),
        (lambda: tracker.init(IMAGES[0], (1, 2, 3)), "four numbers"),
        (lambda: tracker.update(None), "NumPy array"),
        (lambda: tracker.update(IMAGES[0] / 255), "float64"),
        (lambda: tracker.update(IMAGES[0][:0]), "empty"),
        (lambda: tracker.update(IMAGES[0], float("nan")), "not finite"),
        (lambda: tracker.update(IMAGES[0], "0.1"), "number of seconds; got str"),
        (lambda: tracker.update(IMAGES[0], 10**400), "number of seconds"),
        (lambda: tracker.init(IMAGES[0], LABELS[0], np.ones((9, 9))), "seconds; got ndarray"),
        (lambda: tracker.correct(LABELS[0], (1, 2)), "seconds; got tuple"),
        (lambda: tracker.offer([], object()), "seconds; got object"),
        (lambda: tracker.offer([[10**400] * 5]), "five numbers"),
        (lambda: tracker.correct(None), "four numbers"),
        (lambda: tracker.correct([10**400] * 4), "four numbers"),
        (lambda: tracker.update(IMAGES[0], depth=[[1.0]]), "depth is a NumPy array"),
        (lambda: Tracker("paper"), "got str"),
    ):
        with pytest.raises(InputError, match=cause):
            call()
    assert iou(tracker.update(IMAGES[1]).box, LABELS[1]) > 0.8


@pytest.mark.parametrize("first_after", [1, 15])
def test_after_a_long_pause_the_target_is_confirmed_first(first_after):
    run = track(IMAGES, LABELS, stamps=[i / 30 + 5 * (i >= first_after) for i in range(25)])
    assert run.results[first_after].estimate.state != State.TRACKING
    assert run.tracking[first_after + 5 :].all()


@pytest.mark.parametrize("change", [{"preset": "x"}, {"seed": -1}, {"seed": 1.5}, {"variant": 3}])
def test_settings_validate_themselves(change):
    with pytest.raises(InputError, match=next(iter(change))):
        Settings(**change)


frames = st.tuples(st.integers(1, 70), st.integers(1, 70), st.sampled_from([(), (3,)]),
                   st.sampled_from(["u1", "u2"]), st.sampled_from([1, 3, 256]))  # fmt: skip


@settings(max_examples=60)
@given(
    st.sampled_from(["default", "paper", "person" if MODELS else "default"]),
    frames,
    st.lists(frames, min_size=1, max_size=3),
    st.integers(4, 90),
    st.integers(4, 90),
)
def test_any_frames_give_a_finite_estimate(preset, first, later, width, height):
    rng = np.random.default_rng(0)

    def image(rows, columns, channels, dtype, levels):
        return rng.integers(0, levels, (rows, columns, *channels)).astype(dtype)

    tracker = Tracker(Settings(preset, models=MODELS))
    start = image(first[0] + 4, first[1] + 4, *first[2:])
    tracker.init(start, (0, 0, width, height))
    for frame in [start] * 8 + [image(*each) for each in later] * 3:
        estimate = tracker.update(frame)
        assert np.isfinite(estimate.box).all()
        assert min(estimate.box[2:]) > 0
        assert 0 <= estimate.confidence <= 1


def test_importing_the_library_changes_nothing_global():
    code = """import os, sys, cv2
cv2.setNumThreads(3); before = dict(os.environ)
import ssi_tdt_ros.tracking
assert cv2.getNumThreads() == 3 and dict(os.environ) == before and "rclpy" not in sys.modules"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def plain(name):
    image = np.zeros((240, 320, 3), np.uint8)
    if name == "gradient":
        image[:] = np.linspace(100, 200, 240)[:, None, None]
    image[100, 100] += np.uint8(name == "dot") * 255
    return image


@pytest.mark.parametrize("name", ["black", "gradient", "dot"])
def test_a_box_on_a_plain_area_starts_and_takes_corrections(name):
    rng, image = np.random.default_rng(0), plain(name)
    for box in np.c_[rng.integers(0, 100, (30, 2)), rng.integers(20, 120, (30, 2))]:
        tracker = Tracker()
        tracker.init(image, box)
        tracker.update(image)
        tracker.correct(box + 9)
        assert np.isfinite(tracker.update(image).box).all()
