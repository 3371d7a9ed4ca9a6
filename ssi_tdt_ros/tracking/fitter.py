"""The box's shape, from whatever tells it best: the box model, or else flow, colour and motion."""

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.appearance.outline import outline_misfit
from ssi_tdt_ros.tracking.candidates.box_model import BoxModel
from ssi_tdt_ros.tracking.candidates.flow import LocalFlow
from ssi_tdt_ros.tracking.candidates.window import Window
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.management.extent import Extent
from ssi_tdt_ros.tracking.management.manager import TrackManager
from ssi_tdt_ros.tracking.management.modes import Shape
from ssi_tdt_ros.tracking.management.motion import Motion
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp, share


class Fitter:
    def __init__(
        self,
        picture: Picture,
        motion: Motion,
        manager: TrackManager,
        box_model: str,
        parameters: Parameters,
    ) -> None:
        self._p, self._motion, self._manager = parameters, motion, manager
        self.extent = Extent(parameters)
        self._flow = LocalFlow(picture, motion.pose, parameters)
        self.model = BoxModel(box_model, picture, motion.pose, parameters) if box_model else None
        self._leant = 0.0
        self._first: Array | None = None  # how the first box sat on the outline
        self.is_disputed = False  # the box model has its box somewhere else

    @property
    def _is_free(self) -> bool:
        """Not in a contact or under cover: the box would grow onto the other, or shrink to it."""
        return self._manager.rules.shape in (Shape.FREE, Shape.BOUNDED)

    @property
    def is_alert(self) -> bool:
        """The box has just grown or turned quickly."""
        return self._flow.is_alert

    def predict(self, picture: Picture, stamp: float, seconds: float) -> None:
        """Grow and turn the guess as the picture has."""
        motion, manager = self._motion, self._manager
        growth, turn = self._flow.change(
            picture,
            motion.pose,
            motion.guess,
            seconds,
            self._is_free and manager.evidence.score < self._p.flow_below,
        )
        if self._is_free:
            motion.reshape_guess(growth, turn)
        if self.model is not None:
            ours, moved = (
                self.extent.reported(motion.guess),
                motion.guess.centre - motion.pose.centre,
            )
            is_weak = manager.evidence.score < self._p.clear_above
            is_sure = not manager.rules.searches and not self.is_disputed
            self.model.see(picture, ours, moved, stamp, is_sure, is_weak or self.is_disputed)

    def fit(self, window: Window | None, stamp: float) -> None:
        """After the frame has been judged. `window` is its own, if motion was measured in it."""
        p, pose, model, extent = self._p, self._motion.pose, self.model, self.extent
        if self._manager.rules.shape is Shape.KEPT or not (
            window is not None if model is None else model.is_fresh
        ):
            return
        since, self._leant = stamp - self._leant, stamp
        weight = self._is_free * (1 - 0.7 * ramp(self._manager.evidence.overlap, 0, 0.25))
        # The filter fits a rigid thing better than either of these.
        bends = ramp(self._flow.rigidity, p.rigid_above, p.rigid_above / 2)
        if model is not None:
            self.is_disputed = model.disputes(extent.around(pose))
            error = (
                weight
                * (1 - p.model_rigid * ramp(self._flow.rigidity, 0.6, 0.9))
                * model.misfit(extent.around(pose))
            )
            gain = share(since, p.model_time)
            extent.correct(error, extent.fitted, gain)
            extent.lean((1 - gain) * error, share(since, 0.8 * p.outline_time))
        elif window is not None:
            error = outline_misfit(window, Pose.of(pose.box))
            self._first = error if self._first is None else self._first
            # The user's box of a rigid thing was meant as it was drawn, however far its colours go.
            error = p.outline_mix * bends * error + p.outline_rigid * (1 - bends) * (
                error - self._first
            )
            extent.lean(weight * error, share(since, p.outline_time))

    def forget(self) -> None:
        self._flow.forget()
        if self.model is not None:
            self.model.forget()
