"""The tracker: one box in, then an estimate for every frame."""

import math
from collections.abc import Iterable

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.estimate import Estimate, State, clipped_box
from ssi_tdt_ros.tracking.parameters import Parameters, parameters_of
from ssi_tdt_ros.tracking.picture import checked_image
from ssi_tdt_ros.tracking.pipeline import Pipeline, StageEnded
from ssi_tdt_ros.tracking.settings import Settings
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

STEP_DIGITS = 4  # so that the last bits of a float do not change the boxes


class Tracker:
    """`on_stage` is called with None as an update begins, and with each stage's name as it ends."""

    def __init__(
        self,
        settings: Settings | None = None,
        on_stage: StageEnded | None = None,
        *,
        parameters: Parameters | None = None,
    ) -> None:
        self._settings = settings or Settings()
        self._parameters = parameters or parameters_of(self._settings)
        self._on_stage = on_stage or (lambda _: None)
        self._pipeline: Pipeline | None = None
        self._stamp: float | None = None

    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate:
        """Start on this box. If it is refused, the present track goes on."""
        image, stamp = checked_image(image), _checked_stamp(stamp)
        start = clipped_box(box, image.shape[1], image.shape[0])
        self._pipeline = Pipeline(
            image, start, self._settings, self._parameters, (), self._on_stage
        )
        self._stamp = stamp
        return Estimate(start, 1.0, State.TRACKING)

    def update(self, image: Array, stamp: float | None = None) -> Estimate:
        pipeline, image, stamp = self._started(), checked_image(image), _checked_stamp(stamp)
        step = (
            0.0
            if stamp is None or self._stamp is None
            else round(round(stamp - self._stamp, 9), STEP_DIGITS)
        )
        self._stamp = stamp
        pipeline.update(image, step if step > 0 else round(1 / DEFAULT_FPS, STEP_DIGITS))
        return pipeline.estimate

    def search(self) -> Estimate:
        """Take the target's place as unknown, as when `init` was given an old picture."""
        pipeline = self._started()
        pipeline.let_go()
        return pipeline.estimate

    def _started(self) -> Pipeline:
        if self._pipeline is None:
            raise InputError("there is no track yet; call init first")
        return self._pipeline


def _checked_stamp(stamp: float | None) -> float | None:
    if stamp is not None and not math.isfinite(stamp):
        raise InputError(f"the stamp {stamp} is not finite")
    return None if stamp is None else float(stamp)
