"""The window of `ssi-tdt label`."""

import time
import tkinter as tk
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from ssi_tdt_ros.cli.canvas import BoxCanvas
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labelling import Labelling
from ssi_tdt_ros.evaluation.labels.truth import DOUBTFUL, DRAWN, FILLED

_HELP = (
    "drag: the box    A: absent    Delete: take that back    N, P: next, previous doubt\n"
    "C: the target is absent, as filled in, on the frames around here that you have seen\n"
    "Left, Right: a frame    Down, Up: ten    Home, End    Space: play    Q: finish"
)
_COLOURS = {DRAWN: "#1e96ff", FILLED: "#3cdc50", DOUBTFUL: "#ff4646", None: "#c8c8c8"}
_ABSENT_COLOUR = "#555555"
_STRIP_HEIGHT = 18
_REFRESH_SECONDS = 0.01


class LabelWindow:
    def __init__(self, window: tk.Tk, labelling: Labelling) -> None:
        self._window, self._labelling, self._reel = window, labelling, labelling.reel
        self._row, self._is_open, self._problem = 0, True, ""
        self._played: float | None = None  # the clock's time at the recording's start
        self._shown: tuple[object, ...] = ()
        self._seen: set[int] = set()
        self._canvas = BoxCanvas(window, lambda box: self._edit(labelling.draw, box))
        self._strip = tk.Canvas(window, height=_STRIP_HEIGHT, width=1, highlightthickness=0)
        self._strip.pack(fill="x")
        self._status = tk.Label(window, anchor="w", width=1)
        self._status.pack(fill="x")
        tk.Label(window, text=_HELP, justify="left", anchor="w", fg="#555555").pack(fill="x")
        for event in ("<ButtonPress-1>", "<B1-Motion>"):
            self._strip.bind(event, self._seek)
        steps = {"left": -1, "right": 1, "down": -10, "up": 10, "home": -(2**31), "end": 2**31}
        self._keys: dict[str, Callable[[], None]] = {
            **{key: partial(self._step, count) for key, count in steps.items()},
            "a": partial(self._edit, labelling.draw, None),
            **dict.fromkeys(("delete", "backspace"), partial(self._edit, labelling.erase)),
            "c": partial(self._edit, labelling.confirm_absence, self._seen),
            "n": partial(self._to_doubt, 1),
            "p": partial(self._to_doubt, -1),
            "space": self._play,
            **dict.fromkeys(("q", "escape"), self._close),
        }
        window.bind("<Key>", self._on_key)
        window.protocol("WM_DELETE_WINDOW", self._close)

    def run(self) -> None:
        """Until the user closes it. The tracker fills in meanwhile."""
        with ThreadPoolExecutor(1) as pool:
            filling, tried = pool.submit(bool), None
            try:
                while self._is_open:
                    if filling.done() and tried is not self._labelling.labels:
                        tried = self._labelling.labels
                        filling = pool.submit(self._attempt, self._labelling.fill_one)
                    self._refresh()
                    time.sleep(_REFRESH_SECONDS)
                    self._window.update()
            finally:
                self._labelling.stop_filling()

    def _attempt(self, action: Callable[..., object], *given: object) -> bool:
        try:
            action(*given)
        except (InputError, OSError) as error:
            self._problem = str(error)
        return True

    def _edit(self, action: Callable[..., None], *given: object) -> None:
        self._problem, self._played = "", None
        self._attempt(action, self._row, *given)

    def _on_key(self, event: Any) -> None:
        if not self._canvas.is_dragging:
            self._keys.get(event.keysym.lower(), lambda: None)()

    def _close(self) -> None:
        self._is_open = False

    def _step(self, count: int) -> None:
        self._row, self._played = min(max(self._row + count, 0), len(self._reel) - 1), None

    def _seek(self, event: Any) -> None:
        self._step(event.x * len(self._reel) // self._strip.winfo_width() - self._row)

    def _to_doubt(self, direction: int) -> None:
        if doubts := self._labelling.doubts()[::direction]:
            ahead = (row for row in doubts if direction * (row - self._row) > 0)
            self._step(next(ahead, doubts[0]) - self._row)

    def _play(self) -> None:
        start = time.monotonic() - self._reel.seconds[self._row]
        self._played = start if self._played is None else None

    def _refresh(self) -> None:
        if self._canvas.is_dragging:
            self._played, self._shown = None, ()
            return
        if self._played is not None:
            due = bisect(self._reel.seconds, time.monotonic() - self._played) - 1
            # A slow screen skips a few, as any player does.
            self._seen.update(range(self._row, due))
            self._row = max(due, self._row)
        self._seen.add(self._row)
        labels, row, width = self._labelling.labels, self._row, self._strip.winfo_width()
        shown, before = (row, self._problem, id(labels), width), self._shown
        if shown == before:
            return
        self._shown, self._labels = shown, labels  # held, so that its id stays its own
        if shown[2:] != before[2:]:
            self._paint_strip(width)
        self._canvas.show(self._reel[row])
        box, source = labels.get(row, (None, None))
        self._canvas.outline(box, _COLOURS[source])
        at = (row + 0.5) * width / len(self._reel)
        self._strip.coords("cursor", at, 0, at, _STRIP_HEIGHT)
        what = f"{source}{'' if box else ', absent'}" if source else "no label"
        self._window.title(f"ssi-tdt label: frame {self._reel.indices[row]}, {what}")
        text = f"{self._reel.seconds[row]:.2f} s, {what}.   {self._summary}"
        self._status.configure(text=self._problem or text, fg="red" if self._problem else "black")

    def _paint_strip(self, width: int) -> None:
        labels, count = self._labelling.labels, len(self._reel)
        columns: dict[int, str] = {}
        # Where a pixel stands for many frames, doubt and then what is drawn come on top.
        order = {FILLED: 0, DOUBTFUL: 1, DRAWN: 2}
        for row, (box, source) in sorted(labels.items(), key=lambda each: order[each[1].source]):
            colour = _ABSENT_COLOUR if source == DRAWN and box is None else _COLOURS[source]
            columns |= dict.fromkeys(
                range(row * width // count, (row + 1) * width // count + 1), colour
            )
        self._strip.delete("all")
        self._strip.configure(background=_COLOURS[None])
        for x, colour in columns.items():
            self._strip.create_line(x, 0, x, _STRIP_HEIGHT, fill=colour)
        self._strip.create_line(0, 0, 0, 0, width=2, tags="cursor")
        self._summary = summary(self._labelling) if labels else "Drag a box around the target."


def summary(labelling: Labelling) -> str:
    counts = Counter(label.source for label in labelling.labels.values())
    parts = [f"{counts[source]} {source}" for source in (DRAWN, FILLED, DOUBTFUL)]
    waiting = len(labelling.reel) - len(labelling.labels)
    return ", ".join(parts) + f", {waiting} not yet filled" * bool(waiting)
