"""What the identity is fitted on. A lesson is a kind of episode, its footage and a seed."""

from dataclasses import replace

import episodes
from common import cv2, np
from episodes import Episode

from ssi_tdt_ros.evaluation.labels.truth import HIDDEN_BELOW
from ssi_tdt_ros.evaluation.makers import seeded
from ssi_tdt_ros.evaluation.scores import Run, overlap
from ssi_tdt_ros.harness.closed_loop import closed_loop
from ssi_tdt_ros.scenes import walkers
from ssi_tdt_ros.scenes.clips import CLIPS
from ssi_tdt_ros.scenes.covers import SIDES
from ssi_tdt_ros.scenes.detector import detect
from ssi_tdt_ros.scenes.painting import backdrop, figure, paste, with_noise
from ssi_tdt_ros.scenes.world import MOUNTS, World
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.pose import Pose

FIRST_SEED = 1000  # the tests and the figures use the scenes below it
SAME_DEPTH = 0.25  # metres
HELD_OUT_CROWD = "ETH-Sunnyday"


def is_held_out(index, sequence):
    """Every fourth sequence by name, and one crowd."""
    return sequence.name.startswith(HELD_OUT_CROWD) if sequence.person else index % 4 == 3


def excerpt(episode, rng, length, among=None):
    """From a frame in which the target is clear: forwards or backwards, perhaps thinned."""
    every = rng.choice((1, 1, 2, 3)) if episode.step < 0.1 else 1
    starts = episode.clear[episode.boxes[episode.clear, 2:].min(axis=1) > 6]
    starts = starts if among is None else np.intersect1d(starts, among)
    if among is not None and not len(starts):
        return episode[:0]
    start = rng.choice(starts) if len(starts) else 0
    way = 1 if rng.random() * len(episode.boxes) > start else -1
    return episodes.thinned(episode[start::way], every)[:length]


def while_labelled(episode):
    """A crowd's labels may begin or end on someone in plain view, who is then not really absent."""
    x, _, w, _ = episode.boxes.T
    is_inside = (x > 0) & (x + w < episode.pictures[0].size[0]) if len(x) else x
    ends = np.flatnonzero(np.logical_and(is_inside[:-1], np.isnan(x[1:])))
    return episode[: ends[0] + 1] if len(ends) else episode


def of_sequence(sequence, other, rng, box_model):
    video = episodes.whole(sequence)
    yield "excerpt", excerpt(video, rng, 120)
    side = [*SIDES, None, None][rng.integers(6)]
    yield "cover", episodes.covered(video, other, rng.uniform(1, 6), side)
    if rng.random() < 0.5:
        yield "rolled", _rolled(video, rng)
        yield "thinned", episodes.thinned(video, 4)[:100]
        yield (
            "cut",
            episodes.with_cut(excerpt(video, rng, 120), other, rng.integers(20, 60), 2, 15)[0],
        )
        return
    gains = np.exp(rng.uniform(-1, 0.4) + rng.uniform(-0.3, 0.3) * np.array([-1, 0, 1]))
    begins, lasts = rng.uniform((0.3, 0.1), 1)
    yield "light", episodes.relit(excerpt(video, rng, 50), gains, begins, lasts)
    if box_model:
        yield "box model", replace(excerpt(video, rng, 150), settings=Settings(box_model=box_model))


def of_crowd(sequence, rng, box_model):
    video, clear = episodes.video_of(sequence), episodes.unobstructed(sequence)

    def part(length):
        return while_labelled(excerpt(video, rng, length, clear))

    for _ in range(2):
        yield "crowd excerpt", part(160)
    yield "splice", _spliced(video, clear, rng)
    seen = episodes.detected(sequence, rng.choice((10, 10, 2)), rng.choice((0, 0, 0.5)))
    yield "detections", seen[:330]
    if spliced := episodes.with_return(sequence):
        yield "return", spliced[0]
    if box_model and rng.random() < 0.5:
        yield "box model", replace(part(120), settings=Settings(box_model=box_model))


def of_person(sequence, rng, settings, is_held_out):
    """For the person preset. A sequence of anything else has nothing to teach it."""
    if not sequence.person:
        tracker, start = seeded(settings, 0), episodes.start_of(sequence, 2)
        tracker.init(start.pictures[0], start.boxes[0])
        if not tracker.knows_person:
            return
    video = episodes.whole(sequence)
    yield "crowds" if sequence.person else "sequences", video
    if sequence.person and not is_held_out:
        yield from (each for each in of_crowd(sequence, rng, "") if each[0] != "detections")
    elif not is_held_out:
        yield "excerpt", excerpt(video, rng, 150)
        yield "thinned", episodes.thinned(video, 4)[:100]
    if not is_held_out and rng.random() < 0.3:
        yield "unseen", video[:150]


def painted(seed):
    rng = np.random.default_rng(seed)
    name = rng.choice(["occlusion", "crossing", "crossing", "leaving", "covered"])
    images, labels, others = zip(*CLIPS[name].people(seed), strict=True)
    clip = Episode.of(images, labels)
    if rng.random() < 0.5:
        rows = [
            None if n % 3 else detect(each, rng)
            for n, each in enumerate(zip(labels, others, strict=True))
        ]
        clip = replace(clip, detections=rows, late=3)
    yield "clip", clip
    yield from (("swap", _swapped(seed, rng, kind)) for kind in range(3))
    yield from stories(seed, rng)


def stories(seed, rng):
    for story in walkers.STORIES:
        images, depths, labels = zip(*story(seed).shots(), strict=True)
        if story is walkers.strolls:
            yield (
                ("poster", _poster(images, labels, rng))
                if seed % 2
                else ("bad depth", _bad_depth(images, depths, labels, rng))
            )
        else:
            yield (
                story.__name__,
                Episode.of(
                    images,
                    labels,
                    depths=depths if rng.random() < 0.4 or story is walkers.is_crossed else None,
                ),
            )


def _spliced(video, clear, rng):
    """From one frame to the next the target is elsewhere, and someone else may have their place."""
    second, starts = round(1 / video.step), np.intersect1d(video.clear, clear)
    first = (rng.choice(starts) if len(starts) else len(video.boxes)) + np.arange(second)
    if first[-1] >= len(video.boxes) or not video.truth.present[first].all():
        return video[:0]
    rows = np.arange(len(video.boxes) - 2 * second)
    away = rows[~(overlap(video.boxes[rows], video.boxes[first[-1:]]) > 0)]
    return video[np.r_[first, rng.choice(away) + np.arange(2 * second)]] if len(away) else video[:0]


def _swapped(seed, rng, kind):
    """The target vanishes. A stranger comes on its path, its twin far behind, or itself later."""
    at, height, speed = rng.integers(25, 45), rng.uniform(70, 120), rng.uniform(0.3, 2.5)
    gap = rng.integers(*((0, 12), (3, 15), (50, 70))[kind])
    growth = rng.uniform(*((0.9, 1.1), (0.4, 0.58), (0.55, 1.8))[kind])
    scenery, images, labels = backdrop(seed, 480, 270), [], []
    for index in range(at + gap + 50):
        h, image = height * (growth if index >= at else 1), scenery.copy()
        box = Box(70 + speed * index - 0.2 * h, 135 - h / 2, 0.4 * h, h)
        if index not in range(at, at + gap):
            paste(image, figure(seed + 500 * (index >= at and not kind)), box)
        images.append(with_noise(image, rng))
        labels.append(box if index < at or (kind == 2 and index >= at + gap) else None)
    return Episode.of(images, labels)


def _rolled(video, rng):
    """The camera rolls and zooms about a target that stands."""
    image, pose = video.pictures[0].pixels.array, Pose.of(Box(*video.boxes[0]))
    degrees, growth, images, labels = rng.uniform(-2.5, 2.5), rng.uniform(-0.006, 0.008), [], []
    for index in range(50):
        turn = cv2.getRotationMatrix2D(pose[:2], degrees * index, np.exp(growth * index))
        images.append(cv2.warpAffine(image, turn, image.shape[1::-1]))
        labels.append(pose.reshaped(growth * index, 0, -np.radians(degrees * index)).box)
    return Episode.of(images, labels)


def _poster(images, labels, rng):
    """The picture stays as it was, and only the detector sees the target walk off."""
    labels = [labels[0]._replace(x=labels[0].x + 4 * max(n - 30, 0)) for n in range(100)]
    rows = [None if n % 3 else detect([each], rng) for n, each in enumerate(labels)]
    return replace(Episode.of([images[0]] * 100, labels), detections=rows, late=3)


def _bad_depth(images, depths, labels, rng):
    """For a while the target's readings are the wall's, too far, too near or missing."""
    begins, wrong = rng.integers(20, 60), rng.choice((walkers.WALL, 5.0, 1.2, np.nan))
    for depth in depths[begins : begins + rng.integers(10, 70)]:
        depth[depth < walkers.WALL] = wrong
    return Episode.of(images, labels, depths=depths)


class Drive:
    """The closed loop as an episode, whose labels are known once it has run."""

    def __init__(self, seed):
        self._with_depth = seed % 2 == 1
        mount = MOUNTS[seed % len(MOUNTS)] if seed % 10 == 3 else None
        passers_by = 2 * (not self._with_depth or seed % 10 == 5)
        self._world = World(seed, False, passers_by, self._with_depth and not mount, mount)

    def run(self, parts, start=0):
        views, view = [], self._world.view

        def noted():
            views.append(view())
            return views[-1]

        self._world.view = noted
        closed_loop(self._world, self._with_depth, parts)
        episode = Episode.of([], [each.target for each in views])
        return Run([], replace(episode, hidden=np.array(list(map(_is_hidden, views)))).truth)


def _is_hidden(view):
    x, y, w, h = (round(max(each, 0)) for each in view.target)
    shown = np.abs(view.depth[y : y + h, x : x + w] / 1000 - view.target_depth) < SAME_DEPTH
    return shown.sum() < HIDDEN_BELOW * w * h
