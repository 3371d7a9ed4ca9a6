"""Targets that turn, grow and bend."""

import math

import cv2
import numpy as np
import pytest

from chaos import on_most_starts
from helpers import track
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste, with_noise
from ssi_tdt_ros.tracking import Box


def film(sprites_and_boxes, seed):
    scenery, rng, images, labels = backdrop(seed, 480, 360), np.random.default_rng(seed), [], []
    for sprite, box in sprites_and_boxes:
        image = scenery.copy()
        if box is not None:
            paste(image, sprite, box)
        images.append(with_noise(image, rng))
        labels.append(box)
    return images, labels


def around(x, y, w, h):
    return Box(x - w / 2, y - h / 2, w, h)


@pytest.mark.parametrize("degrees", [-10, 10])
@pytest.mark.parametrize("seed", range(3))
@on_most_starts
def test_a_turn_of_ten_degrees_a_frame(seed, degrees):
    rng = np.random.default_rng(seed)
    disc = cv2.resize(rng.integers(0, 256, (6, 6, 4), np.uint8), (80, 80), interpolation=2)
    disc[..., 3] = cv2.circle(np.zeros((80, 80), np.uint8), (40, 40), 39, 255, cv2.FILLED)
    turns = (cv2.getRotationMatrix2D((40, 40), degrees * max(i - 15, 0), 1) for i in range(70))
    run = track(
        *film(
            (
                (cv2.warpAffine(disc, turn, (80, 80)), around(120 + 2 * i, 180, 70, 70))
                for i, turn in enumerate(turns)
            ),
            seed,
        )
    )
    assert run.tracking.all()
    assert run.overlaps.min() > 0.6


@pytest.mark.parametrize("factor", [2, 0.5])
@pytest.mark.parametrize("seed", range(3))
@on_most_starts
def test_a_target_that_doubles_or_halves_in_half_a_second(seed, factor):
    heights = [120 * factor ** min(max((i - 20) / 15, 0), 1) for i in range(60)]
    boxes = [around(200 + i, 180, 0.4 * h, h) for i, h in enumerate(heights)]
    run = track(*film(((figure(seed), box) for box in boxes), seed))
    assert run.tracking.all()
    assert run.overlaps.min() > 0.6
    assert run.overlaps[-1] > 0.75


@pytest.mark.parametrize("factor", [2, 1.5, 0.65, 0.5])
@on_most_starts
def test_a_target_that_returns_at_another_size(factor):
    boxes = [around(100 + i, 180, 40, 100) for i in range(30)] + [None] * 90
    boxes += [around(300 + i / 2, 170, 40 * factor, 100 * factor) for i in range(90)]
    run = track(*film(((figure(0), box) for box in boxes), 0))
    assert not run.tracking[35:120].any()
    assert run.tracking[-1]
    assert run.overlaps[-1] > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_a_twin_far_behind_is_not_taken_for_a_target_that_has_just_gone(seed):
    boxes = [around(100 + i, 180, 40, 100) for i in range(45)] + [None] * 10
    boxes += [around(150, 180, 21, 52)] * 45
    run = track(*film(((figure(seed), box) for box in boxes), seed))
    assert run.tracking[:45].all()
    assert not run.tracking[50:].any()


@on_most_starts
def test_the_box_widens_with_a_target_that_spreads_its_arms():
    def spread(index):
        reach = 32 + 40 * min(max((index - 20) / 20, 0), 1)
        sprite = np.zeros((160, 160, 4), np.uint8)
        sprite[:, 48:112] = figure(0)
        for side in (-1, 1):
            for hip, swing in ((45, 25), (90, -25)):
                end = round(80 + side * reach), round(hip + swing * math.sin(index / 2))
                cv2.line(sprite, (80, hip), end, sprite[98, 50].tolist(), 14)
        return sprite, around(100 + 3 * index, 180, 120, 120), reach

    sprites, boxes, reaches = zip(*map(spread, range(80)), strict=True)
    images, _ = film(zip(sprites, boxes, strict=True), 0)
    labels = [around(100 + 3 * i, 180, 1.5 * (r + 7), 120) for i, r in enumerate(reaches)]
    run = track(images, labels)
    assert run.tracking.all()
    assert run.boxes[-20:, 2].mean() > 1.05 * run.boxes[0, 2]
