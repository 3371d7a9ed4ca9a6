"""Kept frames, tracked again in either direction."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from ssi_tdt_ros.evaluation.makers import seeded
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
    tracker.init(frames[start], box, 0.0)
    origin = rows.start - rows.step
    if origin != start:
        tracker.search()
    for row in rows:
        yield row, tracker.update(frames[row], abs(seconds[row] - seconds[origin]))
