"""What the exports of labelling tools share: images, each with the target's box or none."""

import logging
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.truth import Labels, are_dense
from ssi_tdt_ros.recordings.frames import in_order

ABSENT = [math.nan] * 4
MAX_PIXELS = 1e6

_log = logging.getLogger(__name__)


class Image(NamedTuple):
    name: str
    number: int | None  # from 0, as the tool counts
    size: tuple[int, int] | None
    boxes: list[list[float]]


def checked_box(box: Sequence[float]) -> list[float]:
    if not all(abs(side) < MAX_PIXELS for side in box) or min(box[2:]) <= 0:
        raise ValueError(f"the box {','.join(f'{side:g}' for side in box)} has no area, or no end")
    return list(box)


def check_one(path: Path, noun: str, values: Iterable[object]) -> None:
    if len(kinds := sorted(set(map(str, values)))) > 1:
        raise InputError(
            f"{path} holds {len(kinds)} {noun}, such as {kinds[0]} and {kinds[1]}; "
            "export those of one target"
        )


def image_labels(path: Path, images: Sequence[Image]) -> Labels:
    """An image with no box is an absence where most images in a row have one. Otherwise only some
    were labelled, and the rest are left out."""
    if crowded := next((each for each in images if len(each.boxes) > 1), None):
        raise InputError(
            f"{path} has {len(crowded.boxes)} boxes on {crowded.name}; export those of one target"
        )
    sizes = {each.size for each in images if each.size}
    if len(sizes) > 1:
        raise InputError(f"{path} labels images of {len(sizes)} sizes, so not one recording")
    ranks = {name: rank for rank, name in enumerate(in_order({Path(e.name) for e in images}))}
    shown = [ranks[Path(each.name)] for each in images if each.boxes]
    if not shown:
        raise InputError(f"{path} has no box")
    is_empty, is_dense = np.array([not each.boxes for each in images]), are_dense(shown)
    if is_empty.any():
        meaning = "the target is absent there" if is_dense else "they are not labelled"
        _log.warning("%d images in %s have no box, so %s", is_empty.sum(), path, meaning)
    frames = [_video_frame(each) for each in images]
    return Labels(
        path,
        np.array([(each.boxes or [ABSENT])[0] for each in images], float),
        frames=None if None in frames else [frame or 0 for frame in frames],
        left_out=is_empty & (not is_dense),
        names=[each.name for each in images],
        size=next(iter(sizes), None),
    )


def _video_frame(image: Image) -> int | None:
    """CVAT names a video's frames by their numbers."""
    found = re.fullmatch(r"frame_(\d{6})(\.\w+)?", image.name)
    return image.number if found and int(found[1]) == image.number else None
