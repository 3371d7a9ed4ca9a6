"""The parts of a self-contained HTML page. Every text that goes in is escaped here."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import groupby

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking import State

THUMBNAIL_WIDTH = 300
_LINE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#555555")
_STATE_COLOURS = {State.TRACKING: "#3aa655", State.UNCERTAIN: "#f0b400", State.LOST: "#d64040"}
_MAX_POINTS = 1200
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 16, 30, 42
_STYLE = """
body{font:15px/1.45 system-ui,sans-serif;color:#1c1c1c;background:#fff;max-width:1000px;
margin:2em auto;padding:0 1em}h1,h2{overflow-wrap:anywhere}h2{margin-top:1.8em}
table{border-collapse:collapse;margin:.6em 0}td,th{padding:.2em .7em;text-align:right;
border-bottom:1px solid #ddd;font-variant-numeric:tabular-nums}
td:first-child,th:first-child{text-align:left}svg{max-width:100%;height:auto}
figure{display:inline-block;margin:0 .6em .6em 0;vertical-align:top}figcaption{font-size:13px}
"""

Curve = tuple[Array, Array]


def page(title: str, parts: Iterable[str]) -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style>\n"
        + "\n".join([text("h1", title), *parts])
        + "\n</html>\n"
    )


def text(tag: str, content: str) -> str:
    return f"<{tag}>{escape(content)}</{tag}>"


def table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header."""
    lines = ("".join(text("td" if i else "th", cell) for cell in row) for i, row in enumerate(rows))
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def thumbnail(image: Array, caption: str) -> str:
    height = max(1, round(image.shape[0] * THUMBNAIL_WIDTH / image.shape[1]))
    small = cv2.resize(image, (THUMBNAIL_WIDTH, height), interpolation=cv2.INTER_AREA)
    data = base64.b64encode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]).decode()
    picture = f'<img alt="{escape(caption)}" src="data:image/jpeg;base64,{data}">'
    return f"<figure>{picture}{text('figcaption', caption)}</figure>"


def plot(
    curves: Mapping[str, Curve],
    x_label: str,
    y_label: str,
    *,
    y_max: float = 1.0,
    size: tuple[int, int] = (480, 320),
    states: Sequence[State] = (),
) -> str:
    """An SVG line plot. `states` go with the first curve's points, as a band under it."""
    width, height = size
    x_min = min(float(x.min()) for x, _ in curves.values())
    x_span = max(float(x.max()) for x, _ in curves.values()) - x_min or 1.0
    floor = height - _BOTTOM - (14 if states else 0)

    def across(x: float) -> float:
        return _LEFT + (x - x_min) / x_span * (width - _LEFT - _RIGHT)

    def up(y: float) -> float:
        return floor - min(y / y_max, 1.0) * (floor - _TOP)

    parts = [f'<rect width="{width}" height="{height}" fill="#fff"/>']
    for share in np.linspace(0, 1, 6):
        x, y = x_min + share * x_span, share * y_max
        parts += [
            f'<path d="M{_LEFT} {up(y):.1f}H{width - _RIGHT}" stroke="#e2e2e2"/>',
            _label(_LEFT - 6, up(y) + 4, f"{y:.3g}", 'text-anchor="end"'),
            _label(across(x), height - _BOTTOM + 16, f"{round(x, 0 if x_span > 50 else 2):g}"),
        ]
    parts += [
        _label(width / 2, height - 6, x_label),
        _label(-(floor + _TOP) / 2, 12, y_label, 'text-anchor="middle" transform="rotate(-90)"'),
    ]
    legend = [(name, _LINE_COLOURS[i % len(_LINE_COLOURS)]) for i, name in enumerate(curves)]
    for (_, colour), curve in zip(legend, curves.values(), strict=True):
        points = " ".join(f"{across(x):.1f},{up(y):.1f}" for x, y in _thinned(*curve))
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.6"/>'
        )
    times, start = next(iter(curves.values()))[0], 0
    for state, group in groupby(states):
        end = start + len(list(group))
        left, right = across(times[start]), across(times[min(end, len(times) - 1)])
        parts.append(
            f'<rect x="{left:.1f}" y="{floor + 4}" width="{max(right - left, 1):.1f}" '
            f'height="10" fill="{_STATE_COLOURS[state]}"/>'
        )
        start = end
    if states:
        legend += [(state.name, colour) for state, colour in _STATE_COLOURS.items()]
    at = float(_LEFT)
    for name, colour in legend:
        parts.append(f'<rect x="{at}" y="8" width="10" height="10" fill="{colour}"/>')
        parts.append(_label(at + 14, 17, name, ""))
        at += 24 + (8 if name.isupper() else 6.2) * len(name)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">'
        f"{text('title', f'{y_label} against {x_label}')}{''.join(parts)}</svg>"
    )


def _label(x: float, y: float, content: str, style: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(content)}</text>'


def _thinned(x: Array, y: Array) -> Iterable[tuple[float, float]]:
    """Each stretch's lowest point, so that a short dip in a long recording still shows."""
    known = np.flatnonzero(np.isfinite(y))
    stretches = np.array_split(known, min(max(len(known), 1), _MAX_POINTS))
    lowest = (stretch[y[stretch].argmin()] for stretch in stretches if len(stretch))
    return ((x[i], y[i]) for i in lowest)
