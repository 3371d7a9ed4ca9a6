"""The report of `ssi-tdt track`, which has no labels to go by."""

import logging
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.evaluation.charts import TIMELINE, chart
from ssi_tdt_ros.evaluation.labels.truth import nearest_frames
from ssi_tdt_ros.evaluation.page import Facts, Heading, Part, Table, Text, page, thumbnail
from ssi_tdt_ros.evaluation.progress import progress
from ssi_tdt_ros.evaluation.verdict import Suspicion, suspicions
from ssi_tdt_ros.interface.drawing import STATE_COLOURS
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.recordings.spool import Reel
from ssi_tdt_ros.tracking import Estimate, Settings, State
from ssi_tdt_ros.tracking.frame.picture import Picture

INTERVAL_PICTURES = 12
MAX_LOSS_PICTURES = 300
MAX_SHOWN = 30  # stretches

_log = logging.getLogger(__name__)


class TrackReport:
    """Keeps the frames on disk as they go by, to check the run against them afterwards."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._reel = settings, Reel()
        self._run: list[Estimate] = []
        self._seconds, self._unread = array("d"), 0
        self._detections: list[tuple[int, Array]] = []
        self._no_room = ""

    def close(self) -> None:
        self._reel.close()

    def hearing(self, frames: Iterable[Frame], are_for_tracker: bool) -> Iterator[Frame]:
        """The frames, whose detections are noted."""
        for frame in frames:
            self._detections += [(stamp or frame.stamp, rows) for stamp, rows in frame.offers]
            frame.offers = frame.offers if are_for_tracker else []
            yield frame

    def add(self, frame: Frame, picture: Picture | None, estimate: Estimate) -> None:
        if picture is None:
            self._unread += 1
            return
        self._run.append(estimate)
        self._seconds.append(frame.seconds)
        try:
            if not self._no_room:
                self._reel.append(picture, frame.index, frame.stamp, frame.seconds)
        except OSError as error:
            self._no_room = (
                f"Frames from {frame.index} on were not checked: TMPDIR: {error.strerror}."
            )
            _log.warning("%s", self._no_room)

    def html(self, title: str, facts: Mapping[str, object]) -> str:
        kept, seconds = len(self._reel), self._seconds
        watched = partial(progress, total=kept, unit="frame")
        found = suspicions(self._reel, self._run[:kept], self._settings, self._detected(), watched)
        states = [estimate.state for estimate in self._run]
        shares = [f"{states.count(state) / len(states):.1%}" for state in State]
        curve = np.array(seconds), np.array([estimate.confidence for estimate in self._run])
        marked = [(seconds[each.first], seconds[each.last]) for each in found]
        losses = [r for r in range(1, len(states)) if states[r - 1] == State.TRACKING != states[r]]
        shown = losses[: min(bisect_left(losses, kept), MAX_LOSS_PICTURES)]
        counts = [str(len(states)), *shares, str(self._unread)]
        parts: list[Part] = [
            *self._verdict(found),
            Heading("The run"),
            Facts(facts),
            Table([["frames", *State.__members__, "unreadable"], counts]),
            chart(
                {"confidence": curve},
                "seconds",
                "confidence",
                size=TIMELINE,
                states=states,
                marked=marked,
            ),
            Heading(
                f"Where TRACKING ended ({len(losses)})"
                + f", the first {len(shown)}" * (shown != losses)
            ),
            *map(self._picture, shown),
            Heading("At intervals"),
            *map(self._picture, range(0, kept, 1 + kept // INTERVAL_PICTURES)),
        ]
        return page(title, parts)

    def _detected(self) -> dict[int, Array]:
        if not (self._detections and len(self._reel)):
            return {}
        stamps, boxes = zip(*self._detections, strict=True)
        rows = nearest_frames(stamps, self._reel.stamps).tolist()
        return {row: each for row, each in zip(rows, boxes, strict=True) if row >= 0}

    def _verdict(self, found: list[Suspicion]) -> Iterator[Part]:
        if self._no_room:
            yield Text(self._no_room, is_alert=True)
        if not found:
            yield Heading("Verdict: no stretch looks wrong")
            yield Text("The check misses some wrong runs, so look through the pictures below too.")
            return
        yield Heading(f"Verdict: probably wrong in {len(found)} stretch{'es' * (len(found) > 1)}")
        indices, seconds = self._reel.indices, self._seconds
        for first, last, reason, before in found[:MAX_SHOWN]:
            span = f"Frames {indices[first]} to {indices[last]}"
            span += f" ({seconds[first]:.1f} to {seconds[last]:.1f} s)"
            yield Text(f"{span}: {reason}.", is_alert=True)
            yield self._picture(before, "before: ")
            yield from map(self._picture, sorted({(3 * first + last) // 4, last}))

    def _picture(self, row: int, prefix: str = "") -> Part:
        estimate = self._run[row]
        when = f"frame {self._reel.indices[row]}, {self._seconds[row]:.2f} s"
        caption = f"{prefix}{when}: {estimate.summary}"
        return thumbnail(self._reel[row], [(estimate.box, STATE_COLOURS[estimate.state])], caption)
