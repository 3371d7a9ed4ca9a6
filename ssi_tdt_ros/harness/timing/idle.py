"""A subscriber that does nothing: what rclpy and DDS alone cost a frame."""

import sys
from contextlib import suppress

from sensor_msgs.msg import Image

from ssi_tdt_ros.nodes.entry import ros_node

if __name__ == "__main__":
    with suppress(KeyboardInterrupt), ros_node("idle", sys.argv[1:]) as (node, executor):
        node.create_subscription(Image, "image", lambda _: None, 1)
        while True:
            executor.spin_once(timeout_sec=0.1)
