"""COCO's JSON."""

import json
from pathlib import Path
from typing import Any

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.exports import Image, check_one, checked_box, image_labels
from ssi_tdt_ros.evaluation.labels.regions import turned
from ssi_tdt_ros.evaluation.labels.truth import Labels


def coco_labels(path: Path, text: str) -> Labels:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from error
    if not (isinstance(content, dict) and {"images", "annotations"} <= content.keys()):
        raise InputError(
            f"{path} is JSON, but not COCO's, which has images and annotations; "
            "export COCO, CVAT's XML or a CSV of frame,x,y,w,h"
        )
    try:
        images = _images(path, content)
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"an entry has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not sound COCO: {cause}") from error
    return image_labels(path, images)


def _images(path: Path, content: dict[str, Any]) -> list[Image]:
    images = {each["id"]: _image(each) for each in content["images"]}
    if len(images) < len(content["images"]):
        raise ValueError("two images have one id")
    annotations = [(each.get("attributes") or {}) | each for each in content["annotations"]]
    check_one(path, "videos", (each.get("video_id") for each in content["images"]))
    for noun, key in (
        ("categories", "category_id"),
        ("tracks", "track_id"),
        ("tracks", "instance_id"),
    ):
        check_one(path, noun, (each[key] for each in annotations if key in each))
    for each in annotations:
        if each["image_id"] not in images:
            raise ValueError(f"it has a box on image {each['image_id']}, which it does not list")
        if not isinstance(each["bbox"], list) or len(each["bbox"]) != 4:
            raise ValueError(f"the bbox on image {each['image_id']} is not [x, y, w, h]")
        if not each.get("outside"):
            box = turned(list(map(float, each["bbox"])), float(each.get("rotation", 0)))
            images[each["image_id"]].boxes.append(checked_box(box))
    return list(images.values())


def _image(entry: dict[str, Any]) -> Image:
    size = int(entry.get("width") or 0), int(entry.get("height") or 0)
    number = entry["id"] - 1 if isinstance(entry["id"], int) else None
    # Roboflow renames the files, and keeps the user's names here.
    name = (entry.get("extra") or {}).get("name") or entry["file_name"]
    return Image(str(name), number, size if min(size) > 0 else None, [])
