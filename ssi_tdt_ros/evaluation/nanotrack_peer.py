"""NanoTrack v3 alone, with its authors' settings. It never reports a loss."""

from collections.abc import Iterable

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.interface.drawing import displayable
from ssi_tdt_ros.tracking import Box, Estimate, State
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.nanotrack import EXEMPLAR, load_network, step
from ssi_tdt_ros.tracking.pose import Pose


class NanoTrack:
    def __init__(self, folder: str, start: int = 0) -> None:
        if not folder:
            raise InputError(
                "the peer nanotrack needs its files: add --nanotrack FOLDER, or --box-model"
            )
        self._network = load_network(folder)

    def init(self, image: Array, box: Iterable[float], stamp: float | None = None) -> Estimate:
        self._pose = Pose.of(Box(*box))
        self._exemplar = self._network.features(_picture(image), self._pose, EXEMPLAR)
        return Estimate(self._pose.box, 1.0, State.TRACKING)

    def update(self, image: Array, stamp: float | None = None) -> Estimate:
        self._pose, chance = step(self._network, self._exemplar, _picture(image), self._pose)
        return Estimate(self._pose.box, chance, State.TRACKING)


def _picture(image: Array) -> Picture:
    return Picture.of(image if image.itemsize == 1 else displayable(image))
