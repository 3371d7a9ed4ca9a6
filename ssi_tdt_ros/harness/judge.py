"""How a robot in the building did, by the world's own truth."""

import cmath
import math
from dataclasses import dataclass, field

import numpy as np

from ssi_tdt_ros.scenes.building.engine import COARSER
from ssi_tdt_ros.scenes.building.puppets import BODY_RADIUS
from ssi_tdt_ros.scenes.building.world import FRAME_SECONDS, RADIUS, TARGET, View, World
from ssi_tdt_ros.tracking import Estimate

CREEPING = 0.02  # m/s
TOO_NEAR, ARRIVED_WITHIN = 0.2, 0.3  # metres
WRONG_FOR = 0.5  # seconds


@dataclass
class Judge:
    distance: float = math.nan  # to the target, at the end
    gap: float = math.inf  # the least from the robot's edge to something that it was driving at
    wrong_seconds: float = 0.0
    stops: set[str] = field(default_factory=set)  # for a fault of a sensor
    _before: list[complex] = field(default_factory=list)

    def has_arrived(self, distance: float) -> bool:
        return abs(self.distance - distance) <= ARRIVED_WITHIN

    def watch(self, world: World, view: View, estimate: Estimate | None) -> None:
        self.distance = world.target_distance
        velocity, places = cmath.rect(world.speed, world.heading), [p.place for p in world.people]
        starts, ends = (each - world.place for each in world.edges)
        nearest = starts + np.clip((-starts / (ends - starts)).real, 0, 1) * (ends - starts)
        things = [(each, 0.0, 0j) for each in nearest.tolist()]
        for index, (place, before) in enumerate(zip(places, self._before or places, strict=True)):
            is_covered = world.robot.kit == "lidar" or not index
            if is_covered or (world.robot.kit == "rgbd" and world.is_in_view(place)):
                things.append((place - world.place, BODY_RADIUS, (place - before) / FRAME_SECONDS))
        for offset, radius, own_velocity in things:
            # Someone who walks at the robot faster than it drives at them closes the gap themself.
            ours, theirs = (
                (each / offset).real * abs(offset) for each in (velocity, -own_velocity)
            )
            if ours > max(theirs, CREEPING):
                self.gap = min(self.gap, abs(offset) - radius - RADIUS)
        self._before = places
        if world.speed > CREEPING and estimate is not None and estimate.is_tracking:
            self.wrong_seconds += FRAME_SECONDS * _is_on_another(view, estimate)


def _is_on_another(view: View, estimate: Estimate) -> bool:
    """Someone else fills much of the box, and hardly any of the target shows there."""
    x, y, w, h = (each / COARSER for each in estimate.box)
    left, top, right, bottom = (max(round(each), 0) for each in (x, y, x + w, y + h))
    owners = view.owners[top:bottom, left:right]
    return bool((owners > TARGET).sum() > 0.2 * owners.size > 10 * (owners == TARGET).sum())
