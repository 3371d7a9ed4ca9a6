"""The tracker, the locator and the follower's control law in a simulated world, without DDS."""

from types import SimpleNamespace

from ssi_tdt_ros.camera.locator import Locator
from ssi_tdt_ros.evaluation.following import FollowingScore
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.runtime.steering import Steering
from ssi_tdt_ros.scenes.world import CAMERA_MATRIX, SIZE, World
from ssi_tdt_ros.tracking import Tracker
from ssi_tdt_ros.tracking.appearance.depth import depth_in
from ssi_tdt_ros.tracking.history import History
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

ARRIVED_WITHIN = 0.3  # metres of the set distance

_HEADER = SimpleNamespace(stamp=SimpleNamespace(sec=0, nanosec=0), frame_id="camera")
_INFO = SimpleNamespace(
    width=SIZE[0],
    height=SIZE[1],
    k=CAMERA_MATRIX,
    p=[0] * 12,
    d=[],
    distortion_model="",
    roi=SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0),
    binning_x=0,
    binning_y=0,
)


def closed_loop(world: World, with_depth: bool = True) -> FollowingScore:
    """Without depth the tracker has colour alone, and the robot the range of what the box holds."""
    tracker, options = Tracker(history=History(0)), FollowerOptions()
    locator, steering, score = Locator(), Steering(), FollowingScore()
    locator.info = _INFO
    while not world.finished:
        view, seconds = world.view(), world.seconds
        depth = view.depth if with_depth else None
        estimate = (
            tracker.update(view.image, seconds, depth)
            if seconds
            else tracker.init(view.image, view.target, 0.0, depth)
        )
        score.add_depth(view.target_depth, estimate)
        metres = estimate.depth
        if not with_depth:
            metres = depth_in(Picture.of(view.image, view.depth), Pose.of(estimate.box))
        place = locator.locate(
            estimate.box, SIZE, rectified=False, target_height=0, depth=metres, partly_hidden=False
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
