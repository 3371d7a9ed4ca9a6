"""How a robot in closed loop did."""

import math
from dataclasses import dataclass

import numpy as np

from ssi_tdt_ros.evaluation.scores import ON_TARGET, overlap
from ssi_tdt_ros.tracking import Box, Estimate

RANGE_WITHIN = 0.3  # metres: nothing passes nearer to the target than this


@dataclass
class FollowingScore:
    final_distance: float = math.nan
    nearest_distance: float = math.inf
    wrong_frames: int = 0  # driving forwards while the box is not where the target is
    wrong_ranges: int = 0  # frames with a depth that is not the target's

    def add_depth(self, true: float, estimate: Estimate) -> None:
        self.wrong_ranges += (
            estimate.depth is not None and abs(estimate.depth - true) > RANGE_WITHIN
        )

    def add(self, distance: float, target: Box, estimate: Estimate | None, speed: float) -> None:
        self.final_distance = distance
        self.nearest_distance = min(self.nearest_distance, distance)
        if speed > 0 and estimate is not None and estimate.is_tracking:
            fit = overlap(np.array([estimate.box]), np.array([target]))[0]
            self.wrong_frames += int(fit < ON_TARGET)
