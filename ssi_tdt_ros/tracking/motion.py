"""Where the target should be now, and where it could have got to since it was last sure."""

import math

from ssi_tdt_ros.tracking.estimate import MIN_SIDE
from ssi_tdt_ros.tracking.manager import Shape
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.point import Point
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import share

FIRST_INNOVATION, LEAST_INNOVATION, LARGEST_INNOVATION = 0.25, 0.08, 0.6  # box sides
LARGEST_SIDE = 3.0  # of the frame's
LONGEST_COURSE = 1.0  # seconds for which an unseen target is taken to keep it


class Motion:
    def __init__(self, pose: Pose, frame: tuple[int, int], parameters: Parameters) -> None:
        self._p = parameters
        self.restart(pose, frame)

    def restart(self, pose: Pose, frame: tuple[int, int]) -> None:
        self.frame = frame
        self.pose = self.guess = self.home = self._trailing = pose
        self._point = Point(pose.centre, self._p.velocity_memory, sightings=1)
        self._last_sure, self._course = pose.centre, 0j  # both against the scene
        self.absence = 0.0  # seconds since it was last sure
        self.is_anywhere = False
        self._usual_innovation = FIRST_INNOVATION

    def rescale(self, frame: tuple[int, int]) -> None:
        """A new resolution is the same view scaled, perhaps cut at its sides."""
        across, down = frame[0] / self.frame[0], frame[1] / self.frame[1]
        x, y, w, h, angle = self.pose
        self.restart(Pose(x * across, y * down, w * down, h * down, angle), frame)

    @property
    def travel(self) -> float:
        """How fast the box shifts, grows or turns in the image, in sizes a second."""
        pose, old = self.pose, self._trailing
        turn, growth = abs(pose.angle - old.angle) / 2, abs(math.log(pose.size / old.size))
        return (pose.sizes_from(old) + growth + turn) / self._p.course_memory

    @property
    def is_spinning(self) -> bool:
        turned = abs(self.pose.angle - self._trailing.angle)
        return turned > self._p.turn_above * self._p.course_memory

    @property
    def expected(self) -> Pose:
        """Where the last sure course leads."""
        place = self._last_sure + self._course * min(self.absence, LONGEST_COURSE)
        return self.home.at(place.real, place.imag)

    def predict(self, shift: complex, seconds: float) -> None:
        self._last_sure, self.absence = self._last_sure + shift, self.absence + seconds
        rate = share(seconds, self._p.course_memory)
        self._trailing = Pose(
            *(a + rate * (b - a) for a, b in zip(self._trailing, self.pose, strict=True))
        )
        self._point.predict(shift, min(seconds, self._p.course_memory))
        ahead, centre = self._point.place, []
        for at, side, whole in zip(
            (ahead.real, ahead.imag), self.pose[2:4], self.frame, strict=True
        ):
            beyond = max(side - whole / 2, 0.0) / 2  # of a near target, only one end may show
            centre.append(min(max(at, -beyond), whole + beyond))
        self.guess = self.pose.at(*centre)

    def reshape_guess(self, growth: float, turn: float) -> None:
        self.guess = self.guess.reshaped(growth, 0.0, turn)

    def innovation(self, pose: Pose) -> float:
        """Its distance from the prediction, over the usual one."""
        return self._sides_off(pose) / (self._usual_innovation + LEAST_INNOVATION)

    def on_path(self, pose: Pose) -> float:
        """From 1, where the last sure course leads and at its size, to 0."""
        p, since = self._p, self.absence
        off = abs(pose.centre - self.expected.centre) / self.home.size
        width = p.path_width + 2 * self._usual_innovation + min(since / 4, 1.0)
        growth = math.log(pose.size / self.home.size) / (p.path_growth + p.top_growth * since)
        return math.exp(-((off / width) ** 2) - growth**2 - since / p.path_memory)

    def leap(self, pose: Pose) -> tuple[float, float]:
        """The logarithms of how much too far it is to have been reached, and how much too small."""
        if self.is_anywhere:
            return 0.0, 0.0
        p, size = self._p, self.home.size
        reach = p.path_width + 3 * self._usual_innovation
        reach += self.absence * (p.top_speed + abs(self._course) / size)
        shrunk = math.log(size / pose.size) - p.top_growth * self.absence
        return math.log(max(abs(pose.centre - self._last_sure) / size / reach, 1.0)), max(
            shrunk, 0.0
        )

    def could_hide_at(self, pose: Pose) -> bool:
        """Whether that is on the line that the target would have kept to, unseen."""
        way, off = self._course * self.absence, pose.centre - self._last_sure
        along = min(max((off * way.conjugate()).real / (abs(way) ** 2 + 1e-9), 0.0), 1.0)
        return not self.is_anywhere and abs(off - along * way) < self.home.size

    def follow(self, seen: Pose, shape: Shape, seconds: float) -> None:
        self._point.update(seen.centre)
        rate = max(share(seconds, self._p.usual_memory), 1 / self._point.sightings)
        off = min(self._sides_off(seen), LARGEST_INNOVATION)
        self._usual_innovation += rate * (off - self._usual_innovation)
        self._place(seen, shape)

    def coast(self, toward: Pose, seconds: float) -> None:
        self._point.velocity *= math.exp(-seconds / self._p.course_memory)
        self._place(toward, Shape.KEPT)

    def jump(self, pose: Pose, shape: Shape = Shape.BOUNDED) -> None:
        self._point.velocity = 0j
        self._place(pose, shape)

    def correct(self, pose: Pose, keeps_course: bool, is_seen: bool) -> None:
        absence = self.absence
        self._place(pose, Shape.FREE)
        self.pose = self.guess = self._trailing = pose
        self._point.velocity = self._course = self._course * keeps_course
        self.confirm(0.0)
        if not is_seen:  # its place is known now, but it is as absent as it was
            self._last_sure -= self._course * min(absence, LONGEST_COURSE)
            self.absence = absence

    def lose_path(self) -> None:
        """Nothing ties the next frame to the last, so the target may be anywhere."""
        self.is_anywhere, self._course = True, 0j
        self._last_sure, self.absence = self.home.centre, max(self.absence, self._p.path_memory / 2)
        self.jump(self.home)
        self.guess = self.pose

    def confirm(self, seconds: float) -> None:
        """The target is surely where it was just put."""
        self.home, self._last_sure, self.absence = self.pose, self.pose.centre, 0.0
        self.is_anywhere = False
        rate = max(share(seconds, self._p.course_memory), 1 / self._point.sightings)
        self._course += rate * (self._point.velocity - self._course)

    def _sides_off(self, pose: Pose) -> float:
        return math.hypot(*self.guess.offset_of(pose))

    def _place(self, seen: Pose, shape: Shape) -> None:
        sides, largest = [], LARGEST_SIDE * max(self.frame)
        for now, new, home in zip(self.pose[2:4], seen[2:4], self.home[2:4], strict=True):
            low, high = {
                Shape.FREE: (new, new),
                Shape.BOUNDED: (home / 2, home * 2),
                Shape.GUARDED: (min(now, home), max(now, home)),
                Shape.KEPT: (now, now),
            }[shape]
            sides.append(float(min(max(min(max(new, low), high), MIN_SIDE), largest)))
        angle = seen.angle if shape in (Shape.FREE, Shape.BOUNDED) else self.pose.angle
        self.pose = Pose(seen.x, seen.y, sides[0], sides[1], angle)
        self._point.place, self._point.unseen = seen.centre, 0.0
