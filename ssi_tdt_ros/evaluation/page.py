"""The parts of a self-contained HTML page. The template escapes every text."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.interface.drawing import Colour, draw_box, shrunk
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.frame.picture import Picture

THUMBNAIL_WIDTH = 300


class Heading(NamedTuple):
    text: str


class Text(NamedTuple):
    text: str
    is_alert: bool = False


class Facts(NamedTuple):
    values: Mapping[str, object]


class Table(NamedTuple):
    rows: Sequence[Sequence[str]]  # the first is the header


class Thumbnail(NamedTuple):
    data: str  # a JPEG in base 64
    caption: str


class Chart(NamedTuple):
    svg: str
    name: str


Part = Heading | Text | Facts | Table | Thumbnail | Chart


def page(title: str, parts: Iterable[Part]) -> str:
    from jinja2 import Template  # like Matplotlib, too slow to import for a run with no report

    source = Path(__file__).with_name("page.html.j2").read_text(encoding="utf-8")
    html: str = Template(source, autoescape=True, trim_blocks=True).render(title=title, parts=parts)
    return html


def thumbnail(
    picture: Picture, boxes: Iterable[tuple[Box | Array, Colour]], caption: str
) -> Thumbnail:
    canvas, zoom = shrunk(picture, THUMBNAIL_WIDTH)
    for box, colour in boxes:
        if box[2] > 0:  # not NaN
            draw_box(canvas, Box(*(zoom * side for side in box)), colour)
    jpeg = cv2.imencode(".jpg", canvas, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return Thumbnail(base64.b64encode(jpeg).decode(), caption)
