"""The network as a track of its own. It shapes the box and gives evidence, and decides nothing.

It cannot tell look-alikes apart, so it is put back on the box whenever it has left a sure one.
"""

import numpy as np

from ssi_tdt_ros.tracking.extent import adjusted, misfit
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.nanotrack import EXEMPLAR, load_network, step
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import ramp

SAME_THING = 0.05, 0.3  # IoU
BELIEVED = 0.5, 0.9  # its own chance


class BoxModel:
    def __init__(self, folder: str, picture: Picture, pose: Pose, parameters: Parameters) -> None:
        self._network, self._p = load_network(folder), parameters
        self.start(picture, pose)

    def start(self, picture: Picture, pose: Pose) -> None:
        self._exemplar = self._network.features(picture, pose, EXEMPLAR)
        self.pose, self.belief = pose, 1.0

    def follow(self, picture: Picture, guess: Pose, shift: complex, is_sure: bool) -> None:
        """`guess` is the upright box that the tracker expects."""
        own = self.pose.at(self.pose.x + shift.real, self.pose.y + shift.imag)
        if is_sure:
            own = (
                own.at(guess.x, guess.y)
                if own.overlap(guess) > self._p.model_apart_below
                else guess
            )
        self.pose, chance = step(self._network, self._exemplar, picture, own)
        self.belief = ramp(chance, *BELIEVED)

    def opinion(self, pose: Pose) -> tuple[float, float]:
        """As in Evidence: agreed and disputed."""
        same = ramp(self.pose.overlap(pose), *SAME_THING)
        return self.belief * same, self.belief * (1 - same)

    def blended(self, ours: Pose, is_tracking: bool) -> Pose:
        """Two boxes on one thing err apart, so their mean is better than either."""
        agreed, disputed = self.opinion(ours)
        if not is_tracking and disputed > self._p.model_guess_above:
            return self.pose
        return adjusted(ours, np.float64(self._p.model_mix * agreed) * misfit(ours, self.pose))
