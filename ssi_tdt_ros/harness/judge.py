"""How a robot in the building did, by the world's own truth."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ssi_tdt_ros.scenes.building.engine import COARSER
from ssi_tdt_ros.scenes.building.puppets import BODY_RADIUS
from ssi_tdt_ros.scenes.building.world import FRAME_SECONDS, RADIUS, TARGET, View, World
from ssi_tdt_ros.tracking import Estimate

CREEPING = 0.02  # m/s
TOO_NEAR, ARRIVED_WITHIN = 0.2, 0.3  # metres
WRONG_FOR = 0.5  # seconds


class _Thing(NamedTuple):
    offset: complex  # from the robot's centre
    gap: float  # between their edges
    velocity: complex
    is_seen: bool


@dataclass
class Judge:
    distance: float = math.nan  # to the target, at the end
    gap: float = math.inf  # the least from the robot's edge to something that it was driving at
    unseen_gap: float = math.inf  # the same for what depth could not show in time
    wrong_seconds: float = 0.0
    stops: set[str] = field(default_factory=set)  # for a fault of a sensor
    _before: list[complex] = field(default_factory=list)
    _shown: set[int] = field(default_factory=set)  # the blocks that any pixel has shown
    _crept_up: set[int] = field(default_factory=set)  # who came too near while out of view

    def has_arrived(self, distance: float) -> bool:
        return abs(self.distance - distance) <= ARRIVED_WITHIN

    def watch(self, world: World, view: View, estimate: Estimate | None) -> None:
        self.distance = world.target_distance
        velocity = cmath.rect(world.speed, world.heading)
        for thing in (*self._blocks(world, view), *self._people(world)):
            # Someone who walks at the robot faster than it drives at them closes the gap themself.
            way = thing.offset / abs(thing.offset)
            ours, theirs = ((each / way).real for each in (velocity, -thing.velocity))
            if ours > max(theirs, CREEPING) and thing.is_seen:
                self.gap = min(self.gap, thing.gap)
            elif ours > max(theirs, CREEPING):
                self.unseen_gap = min(self.unseen_gap, thing.gap)
        if world.speed > CREEPING and estimate is not None and estimate.is_tracking:
            self.wrong_seconds += FRAME_SECONDS * _is_on_another(view, estimate)

    def _blocks(self, world: World, view: View) -> Iterator[_Thing]:
        """Depth covers one from when a single pixel has shown it."""
        self._shown.update(np.flatnonzero(np.bincount(~view.owners[view.owners < 0])).tolist())
        starts, ends = (each - world.place for each in world.edges)
        nearest = starts + np.clip((-starts / (ends - starts)).real, 0, 1) * (ends - starts)
        for index, sides in enumerate(nearest.reshape(len(world.blocks), -1).tolist()):
            is_seen = world.robot.kit != "rgbd" or index in self._shown
            yield from (_Thing(each, abs(each) - RADIUS, 0j, is_seen) for each in sides)

    def _people(self, world: World) -> Iterator[_Thing]:
        """One who is too near already as they come into view counts unless a stop is commanded."""
        places = [each.place for each in world.people]
        for index, (place, before) in enumerate(zip(places, self._before or places, strict=True)):
            offset, is_in_view = place - world.place, world.is_in_view(place)
            gap = abs(offset) - BODY_RADIUS - RADIUS
            is_covered = world.robot.kit == "lidar" or not index
            if gap >= TOO_NEAR:
                self._crept_up.discard(index)
            elif not (is_covered or is_in_view):
                self._crept_up.add(index)
            if is_covered or (world.robot.kit == "rgbd" and is_in_view):
                is_seen = index not in self._crept_up or world.commanded_speed > 0
                yield _Thing(offset, gap, (place - before) / FRAME_SECONDS, is_seen)
        self._before = places


def _is_on_another(view: View, estimate: Estimate) -> bool:
    """Someone else fills much of the box, and hardly any of the target shows there."""
    x, y, w, h = (each / COARSER for each in estimate.box)
    left, top, right, bottom = (max(round(each), 0) for each in (x, y, x + w, y + h))
    owners = view.owners[top:bottom, left:right]
    return bool((owners > TARGET).sum() > 0.2 * owners.size > 10 * (owners == TARGET).sum())
