"""Which of a detector's boxes to start a track on."""

import math
from typing import Any

from ssi_tdt_ros.camera.detections import rows_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.options import HandoverOptions
from ssi_tdt_ros.tracking import Box

CLASSES_NAMED = 12


def chosen_box(message: Any, options: HandoverOptions, size: tuple[int, int]) -> Box | None:
    """None if the message is empty. If none of its boxes will do, an error says what it holds."""
    fitting, best = [], dict[str, float]()
    for (x, y, w, h, _), each in zip(rows_of(message).tolist(), message.detections, strict=True):
        for hypothesis in (result.hypothesis for result in each.results):
            name, score = hypothesis.class_id, hypothesis.score
            best[name] = max(best.get(name, -math.inf), score)
            if name.casefold() == options.class_name.casefold() and score >= options.min_score:
                off_centre = math.hypot(2 * x + w - size[0], 2 * y + h - size[1])
                merits = {"best": score, "largest": w * h, "central": -off_centre}
                fitting.append((merits[options.pick], Box(x, y, w, h)))
    if fitting or not message.detections:
        return max(fitting)[1] if fitting else None
    seen = ", ".join(f"{name[:40]!r} ({best[name]:.2f})" for name in sorted(best)[:CLASSES_NAMED])
    raise InputError(
        f"no detection of class {options.class_name!r} scores {options.min_score:g}; "
        f"the detector sees {seen or 'boxes with no class'}"
    )
