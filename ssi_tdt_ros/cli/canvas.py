"""A picture on which to drag a box. It uses Tk, since a headless OpenCV has no windows."""

import tkinter as tk
from collections.abc import Callable
from typing import Any

import cv2

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.interface.drawing import shrunk
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.estimate import MIN_SIDE
from ssi_tdt_ros.tracking.frame.picture import Picture

_SCREEN_SHARE, _BARS = 0.9, 100  # pixels


def new_window(title: str) -> tk.Tk:
    try:
        window = tk.Tk()
    except tk.TclError as error:
        raise InputError(f"cannot open a window: {error}") from error
    window.title(title)
    window.resizable(False, False)
    return window


class BoxCanvas(tk.Canvas):
    def __init__(
        self, window: tk.Tk, on_box: Callable[[Box], None], waiting_text: str = ""
    ) -> None:
        super().__init__(window, width=640, height=120, highlightthickness=0, cursor="cross")
        self.pack(anchor="w")
        self._on_box, self._zoom = on_box, 1.0
        self._photo: tk.PhotoImage | None = None
        self._anchor: tuple[int, int] | None = None
        self.create_text(320, 60, text=waiting_text)
        self._picture = self.create_image(0, 0, anchor="nw")
        self._outline = self.create_rectangle(0, 0, 0, 0, width=2)
        self.bind("<ButtonPress-1>", self._press)
        self.bind("<B1-Motion>", self._drag)
        self.bind("<ButtonRelease-1>", self._release)

    @property
    def is_dragging(self) -> bool:
        return self._anchor is not None

    def show(self, picture: Picture) -> None:
        width, height = picture.size
        room = min(self.winfo_screenwidth() / width, (self.winfo_screenheight() - _BARS) / height)
        pixels, self._zoom = shrunk(picture, width * min(1.0, _SCREEN_SHARE * room))
        self._photo = tk.PhotoImage(data=cv2.imencode(".ppm", pixels)[1].tobytes())
        self.configure(width=pixels.shape[1], height=pixels.shape[0])
        self.itemconfigure(self._picture, image=self._photo)

    def outline(self, box: Box | None, colour: str = "#3cdc50") -> None:
        x, y, w, h = (self._zoom * side for side in box or (-9, -9, 0, 0))
        self.coords(self._outline, x, y, x + w, y + h)
        self.itemconfigure(self._outline, outline=colour)

    def _press(self, event: Any) -> None:
        if self._photo is not None:
            self._anchor = event.x, event.y

    def _drag(self, event: Any) -> Box | None:
        if self._anchor is None:
            return None
        x, y = self._anchor
        sides = min(x, event.x), min(y, event.y), abs(x - event.x), abs(y - event.y)
        self.outline(box := Box(*(round(side / self._zoom, 1) for side in sides)))
        return box

    def _release(self, event: Any) -> None:
        box, self._anchor = self._drag(event), None
        self.outline(None)
        if box is not None and min(box.w, box.h) >= MIN_SIDE:  # less is a stray click
            self._on_box(box)
