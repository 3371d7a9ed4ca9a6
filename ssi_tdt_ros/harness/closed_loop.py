"""The tracker, the locator and the follower's control law in a simulated world, without DDS."""

import math
from dataclasses import replace
from typing import Any

from scipy.spatial.transform import Rotation

from ssi_tdt_ros.evaluation.following import FollowingScore
from ssi_tdt_ros.interface.messages import Target
from ssi_tdt_ros.recordings.message_types import CAMERA_INFO, MESSAGES, TRANSFORMS, blank
from ssi_tdt_ros.runtime.following.follower import Follower, Now
from ssi_tdt_ros.runtime.options import FollowerOptions, TrackerOptions
from ssi_tdt_ros.runtime.placing import Placer
from ssi_tdt_ros.scenes.world import CAMERA_MATRIX, FOCAL, FRAME_SECONDS, SIZE, World
from ssi_tdt_ros.tracking import Tracker
from ssi_tdt_ros.tracking.depth import depth_in
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.history import History
from ssi_tdt_ros.tracking.parts import Parts
from ssi_tdt_ros.tracking.pose import Pose

ARRIVED_WITHIN = 0.3  # metres of the set distance
PAN_GAIN = 4.0  # of the pan unit: radians a second for each radian off centre

_HEADER = MESSAGES.header(0, "camera_optical")
_INFO = replace(blank(CAMERA_INFO), width=SIZE[0], height=SIZE[1], k=CAMERA_MATRIX)


def closed_loop(
    world: World, with_depth: bool = True, parts: Parts | None = None, with_odometry: bool = False
) -> FollowingScore:
    """Without depth the tracker has colour alone, and the robot the range of what the box holds."""
    tracker, options = Tracker(parts=parts, history=History(0)), FollowerOptions(reverse_blind=True)
    placer, follower, score = Placer("image"), Follower(), FollowingScore()
    follower.transforms = placer.transforms
    placer.locator.info, tracker_options = _INFO, TrackerOptions()
    move = None
    while not world.finished:
        view, seconds = world.view(), world.seconds
        depth = view.depth if with_depth else None
        estimate = (
            tracker.update(view.image, seconds, depth, move)
            if seconds
            else tracker.init(view.image, view.target, 0.0, depth)
        )
        score.add_depth(view.target_depth, estimate)
        if not with_depth:
            held = depth_in(Picture.of(view.image, view.depth), Pose.of(estimate.box))
            estimate = replace(estimate, depth=held)
        placer.transforms.add(_mounting(world), is_static=False)
        place = placer.place(estimate, _HEADER, SIZE, tracker_options)
        track = MESSAGES.track(_HEADER, SIZE, Target(1, "", estimate), place.location)
        if place.point is not None:
            follower.pose = MESSAGES.pose(_HEADER, place.frame, place.point)
        follower.on_track(track, options, Now(seconds, 0))
        command = follower.steering.command(options, seconds, 0)
        score.add(world.target_distance, view.target, estimate, command.speed)
        world.step(*command)
        if with_odometry:
            move = FOCAL * command.turn_rate * FRAME_SECONDS, 0.0, abs(command.speed)
        if world.mount.pans and math.isfinite(track.bearing):
            world.pan += FRAME_SECONDS * PAN_GAIN * track.bearing
    return score


def has_arrived(score: FollowingScore, within: float = ARRIVED_WITHIN) -> bool:
    return abs(score.final_distance - FollowerOptions().distance) <= within


def _mounting(world: World) -> Any:
    mount, link = world.mount, blank("geometry_msgs/msg/TransformStamped")
    link.header.frame_id, link.child_frame_id = FollowerOptions().base_frame, _HEADER.frame_id
    place, turn = link.transform.translation, link.transform.rotation
    place.x, place.y, place.z = mount.ahead, mount.left, mount.height
    angles = world.pan - math.pi / 2, -math.pi / 2 - mount.tilt
    turn.x, turn.y, turn.z, turn.w = Rotation.from_euler("ZX", angles).as_quat()
    message = blank(TRANSFORMS)
    message.transforms.append(link)
    return message
