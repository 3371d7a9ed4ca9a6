"""Where the target should be now, and where it could have got to since it was last sure."""

import math

from ssi_tdt_ros.tracking.estimate import MIN_SIDE
from ssi_tdt_ros.tracking.management.modes import Shape
from ssi_tdt_ros.tracking.parameters import Parameters
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.tracking.rates import share


class Motion:
    """Constant velocity against the scene, on top of the camera's shift. Points are x + iy."""

    def __init__(self, pose: Pose, frame: tuple[int, int], parameters: Parameters) -> None:
        self._p = parameters
        self.restart(pose, frame)

    def restart(self, pose: Pose, frame: tuple[int, int]) -> None:
        self.frame = frame
        self.pose = self.guess = self.home = pose
        self._velocity = self._course = 0j
        self._carried = self._last_sure = pose.centre  # both move with the scene
        self._since_sure = 0.0
        self.is_anywhere = False
        self._usual_innovation, self._steps = 0.25, 1
        self._trailing = pose

    @property
    def travel(self) -> float:
        """How fast the box shifts, grows or turns in the image, in sizes a second."""
        pose, old = self.pose, self._trailing
        change = (
            pose.sizes_from(old)
            + abs(math.log(pose.size / old.size))
            + abs(pose.angle - old.angle) / 2
        )
        return change / self._p.course_memory

    @property
    def is_spinning(self) -> bool:
        turned = abs(self.pose.angle - self._trailing.angle)
        return turned > self._p.turn_above * self._p.course_memory

    def predict(self, shift: complex, seconds: float) -> None:
        self._carried, self._last_sure = self.pose.centre + shift, self._last_sure + shift
        self._since_sure += seconds
        rate = share(seconds, self._p.course_memory)
        self._trailing = Pose(
            *(a + rate * (b - a) for a, b in zip(self._trailing, self.pose, strict=True))
        )
        ahead = self._carried + min(seconds, self._p.course_memory) * self._velocity
        width, height = self.frame
        self.guess = self.pose.at(
            min(max(ahead.real, 0.0), width), min(max(ahead.imag, 0.0), height)
        )

    def reshape_guess(self, growth: float, turn: float) -> None:
        self.guess = self.guess.reshaped(growth, 0.0, turn)

    def innovation(self, pose: Pose) -> float:
        return self._sides_off(pose) / (self._usual_innovation + 0.08)

    def on_path(self, pose: Pose) -> float:
        p, since = self._p, self._since_sure
        off = abs(pose.centre - self._last_sure - self._course * min(since, 1.0)) / self.home.size
        width = p.path_width + 2 * self._usual_innovation + min(since / 4, 1.0)
        # A path leads to a size too: a look-alike far behind the last place is not on it.
        growth = math.log(pose.size / self.home.size) / (p.path_growth + p.top_growth * since)
        return math.exp(-((off / width) ** 2) - growth**2 - since / p.path_memory)

    def leap(self, pose: Pose) -> float:
        if self.is_anywhere:
            return 0.0
        p, size = self._p, self.home.size
        speed = p.top_speed + 1.5 * abs(self._course) / size
        reach = p.path_width + 3 * self._usual_innovation + self._since_sure * speed
        growth = math.log(pose.size / size) / (p.top_growth * (0.5 + self._since_sure))
        # A larger box may only mend a shrunken one. A smaller is a look-alike farther off.
        growth = growth if growth > 0 else (-growth) ** p.shrink_leap
        return math.log(max(abs(pose.centre - self._last_sure) / size / reach, growth, 1.0))

    def follow(self, seen: Pose, shape: Shape, seconds: float) -> None:
        # Cameras that deliver in bursts stamp two frames microseconds apart.
        velocity = (seen.centre - self._carried) / max(seconds, 1 / 240)
        self._velocity += min(share(seconds, self._p.velocity_memory), 0.7) * (
            velocity - self._velocity
        )
        self._steps += 1
        rate = max(share(seconds, self._p.usual_memory), 1 / self._steps)
        self._usual_innovation += rate * (min(self._sides_off(seen), 0.6) - self._usual_innovation)
        self._place(seen, shape)

    def coast(self, toward: Pose, seconds: float) -> None:
        self._velocity *= math.exp(-seconds / self._p.course_memory)
        self._place(toward, Shape.KEPT)

    def jump(self, pose: Pose) -> None:
        self._velocity = 0j
        self._place(pose, Shape.BOUNDED)

    def correct(self, pose: Pose, keeps_course: bool) -> None:
        self.pose = self.guess = self._trailing = pose
        self._velocity = self._course = self._course * keeps_course
        self.confirm(0.0)

    def lose_path(self) -> None:
        """Nothing ties the next frame to the last, so the target may be anywhere."""
        self.is_anywhere = True
        self._last_sure, self._since_sure = self.home.centre, self._p.path_memory / 2
        self.jump(self.home)

    def confirm(self, seconds: float) -> None:
        """The target is surely where it was just put."""
        self.home, self._last_sure, self._since_sure = self.pose, self.pose.centre, 0.0
        self.is_anywhere = False
        rate = max(share(seconds, self._p.course_memory), 1 / self._steps)
        self._course += rate * (self._velocity - self._course)

    def _sides_off(self, pose: Pose) -> float:
        return math.hypot(*self.guess.offset_of(pose))

    def _place(self, seen: Pose, shape: Shape) -> None:
        sides, largest = [], 1.2 * max(self.frame)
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
