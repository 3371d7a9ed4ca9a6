"""Kept frames, tracked again in either direction."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Protocol

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.evaluation.makers import seeded
from ssi_tdt_ros.evaluation.running import track_frames
from ssi_tdt_ros.recordings.frames import Frame, Offer
from ssi_tdt_ros.tracking import Box, Estimate, Settings, Tracker
from ssi_tdt_ros.tracking.frame.picture import Picture


class Frames(Protocol):
    @property
    def seconds(self) -> Sequence[float]: ...

    def __getitem__(self, row: int) -> Picture: ...


class Rest:
    """The frames from some row on."""

    def __init__(self, frames: Frames, start: int) -> None:
        self._frames, self._start, self.seconds = frames, start, frames.seconds[start:]

    def __getitem__(self, row: int) -> Picture:
        return self._frames[self._start + row]


def retraced(
    frames: Frames,
    start: int,
    box: Box,
    rows: range,
    settings: Settings,
    detections: Mapping[int, Array] | None = None,
) -> Iterator[tuple[int, Estimate]]:
    """From this box on that frame, through these rows. If they lie apart, it searches first."""
    tracker, seconds = _unasking(settings), frames.seconds
    origin = rows.start - rows.step

    def frame_of(row: int) -> Frame:
        frame = Frame.of(row, abs(seconds[row] - seconds[origin]), frames[row])
        if detections and (seen := row - rows.step) in detections:
            frame.offers.append(Offer(None, detections[seen]))
        return frame

    later = map(frame_of, rows)
    answers = track_frames(tracker, chain([Frame.of(start, 0.0, frames[start])], later), box)
    next(answers)
    if origin != start:
        tracker.search()
    for frame, _, result in answers:
        yield frame.index, result.estimate


def recalled(
    frames: Frames, box: Box, known: range, later: range, settings: Settings
) -> Iterator[tuple[int, Estimate]]:
    """From this box through the known rows; then it is searched for in the later ones."""
    tracker, rows = _unasking(settings), chain(known, later)
    shown = (Frame.of(row, frames.seconds[row], frames[row]) for row in rows)
    for frame, _, result in track_frames(tracker, shown, box):
        if frame.index == known[-1]:
            tracker.search()
        elif frame.index in later:
            yield frame.index, result.estimate


def _unasking(settings: Settings) -> Tracker:
    """Nobody is there to say yes to a return."""
    return seeded(replace(settings, resume="auto"), 0)
