"""The tracker: one box in, then an estimate for every frame."""

import math
from collections.abc import Iterable

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.estimate import Estimate, State, clipped_box
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.picture import checked_image
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS
from ssi_tdt_ros.tracking.track import StageEnded, Track

STEP_DIGITS = 4  # so that the last bits of a float do not change the boxes


class Tracker:
    """`on_stage` is called with None as an update begins, and with each stage's name as it ends."""

    def __init__(
        self, settings: Settings | None = None, on_stage: StageEnded | None = None
    ) -> None:
        self._settings = settings or Settings()
        self._on_stage = on_stage or (lambda _: None)
        self._track: Track | None = None
        self._stamp: float | None = None

    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate:
        """Start on this box. If it is refused, the present track goes on."""
        image, stamp = checked_image(image), _checked_stamp(stamp)
        start = clipped_box(box, image.shape[1], image.shape[0])
        self._track, self._stamp = Track(image, start, self._settings, self._on_stage), stamp
        return Estimate(start, 1.0, State.TRACKING)

    def update(self, image: Array, stamp: float | None = None) -> Estimate:
        track, image, stamp = self._started(), checked_image(image), _checked_stamp(stamp)
        step = (
            0.0
            if stamp is None or self._stamp is None
            else round(round(stamp - self._stamp, 9), STEP_DIGITS)
        )
        self._stamp = stamp
        track.update(image, step if step > 0 else round(1 / DEFAULT_FPS, STEP_DIGITS))
        return track.estimate

    def search(self) -> Estimate:
        """Take the target's place as unknown, as when `init` was given an old picture."""
        track = self._started()
        track.judge.let_go()
        return track.estimate

    def explain(self) -> tuple[bool, Evidence]:
        """For diagnosis: whether the target is held, and the evidence of the last frame."""
        judge = self._started().judge
        return judge.held, judge.evidence

    def _started(self) -> Track:
        if self._track is None:
            raise InputError("there is no track yet; call init first")
        return self._track


def _checked_stamp(stamp: float | None) -> float | None:
    if stamp is not None and not math.isfinite(stamp):
        raise InputError(f"the stamp {stamp} is not finite")
    return None if stamp is None else float(stamp)
