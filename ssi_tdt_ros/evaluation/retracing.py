"""Kept frames, tracked again in either direction."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Protocol

from ssi_tdt_ros.evaluation.makers import seeded
from ssi_tdt_ros.evaluation.running import track_frames
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.tracking import Box, Estimate, Settings
from ssi_tdt_ros.tracking.frame.picture import Picture


class Frames(Protocol):
    @property
    def seconds(self) -> Sequence[float]: ...

    def __getitem__(self, row: int) -> Picture: ...


def retraced(
    frames: Frames, start: int, box: Box, rows: range, settings: Settings
) -> Iterator[tuple[int, Estimate]]:
    """From this box on that frame, through these rows. If they lie apart, it searches first."""
    tracker, seconds = seeded(settings, 0), frames.seconds
    origin = rows.start - rows.step
    later = (Frame.of(row, abs(seconds[row] - seconds[origin]), frames[row]) for row in rows)
    answers = track_frames(tracker, chain([Frame.of(start, 0.0, frames[start])], later), box)
    next(answers)
    if origin != start:
        tracker.search()
    for frame, _, result in answers:
        yield frame.index, result.estimate
