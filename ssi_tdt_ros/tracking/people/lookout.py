"""Embeds the people in the table of tracks, and says of each whether they look like the target."""

import math
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.people.person import Person, unit
from ssi_tdt_ros.tracking.people.sight import Networks, embedding_of, people_around, people_in
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp
from ssi_tdt_ros.tracking.tracks import MOST_KEPT, Observation, Recognition, Track, Tracks

LEGIBLE = 24, 56  # pixels of a person's height: not at all, and wholly
EDGE = 0.02  # of a box's side: so near the frame's, it is cut off
LEFT_BY_CUTS = 0.3, 0.7, 0.5  # of the legibility, without the head, the feet and a side
ANYONE = 0.3  # the cosine that some stranger has with anybody
LOOKS_IN_MEANS = 3, 12
TOUCHES = 0.1  # IoU
RETRY_AFTER = 1.0  # seconds


class Likeness(NamedTuple):
    """What the recognition is fitted on. Cosines are of a track's mean embedding, unless said."""

    bias: float = 1.0
    mean: float = 0.0  # the cosine with the target's mean
    lasting: float = 0.0  # the same of its mean over many looks
    view: float = 0.0  # with the nearest of its views
    newest: float = 0.0  # of this look alone, with the mean
    other: float = 0.0  # with the nearest of those who were seen beside it, over that of anyone
    rival: float = 0.0  # how much likelier someone else in this frame is
    single: float = 0.0  # one over the looks in the track's mean
    novice: float = 0.0  # one over the root of those in the target's
    obstructed: float = 0.0  # the share that another person's box covers
    illegible: float = 0.0  # it is small, or cut off by the frame
    score: float = 0.0  # the detector's


class Sighting(NamedTuple):
    pose: Pose  # as the detector gave it
    score: float
    track: Track


class Look(NamedTuple):
    """A sighting that was embedded."""

    pose: Pose
    track: Track
    embedding: Array
    likeness: Likeness
    chance: float  # that it is the target


def detections_in(
    picture: Picture, networks: Networks, around: Pose | None = None
) -> list[tuple[Pose, float]]:
    rows = people_around(around, picture, networks) if around else people_in(picture, networks)
    return [(Pose.of(Box(*row[:4])), row[4]) for row in rows[: MOST_KEPT - 4].tolist()]


def is_halved(pose: Pose, picture: Picture) -> bool:
    """By a side of the frame."""
    x, _, w, _ = pose.box
    return min(x, picture.size[0] - x - w) < EDGE * w


def legibility(pose: Pose, picture: Picture) -> float:
    """From 1, for a whole person of a fair size, to 0 where an embedding says little."""
    _, y, _, h = pose.box
    cuts = y < EDGE * h, y + h > picture.size[1] - EDGE * h, is_halved(pose, picture)
    return ramp(h, *LEGIBLE) * math.prod(compress(LEFT_BY_CUTS, cuts))


class Lookout:
    def __init__(
        self, person: Person, networks: Networks, weights: Mapping[str, float], p: Parameters
    ) -> None:
        self.person, self._networks, self._p = person, networks, p
        self._weights = np.array(Likeness(**weights))

    def sightings(
        self, picture: Picture, tracks: Tracks, around: Pose | None = None
    ) -> list[Sighting]:
        """Runs the detector, and enters its people in the table."""
        found = detections_in(picture, self._networks, around)
        entered = tracks.report([Observation(pose) for pose, _ in found])
        return [Sighting(*each, track) for each, track in zip(found, entered, strict=True)]

    def recognise(
        self, picture: Picture, seen: Sequence[Sighting], box: Pose | None, count: int
    ) -> list[Look]:
        """Embeds this many: those on the box, then who may be the target, then all by turns."""

        def urgency(each: Sighting) -> float:
            known, on_box = each.track.recognition, each.pose.overlap(box) if box else 0.0
            waited = RETRY_AFTER if known is None else min(known.age, RETRY_AFTER)
            promise = 0.0 if known is None else ramp(known.likeness, ANYONE, 2 * ANYONE)
            nearness = 1 / (1 + each.pose.sizes_from(box)) if box else 1.0
            is_new = known is None  # whoever comes near should be known before they touch
            need = 2 * promise + each.score * waited * (1 + 3 * is_new * nearness)
            return 10 * on_box * (on_box > TOUCHES) + need

        chosen = sorted(seen, key=urgency, reverse=True)[:count]
        embeddings = [self._embedded(each, picture) for each in chosen]
        return [
            self._weighed(*each, seen, picture) for each in zip(chosen, embeddings, strict=True)
        ]

    def _embedded(self, sighting: Sighting, picture: Picture) -> Array:
        """A track that has gone over to someone else starts its mean again."""
        embedding, track = embedding_of(sighting.pose, picture, self._networks), sighting.track
        means, looks, known = [embedding, embedding], 1, track.recognition
        if known is not None and known.embedding @ embedding > self._p.same_person_above:
            looks, olds = known.looks + 1, (known.embedding, known.lasting)
            means = [
                unit(old + (embedding - old) / min(looks, most))
                for old, most in zip(olds, LOOKS_IN_MEANS, strict=True)
            ]
        elif known is not None:
            track.belief = 0.0
        likeness = min(map(self.person.likeness, (means[0], embedding)))
        legible = legibility(sighting.pose, picture)
        track.recognition = Recognition(means[0], means[1], looks, likeness, legible)
        return embedding

    def _weighed(
        self, one: Sighting, embedding: Array, seen: Sequence[Sighting], picture: Picture
    ) -> Look:
        person, known = self.person, one.track.recognition
        assert known is not None
        others = [
            each for each in seen if each is not one and not each.pose.overlap(one.pose) > 0.3
        ]
        rivals = [each.track.recognition.likeness for each in others if each.track.recognition]
        likeness = Likeness(
            mean=person.likeness(known.embedding),
            lasting=person.likeness(known.lasting),
            view=person.nearest_view(known.embedding),
            newest=person.likeness(embedding),
            other=max(person.nearest_other(known.embedding) - ANYONE, 0.0),
            rival=max(max(rivals, default=0.0) - known.likeness + 0.1, 0.0),
            single=1 / known.looks,
            novice=1 / math.sqrt(1 + person.looks),
            obstructed=max(
                (each.score * _covered(one.pose, each.pose) for each in seen if each is not one),
                default=0.0,
            ),
            illegible=1 - known.legible,
            score=one.score,
        )
        known.log_odds = float(self._weights @ likeness)
        return Look(one.pose, one.track, embedding, likeness, known.chance)


def _covered(pose: Pose, by: Pose) -> float:
    iou, area = pose.overlap(by), pose.w * pose.h
    return iou * (area + by.w * by.h) / (1 + iou) / area
