"""A compressed camera and the tracker in two network namespaces, losing 5% of packets each way.

Needs root, iproute2 and nftables: ./run exec python tools/lossy_network.py [RELIABILITY]
The namespaces are linked to each other and to nothing else.
"""

import os
import subprocess
import sys
import time
from array import array
from contextlib import ExitStack

from common import cv2, np
from sensor_msgs.msg import CompressedImage
from ssi_tdt_ros.msg import Track

from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.evaluation.scores import overlap
from ssi_tdt_ros.harness.isolation import isolate, running
from ssi_tdt_ros.nodes.client import InitClient, spin_for, spin_until
from ssi_tdt_ros.nodes.entry import ros_node
from ssi_tdt_ros.scenes.clips import CLIPS

FRAMES = 900
# Before reassembly, so that it is packets on the wire that are lost, not whole datagrams.
LOSS = """table ip loss { chain in { type filter hook prerouting priority -500;
    iifname "wire" numgen random mod 100 < 5 counter drop; }; }"""


def camera():
    scene = list(CLIPS["walk"].frames())
    scene += scene[-2:0:-1]
    with ros_node("camera") as (node, executor):
        publisher, labels, heard = (
            node.create_publisher(CompressedImage, "image/compressed", 5),
            {},
            [],
        )
        node.create_subscription(
            Track, "tracker/track", lambda track: heard.append((time.time_ns(), track)), 100
        )

        def show(image, label):
            message = CompressedImage(
                format="jpeg", data=array("B", cv2.imencode(".jpg", image)[1].tobytes())
            )
            message.header.stamp = node.get_clock().now().to_msg()
            labels[nanoseconds(message.header.stamp)] = label
            publisher.publish(message)
            spin_for(executor, 1 / 30)

        spin_until(executor, lambda: show(*scene[0]) or heard, 60)
        InitClient(node, executor, "tracker").start(scene[0][1])
        labels.clear()
        for index in range(FRAMES):
            show(*scene[index % len(scene)])
    answers = [
        (at, t, stamp) for at, t in heard if (stamp := nanoseconds(t.header.stamp)) in labels
    ]
    good = [
        (t.x, t.y, t.width, t.height, *labels[s])
        for _, t, s in answers
        if t.state == Track.TRACKING
    ]
    fits, delays = overlap(*np.hsplit(np.array(good), 2)), [(at - s) / 1e6 for at, _, s in answers]
    print(f"{len(answers)} of {FRAMES} answered, {len(good)} TRACKING, IoU {fits.mean():.2f}")
    print("delay: median {:.0f} ms, p99 {:.0f} ms".format(*np.percentile(delays, (50, 99))))
    return int(fits.min() < 0.2)


def ip(words, **options):
    subprocess.run(["ip", *words.split()], check=True, text=True, **options)


def network(reliability):
    isolate()
    # Discovery has to cross the wire, and shared memory would go around it.
    os.environ.pop("ROS_LOCALHOST_ONLY", None)
    # Datagrams of one packet: a 64 kB one is lost whole with any of its 45 packets.
    os.environ.update(
        ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET",
        FASTDDS_BUILTIN_TRANSPORTS="UDPv4?max_msg_size=1400B",
    )
    hosts = [f"ssi-tdt-{name}-{os.getpid()}" for name in ("camera", "tracker")]
    with ExitStack() as stack:
        for host in hosts:
            ip(f"netns add {host}")
            stack.callback(ip, f"netns delete {host}")
        ip(f"link add wire netns {hosts[0]} type veth peer name wire netns {hosts[1]}")
        for number, host in enumerate(hosts, 1):
            for words in (
                f"address add 10.77.0.{number}/24 dev wire",
                "link set wire up",
                "link set lo up",
                "route add 224.0.0.0/4 dev wire",
            ):
                ip(f"-n {host} {words}")
            ip(f"netns exec {host} nft -f -", input=LOSS)
        time.sleep(2)  # Fast DDS ignores a link that has no carrier yet
        python = [["ip", "netns", "exec", host, sys.executable] for host in hosts]
        options = f"--ros-args -p image_transport:=compressed -p image_reliability:={reliability}"
        stack.enter_context(
            running([*python[1], "-m", "ssi_tdt_ros.nodes.entry", "tracker", *options.split()])
        )
        return subprocess.run(
            [*python[0], __file__, "--camera"], check=False, timeout=180
        ).returncode


if __name__ == "__main__":
    sys.exit(
        camera()
        if sys.argv[1:] == ["--camera"]
        else network(sys.argv[1] if sys.argv[1:] else "auto")
    )
