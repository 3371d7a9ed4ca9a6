"""The search for a recalled person, of whom there is no box yet. A pipeline then takes over."""

from collections.abc import Sequence

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.tracking.estimate import MIN_SIDE, Box, Estimate, Reason, State
from ssi_tdt_ros.tracking.frame.camera import Camera
from ssi_tdt_ros.tracking.frame.picture import FINEST_TARGET, Picture
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.people.lookout import Look, Lookout, is_halved
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.tracks import Tracks

NOWHERE = Box(0.0, 0.0, 0.0, 0.0)


class Seeker:
    target_size = FINEST_TARGET

    def __init__(self, lookout: Lookout, p: Parameters) -> None:
        self.person, self._lookout, self._p = lookout.person, lookout, p
        self._camera, self._tracks = Camera(p.light_memory), Tracks(p)
        self._waited = p.look_interval
        self.found: Look | None = None  # at the last look

    @property
    def estimate(self) -> Estimate:
        if self.found is None:
            return Estimate(NOWHERE, 0.0, State.LOST, reason=Reason.NOT_FOUND)
        return Estimate(self.found.track.pose.box, 0.0, State.LOST, reason=Reason.OFFERED)

    def update(self, picture: Picture, seconds: float) -> None:
        p = self._p
        picture, shift = self._camera.see(picture, None, seconds)
        if shift is None:
            self.let_go()
        self._tracks.predict(shift or 0j, seconds)
        self._waited += seconds
        if self._waited + seconds / 2 > p.look_interval:
            self._waited, seen = 0.0, self._lookout.sightings(picture, self._tracks)
            looks = self._lookout.recognise(picture, seen, None, p.embedded_in_doubt)
            fit = [each for each in looks if self._can_start_on(each, picture)]
            self.found = max(fit, key=lambda each: each.chance, default=None)

    def let_go(self) -> None:
        self._tracks.forget()
        self.found = None

    def was_on_another(self, box: Box, late: float = 0.0) -> bool:
        return False

    def brought_forward(self, box: Box, late: float) -> Box | None:
        return None

    def offer(self, rows: Array, late: float) -> None:
        """Nothing shows yet whether the robot's detector sees people."""

    def meet(self, others: Sequence[Pose]) -> None:
        """The person may be one of the robot's other targets; the group settles that."""

    def give_way(self) -> None:
        """It holds no place."""

    def _can_start_on(self, look: Look, picture: Picture) -> bool:
        """The filter would learn half a person, or two. An offer stands while they are likely."""
        if self.found is not None and look.track is self.found.track:
            return look.chance > 0.5
        return (
            look.chance > self._p.recalled_above
            and look.likeness.newest > self._p.recalled_cosine
            and look.likeness.obstructed < 2 * self._p.obstructed_above
            and not is_halved(look.pose, picture)
            and min(look.pose.w, look.pose.h) > 2 * MIN_SIDE
        )
