import math
import signal
import time

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.action import ActionClient
from sensor_msgs.msg import LaserScan
from ssi_tdt_ros.action import Follow
from ssi_tdt_ros.msg import Track

from helpers import box_text, clip
from rig import RgbdCamera, optical
from ssi_tdt_ros.scenes.painting import with_noise

IMAGES, LABELS = clip("walk")


def live(image):
    rng = np.random.default_rng(0)
    return (with_noise(image, rng) for _ in range(10**6))


class Base:
    """Hears cmd_vel, and stands in for the tracker."""

    def __init__(self, rig, stamped=False):
        self.rig, self.heard = rig, rig.listen(TwistStamped if stamped else Twist, "cmd_vel")
        self._tracker = rig.node.create_publisher(Track, "tracker/track", 1)

    @property
    def speeds(self):
        twist = getattr(self.heard[-1], "twist", self.heard[-1]) if self.heard else Twist()
        return twist.linear.x, twist.angular.z

    def tell(self, state=Track.TRACKING, **fields):
        track = Track(state=state, id=1, **{"bearing": 0.2, "range": 4.0} | fields)
        track.header.stamp, track.header.frame_id = self.rig.now(), "camera"
        self._tracker.publish(track)
        self.rig.idle(0.03)
        return self.speeds

    def drive(self):
        self.rig.until(lambda: min(self.tell()) > 0.1)

    def falls_silent(self, state):
        """Whether nothing is heard for half a second, soon, while tracks go on."""
        for _ in range(6):
            count = len(self.heard)
            for _ in range(15):
                self.tell(state)
            if len(self.heard) == count:
                return self.speeds == (0, 0)
        return False


@pytest.mark.parametrize(
    ("stamped", "options", "ending"),
    [
        (False, {}, signal.SIGINT),
        (True, {}, signal.SIGTERM),
        (True, {"stamped": True}, signal.SIGHUP),
    ],
)
def test_it_drives_and_stops_on_doubt_silence_and_shutdown(rig, stamped, options, ending):
    base, process = Base(rig, stamped), rig.start("follower", **options)
    base.drive()
    rig.until(lambda: base.tell(Track.UNCERTAIN) == (0, 0))
    assert base.falls_silent(Track.IDLE)
    base.drive()
    rig.until(lambda: base.speeds == (0, 0))
    assert rig.set("track_timeout", 5, "follower").successful
    base.drive()
    assert "no transform" in rig.log
    process.send_signal(ending)
    rig.until(lambda: base.speeds == (0, 0))
    assert process.wait(20) == 0


def test_only_an_active_follower_speaks(rig):
    base = Base(rig)
    rig.start("follower", autostart=False)
    assert not rig.transition("activate", "follower")
    assert rig.transition("configure", "follower")
    assert (base.falls_silent(Track.TRACKING), base.heard) == (True, [])
    assert rig.transition("activate", "follower")
    base.drive()
    assert rig.transition("deactivate", "follower")
    assert base.falls_silent(Track.TRACKING)


def test_it_turns_toward_where_the_target_left_for_a_bounded_time(rig):
    base, at_the_right = Base(rig), {"x": 600.0, "width": 40.0, "image_width": 640, "bearing": 0.0}
    rig.start("follower", search_seconds=1.0)
    rig.until(lambda: base.tell(**at_the_right)[0] > 0.1)
    rig.until(lambda: base.tell(Track.LOST) == (0, -0.5))
    assert base.falls_silent(Track.LOST)


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ("/**: {ros__parameters: {max_sped: 0.1}}", "did you mean 'max_speed'"),
        ("/**: {ros__parameters: {speed_limit: 0.1}}", "no parameter 'speed_limit'"),
        ("follower_node: {ros__parameters: {max_speed: 0.1}}", "max_speed to /follower_node"),
    ],
)
def test_a_setting_that_would_be_passed_over_keeps_the_robot_still(rig, tmp_path, section, cause):
    (file := tmp_path / "mine.yaml").write_text(section)
    base = Base(rig)
    assert rig.start("follower", file=file).wait(30) == 1
    assert cause in rig.log
    assert base.tell() == (0, 0)
    assert not base.heard


def test_a_robots_whole_file_is_applied_and_the_rest_named(rig, tmp_path):
    (file := tmp_path / "robot.yaml").write_text(
        "/**: {ros__parameters: {max_speed: 0.15, lost_timeout: 5.0, lost_timout: 5.0,\n"
        "  stamped: false}}\n"
        "docking: {ros__parameters: {base_frame: a, speed: 1, retries: 2}}"
    )
    base = Base(rig)
    rig.start("follower", file=file)
    rig.start("tracker", file=file)
    base.drive()
    assert max(base.tell()[0] for _ in range(20)) <= 0.15
    rig.until(lambda: "max_speed, stamped: not used here" in rig.log)
    assert "did you mean 'lost_timeout'" in rig.log
    assert "docking" not in rig.log


def test_a_frozen_camera_stops_the_robot_and_a_live_one_moves_it_again(rig):
    camera, base = RgbdCamera(rig, 4.0), Base(rig)
    rig.start("follower", track_timeout=2)
    rig.start("tracker", initial_box=f'"{box_text(LABELS[0])}"')
    noisy = live(IMAGES[0])
    rig.until(lambda: camera.show(next(noisy)) and base.speeds[0] > 0.2)
    repeats = 0
    while base.speeds != (0, 0):
        began = time.monotonic()
        track, repeats = camera.show(IMAGES[1]), repeats + 1
        rig.idle(began + 0.1 - time.monotonic())
        assert repeats <= 6  # the first is still news, and each takes a tenth of a second
    rig.until(lambda: "the camera is frozen" in rig.log and camera.show(IMAGES[1]))
    assert (track.state, base.speeds) == (Track.TRACKING, (0, 0))
    timer = rig.node.create_timer(0.1, lambda: camera.publish(IMAGES[1]))
    rig.diagnosis("has not changed")
    timer.cancel()
    rig.until(lambda: camera.show(next(noisy)) and base.speeds[0] > 0.1)


@pytest.mark.parametrize("target_frame", ["", "base_link"])
def test_it_steers_by_the_ground_in_the_bases_frame(rig, target_frame):
    camera, base = RgbdCamera(rig, 2.0), Base(rig)
    rig.start("follower", track_timeout=2, reverse_blind=True)
    frame = {"target_frame": target_frame} if target_frame else {}
    rig.start("tracker", initial_box='"220,85,40,100"', **frame)
    noisy = live(np.roll(IMAGES[0], 146, axis=1))

    def settles(check, **mount):
        rig.broadcast("base_link", "camera", *optical(**mount))
        rig.until(lambda: all(camera.show(next(noisy)) and check(*base.speeds) for _ in range(5)))

    # The target is 2 m along the axis: 1.41 m over the ground from a mast, 2.4 m from the nose.
    settles(lambda speed, _: speed < -0.05, height=1.8, tilt=math.radians(45))
    settles(lambda speed, turn: speed > 0.3 and abs(turn) < 0.1, ahead=0.4)
    settles(lambda speed, turn: speed < 0.02 and turn == -1, pan=-math.pi / 2)


def test_an_obstacle_that_is_plain_in_depth_stops_it_with_no_tf(rig):
    camera, base, noisy = RgbdCamera(rig, 4.0), Base(rig), live(IMAGES[0])
    rig.start("follower", track_timeout=2)
    rig.start("tracker", initial_box=f'"{box_text(LABELS[0])}"', frame_timeout=60)
    rig.until(lambda: camera.show(next(noisy)) and base.speeds[0] > 0.2)
    camera.obstacle = 0.4
    rig.until(lambda: camera.show(next(noisy)) and "something is in the way" in rig.log)
    assert {base.speeds[0] for _ in range(10) if camera.show(next(noisy))} == {0}
    assert rig.tracks[-1].state == Track.TRACKING
    assert "blind" not in rig.log
    camera.obstacle = None
    rig.until(lambda: camera.show(next(noisy)) and base.speeds[0] > 0.2)


def test_it_never_drives_before_a_latched_transform_has_reached_it(rig):
    rig.broadcast("base_link", "camera", *optical(pan=math.pi))
    base = Base(rig)
    rig.start("follower")
    rig.until(lambda: abs(base.tell(bearing=0.0)[1]) > 0.5)
    assert max(each.linear.x for each in base.heard) == 0


def test_a_blind_follower_says_so_once_and_publishes_the_targets_way(rig):
    base, paths = Base(rig), rig.listen(Path, "follower/path")
    wheels, odometry = rig.node.create_publisher(Odometry, "odom", 1), Odometry()
    odometry.header.frame_id = "odom"
    rig.start("follower", max_speed=0.1)

    def creeps():
        odometry.pose.pose.position.x += 1e-4
        odometry.pose.pose.position.y, odometry.header.stamp = 7.0, rig.now()
        wheels.publish(odometry)
        return base.tell(bearing=0.0)[0] > 0.09 and paths and paths[-1].poses

    rig.until(creeps)
    assert all(creeps() for _ in range(5))
    place = paths[-1].poses[-1].pose.position
    assert (paths[-1].header.frame_id, place.x, place.y) == (
        "odom",
        pytest.approx(4, abs=0.3),
        pytest.approx(7),
    )
    assert rig.log.count("it is blind") == 1


def test_a_goal_moves_it_until_it_is_cancelled_lost_or_blocked(rig):
    base, feedback = Base(rig), []
    client = ActionClient(rig.node, Follow, "follower/follow")
    rig.callback(client.destroy)
    rig.start("follower", wait_for_goal=True, track_timeout=2)
    rig.until(client.server_is_ready)

    def send(**fields):
        sent = client.send_goal_async(Follow.Goal(**fields), lambda m: feedback.append(m.feedback))
        rig.until(sent.done)
        return sent.result()

    def outcome(handle, each_time):
        result = handle.get_result_async()
        rig.until(lambda: each_time() and result.done())
        return result.result().result.outcome

    assert base.falls_silent(Track.TRACKING)
    assert not send(distance=math.nan).accepted
    first = send(distance=4.0)
    rig.until(lambda: base.tell()[1] > 0.1 and feedback and feedback[-1].reason == "following")
    assert (base.speeds[0], feedback[-1].range, feedback[-1].state) == (0, 4, Track.TRACKING)
    second = send()
    assert outcome(first, base.tell) == Follow.Result.CANCELLED
    base.drive()
    second.cancel_goal_async()
    assert outcome(second, base.tell) == Follow.Result.CANCELLED
    assert base.falls_silent(Track.TRACKING)
    assert outcome(send(patience=0.3), lambda: base.tell(Track.LOST)) == Follow.Result.LOST
    lidar, rng = rig.node.create_publisher(LaserScan, "scan", 1), np.random.default_rng(0)

    def walled_in():
        scan = LaserScan(
            angle_increment=0.1, range_max=9.0, ranges=rng.uniform(0.3, 0.31, 63).tolist()
        )
        lidar.publish(scan)
        return base.tell()

    assert outcome(send(patience=0.3), walled_in) == Follow.Result.BLOCKED
    assert feedback[-1].reason == "stopped: something is in the way"
