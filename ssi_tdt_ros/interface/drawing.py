"""An estimate drawn on its frame."""

from dataclasses import replace

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.estimate import Box, Estimate, State
from ssi_tdt_ros.tracking.frame.picture import Picture

Colour = tuple[int, int, int]

WHITE, OTHER_COLOUR = (255, 255, 255), (255, 150, 30)
STATE_COLOURS = {
    State.TRACKING: (80, 220, 60),
    State.UNCERTAIN: (0, 190, 255),
    State.LOST: (70, 70, 240),
}


def displayable(image: Array) -> Array:
    """An 8-bit BGR copy."""
    if image.dtype != np.uint8:
        image = cv2.normalize(image, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    result: Array = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if image.ndim == 2 else image.copy()
    return result


def shrunk(picture: Picture, width: float) -> tuple[Array, float]:
    """An 8-bit BGR copy that is this wide, and its pixels for each of the picture's."""
    zoom = width / picture.size[0]
    size = max(round(width), 1), max(round(zoom * picture.size[1]), 1)
    pixels = picture.pixels.reduced_for(1 / zoom)
    if pixels.size[0] <= 2 * width:
        return displayable(pixels.resized(size)), zoom
    twice = pixels.resized((2 * size[0], 2 * size[1]))  # averaging every pixel would be slow
    return displayable(cv2.resize(twice, size, interpolation=cv2.INTER_AREA)), zoom


def draw_box(canvas: Array, box: Box, colour: Colour, thin: bool = False) -> None:
    x, y, w, h = (round(value) for value in box)
    cv2.rectangle(
        canvas, (x, y), (x + w, y + h), colour, 1 if thin else max(2, canvas.shape[1] // 320)
    )


def scaled(estimate: Estimate, zoom: float) -> Estimate:
    return replace(estimate, box=Box(*(zoom * side for side in estimate.box)))


def draw_other(canvas: Array, estimate: Estimate, name: str) -> None:
    """A target that is not the selected one."""
    if estimate.state != State.LOST:
        colour, (x, y, _, _) = STATE_COLOURS[estimate.state], map(round, estimate.box)
        draw_box(canvas, estimate.box, colour, thin=True)
        cv2.putText(canvas, name, (x + 2, y + 14), cv2.FONT_HERSHEY_SIMPLEX, 0.45, colour)


def annotate(image: Array, estimate: Estimate | None, label: str = "") -> Array:
    return draw_estimate(displayable(image), estimate, label)


def draw_estimate(canvas: Array, estimate: Estimate | None, label: str = "") -> Array:
    """On the canvas itself. No estimate means that there is no track."""
    colour, text = WHITE, "IDLE"
    if estimate is not None:
        colour = STATE_COLOURS[estimate.state]
        text = f"{estimate.summary} {label}".strip()
        if estimate.state != State.LOST:
            draw_box(canvas, estimate.box, colour)
    scale = max(0.5, canvas.shape[1] / 1000)
    font, weight = cv2.FONT_HERSHEY_SIMPLEX, round(2 * scale)
    (width, height), descent = cv2.getTextSize(text, font, scale, weight)
    cv2.rectangle(canvas, (0, 0), (width + 12, height + descent + 8), (0, 0, 0), cv2.FILLED)
    cv2.putText(canvas, text, (6, height + 5), font, scale, colour, weight, cv2.LINE_AA)
    return canvas
