"""The nodes' parameters."""

from dataclasses import dataclass, fields

from ssi_tdt_ros.camera.locator import MAX_DEPTH_AGE
from ssi_tdt_ros.tracking.settings import Settings, Validated, setting

PERSON = "person"  # the class of the tracker's own detections


@dataclass(frozen=True)
class CameraOptions(Validated):
    image_transport: str = setting(
        "raw",
        "other than raw, the subtopic of image to read",
        choices=("raw", "compressed", "zstd"),
        read_only=True,
    )
    image_reliability: str = setting(
        "auto",
        "auto matches the publishers, and is best effort where they differ",
        choices=("auto", "reliable", "best_effort"),
    )


@dataclass(frozen=True)
class LifecycleOptions(Validated):
    autostart: bool = setting(
        True, "start active; false leaves that to a lifecycle manager", read_only=True
    )


@dataclass(frozen=True)
class MountOptions(Validated):
    base_frame: str = setting("base_link", "the robot's frame: x forward, z up")
    camera_axes: str = setting(
        "auto",
        "of the images' frame: optical looks along z, body along x; auto goes by TF",
        choices=("auto", "optical", "body"),
    )


@dataclass(frozen=True)
class TrackerOptions(MountOptions, LifecycleOptions, CameraOptions):
    depth_transport: str = setting(
        "raw",
        "other than raw, the subtopic of depth to read",
        choices=("raw", "compressedDepth", "compressed", "zstd"),
        read_only=True,
    )
    recall: str = setting("", "a remembered person to search for from the start", read_only=True)
    lost_timeout: float = setting(
        30.0, "seconds LOST before the track ends in IDLE; 0 for never", between=(0, 86400)
    )
    frame_timeout: float = setting(
        1.0, "seconds without a frame before the track reads LOST", between=(0.1, 600)
    )
    history_megabytes: int = setting(
        32,
        "memory for recent frames, on which a late box can be put",
        between=(0, 4096),
        read_only=True,
    )
    target_height: float = setting(
        0.0,
        "the target's height in metres, for a range without depth; 0 for unknown",
        between=(0, 100),
    )
    max_depth_age: float = setting(
        MAX_DEPTH_AGE,
        "seconds that depth may be older or newer than the image",
        between=(0, 10),
    )
    image_geometry: str = setting(
        "auto",
        "rectified uses camera_info's P, raw its K and D; auto looks for rect in the topic",
        choices=("auto", "raw", "rectified"),
    )
    target_frame: str = setting(
        "", "the frame of the pose and the odometry; empty for the camera's", read_only=True
    )
    tracked_frame: str = setting(
        "", "a frame to broadcast at the selected target; empty for none", read_only=True
    )
    annotated_rate: float = setting(
        5.0, "frames a second of the compressed annotated image", between=(0.1, 120)
    )
    annotated_width: int = setting(640, "its largest width in pixels", between=(64, 8192))


@dataclass(frozen=True)
class FollowerOptions(MountOptions, LifecycleOptions):
    distance: float = setting(
        1.5, "metres over the ground from the base to the target", between=(0.2, 50)
    )
    max_speed: float = setting(0.6, "m/s forwards", between=(0, 10))
    max_reverse_speed: float = setting(0.2, "m/s backwards; 0 never backs away", between=(0, 10))
    max_turn_rate: float = setting(1.0, "rad/s", between=(0, 10))
    max_acceleration: float = setting(0.8, "m/s²; a stop is never limited", between=(0.01, 20))
    max_turn_acceleration: float = setting(3.0, "rad/s²", between=(0.01, 50))
    track_timeout: float = setting(0.4, "seconds after which a track is stale", between=(0.02, 5))
    search_seconds: float = setting(
        0.0, "for which to turn toward the side where the target left", between=(0, 30)
    )
    stamped: str = setting(
        "auto",
        "publish TwistStamped, not Twist; auto matches the subscriber",
        choices=("auto", "true", "false"),
        read_only=True,
    )
    footprint_radius: float = setting(
        0.22, "metres from the base's centre to its farthest edge", between=(0, 5)
    )
    clearance: float = setting(0.2, "metres to keep from anything, beyond that", between=(0, 5))
    reverse_blind: bool = setting(False, "back away even where no scan covers the rear")
    pursue_seconds: float = setting(
        15.0, "for which to go and look for a LOST target, given odometry; 0 never", between=(0, 60)
    )
    wait_for_goal: bool = setting(False, "move only during a goal of ~/follow", read_only=True)


@dataclass(frozen=True)
class HandoverOptions(Validated):
    class_name: str = setting(PERSON, "the class_id to hand over: a name or a number")
    pick: str = setting(
        "best",
        "the best-scored, the largest, the most central, or whoever stands before the robot",
        choices=("best", "largest", "central", "standing"),
    )
    stand_seconds: float = setting(2.0, "for which they must stand there", between=(0.1, 60))
    min_score: float = setting(0.5, "detections that score less are ignored", between=(0, 1))
    armed: bool = setting(True, "start armed; false waits for ~/arm", read_only=True)
    repeat: bool = setting(False, "stay armed, and pick anew when a track has ended as LOST")


EVERY_NAME = {"initial_box"} | {
    spec.name
    for kind in (Settings, TrackerOptions, FollowerOptions, HandoverOptions)
    for spec in fields(kind)
}
