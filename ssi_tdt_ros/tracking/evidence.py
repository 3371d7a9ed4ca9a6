"""What speaks for and against a candidate. It is all that the identity and the manager see."""

from typing import NamedTuple


class Evidence(NamedTuple):
    """Each runs from 0 to about 1. Those of an aid that the robot lacks are 0."""

    bias: float = 1.0
    # The filter.
    score: float = 0.0  # as a share of the usual one
    old_score: float = 0.0  # the same by the filter of a while ago
    first_score: float = 0.0  # and by that of the first moments
    unsteady: float = 0.0  # how much of its old score the target usually lacks
    merit: float = 0.0  # how far it falls short of the best peak near the prediction
    distractor: float = 0.0  # the best score elsewhere in its window
    misfit: float = 0.0  # how much worse than usual it fits the mean sample
    anomaly: float = 0.0  # the same, as far as the target has been steady enough for that to tell
    partial: float = 0.0  # how much worse its worst third fits than its best
    # The similarity.
    view_distance: float = 0.0  # from the nearest of its views
    first_distance: float = 0.0
    life_distance: float = 0.0  # from its mean over many seconds
    mean_distance: float = 0.0  # from the nearest view, of the followed thing's running mean
    unusual: float = 0.0  # the logarithm of the distance over the usual one
    worst_part: float = 0.0
    best_part: float = 0.0
    # The others.
    overlap: float = 0.0  # with a track that has parted
    claimed: float = 0.0  # how much more it resembles one at its place than the target
    taken: float = 0.0  # a detector, depth or the group has one just here
    familiar: float = 0.0  # how much more it resembles anyone else who has been seen
    crowding: float = 0.0  # others that could pass for the target have lately moved about it
    competitor: float = 0.0  # the best old score of the candidates that were lately passed over
    closer: float = 0.0  # how much nearer to the target's views the nearest of those was
    # Figure and ground.
    motion: float = 0.0  # how much more of it moves against the scene than of its surroundings
    stopped: float = 0.0  # how much of the target's usual motion it lacks
    idle: float = 0.0  # the same against its motion over many seconds
    stranded: float = 0.0  # and the box has never gone anywhere, so that motion was not its own
    resting: float = 0.0  # the box keeps its place, in the image and in the scene
    intruded: float = 0.0  # and yet what surrounds it has changed
    # The path.
    innovation: float = 0.0  # its distance from the prediction, over the usual one
    on_path: float = 0.0  # it is where the last sure course leads
    from_path: float = 0.0  # it was there, and has been in sight since
    leap: float = 0.0  # the logarithm of how much too far it was to be reached
    shrunk: float = 0.0  # and of how much too small
    outside: float = 0.0  # the share that lies beyond the frame, and need not
    cropped: float = 0.0  # the share that lies beyond the frame
    exited: float = 0.0  # the target was leaving the frame when it was last followed
    anywhere: float = 0.0  # a cut or a pause has broken the path
    foreign: float = 0.0  # and the view is not the one in which the target was last sure
    searched: float = 0.0  # it comes from a search elsewhere
    elsewhere: float = 0.0  # and is another thing than the box was on
    # Depth.
    on_depth: float = 0.0
    off_depth: float = 0.0  # the box holds little or nothing at the target's depth
    nearer: float = 0.0  # the share of it that is nearer than the target, beyond the usual one
    on_other: float = 0.0  # what is at the target's depth here is a body that has parted
    # A detector that usually sees the target.
    detected: float = 0.0
    undetected: float = 0.0
    deserted: float = 0.0  # it has had no box here for a while
    # The box model.
    agreed: float = 0.0  # it has its own box here, and nobody else is about
    disputed: float = 0.0
    # The person preset's networks, once they have seen a person in the box.
    watched: float = 0.0  # how surely its detector would see the target
    known: float = 0.0  # the chance, by the embedding alone, that the person here is the target
    recognised: float = 0.0  # the same, if it is enough to take them up
    alike: float = 0.0  # their cosine with it
    unknown: float = 0.0  # how clearly they are someone else
    lately_unknown: float = 0.0
    rivalled: float = 0.0  # the same chance for someone elsewhere
    missed: float = 0.0  # the detector has had nobody here for a while
    unproven: float = 0.0  # it has been out of sight or in doubt since it was last recognised
    # The followed thing's history.
    broken: float = 0.0  # how far it has been out of sight since the target was last sure
    sudden: float = 0.0  # how far its colours lately changed in a single frame
    hopped: float = 0.0  # the box has gone to another thing since the target was last sure
    absent: float = 0.0  # how long ago it was last sure
    returned: float = 0.0  # it was lately in doubt, and is still on trial
    lately_weak: float = 0.0  # running means: of 1 − score,
    lately_anomalous: float = 0.0  # of the anomaly,
    lately_touched: float = 0.0  # and of the overlap
