"""What the tracker is given and what it answers."""

import enum
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ssi_tdt_ros.errors import InputError

MIN_SIDE = 4


class State(enum.IntEnum):
    """The values are those of Track.msg."""

    TRACKING = 1
    UNCERTAIN = 2
    LOST = 3


class Reason(enum.Enum):
    """Why the state is what it is. The first three may go with TRACKING."""

    IN_VIEW = "in view"
    LOOK_CHANGED = "look changed"
    CONTACT = "contact"
    COVERED = "covered"
    LEFT_VIEW = "left the view"
    ON_BACKGROUND = "on the background"
    UNDETECTED = "undetected"
    OFF_DEPTH = "at another depth"
    UNCONFIRMED_RETURN = "unconfirmed return"
    OFFERED = "waiting for a yes"
    SOMEONE_ELSE = "someone else"
    NOT_FOUND = "not found yet"
    UNCONFIRMED_CORRECTION = "unconfirmed correction"
    NEW_VIEW = "new view"
    OTHER_TARGET = "on another target"
    CATCHING_UP = "catching up"
    NO_FRAME = "no frame"


class Box(NamedTuple):
    """Pixels from the image's top-left corner."""

    x: float
    y: float
    w: float
    h: float


@dataclass(frozen=True)
class Estimate:
    box: Box
    confidence: float
    state: State
    depth: float | None = None  # metres along the optical axis, if depth shows the target itself
    partly_hidden: bool = False
    reason: Reason | None = None  # stored results and messages have none

    @property
    def summary(self) -> str:
        """Such as "UNCERTAIN 0.31 (contact)"."""
        is_plain = self.reason in (None, Reason.IN_VIEW)
        why = "" if is_plain or self.reason is None else f" ({self.reason.value})"
        return f"{self.state.name} {self.confidence:.2f}{why}"

    @property
    def is_tracking(self) -> bool:
        return self.state == State.TRACKING


def parse_box(text: str) -> Box:
    """From "x,y,w,h", with or without brackets and spaces."""
    try:
        return Box(*map(float, text.strip("[]() ").replace(",", " ").split()))
    except (TypeError, ValueError):
        raise InputError(f"a box is four numbers x,y,w,h; got {text!r}") from None


def box_in(value: Any) -> Box | None:
    """From the parameter initial_box: a list, a text, or nothing."""
    if value is None or value == "":
        return None
    try:
        is_list = hasattr(value, "__len__") and not isinstance(value, str)
        return parse_box(",".join(map(str, value)) if is_list else str(value))
    except InputError as error:
        raise InputError(f"initial_box: {error}") from error


def box_text(box: Iterable[float]) -> str:
    return ",".join(f"{side:g}" for side in box)


def clipped_box(values: Iterable[float], width: int, height: int) -> Box:
    """The part of a starting box that lies in the image, or an error that says why none does."""
    try:
        x, y, w, h = (float(value) for value in values)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"a box is four numbers x, y, w, h; got {values!r}") from None
    name = f"box {box_text((x, y, w, h))}"
    if not all(map(math.isfinite, (x, y, w, h))):
        raise InputError(f"{name} is not finite")
    if w <= 0 or h <= 0:
        raise InputError(f"{name} is empty; its width and height must be positive")
    if min(w, h) < MIN_SIDE:
        raise InputError(f"{name} is too small: under {MIN_SIDE} px a side")
    left, top, right, bottom = max(x, 0.0), max(y, 0.0), min(x + w, width), min(y + h, height)
    if right <= left or bottom <= top:
        raise InputError(f"{name} lies outside the {width}×{height} image")
    if min(right - left, bottom - top) < MIN_SIDE - 1e-9:
        raise InputError(
            f"{name} lies almost outside the {width}×{height} image: "
            f"under {MIN_SIDE} px a side is left"
        )
    return Box(left, top, right - left, bottom - top)
