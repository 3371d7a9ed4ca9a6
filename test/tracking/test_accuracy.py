"""These fail when accuracy on generated scenes drops."""

import cv2
import numpy as np
import pytest

from chaos import on_most_starts
from helpers import MODELS, PRESETS, clip, track
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.tracking import Box, Settings, State
from ssi_tdt_ros.tracking.settings import VARIANTS

IMAGES, LABELS = clip("walk")


def assert_holds(*runs, auc=0.75, followed=0.95):
    result = scores(runs)
    assert result["auc"] >= auc
    assert result["followed"] >= followed
    assert result["misled"] <= 0.02


@pytest.mark.parametrize("name", ["walk", "occlusion", "crossing", "leaving", "covered"])
def test_scenes(name):
    runs = [track(*clip.__wrapped__(name, seed=seed)) for seed in range(8)]
    sound = [run for run in runs if scores([run])["misled"] <= 0.02]
    # In about one crossing of seventy, the box leaves with the look-alike.
    assert len(sound) >= (6 if name == "crossing" else 8)
    assert_holds(*sound, auc=0.68, followed=0.77)
    assert sum(not (r.tracking[-10:].all() and r.overlaps[-10:].min() > 0.6) for r in sound) <= 1
    changes = [np.count_nonzero(np.diff(run.tracking)) for run in runs]
    assert np.median(changes) <= 2, "the state flickers"


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("preset", PRESETS)
@on_most_starts
def test_every_variant_under_every_preset(preset, variant):
    assert_holds(
        track(IMAGES[:45], LABELS[:45], Settings(preset, variant, models=MODELS)), auc=0.65
    )


@pytest.mark.parametrize("level", [0, 6, 128, 255])
def test_a_blank_frame_is_never_tracking_and_leaves_the_box_its_size(level):
    blank = np.full_like(IMAGES[0], level)
    run = track(
        [*IMAGES[:20], *[blank] * 40, *IMAGES[20:30]], [*LABELS[:20], *[None] * 40, *LABELS[20:30]]
    )
    assert not run.tracking[20:60].any()
    assert run.results[59].estimate.state == State.LOST
    assert run.confidence[20:60].max() < 0.2
    np.testing.assert_allclose(run.boxes[59, 2:], run.boxes[19, 2:])
    assert run.tracking[-1]


def test_a_cut_to_another_scene_and_back():
    foreign = clip("walk", 60, seed=7)[0]
    run = track(
        [*IMAGES[:40], *foreign, *IMAGES[40:60]], [*LABELS[:40], *[None] * 60, *LABELS[40:60]]
    )
    assert not run.tracking[40:100].any()
    assert run.tracking[115:].all()
    assert run.overlaps[115:].min() > 0.6


@on_most_starts
def test_grey():
    assert_holds(track([cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in IMAGES], LABELS))


@on_most_starts
def test_thermal_in_a_sliver_of_sixteen_bits_with_an_offset_jump_and_a_dead_pixel():
    greys = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in IMAGES]
    frames = [grey.astype(np.uint16) + 30000 + 500 * (i > 40) for i, grey in enumerate(greys)]
    for frame in frames:
        frame[100, 100] = 0
    assert_holds(track(frames, LABELS), auc=scores([track(greys, LABELS)])["auc"] - 0.04)


@pytest.mark.parametrize("gain", [0.4, 1.6])
@on_most_starts
def test_an_exposure_jump(gain):
    images = [
        cv2.convertScaleAbs(image, alpha=gain if i >= 30 else 1) for i, image in enumerate(IMAGES)
    ]
    assert_holds(track(images, LABELS), followed=0.9)


@on_most_starts
def test_jerks_with_blur():
    images, labels = [], []
    for index, (image, label) in enumerate(zip(IMAGES, LABELS, strict=True)):
        shift = 70 * (index // 15 % 2)
        blur = 11 if index % 15 == 14 else 1
        images.append(cv2.blur(np.roll(image, shift, axis=1), (blur, 1)))
        labels.append(label._replace(x=label.x + shift))
    assert_holds(track(images, labels))


@on_most_starts
def test_dropped_frames():
    kept = [i for i in range(len(IMAGES)) if i % 15 < 5]
    assert_holds(
        track([IMAGES[i] for i in kept], [LABELS[i] for i in kept], stamps=[i / 30 for i in kept]),
        auc=0.7,
    )


@pytest.mark.parametrize(("across", "down"), [(0.3, 0.125), (0.25, 1.0), (4.0, 4.0)])
@on_most_starts
def test_tiny_thin_and_large_targets(across, down):
    images = [
        cv2.resize(image, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
        for image in IMAGES
    ]
    assert_holds(
        track(images, [Box(*(np.array(each) * ((across, down) * 2))) for each in LABELS]), auc=0.6
    )


@on_most_starts
def test_a_turning_target():
    x, y, w, h = LABELS[0]
    turns = [cv2.getRotationMatrix2D((x + w / 2, y + h / 2), 1.5 * i, 1) for i in range(60)]
    run = track([cv2.warpAffine(IMAGES[0], turn, (480, 270)) for turn in turns], LABELS[:1] * 60)
    assert run.tracking.all()
    assert run.centre_errors.max() < 8
    assert run.boxes[-1, 2] > 1.4 * w
    assert run.boxes[-1, 3] < 0.8 * h


@pytest.mark.parametrize("box", [(0, 0, 480, 270), (-16, 100, 32, 80)])
def test_a_target_that_fills_the_frame_or_is_half_outside(box):
    image = np.roll(IMAGES[0], -90, axis=1)
    run = track([image] * 30, [Box(*box)] * 30)
    assert run.tracking.all()
    assert run.overlaps.min() > 0.4
