"""The tracker, the locator and the follower's control law in a simulated world, without DDS."""

import math
from dataclasses import replace
from types import SimpleNamespace as Fields
from typing import Any

from scipy.spatial.transform import Rotation

from ssi_tdt_ros.evaluation.following import FollowingScore
from ssi_tdt_ros.runtime.aiming import aim_at
from ssi_tdt_ros.runtime.options import FollowerOptions, TrackerOptions
from ssi_tdt_ros.runtime.placing import Placement, Placer
from ssi_tdt_ros.runtime.steering import Steering
from ssi_tdt_ros.scenes.world import CAMERA_MATRIX, FRAME_SECONDS, SIZE, World
from ssi_tdt_ros.tracking import Estimate, Tracker
from ssi_tdt_ros.tracking.appearance.depth import depth_in
from ssi_tdt_ros.tracking.history import History
from ssi_tdt_ros.tracking.picture import Picture
from ssi_tdt_ros.tracking.pose import Pose

ARRIVED_WITHIN = 0.3  # metres of the set distance
PAN_GAIN = 4.0  # of the pan unit: radians a second for each radian off centre

_STAMP = Fields(sec=0, nanosec=0)
_HEADER = Fields(stamp=_STAMP, frame_id="camera_optical")
_INFO = Fields(
    width=SIZE[0],
    height=SIZE[1],
    k=CAMERA_MATRIX,
    p=[0] * 12,
    d=[],
    distortion_model="",
    roi=Fields(x_offset=0, y_offset=0, width=0, height=0),
    binning_x=0,
    binning_y=0,
)


def closed_loop(world: World, with_depth: bool = True) -> FollowingScore:
    """Without depth the tracker has colour alone, and the robot the range of what the box holds."""
    tracker, options = Tracker(history=History(0)), FollowerOptions()
    placer, steering, score = Placer("image"), Steering(), FollowingScore()
    placer.locator.info, tracker_options = _INFO, TrackerOptions()
    while not world.finished:
        view, seconds = world.view(), world.seconds
        depth = view.depth if with_depth else None
        estimate = (
            tracker.update(view.image, seconds, depth)
            if seconds
            else tracker.init(view.image, view.target, 0.0, depth)
        )
        score.add_depth(view.target_depth, estimate)
        if not with_depth:
            held = depth_in(Picture.of(view.image, view.depth), Pose.of(estimate.box))
            estimate = replace(estimate, depth=held)
        placer.transforms.add(_mounting(world), is_static=False)
        place = placer.place(estimate, _HEADER, SIZE, tracker_options)
        track, pose = _messages(estimate, place)
        steering.receive(track, seconds, aim_at(track, pose, placer.transforms, options.base_frame))
        command = steering.command(options, seconds, 0)
        score.add(world.target_distance, view.target, estimate, command.speed)
        world.step(*command)
        if world.mount.pans and math.isfinite(track.bearing):
            world.pan += FRAME_SECONDS * PAN_GAIN * track.bearing
    return score


def has_arrived(score: FollowingScore, within: float = ARRIVED_WITHIN) -> bool:
    return abs(score.final_distance - FollowerOptions().distance) <= within


def _mounting(world: World) -> Any:
    mount = world.mount
    angles = world.pan - math.pi / 2, -math.pi / 2 - mount.tilt
    transform = Fields(
        translation=Fields(x=mount.ahead, y=mount.left, z=mount.height),
        rotation=Fields(
            **dict(zip("xyzw", Rotation.from_euler("ZX", angles).as_quat(), strict=True))
        ),
    )
    header = Fields(stamp=_STAMP, frame_id=FollowerOptions().base_frame)
    link = Fields(header=header, child_frame_id=_HEADER.frame_id, transform=transform)
    return Fields(transforms=[link])


def _messages(estimate: Estimate, place: Placement) -> tuple[Any, Any]:
    track = Fields(
        **dict(zip(("x", "y", "width", "height"), estimate.box, strict=True)),
        header=_HEADER,
        id=1,
        state=estimate.state,
        bearing=place.location.bearing,
        range=place.location.range,
        image_width=SIZE[0],
        image_height=SIZE[1],
    )
    if place.point is None:
        return track, None
    position = Fields(**dict(zip("xyz", place.point, strict=True)))
    return track, Fields(header=_HEADER, pose=Fields(position=position))
