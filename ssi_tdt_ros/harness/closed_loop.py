"""The tracker, the locator and the follower's control law in a simulated world, without DDS."""

from types import SimpleNamespace
from typing import Any

from ssi_tdt_ros.camera.locator import Locator
from ssi_tdt_ros.evaluation.following import FollowingScore
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.runtime.steering import Steering
from ssi_tdt_ros.scenes.world import CAMERA_MATRIX, SIZE, World
from ssi_tdt_ros.tracking import Tracker

ARRIVED_WITHIN = 0.3  # metres of the set distance

_HEADER = SimpleNamespace(stamp=SimpleNamespace(sec=0, nanosec=0), frame_id="camera")
_SIZED: dict[str, Any] = {"header": _HEADER, "width": SIZE[0], "height": SIZE[1]}
_INFO = SimpleNamespace(
    **_SIZED,
    k=CAMERA_MATRIX,
    p=[0] * 12,
    d=[],
    distortion_model="",
    roi=SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0),
    binning_x=0,
    binning_y=0,
)


def closed_loop(world: World, tracker: Tracker | None = None) -> FollowingScore:
    tracker, options = tracker or Tracker(), FollowerOptions()
    locator, steering, score = Locator(), Steering(), FollowingScore()
    locator.info = _INFO
    while not world.finished:
        view, seconds = world.view(), world.seconds
        estimate = (
            tracker.update(view.image, seconds)
            if seconds
            else tracker.init(view.image, view.target, 0.0)
        )
        depth = view.depth.astype("<u2").tobytes()
        locator.add_depth(
            SimpleNamespace(
                **_SIZED, encoding="16UC1", is_bigendian=0, step=2 * SIZE[0], data=depth
            )
        )
        place = locator.locate(
            estimate.box, _HEADER, SIZE, rectified=False, target_height=0, max_depth_age=1
        )
        track = SimpleNamespace(
            header=_HEADER, state=estimate.state, bearing=place.bearing, range=place.range
        )
        steering.receive(track, seconds)
        command = steering.command(options, seconds, 0)
        score.add(world.target_distance, view.target, estimate, command.speed)
        world.step(*command)
    return score


def has_arrived(score: FollowingScore) -> bool:
    return abs(score.final_distance - FollowerOptions().distance) <= ARRIVED_WITHIN
