"""The report of `ssi-tdt track`, which has no labels to go by."""

from array import array

import numpy as np

from ssi_tdt_ros.evaluation import page
from ssi_tdt_ros.evaluation.report import TIMELINE_SIZE
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.tracking import Estimate, State
from ssi_tdt_ros.tracking.drawing import annotate
from ssi_tdt_ros.tracking.timeline import Timeline

MAX_INTERVAL_PICTURES = 24
MAX_LOSS_PICTURES = 300


class TrackReport:
    """Collects as frames stream by: a few bytes a frame, and a bounded number of pictures."""

    def __init__(self) -> None:
        self._seconds, self._confidence, self._states = array("d"), array("f"), array("B")
        self._timeline = Timeline()
        self._interval = 8
        self._at_intervals: list[str] = []
        self._at_losses: list[str] = []
        self._loss_count = 0

    def add(self, frame: Frame, estimate: Estimate) -> None:
        seconds = self._timeline.advance(frame.stamp)

        def picture() -> str:
            caption = f"frame {frame.index}, {seconds:.2f} s: {estimate.state.name}"
            return page.thumbnail(annotate(frame.image, estimate), caption)

        if len(self._states) % self._interval == 0:
            self._at_intervals.append(picture())
            if len(self._at_intervals) > MAX_INTERVAL_PICTURES:
                del self._at_intervals[1::2]
                self._interval *= 2
        if self._states and self._states[-1] == State.TRACKING != estimate.state:
            self._loss_count += 1
            if self._loss_count <= MAX_LOSS_PICTURES:
                self._at_losses.append(picture())
        self._seconds.append(seconds)
        self._confidence.append(estimate.confidence)
        self._states.append(estimate.state)

    def html(self, title: str) -> str:
        states = [State(value) for value in self._states]
        shares = [f"{states.count(state) / len(states):.1%}" for state in State]
        curve = {"confidence": (np.array(self._seconds), np.array(self._confidence))}
        losses = f"Where TRACKING ended ({self._loss_count})"
        if self._loss_count > MAX_LOSS_PICTURES:
            losses += f", the first {MAX_LOSS_PICTURES}"
        parts = [
            page.table([["frames", *State.__members__], [str(len(states)), *shares]]),
            page.plot(curve, "seconds", "confidence", size=TIMELINE_SIZE, states=states),
            page.text("h2", losses),
            *self._at_losses,
            page.text("h2", "At intervals"),
            *self._at_intervals,
        ]
        return page.page(title, parts)
