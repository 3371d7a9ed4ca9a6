"""Labelled episodes, cut and spliced from real footage, and how a tracker is run over one."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, islice

from common import cv2, np

from ssi_tdt_ros.evaluation.crowds import START_VISIBLE, read_crowd
from ssi_tdt_ros.evaluation.labels.truth import Truth
from ssi_tdt_ros.evaluation.running import track_frames
from ssi_tdt_ros.evaluation.scores import Run
from ssi_tdt_ros.evaluation.trials import SHIFTS
from ssi_tdt_ros.recordings.frames import Frame, Offer
from ssi_tdt_ros.scenes.covers import faded, slid_over
from ssi_tdt_ros.tracking import Box, Settings, Tracker
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.history import History
from ssi_tdt_ros.tracking.paper import parameters_of
from ssi_tdt_ros.tracking.parts import Parts, unwatched

ABSENT = np.full(4, np.nan)
WARM_AND_DIM = 0.35, 0.5, 0.65  # of blue, green and red


@dataclass(frozen=True)
class Episode:
    pictures: Iterable[Picture]
    boxes: np.ndarray  # NaN where the target is absent
    hidden: np.ndarray
    step: float  # seconds
    detections: list | None = None  # for each frame, rows or None
    late: int = 0  # frames, of the detections
    is_corrected: bool = False  # by the label, once a second
    settings: Settings = field(default_factory=Settings)

    @classmethod
    def of(cls, images, labels, step=1 / 30, depths=None):
        pictures = map(Picture.of, images) if depths is None else map(Picture.of, images, depths)
        boxes = np.array([ABSENT if each is None else each for each in labels], float)
        return cls(pictures, boxes, np.zeros(len(boxes), bool), step)

    def __getitem__(self, rows):
        rows = np.arange(len(self.boxes))[rows]
        return replace(
            self,
            pictures=[self.pictures[row] for row in rows],
            boxes=self.boxes[rows],
            hidden=self.hidden[rows],
            detections=self.detections and [self.detections[row] for row in rows],
        )

    @property
    def truth(self):
        return Truth(self.boxes, np.ones(len(self.boxes), bool), self.hidden)

    @property
    def clear(self):
        """The rows in which the target is neither hidden nor cut by a side of the frame."""
        x, _, w, _ = self.boxes.T
        return np.flatnonzero(self.truth.present & (x > 0) & (x + w < self.pictures[0].size[0]))

    def frames(self):
        for row, picture in enumerate(self.pictures):
            frame, seen = Frame.of(row, row * self.step, picture), row - self.late
            if self.detections and seen >= 0 and self.detections[seen] is not None:
                frame.offers.append(Offer(round(seen * self.step * 1e9), self.detections[seen]))
            yield frame

    def run(self, parts=None, start=0, settings=None):
        settings = settings or self.settings
        parts = replace(parts or Parts(parameters_of(settings)), on_note=unwatched)
        tracker, results = Tracker(settings, parts=parts, history=History(0)), []
        first, second = self.boxes[0] + [*SHIFTS[start], 0, 0], round(1 / self.step)
        for frame, _, result in track_frames(tracker, self.frames(), first):
            results.append(result)
            is_due = self.is_corrected and frame.index and not frame.index % second
            if is_due and self.truth.boxes[frame.index, 2] > 0:
                tracker.correct(self.boxes[frame.index])
        return Run(results, self.truth)


@lru_cache(maxsize=5)
def _decoded(sequence, limit=None):
    frames = list(islice(sequence.open().frames(), limit))
    return [frame.picture for frame in frames], (frames[1].stamp - frames[0].stamp) / 1e9


def video_of(sequence):
    """Every frame of it, with no detector; the target is absent outside its run."""
    pictures, step = _decoded(replace(sequence, name="", person=None))
    truth = sequence.read_labels().align(list(range(len(pictures))))
    return Episode(pictures, truth.boxes, truth.hidden, step)


def unobstructed(sequence):
    """The rows of a crowd's video on which a run could start."""
    crowd = read_crowd(sequence.labels)
    return crowd.frames[(crowd.ids == sequence.person.id) & (crowd.visible >= START_VISIBLE)] - 1


def rows_of(sequence):
    return (
        slice(sequence.person.first - 1, sequence.person.last) if sequence.person else slice(None)
    )


def whole(sequence):
    return video_of(sequence)[rows_of(sequence)]


def start_of(sequence, count):
    """The first frames of one that is no crowd."""
    pictures, step = _decoded(sequence, count)
    boxes = sequence.read_labels().boxes[: len(pictures)]
    return Episode(pictures, boxes, np.zeros(len(boxes), bool), step)


def detected(sequence, rate=10, false_share=0.0):
    """With det.txt at this rate, one message late. A false box is a true one moved anywhere."""
    video, rng = video_of(sequence), np.random.default_rng(0)
    rows = np.loadtxt(sequence.labels.with_name("det.txt"), delimiter=",")
    moved, size = rng.random(len(rows)) < false_share, video.pictures[0].size
    rows[moved, 2:4] = rng.random((moved.sum(), 2)) * np.maximum(size - rows[moved, 4:6], 0)
    every = math.ceil(1 / video.step / rate - 1e-3)
    messages = [
        None if n % every else rows[rows[:, 0] == n + 1, 2:7] for n in range(len(video.boxes))
    ]
    return replace(video, detections=messages, late=every)[rows_of(sequence)]


def thinned(episode, every):
    return replace(episode[::every], step=every * episode.step)


def relit(episode, gains=WARM_AND_DIM, begins=1.0, lasts=1 / 3):
    def lit(row, picture):
        done = np.clip((row * episode.step - begins) / lasts, 0, 1)
        image = picture.pixels.array
        image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image
        return Picture.of(cv2.transform(image, np.diag(1 + done * (np.array(gains) - 1))))

    return replace(episode, pictures=(lit(*each) for each in enumerate(episode.pictures)))


def with_return(sequence):
    """A crowd's first 1.5 s, up to 5 s without the person, and their last 2 s; with where the
    second and third parts begin. None if the video does not allow it."""
    video, run = video_of(sequence), rows_of(sequence)
    second, labelled = 1 / video.step, np.flatnonzero(video.boxes[:, 2] > 0)
    first = np.arange(run.start, run.start + round(1.5 * second))
    without = np.arange(labelled[-1] + round(second / 2), len(video.boxes))
    if len(without) < second:
        without = np.arange(run.start - round(2 * second))
    without = without[: round(5 * second)]
    last = np.arange(1 - round(2 * second), 1) + (video.clear[-1] if len(video.clear) else 0)
    if len(without) < second or last[0] - first[-1] < second:
        return None
    return video[np.r_[first, without, last]], len(first), len(first) + len(without)


def first_visit(sequence):
    """A crowd's person until they first leave, and the video from a second after that."""
    video, start = video_of(sequence), rows_of(sequence).start
    second, labelled = round(1 / video.step), np.flatnonzero(video.boxes[:, 2] > 0)
    gaps = np.flatnonzero(np.diff(labelled) > 2 * second)
    end = labelled[gaps[0] if len(gaps) else -1] + 1
    return video[start:end], video[end + second :]


def with_cut(episode, other, at, seconds=5.0, resumed=30):
    """Cut to the start of another sequence and back; with the foreign rows."""
    at = min(at, len(episode.boxes) // 2)
    while (
        not episode.truth.present[at - 5 : at + resumed].all() and at > 5
    ):  # it must be there to find
        at -= 1
    count, size = round(seconds / episode.step), episode.pictures[0].size
    foreign = [
        Picture.of(cv2.resize(each.pixels.array, size)) for each in _decoded(other, count)[0]
    ]
    foreign, kept = ((foreign + foreign[::-1]) * count)[:count], episode[: at + resumed]
    pictures = [*kept.pictures[:at], *foreign, *kept.pictures[at:]]
    boxes = np.insert(kept.boxes, [at] * count, ABSENT, axis=0)
    return Episode(pictures, boxes, np.zeros(len(boxes), bool), kept.step), slice(at, at + count)


def covered(episode, other, seconds, side=None, uncovered=15):
    """The first frame, under a board from this side or else a fade; and then uncovered.

    The target counts as hidden while it goes, and as absent once it has gone.
    """
    image, foreign = episode.pictures[0].pixels.array, _decoded(other, 2)[0][0].pixels.array
    box = Box(*episode.boxes[0])
    frames = (
        slid_over(image, box, foreign, side, seconds) if side else faded(image, foreign, seconds)
    )
    times = np.arange(0, 3 + seconds, 1 / 30)
    labels = [None if each >= 1 + seconds else box for each in times] + [box] * uncovered
    result = Episode.of(chain((frame for frame, _ in frames), [image] * uncovered), labels)
    result.hidden[: len(times)] = times > 1 + 0.4 * seconds
    return result
