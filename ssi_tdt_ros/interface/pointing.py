"""A box from a point that someone clicked."""

import math

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.pixels import Pixels
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.interface.drawing import displayable
from ssi_tdt_ros.tracking.estimate import Box
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

SEARCHED, SMALLEST = 0.7, 0.08  # of the image's shorter side
STANDS_OUT, NOISE = 2.5, 4  # a ratio; levels of 255
SIDE = 96  # pixels of the searched square


def detection_at(rows: Array, x: float, y: float) -> Box | None:
    """The smallest that holds the point."""
    boxes = [Box(*row[:4]) for row in rows.tolist()]
    holding = [box for box in boxes if 0 <= x - box.x <= box.w and 0 <= y - box.y <= box.h]
    return min(holding, key=lambda box: box.w * box.h, default=None)


def box_around(picture: Picture, x: float, y: float) -> Box:
    """What GrabCut tells from the rim of a square about the point; at least a small square."""
    width, height = picture.size
    if not (0 <= x <= width and 0 <= y <= height):
        raise InputError(f"the point {x:g},{y:g} lies outside the {width}×{height} image")
    side = SEARCHED * min(width, height)
    window = Picture(Pixels(displayable(picture.pixels.array)), picture.size).window(
        Pose(x, y, side, side), 1, 1, (SIDE, SIDE)
    )
    mask, middle = np.full((SIDE, SIDE), cv2.GC_PR_BGD, np.uint8), (SIDE // 2, SIDE // 2)
    mask[[0, -1]] = mask[:, [0, -1]] = cv2.GC_BGD
    cv2.ellipse(mask, middle, (SIDE // 12, SIDE // 4), 0, 0, 360, cv2.GC_PR_FGD, cv2.FILLED)
    cv2.circle(mask, middle, 2, cv2.GC_FGD, cv2.FILLED)
    cv2.grabCut(window, mask, None, None, None, 3, cv2.GC_INIT_WITH_MASK)
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(mask & 1)
    if _contrast(window, parts == parts[middle]) < STANDS_OUT:
        raise InputError(f"nothing stands out at {x:g},{y:g}; click on the target, or draw a box")
    left, top, w, h = (boxes[parts[middle], :4] * side / SIDE).tolist()
    least = math.ceil(SMALLEST * min(width, height))
    centre = x - side / 2 + left + w / 2, y - side / 2 + top + h / 2
    return Pose(*centre, max(w, least), max(h, least)).box


def _contrast(window: Array, is_inside: Array) -> float:
    """The step of colour across most of an outline, over the window's usual one and its noise.
    A patch of ground that GrabCut settles on fades into the rest, or is like all its others."""
    kernel = np.ones((3, 3), np.uint8)
    steps = cv2.morphologyEx(window, cv2.MORPH_GRADIENT, kernel).max(axis=2)
    outline = cv2.morphologyEx(is_inside.astype(np.uint8), cv2.MORPH_GRADIENT, kernel) > 0
    return float(np.median(steps[outline]) / (np.median(steps) + NOISE))
