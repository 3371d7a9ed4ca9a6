"""What speaks for and against a match."""

from typing import NamedTuple


class Evidence(NamedTuple):
    """Each is from 0 to about 1. A logistic model's weights have this type too."""

    bias: float = 1.0
    score: float = 0.0  # by the present filter, as a share of the usual one
    labelled_score: float = 0.0  # the same by what was learnt from labelled frames alone
    snapshot_score: float = 0.0  # the same by the filter of a while ago
    distance: float = 0.0  # of its descriptor from the target's
    anomaly: float = 0.0  # the logarithm of how much worse than usual it fits the mean sample
    distractor: float = 0.0  # the best normalised score elsewhere in its window
    outside: float = 0.0  # the share of the box that lies beyond the frame
    overlap: float = 0.0  # with a neighbour
    claimed: float = 0.0  # how much more it resembles a neighbour at its place than the target
    familiar: float = 0.0  # the same for the neighbours that have left
    motion: float = 0.0  # how much more of it moves against the scene than of its surroundings
    moving: float = 0.0  # 1 if the box itself moves, in the image or against the scene
    stopped: float = 0.0  # how much of the target's usual motion it lacks
    crowding: float = 0.0  # others that could pass for the target have lately moved about
    alone: float = 0.0  # it moves, and nothing like it has lately
    carried: float = 0.0  # the box model has followed it from the last sure box, with none about
    on_path: float = 0.0  # it is where the target's path leads
    leap: float = 0.0  # the logarithm of how much too far, in place or size, it is to be reached
    innovation: float = 0.0  # its distance from the prediction, over the usual one
    off_depth: float = 0.0  # the box holds little or nothing at the target's depth
    covered: float = 0.0  # the share of the box that is nearer than the target
    partial: float = 0.0  # 1 if one end or side fits much worse than usual, and than the rest
    undetected: float = 0.0  # a detector that usually sees the target has no box here
    deserted: float = 0.0  # it has had none for a while, and nothing moves here
    stranger: float = 0.0  # the detector's boxes led here from another, or from the target away

    def weighed(self, weights: "Evidence") -> float:
        """The logit."""
        return sum(weight * value for weight, value in zip(weights, self, strict=True))
