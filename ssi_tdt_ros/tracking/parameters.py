"""The numbers that `eval --versus` can vary. Users choose among the presets.

Others stand at the top of the one module that uses them, and the fitted ones in the weights.
Times are seconds, and a `_memory` is a running mean's time constant. A size is the geometric mean
of the box's sides. Scores are shares of the target's usual one.
"""

import math
from dataclasses import dataclass

from ssi_tdt_ros.errors import InputError


@dataclass(frozen=True)
class Parameters:
    # The learner.
    spatial_rank: float = 0.75  # of a sample's rows and columns
    channel_rank: int = 16
    regulariser: float = 0.3
    ridge: float = 0.07
    label_width: float = 0.11  # sizes
    hard_negatives: int = 8  # learnt at each update
    update_interval: float = 0.08
    longest_update: float = 0.15  # one frame never counts for more, however slow the camera
    sample_memory: float = 2.2
    score_memory: float = 1.75  # of the usual score
    embedding_interval: float = 2.0  # each renewal starts the rounds again
    rounds: int = 1
    similarity_width: float = 0.25  # of the kernel on descriptors

    # The search.
    spread: float = 0.92  # sizes, of the prior around the prediction
    spread_growth: float = 2.0  # of its square, a second, while the target is hidden
    colour_mix: float = 1.7  # weights beside the filter's score
    motion_mix: float = 0.8
    template_mix: float = 0.7  # in fitting the size
    shape_colour_mix: float = 0.5
    colour_memory: float = 0.8
    first_colour_share: float = 0.32
    scale_step: float = 0.05  # logarithm; also of the aspect
    turn_step: float = 0.1  # radians
    aspect_memory: float = 4.2  # the box returns to its first aspect,
    angle_memory: float = 9.0  # and to upright
    redetection_interval: float = 0.18  # while still TRACKING; otherwise a tile a frame
    weak_below: float = 0.27  # the score under which a target is searched for as if lost
    slow_above: float = 0.09  # between frames: it leaves time for a second tile
    found_above: float = 0.17  # the score of a peak elsewhere, for it to be a candidate
    proposals: int = 3  # tracks that are tried in one frame
    light_memory: float = 20.0  # for which a change of light is undone

    # The light on the target alone. Its changes are logarithms.
    shade_above: float = 0.5  # the common change of its parts, over their spread
    shade_within: float = 0.1  # that spread: with more, strangers in crowds passed for shade
    shade_interval: float = 0.06
    shade_time: float = 0.15  # in which a change is undone
    shade_memory: float = 1.0  # of the colours that it is measured against

    # A target in plain view.
    plain_above: float = 0.7  # score
    plain_within: float = 0.15  # box sides from the prediction
    alone_below: float = 0.25  # crowding: among others, every saving cost misled frames
    wide_interval: float = 0.09  # between wide windows; the frames between get a narrow one
    plain_update_interval: float = 0.18

    # Figure and ground.
    motion_interval: float = 0.06
    motion_baseline: float = 0.09  # between the frames that are compared
    ground_muting: float = 0.9
    clear_motion: float = 0.15  # a motion contrast that noise and parallax seldom reach
    still_below: float = 0.15  # sizes a second
    driving_above: float = 0.2  # m/s of the camera, before which no box is at rest

    # Depth.
    depth_tolerance: float = 0.2  # metres either way, for a target that is near and thin
    depth_drift: float = 0.5  # metres a second, while it is unseen
    depth_memory: float = 8.0  # unseen
    depth_mix: float = 1.5
    depth_muting: float = 0.6  # of what is farther; what is nearer is muted as ground is

    # The box's shape.
    flow_above: float = 0.55  # the share of the box that moves as one
    flow_below: float = 0.7  # the score under which it is measured on every frame
    flow_interval: float = 0.15  # otherwise
    turn_above: float = 1.0  # radians a second,
    growth_above: float = 1.2  # and logarithms a second, from which the flow is followed in full
    rigid_above: float = 0.74  # the same share, from which a target counts as rigid
    outline_mix: float = 1.0
    outline_time: float = 0.15
    handover: float = 1.5  # in which the filter's box takes on a correction

    # The box model.
    model_mix: float = 0.5  # its share of the reported box
    model_apart_below: float = 0.3  # IoU with a sure box, on which it is then put back
    model_guess_above: float = 0.25  # its belief, for its box to be reported in doubt

    # Corrections.
    correction_weight: float = 0.3  # against all that was learnt
    new_look_weight: float = 0.7
    correction_patience: float = 1.5  # since the target was last seen: it may only be hidden
    known_above: float = 0.35  # the score,
    known_within: float = 0.3  # and the distance, of a look that is the target's

    # Tracks.
    neighbours: int = 2  # that are followed by a template
    neighbour_above: float = 0.55  # score and motion together
    neighbour_match: float = 0.5  # cosine with its template
    neighbour_distance: float = 0.23  # from its descriptor
    apart_across: float = 0.72  # box sides between centres
    apart_down: float = 0.62
    track_patience: float = 1.5  # unseen
    ranged_patience: float = 2.5  # the same where its depth will tell it again
    sudden_memory: float = 1.5  # for which a leap of the look casts doubt
    competitor_memory: float = 3.0
    track_memory: float = 0.24  # of a velocity
    track_drift: float = 0.6  # how fast its reach grows, a second unseen
    label_time: float = 0.5  # in which a track becomes the target's, or another's
    unlike_above: float = 0.45  # a distance beyond which more says nothing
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
    unbroken_above: float = 0.4  # the score at the prediction, for a new view to be no cut
    pause: float = 1.0  # between frames, and several times the last step: the target is let go

    # Detections.
    trust_memory: float = 10.0
    deserted_after: float = 1.3
    fit_time: float = 0.5
    bias_time: float = 2.0  # the first seconds show how the detector frames the target

    # The person preset.
    look_interval: float = 0.2  # between runs of the networks
    urgent_interval: float = 0.1  # in a contact or a doubt,
    urgent_for: float = 3.0  # for so long
    enrol_interval: float = 1.0  # while the box has shown no person
    embedded: int = 2  # people at each run
    embedded_in_doubt: int = 4
    same_person_above: float = 0.45  # the cosine of two looks
    recognition_memory: float = 0.5
    unproven_memory: float = 5.0
    recognised_above: float = 0.95  # the chance from which someone is taken up wherever they are
    recalled_above: float = 0.97  # the same from a profile, which knows no strangers,
    recalled_cosine: float = 0.55  # and the newest look's: a track's mean may be of two people
    unknown_above: float = 0.4  # as in Evidence: such a look is not learnt,
    obstructed_above: float = 0.25  # nor one of which another's box covers so much
    trim_time: float = 0.5  # in which the box takes on the detector's
    trim_from_above: float = 0.2  # the cosine from which a detection trims it at all,
    trim_score: float = 0.6  # and the score from which it does so in full
    obstructed_mix: float = 0.7  # how much less one does that another covers
    retaken_below: float = 0.5  # the score under which a recognised look is learnt at once

    # The gallery.
    usual_memory: float = 1.8  # of the usual look, motion and innovation
    life_memory: float = 15.0
    gallery_delay: float = 0.4  # after which it takes in a frame
    snapshot_interval: float = 0.25  # of travel, between renewals of its old filter
    view_spacing: float = 0.1  # the distance between the descriptors that it keeps
    steady_below: float = 0.11  # the usual residual of a steady target
    steady_after: float = 1.6  # in motion
    tolerance: float = 2.3  # times the usual residual

    # The manager.
    hold_above: float = 0.15  # the score under which the box coasts
    enter_above: float = 0.54  # probabilities; TRACKING ends at a half
    confirmation: float = 1.2  # log odds over that, times seconds, which a return must gather
    brief_absence: float = 3.0  # after which it needs none of that,
    long_absence: float = 8.0  # and all of it
    learn_above: float = 0.75
    sure_above: float = 0.915
    contact_above: float = 0.38  # overlap
    clear_above: float = 0.62  # nothing hides or has replaced so good a score
    intruded_above: float = 0.6  # from which a box that stands is not learnt
    trial_time: float = 1.8  # for which a return stays on trial
    anomalous_above: float = 0.6  # the anomaly from which a frame is not learnt
    lost_after: float = 0.5

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not math.isfinite(value):
                raise InputError(f"{name} is {value}; expected a finite number")
            # A weight or a threshold can switch its mechanism off; a time or a width cannot.
            if value <= 0 and not name.endswith(
                ("_mix", "_above", "_muting", "rounds", "neighbours")
            ):
                raise InputError(f"{name} is {value}; expected a positive number")
