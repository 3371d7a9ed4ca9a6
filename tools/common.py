"""What the measuring tools share. Import it first: it sets one thread."""

from ssi_tdt_ros.one_core import use_one_core

use_one_core()

from itertools import islice  # noqa: E402
from pathlib import Path  # noqa: E402

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from ssi_tdt_ros.evaluation.makers import seeded  # noqa: E402
from ssi_tdt_ros.evaluation.running import track_frames  # noqa: E402
from ssi_tdt_ros.evaluation.scores import Run  # noqa: E402
from ssi_tdt_ros.evaluation.trials import SHIFTS  # noqa: E402
from ssi_tdt_ros.recordings.frames import Frame  # noqa: E402
from ssi_tdt_ros.tracking import Settings  # noqa: E402
from ssi_tdt_ros.tracking.frame.picture import Picture  # noqa: E402

FOREIGN_SECONDS = 5
RESUMED_FRAMES = 30


def load(sequence, limit=None):
    """Images, labels and the seconds between frames."""
    frames = list(islice(sequence.open().frames(), limit and max(limit, 2)))
    images = [frame.image for frame in frames[:limit]]
    boxes = sequence.read_labels().boxes[: len(images)]
    return images, boxes, (frames[1].stamp - frames[0].stamp) / 1e9


def with_cut(sequence, other, at=90):
    """The sequence, cut to five seconds of another and then resumed; and the foreign frames."""
    images, labels, step = load(sequence, 2 * at + RESUMED_FRAMES)
    at = min(at, len(images) // 2)
    while np.isnan(labels[at - 5 : at + RESUMED_FRAMES]).any():  # the target must be there to find
        at -= 1
    count, size = round(FOREIGN_SECONDS / step), images[0].shape[1::-1]
    foreign = [cv2.resize(frame.image, size) for frame in islice(other.open().frames(), count)]
    foreign = ((foreign + foreign[::-1]) * count)[:count]
    end = at + RESUMED_FRAMES
    labels = np.r_[labels[:at], np.full((count, 4), np.nan), labels[at:end]]
    return ([*images[:at], *foreign, *images[at:end]], labels, step), slice(at, at + count)


def answers(tracker, images, labels, step):
    """The estimate for each frame after the first."""
    frames = (Frame.of(i, i * step, Picture.of(image)) for i, image in enumerate(images))
    return (
        result.estimate for *_, result in islice(track_frames(tracker, frames, labels[0]), 1, None)
    )


def one_pass(sequence, start, after):
    """Its Run. `after(tracker, frame, label)` is called as each frame has been answered."""
    recording, tracker, results = sequence.open(), seeded(Settings(), start), []
    labels = sequence.read_labels(recording)
    truth, (first, box) = labels.align(recording.stamps()), labels.first_box()
    box = box + np.array([*SHIFTS[start], 0, 0])
    frames = islice(recording.frames(), first, sequence.person and sequence.person.last)
    for frame, _, result in track_frames(tracker, frames, box):
        results.append(result)
        after(tracker, frame, truth.boxes[frame.index] if truth.present[frame.index] else None)
    return Run(results, truth[first : first + len(results)])


def megabytes(pid="self"):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6
