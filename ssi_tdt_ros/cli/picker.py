"""A window in which to drag a box. It uses Tk, since a headless OpenCV has no windows."""

import time
import tkinter as tk
from collections.abc import Callable
from typing import Any

import cv2

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.drawing import displayable
from ssi_tdt_ros.tracking.estimate import MIN_SIDE

_REFRESH_SECONDS = 0.02
_SCREEN_SHARE = 0.9


class Picker:
    """Shows what `next_frame` gives, and holds the picture still during the drag."""

    def __init__(self, next_frame: Callable[[], Frame | None], waiting_text: str = "") -> None:
        try:
            self._window = tk.Tk()
        except tk.TclError as error:
            raise InputError(f"cannot open a window: {error}") from error
        self._next_frame = next_frame
        self._frame: Frame | None = None
        self._photo: tk.PhotoImage | None = None
        self._scale = 1.0
        self._anchor: tuple[int, int] | None = None
        self._box: Box | None = None
        self._open = True
        self._window.title("ssi-tdt: drag a box around the target (Esc cancels)")
        self._window.resizable(False, False)
        self._canvas = tk.Canvas(
            self._window, width=640, height=120, highlightthickness=0, cursor="cross"
        )
        self._canvas.pack()
        self._canvas.create_text(320, 60, text=waiting_text)
        self._picture = self._canvas.create_image(0, 0, anchor="nw")
        self._outline = self._canvas.create_rectangle(0, 0, 0, 0, outline="#3cdc50", width=2)
        self._canvas.bind("<ButtonPress-1>", self._press)
        self._canvas.bind("<B1-Motion>", self._drag)
        self._canvas.bind("<ButtonRelease-1>", self._release)
        self._window.bind("<Escape>", lambda _: self._close())
        self._window.protocol("WM_DELETE_WINDOW", self._close)

    def pick(self) -> tuple[Frame, Box]:
        try:
            while self._open:
                if self._anchor is None and (frame := self._next_frame()):
                    self._show(frame)
                time.sleep(_REFRESH_SECONDS)
                self._window.update()
        finally:
            self._window.destroy()
        if self._frame is None or self._box is None:
            raise InputError("no box was drawn")
        return self._frame, self._box

    def _close(self) -> None:
        self._open = False

    def _show(self, frame: Frame) -> None:
        height, width = frame.image.shape[:2]
        room = min(
            self._window.winfo_screenwidth() / width, self._window.winfo_screenheight() / height
        )
        self._frame, self._scale = frame, min(1.0, _SCREEN_SHARE * room)
        picture = cv2.resize(
            displayable(frame.image),
            None,
            fx=self._scale,
            fy=self._scale,
            interpolation=cv2.INTER_AREA,
        )
        self._photo = tk.PhotoImage(data=cv2.imencode(".ppm", picture)[1].tobytes())
        self._canvas.configure(width=picture.shape[1], height=picture.shape[0])
        self._canvas.itemconfigure(self._picture, image=self._photo)

    def _press(self, event: Any) -> None:
        if self._frame is not None:
            self._anchor = event.x, event.y

    def _drag(self, event: Any) -> None:
        if self._anchor is not None:
            self._canvas.coords(self._outline, *self._anchor, event.x, event.y)

    def _release(self, event: Any) -> None:
        if self._anchor is None:
            return
        (x, y), self._anchor = self._anchor, None
        sides = min(x, event.x), min(y, event.y), abs(x - event.x), abs(y - event.y)
        box = Box(*(round(side / self._scale, 1) for side in sides))
        self._canvas.coords(self._outline, 0, 0, 0, 0)
        if min(box.w, box.h) >= MIN_SIDE:  # less is a stray click
            self._box = box
            self._close()
