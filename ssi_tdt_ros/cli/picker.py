"""A window in which to drag one box."""

import time
from collections.abc import Callable

from ssi_tdt_ros.cli.canvas import BoxCanvas, new_window
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.tracking import Box

_REFRESH_SECONDS = 0.02


def pick(next_frame: Callable[[], Frame | None], waiting_text: str = "") -> tuple[Frame, Box]:
    """Shows what `next_frame` gives, and holds the picture still during the drag."""
    window = new_window("ssi-tdt: drag a box around the target (Esc cancels)")
    answers: list[Box | None] = []
    canvas, shown = BoxCanvas(window, answers.append, waiting_text), None
    window.bind("<Escape>", lambda _: answers.append(None))
    window.protocol("WM_DELETE_WINDOW", lambda: answers.append(None))
    try:
        while not answers:
            if not canvas.is_dragging and (frame := next_frame()):
                canvas.show((shown := frame).picture)
            time.sleep(_REFRESH_SECONDS)
            window.update()
    finally:
        window.destroy()
    if shown is None or answers[0] is None:
        raise InputError("no box was drawn")
    return shown, answers[0]
