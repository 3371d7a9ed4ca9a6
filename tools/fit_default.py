"""The default preset's weights: what they are fitted on, and with which inputs."""

import episodes
import lessons
import likelihood
from common import np
from logs import choices_of, frames_of, logged

from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.tracking.parts import Parts

FILE = "weights.json"
PAINTED, DRIVES = 10, 30  # seeds in a round

FILTER = "-score -old_score -first_score +misfit +anomaly +lately_weak +lately_anomalous -unsteady "
COLOURS = (
    "+view_distance +first_distance +life_distance +mean_distance +unusual +worst_part +best_part "
)
OTHERS = "+claimed +familiar +crowding +taken +distractor +competitor +closer +lately_touched "
AIDS = "-on_depth -detected +undetected -agreed +disputed "
PATH = "-on_path -from_path +leap +shrunk +innovation +broken +hopped +absent +returned "
LOOK, ALL = FILTER + COLOURS, FILTER + COLOURS + OTHERS + AIDS + PATH + "-motion "
RETURN = ALL + "+exited +outside +overlap +idle -anywhere"
# A name, the gate, and the inputs with their signs.
CAUSES = (
    ("covered", "lately_weak", ALL + "+partial +stopped +nearer -cropped +outside"),
    (
        "covered",
        "intruded",
        LOOK + "+intruded +partial +returned -detected -on_depth -cropped",
    ),
    ("look changed", "bias", ALL + "-cropped"),
    ("covered", "lately_anomalous", ALL + "+partial +idle +overlap -resting -cropped"),
    ("look changed", "anomaly", ALL + "+partial +overlap +intruded ~resting"),
    ("new view", "foreign", LOOK + "+outside +distractor +familiar -motion -agreed -detected"),
    ("covered", "sudden", ALL + "+sudden +overlap -cropped"),
    ("contact", "overlap", ALL + "+overlap"),
    (
        "left the view",
        "outside",
        LOOK + "+outside -cropped -motion +crowding -on_depth +undetected",
    ),
    ("on the background", "idle", ALL + "+idle +stopped +intruded ~resting"),
    ("on the background", "stranded", ALL + "+stranded +stopped +intruded +resting"),
    ("unconfirmed return", "returned", RETURN),
    ("unconfirmed return", "hopped", RETURN),
    ("unconfirmed return", "exited", "+worst_part +view_distance"),  # only likeness speaks
    ("undetected", "undetected", "+undetected +deserted +resting -motion -score +view_distance"),
    ("contact", "on_other", "+returned +broken"),
    ("at another depth", "off_depth", FILTER + "+nearer +overlap +broken"),
)
AGAINST = (
    ALL
    + "+overlap +outside +exited +idle +intruded +off_depth +on_other +nearer +deserted +partial "
)
FOR = AGAINST.translate(str.maketrans("+-", "-+"))
CHOICE = FOR + "-merit ~searched ~elsewhere"


def study(job):
    """The logs of one sequence's lessons, or of one seed's painted scenes."""
    fitted, seed, box_model, source = job
    parts = Parts(weights=fitted)
    if source == "painted":
        return [logged(kind, str(seed), False, each, parts) for kind, each in lessons.painted(seed)]
    if source == "drive":
        return [logged(source, str(seed), False, lessons.Drive(seed), parts)]
    index, sequence, other = source
    rng, is_held_out = np.random.default_rng((seed, index)), lessons.is_held_out(index, sequence)
    kind = "crowds" if sequence.person else "sequences"
    logs = [logged(kind, sequence.name, is_held_out, episodes.whole(sequence), parts, seed % 9)]
    if not is_held_out:
        more = (
            lessons.of_crowd(sequence, rng, box_model)
            if sequence.person
            else lessons.of_sequence(sequence, other, rng, box_model)
        )
        logs += [
            logged(kind, sequence.name, False, each, parts)
            for kind, each in more
            if len(each.boxes) > 10
        ]
    return logs


def jobs_of(footage, fitted, seed, box_model):
    sequences, crowds = (find_sequences(footage / name) for name in ("sequences", "crowds"))
    known = [each for index, each in enumerate(sequences) if not lessons.is_held_out(index, each)]
    others = np.random.default_rng(seed).integers(1, len(known) - 1, len(sequences))
    sources = [(index, each, None) for index, each in enumerate(crowds)]
    for index, each in enumerate(sequences):
        sources.append((index, each, [one for one in known if one != each][others[index]]))
    jobs = [(fitted, seed, box_model, source) for source in sources]
    for source, count in (("drive", DRIVES), ("painted", PAINTED)):
        jobs += [(fitted, lessons.FIRST_SEED + seed * count + n, "", source) for n in range(count)]
    return jobs


def outline_of(logs):
    """The weights of the upright sides, and of the level ones."""
    logs = [log for log in logs if len(log.moves)]
    sides, moves = (
        np.concatenate([getattr(log, name)[::2] for log in logs]) for name in ("sides", "moves")
    )
    weights = np.concatenate(
        [np.full(len(log.moves[::2]), 1 / max(len(log.moves), 60)) for log in logs]
    )
    return [
        likelihood.fit_moves(
            np.vstack(sides[:, pair]).astype(np.float32), moves[:, pair].ravel(), weights.repeat(2)
        )
        for pair in (slice(0, 2), slice(2, 4))
    ]


def fit(logs, before):
    return {
        "choice": likelihood.fit_choice(CHOICE, *choices_of(logs)),
        "causes": likelihood.fit_causes(CAUSES, *frames_of(logs), before.get("causes", ())),
        "outline": outline_of(logs),
    }
