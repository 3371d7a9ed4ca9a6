"""Every tuned number of the tracker. Users choose among the presets; `eval --versus` varies these.

Times are seconds, and a `_memory` is a running mean's time constant. A size is the geometric mean
of the box's sides. Scores are shares of the target's usual one.
"""

import math
from dataclasses import dataclass

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.tracking.evidence import Evidence
from ssi_tdt_ros.tracking.settings import Settings


@dataclass(frozen=True)
class Parameters:
    # The learner.
    spatial_rank: float = 0.75  # of a sample's rows and columns
    channel_rank: int = 16
    regulariser: float = 0.3
    ridge: float = 0.1
    label_width: float = 0.11  # sizes
    hard_negatives: int = 8  # learnt at each update
    update_interval: float = 0.08
    longest_update: float = 0.15  # one frame never counts for more, however slow the camera
    sample_memory: float = 2.6
    usual_memory: float = 1.4  # of the usual score, colours, descriptor and motion
    embedding_interval: float = 1.2  # each renewal starts the rounds again
    rounds: int = 1
    similarity_width: float = 0.25  # of the kernel on descriptors

    # The search.
    spread: float = 0.95  # sizes, of the prior around the prediction
    spread_growth: float = 3.0  # of its square, a second, while the target is hidden
    colour_mix: float = 1.4  # weights beside the filter's score
    motion_mix: float = 0.9
    distance_mix: float = 3.5
    claim_mix: float = 3.0
    template_mix: float = 0.5  # in fitting the size
    shape_colour_mix: float = 1.0
    colour_memory: float = 0.8
    first_colour_share: float = 0.4
    scale_step: float = 0.05  # logarithm; also of the aspect
    turn_step: float = 0.1  # radians
    aspect_memory: float = 5.5  # the box returns to its first aspect,
    angle_memory: float = 9.0  # and to upright
    redetection_interval: float = 0.09  # while still TRACKING; otherwise a tile a frame

    # A target in plain view.
    plain_above: float = 0.7  # score
    plain_within: float = 0.15  # box sides from the prediction
    alone_below: float = 0.25  # crowding: among others, every saving cost misled frames
    survey_interval: float = 0.09  # between wide looks; the frames between get a glance
    plain_update_interval: float = 0.18

    # Figure and ground.
    motion_interval: float = 0.06
    motion_baseline: float = 0.09  # between the frames that are compared
    ground_muting: float = 0.9
    clear_motion: float = 0.15  # a motion contrast that noise and parallax seldom reach
    still_below: float = 0.15  # sizes a second

    # Depth.
    depth_tolerance: float = 0.2  # metres either way, for a target that is near and thin
    depth_drift: float = 0.5  # metres a second, while it is unseen
    depth_memory: float = 8.0  # unseen
    depth_mix: float = 1.5
    depth_muting: float = 0.6  # of what is farther; what is nearer is muted as ground is

    # The box's shape.
    flow_above: float = 0.55  # the share of the box that moves as one
    flow_below: float = 0.7  # the score under which it is measured on every frame
    flow_interval: float = 0.11  # otherwise
    turn_above: float = 1.0  # radians a second,
    growth_above: float = 1.2  # and logarithms a second, from which the flow is followed in full
    rigid_above: float = 0.74  # the same share, at which colour and motion have least say on a side
    outline_mix: float = 1.1
    outline_rigid: float = 0.4
    outline_time: float = 0.15
    handover: float = 1.5  # in which the filter's box takes on a correction

    # The box model.
    model_interval: float = 0.11  # a third of that while the match is weak
    model_above: float = 0.88  # its own chance
    model_memory: float = 3.0  # for which it vouches
    model_time: float = 0.6
    model_rigid: float = 0.55  # the share of its say that it loses on a rigid target
    dispute_below: float = 0.45  # IoU
    bridge_below: float = 0.32  # score
    bridge_distance: float = 0.38

    # Corrections.
    correction_weight: float = 0.3  # against all that was learnt; 1 − this for a new look
    correction_patience: float = 1.5  # since the target was last seen: it may only be hidden
    whole_above: float = 0.65  # the fit of its worst part, over that of its best

    # Neighbours.
    neighbours: int = 2
    neighbour_above: float = 0.55  # score and motion together
    apart: float = 0.72  # box sides between centres
    neighbour_match: float = 0.5  # cosine with its template
    neighbour_distance: float = 0.23  # from its descriptor
    neighbour_patience: float = 1.0  # unseen
    contact_above: float = 0.28  # overlap
    same_kind_below: float = 0.8  # its residual from the target: it is no limb or shadow
    crowd_memory: float = 8.0

    # Paths.
    velocity_memory: float = 0.05
    course_memory: float = 0.4  # of the velocity that carries on through a contact
    path_width: float = 0.85  # sizes
    path_growth: float = 0.25  # the same for the logarithm of the size
    path_memory: float = 5.0
    top_speed: float = 1.0  # sizes a second, on top of the target's own
    top_growth: float = 0.2  # of the logarithm of its size, a second
    shrink_leap: float = 3.5  # how many times as much it counts to be too small as too large
    pause: float = 1.0  # between frames, and five times the last step: the target is let go

    # Detections.
    tracklet_patience: float = 0.7  # undetected
    tracklet_noise: float = 0.13  # sizes
    tracklet_drift: float = 0.25  # sizes a second
    trust_memory: float = 10.0
    support_above: float = 0.3  # IoU
    missed_after: float = 0.3
    deserted_after: float = 1.3
    miss_patience: float = 3.0  # the logarithm of how unlikely so many misses in a row are
    label_time: float = 0.5  # in which a tracklet becomes the target's, or another's
    fit_time: float = 0.5
    bias_time: float = 2.0  # the first seconds show how the detector frames the target

    # The manager.
    hold_above: float = 0.18  # scores
    learn_above: float = 0.27
    clear_above: float = 0.6  # nothing hides or has replaced so good a match
    unmoved_above: float = 0.75  # by the snapshot, for a box that stands
    steady_below: float = 0.11  # the usual residual
    steady_after: float = 1.6  # in motion
    tolerance: float = 2.3  # times the usual residual from the mean sample
    anomaly_below: float = 0.1  # for a frame to be learnt
    identity: Evidence = Evidence(
        bias=0.7,
        labelled_score=2.5,
        snapshot_score=2.2,
        distance=-12.0,
        anomaly=-12.0,
        crowding=-1.8,
        distractor=-1.0,
        outside=-3.0,
        claimed=-3.0,
        familiar=-6.0,
        stopped=-1.2,
        alone=1.6,
        carried=1.5,
        on_path=2.8,
        leap=-2.0,
        off_depth=-8.0,
        undetected=-1.2,
        deserted=-7.0,
        stranger=-4.5,
    )
    continuity: Evidence = Evidence(
        bias=1.8,
        score=3.0,
        snapshot_score=2.0,
        distance=-6.0,
        distractor=-1.5,
        outside=-3.0,
        claimed=-8.0,
        motion=5.0,
        carried=1.0,
        stopped=-1.0,
        off_depth=-6.0,
    )
    sure_above: float = 2.0  # logits
    unchanged_above: float = -1.1
    enter_above: float = 0.4  # TRACKING ends at 0
    jump_margin: float = 1.1
    jump_above: float = -3.3  # the box may go to a poor guess; the state will not
    base_hazard: float = 0.3  # switches a second
    contact_hazard: float = 2.2
    confirmation: float = 0.2  # in which evidence restores the identity
    youth: float = 0.4  # the first box vouches for the frames of this long
    youth_leniency: float = 1.5  # logit
    new_look_after: float = 0.45
    snapshot_interval: float = 0.25  # of travel
    lost_after: float = 0.5

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, Evidence):
                continue
            if not math.isfinite(value):
                raise InputError(f"{name} is {value}; expected a finite number")
            # A weight or a threshold can switch its mechanism off; a time or a width cannot.
            if value <= 0 and not name.endswith(
                ("_mix", "_above", "_muting", "rounds", "neighbours")
            ):
                raise InputError(f"{name} is {value}; expected a positive number")


# Grey patches have neither colours nor a map of motion, so its confidence goes by score and path.
PAPER = Parameters(
    regulariser=1.3,
    label_width=0.125,
    hard_negatives=10,
    update_interval=0.06,
    sample_memory=5.5,
    embedding_interval=0.7,
    rounds=2,
    plain_above=2.0,  # never: it searches and learns alike on every frame
    spread=0.75,
    template_mix=1.5,
    hold_above=0.15,
    learn_above=0.2,
    identity=Evidence(
        bias=-2.0,
        labelled_score=5.0,
        distractor=-1.5,
        outside=-3.0,
        on_path=3.0,
        off_depth=-8.0,
        undetected=-1.2,
        deserted=-4.0,
        stranger=-3.0,
    ),
    continuity=Evidence(bias=0.5, score=4.0, outside=-3.0, off_depth=-6.0),
    unchanged_above=-2.0,
)


def parameters_of(settings: Settings) -> Parameters:
    return PAPER if settings.preset == "paper" else Parameters()
