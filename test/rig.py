"""The installed nodes as processes, and a camera and a client to drive them over DDS."""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from ament_index_python.packages import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo, Image
from ssi_tdt_ros.msg import Track
from ssi_tdt_ros.srv import InitTrack
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from helpers import stamp_of
from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.harness.isolation import new_namespace, running
from ssi_tdt_ros.nodes.client import spin_for, spin_until, time_message
from ssi_tdt_ros.nodes.entry import ros_node
from ssi_tdt_ros.nodes.outputs import image_message, xyz

PATIENCE = 30


class Rig(ExitStack):
    def __init__(self):
        super().__init__()
        self.namespace = new_namespace()
        self.ros_args = ["--ros-args", "-r", f"__ns:={self.namespace}"]
        self.node, self.executor = self.enter_context(ros_node("rig", self.ros_args))
        self._log = Path(self.enter_context(tempfile.TemporaryDirectory()), "log")
        self._log_file = self.enter_context(self._log.open("a"))
        self._clients, self._broadcasters = {}, {}
        self.tracks = self.listen(Track, "tracker/track")
        self._diagnostics = self.listen(DiagnosticArray, "/diagnostics")
        self.camera = None
        self.count = 0
        self.expects_fault = False

    @property
    def log(self):
        return self._log.read_text()

    def run(self, command):
        return self.enter_context(running(command, stdout=self._log_file, stderr=self._log_file))

    def start(self, name="tracker", *remaps, file=None, **parameters):
        executable = Path(get_package_prefix("ssi_tdt_ros"), "lib", "ssi_tdt_ros", f"{name}_node")
        options = [word for remap in remaps for word in ("-r", remap)]
        options += [word for key, value in parameters.items() for word in ("-p", f"{key}:={value}")]
        options += ["--params-file", str(file)] if file else []
        return self.run([str(executable), "--ros-args", *options, *self.ros_args[1:]])

    def listen(self, kind, topic):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, 1000)
        return heard

    def new_camera(self, reliable=True, kind=Image, topic="image"):
        if self.camera is not None:
            self.node.destroy_publisher(self.camera)
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self.camera = self.node.create_publisher(
            kind, topic, QoSProfile(depth=5, reliability=policy)
        )

    def header(self, stamp=None):
        self.count += 1
        return Header(
            stamp=time_message(stamp_of(self.count) if stamp is None else stamp), frame_id="camera"
        )

    def show(self, image, stamp=None):
        """Publish an image or a message until it is answered, and return the answer."""
        if self.camera is None:
            self.new_camera()
        message = image if hasattr(image, "header") else image_message(image, self.header(stamp))
        wanted, seen = nanoseconds(message.header.stamp), len(self.tracks)

        def answers():
            return [each for each in self.tracks[seen:] if nanoseconds(each.header.stamp) == wanted]

        deadline = time.monotonic() + PATIENCE
        while not answers():
            assert time.monotonic() < deadline, f"no answer; the log says:\n{self.log}"
            self.camera.publish(message)
            spin_until(self.executor, answers, 0.4)
        return answers()[0]

    def call(self, kind, name, request):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        self.until(self._clients[name].service_is_ready)
        future = self._clients[name].call_async(request)
        self.until(future.done)
        return future.result()

    def init(self, box, tracker="tracker", service="init", **fields):
        sides = dict(zip(("x", "y", "width", "height"), map(float, box), strict=True))
        return self.call(InitTrack, f"{tracker}/{service}", InitTrack.Request(**sides, **fields))

    def set(self, name, value, node="tracker"):
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        return self.call(SetParameters, f"{node}/set_parameters", request).results[0]

    def transition(self, label, node="tracker"):
        request = ChangeState.Request(transition=Transition(label=label))
        return self.call(ChangeState, f"{node}/change_state", request).success

    def now(self):
        return self.node.get_clock().now().to_msg()

    def broadcast(self, parent, child, place, turn=(0, 0, 0, 1), stamp=None):
        """Static, unless it has a stamp."""
        topic = "/tf_static" if stamp is None else "/tf"
        if topic not in self._broadcasters:
            qos = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self._broadcasters[topic] = self.node.create_publisher(TFMessage, topic, qos)
        link = TransformStamped(
            header=Header(stamp=time_message(stamp or 0), frame_id=parent), child_frame_id=child
        )
        link.transform.translation = xyz(Vector3, place)
        link.transform.rotation = Quaternion(**dict(zip("xyzw", map(float, turn), strict=True)))
        self._broadcasters[topic].publish(TFMessage(transforms=[link]))

    def diagnosis(self, text, level=None):
        """The values of the next status whose message holds this text."""
        self._diagnostics.clear()

        def found():
            statuses = (status for each in self._diagnostics for status in each.status)
            return [
                s for s in statuses if s.name == f"{self.namespace}/tracker" and text in s.message
            ]

        self.until(found)
        assert level in (None, found()[0].level)
        return {pair.key: pair.value for pair in found()[0].values}

    def until(self, done):
        assert spin_until(self.executor, done, PATIENCE), f"timed out; the log says:\n{self.log}"

    def idle(self, seconds):
        spin_for(self.executor, seconds)


class RgbdCamera:
    """480 × 270 with a focal length of 400, and everything at one depth."""

    def __init__(self, rig, metres, image="image", depth="depth"):
        self._rig, self.metres, self.obstacle = rig, metres, None
        self.info = CameraInfo(width=480, height=270, k=[400.0, 0, 239.5, 0, 400, 134.5, 0, 0, 1])
        sibling = "/".join([*image.split("/")[:-1], "camera_info"])
        self._info = rig.node.create_publisher(CameraInfo, sibling, 1)
        self._depth = depth and rig.node.create_publisher(Image, depth, 1)
        rig.new_camera(topic=image)

    def publish_info(self, header):
        self.info.header = header
        self._info.publish(self.info)

    def _message(self, image, stamp):
        header = self._rig.header(nanoseconds(self._rig.now()) if stamp is None else stamp)
        self.publish_info(header)
        if self._depth:
            depth = np.full((135, 240), round(1000 * self.metres), np.uint16)
            if self.obstacle:
                depth[100:, 80:160] = 1000 * self.obstacle
            self._depth.publish(image_message(depth, header, "16UC1"))
        return image_message(image, header)

    def publish(self, image):
        self._rig.camera.publish(self._message(image, None))

    def show(self, image, stamp=None):
        return self._rig.show(self._message(image, stamp))


def optical(ahead=0.0, height=0.0, tilt=0.0, pan=0.0):
    """The place and the turn of a camera's optical frame on a base."""
    turn = Rotation.from_euler("ZX", (pan - np.pi / 2, -np.pi / 2 - tilt))
    return (ahead, 0, height), turn.as_quat()


def box_of(track):
    return track.x, track.y, track.width, track.height
