import signal

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")

from geometry_msgs.msg import Twist, TwistStamped
from ssi_tdt_ros.msg import Track


@pytest.mark.parametrize(("stamped", "ending"), [(False, signal.SIGINT), (True, signal.SIGTERM)])
def test_it_drives_and_stops_on_doubt_silence_and_shutdown(rig, stamped, ending):
    heard = rig.listen(TwistStamped if stamped else Twist, "cmd_vel")
    tracker = rig.node.create_publisher(Track, "tracker/track", 1)
    process = rig.start("follower", stamped=stamped)

    def speeds():
        twist = heard[-1].twist if stamped else heard[-1]
        return twist.linear.x, twist.angular.z

    def tell(state):
        track = Track(state=state, bearing=0.2, range=4.0)
        track.header.stamp = rig.node.get_clock().now().to_msg()
        tracker.publish(track)
        rig.idle(0.03)
        return heard

    def drive():
        rig.until(lambda: tell(Track.TRACKING) and min(speeds()) > 0.1)

    drive()
    rig.until(lambda: tell(Track.UNCERTAIN) and speeds() == (0, 0))
    drive()
    rig.until(lambda: speeds() == (0, 0))
    assert rig.set("track_timeout", 5, "follower").successful
    drive()
    process.send_signal(ending)
    rig.until(lambda: speeds() == (0, 0))
    assert process.wait(20) == 0
