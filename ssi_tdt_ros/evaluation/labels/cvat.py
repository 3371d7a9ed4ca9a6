"""CVAT's XML, for video and for images."""

import math
import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.exports import (
    ABSENT,
    Image,
    check_one,
    checked_box,
    image_labels,
)
from ssi_tdt_ros.evaluation.labels.regions import around, turned
from ssi_tdt_ros.evaluation.labels.truth import Labels, are_dense
from ssi_tdt_ros.recordings.table import MAX_LINES


def cvat_labels(path: Path, text: str) -> Labels:
    if "<!DOCTYPE" in text:  # its entities could unpack to any size
        raise InputError(f"{path} has a DOCTYPE, which CVAT's XML has not")
    try:
        root = fromstring(text.strip().encode(errors="surrogateescape"))
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not XML: {error}") from error
    if root.tag != "annotations":
        raise InputError(
            f"{path} is XML of <{root.tag}>, not CVAT's <annotations>; "
            "export CVAT's XML, COCO or a CSV of frame,x,y,w,h"
        )
    if len(tasks := root.findall("meta/project/tasks/task")) > 1:
        raise InputError(f"{path} is a project of {len(tasks)} tasks; export one task")
    try:
        return _of_tracks(path, root) if root.findall("track") else _of_images(path, root)
    except InputError:
        raise
    except (KeyError, ValueError, OverflowError) as error:
        cause = f"an element has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not sound CVAT XML: {cause}") from error


def _of_images(path: Path, root: Element) -> Labels:
    shapes = {image: [s for s in image if s.tag != "tag"] for image in root.findall("image")}
    check_one(path, "labels", (shape.get("label") for each in shapes.values() for shape in each))
    images = [
        Image(
            image.attrib["name"],
            int(image.attrib["id"]),
            _size(image.get("width"), image.get("height")),
            list(map(_box, each)),
        )
        for image, each in shapes.items()
    ]
    return image_labels(path, images)


def _of_tracks(path: Path, root: Element) -> Labels:
    tracks = root.findall("track")
    shown = [[shape for shape in track if not _is_outside(shape)] for track in tracks]
    check_one(path, "labels", (track.get("label") for track in tracks))
    # Boxes that were drawn as shapes are exported as a track each.
    are_shapes = len(tracks) > 1 and max(map(len, shown)) == 1
    if not are_shapes:
        check_one(path, "tracks", (f"track {t.get('id', at)}" for at, t in enumerate(tracks)))
    rows = [(int(shape.attrib["frame"]), _box(shape)) for each in shown for shape in each]
    frames, task = [frame for frame, _ in rows], _task_frames(root)
    if not rows:
        raise InputError(f"{path} has no box")
    if not are_shapes:
        absent = _outside_frames(tracks[0], task)
    elif are_dense([frame // task.step for frame in frames]):
        absent = sorted(set(task or range(min(frames), max(frames))[:MAX_LINES]) - set(frames))
    else:
        absent = []
    size = (root.findtext(f"meta//original_size/{side}") for side in ("width", "height"))
    boxes = np.array([box for _, box in rows] + [ABSENT] * len(absent))
    return Labels(path, boxes, frames=frames + absent, size=_size(*size))


def _outside_frames(track: Element, task: range) -> list[int]:
    """One shape stands for the whole stretch, up to the next or to the task's end."""
    marks = sorted((int(shape.attrib["frame"]), _is_outside(shape)) for shape in track)
    ends = [frame for frame, _ in marks[1:]] + [max(task.stop, marks[-1][0] + 1)]
    if ends[-1] - marks[0][0] > MAX_LINES:
        raise ValueError(f"it spans over {MAX_LINES:,} frames")
    return [
        frame
        for (start, is_outside), end in zip(marks, ends, strict=True)
        for frame in range(start, end, task.step)
        if is_outside
    ]


def _task_frames(root: Element) -> range:
    """Empty if the file does not say."""
    start, size = (int(root.findtext(f"meta//{name}") or 0) for name in ("start_frame", "size"))
    found = re.search(r"step=(\d+)", root.findtext("meta//frame_filter") or "")
    step = int(found[1]) if found else 1
    stop = int(root.findtext("meta//stop_frame") or start + (size - 1) * step)
    if stop - start > MAX_LINES:
        raise ValueError(f"it spans over {MAX_LINES:,} frames")
    return range(start, stop + 1, step)


def _is_outside(shape: Element) -> bool:
    return shape.get("outside", "0") != "0"


def _box(shape: Element) -> list[float]:
    def numbers(*names: str) -> list[float]:
        return [float(shape.attrib[name]) for name in names]

    degrees = float(shape.get("rotation", 0))
    if shape.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
        return checked_box(turned((left, top, right - left, bottom - top), degrees))
    if shape.tag == "mask":
        return checked_box(numbers("left", "top", "width", "height"))
    if shape.tag == "polygon":
        points = np.array(re.split("[,;]", shape.attrib["points"]), float).reshape(-1, 2)
        return checked_box(around(points))
    if shape.tag == "ellipse":
        x, y, a, b = numbers("cx", "cy", "rx", "ry")
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        across, down = math.hypot(a * cos, b * sin), math.hypot(a * sin, b * cos)
        return checked_box((x - across, y - down, 2 * across, 2 * down))
    raise ValueError(f"a <{shape.tag}> gives no box; expected a box, polygon, ellipse or mask")


def _size(width: str | None, height: str | None) -> tuple[int, int] | None:
    return (int(width), int(height)) if width and height else None
