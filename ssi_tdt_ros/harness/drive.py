"""Both nodes' logic on the robot in the building, without DDS and as fast as it goes."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.harness.judge import Judge
from ssi_tdt_ros.harness.robot import Drivers, Fault
from ssi_tdt_ros.recordings.message_types import MESSAGES, blank
from ssi_tdt_ros.runtime.following.follower import Follower, Now
from ssi_tdt_ros.runtime.following.steering import NOT_TRACKING
from ssi_tdt_ros.runtime.options import FollowerOptions, TrackerOptions
from ssi_tdt_ros.runtime.sensing import Sensing
from ssi_tdt_ros.runtime.session import Answer, Session
from ssi_tdt_ros.scenes.building.engine import SIZE
from ssi_tdt_ros.scenes.building.puppets import HEIGHT
from ssi_tdt_ros.scenes.building.world import TARGET, View, World
from ssi_tdt_ros.tracking import Settings


class Drive:
    def __init__(self, world: World, fault: Fault | None = None) -> None:
        self.world, self.judge, self.follower = world, Judge(), Follower()
        self._drivers = Drivers(world.robot, blank, _image, fault)
        self._session, self._sensing = Session(Settings(), 0), Sensing("image")
        self._tracking = TrackerOptions(target_height=HEIGHT * (world.robot.kit == "camera"))
        self._following, placer = FollowerOptions(), self._sensing.placer
        placer.locator.info, self.follower.transforms = self._drivers.info(), placer.transforms
        placer.transforms.add(self._drivers.mounts(), is_static=True)
        self.answer: Answer | None = None

    def run(
        self, watch: Callable[[View], None] = lambda _: None, seconds: float = math.inf
    ) -> Judge:
        world, steering = self.world, self.follower.steering
        while not world.finished and world.seconds < seconds:
            view, now = world.view(), Now(world.seconds, round((1 + world.seconds) * NANOSECONDS))
            for topic, message in self._drivers.read(view, *now).items():
                self._receive(topic, message, view, now)
            command = steering.command(self._following, *now)
            chosen = self.answer and self.answer.selected
            self.judge.watch(world, view, chosen.estimate if chosen else None)
            self.judge.stops |= {steering.problem} - {"", NOT_TRACKING}
            watch(view)
            world.step(*command)
        return self.judge

    def _receive(self, topic: str, message: Any, view: View, now: Now) -> None:
        if topic == "odom":
            self._sensing.egomotion.add(message)
            self.follower.on_odometry(message, self._following, now)
        elif topic == "scan":
            self._sensing.placer.scan = message
            self.follower.on_scan(message, self._following, now)
        elif topic == "depth":
            self._sensing.placer.locator.add_depth(message, now.steady)
        else:
            self._tell(self._track(message, view, now), now)

    def _track(self, message: Any, view: View, now: Now) -> Answer:
        depth, move = self._sensing.beside(message, self._tracking, now.steady)
        answer = self._session.process(message, now.ros, self._tracking.lost_timeout, depth, move)
        if self.answer is None:
            self._session.start(view.box_of(TARGET))
            answer = self._session.answer()
        self._sensing.see(message, answer, depth)
        self.answer = answer
        return answer

    def _tell(self, answer: Answer, now: Now) -> None:
        follower, sensing, header = self.follower, self._sensing, answer.header
        follower.steering.note_picture(sensing.is_repeated, now.steady)
        if (samples := sensing.depth_samples(SIZE, self._tracking)) is not None:
            follower.on_depth(samples, header, self._following, now)
        for place in sensing.placements(answer, self._tracking).values():
            if place.point is not None:
                follower.pose = MESSAGES.pose(header, place.frame, place.point)
            track = MESSAGES.track(header, SIZE, answer.selected, place.location)
            follower.on_track(track, self._following, now)


def _image(array: Array, header: Any, encoding: str) -> Any:
    rows, columns = array.shape[:2]
    layout = {"height": rows, "width": columns, "step": array.nbytes // rows, "encoding": encoding}
    return replace(blank("sensor_msgs/msg/Image"), header=header, data=array.tobytes(), **layout)
