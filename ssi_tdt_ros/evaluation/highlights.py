"""Where each track broke, and where it parted from the first tracker's."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.labels.truth import Labels
from ssi_tdt_ros.evaluation.page import Thumbnail, thumbnail
from ssi_tdt_ros.evaluation.scores import ON_TARGET
from ssi_tdt_ros.evaluation.stretches import Stretches
from ssi_tdt_ros.interface.drawing import OTHER_COLOUR, STATE_COLOURS, WHITE, Colour
from ssi_tdt_ros.recordings.frames import Frame
from ssi_tdt_ros.tracking import Box, Estimate
from ssi_tdt_ros.tracking.pose import Pose


class Highlights:
    def __init__(self, labels: Labels, with_pictures: bool) -> None:
        self._labels, self._with_pictures = labels, with_pictures
        self._hidden, rows = labels.flags("hidden"), labels.frames or range(len(labels.boxes))
        left_out = labels.flags("left_out")
        self._rows = {frame: row for row, frame in enumerate(rows) if not left_out[row]}
        self.breaks: dict[str, Stretches] = defaultdict(Stretches)
        self.partings: dict[str, Stretches] = defaultdict(Stretches)

    def see(self, frame: Frame, answers: Mapping[str, Estimate]) -> None:
        row, (first_name, first) = self._rows.get(frame.index), next(iter(answers.items()))
        label = [] if row is None else [(self._labels.boxes[row], WHITE)]
        for name, own in answers.items():
            boxes = [*label, (own.box, STATE_COLOURS[own.state])]
            caption = f"{name}, frame {frame.index}: {own.state.name}"
            if row is not None and self._with_pictures:
                box, is_tracking = Box(*self._labels.boxes[row]), own.is_tracking
                is_held = is_tracking and fit(own.box, box) >= ON_TARGET
                is_present = box.w > 0 and not self._hidden[row]
                detail = f"overlap {fit(own.box, box):.2f}" if is_present else "target absent"
                picture = partial(self._picture, frame, boxes, f"{caption}, {detail}")
                is_failing = not is_held and (is_present or is_tracking)
                self.breaks[name].add(frame.index, is_failing, picture)
            if name != first_name:
                caption += f"; {first_name}: {first.state.name}"
                picture = partial(
                    self._picture, frame, [*boxes, (first.box, OTHER_COLOUR)], caption
                )
                self.partings[name].add(frame.index, have_parted(own, first), picture)

    def _picture(
        self, frame: Frame, boxes: list[tuple[Box | Array, Colour]], caption: str
    ) -> Thumbnail | None:
        with suppress(InputError):
            return thumbnail(frame.picture, boxes, caption) if self._with_pictures else None
        return None


def fit(a: Box, b: Box) -> float:
    """IoU; 0 where either is no box."""
    return Pose.of(a).overlap(Pose.of(b)) if min(a[2:]) > 0 and min(b[2:]) > 0 else 0.0


def have_parted(a: Estimate, b: Estimate) -> bool:
    """A robot would do something else by the one than by the other."""
    moves = a.is_tracking, b.is_tracking
    return any(moves) and not (all(moves) and fit(a.box, b.box) >= ON_TARGET)
