"""The person preset's weights: what they are fitted on, and with which inputs."""

from dataclasses import replace
from functools import cache, partial

import lessons
import likelihood
from common import np
from logs import choices_of, frames_of, logged

from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.networks.people import load_person_networks
from ssi_tdt_ros.tracking import Settings
from ssi_tdt_ros.tracking.identity import Identity, weight_vector
from ssi_tdt_ros.tracking.parts import Parts, shipped_weights
from ssi_tdt_ros.tracking.people.lookout import Likeness

FILE = "person_weights.json"
PAINTED = 3  # seeds in a round
SEEING_RUNS = 8
THE_TARGET, ANOTHER = 0.5, 0.05  # a person's IoU with the label
STRANGER_WEIGHT = 2.0  # to take one up is the worst fault
MISLED_WEIGHT = 3.0  # over the default's: with the networks, a doubt soon ends
WHILE_SURE = 0.15  # of a look that decides nothing

RECOGNITION = (
    "-mean -lasting -view -newest +other +rival +single ~novice +obstructed ~illegible -score"
)
NETWORKS = "-known -recognised -alike +unknown +lately_unknown +rivalled +missed "
PATH = "-score -from_path +hopped +absent +broken +returned ~overlap +outside +exited "
COLOURS = "+view_distance +life_distance +worst_part +familiar -old_score -first_score"
CHOICE = "+known +recognised +alike -unknown -rivalled -missed"
CAUSES = (
    ("someone else", "lately_unknown", NETWORKS + PATH),
    ("someone else", "rivalled", NETWORKS + PATH),
    ("undetected", "missed", NETWORKS + PATH + "-first_score -motion +idle"),
    ("unconfirmed return", "unproven", NETWORKS + PATH + "+unproven " + COLOURS),
)


class Unseeing:
    """The networks, if after a second the target were too hidden or too odd for the detector."""

    def __init__(self, folder):
        self._networks, self._runs = load_person_networks(folder), 0
        self.embed = self._networks.embed

    def detect(self, image):
        self._runs += 1
        return self._networks.detect(image) if self._runs <= SEEING_RUNS else np.zeros((0, 5))


def jobs_of(footage, fitted, seed, models):
    sources = [
        source
        for name in ("crowds", "sequences")
        for source in enumerate(find_sequences(footage / name))
    ]
    sources += [(lessons.FIRST_SEED + seed * PAINTED + n, None) for n in range(PAINTED)]
    return [(fitted, seed, models, *source) for source in sources]


def study(job):
    """The logs of one sequence's lessons, or of one seed's painted stories."""
    fitted, seed, models, index, sequence = job
    settings = Settings(preset="person", models=models)
    name, is_held_out, rng = str(index), False, np.random.default_rng((seed, index))
    if sequence is None:
        told = lessons.stories(index, rng)
    else:
        name, is_held_out = sequence.name, lessons.is_held_out(index, sequence)
        told = lessons.of_person(sequence, rng, settings, is_held_out)
    logs = []
    for kind, each in told:
        networks = cache(Unseeing) if kind == "unseen" else load_person_networks
        parts = Parts(person_weights=fitted, networks=networks)
        if len(each.boxes) > 10:
            episode = replace(each, settings=settings)
            logs.append(logged(kind, name, is_held_out, episode, parts, seed % 9))
    return logs


def recognition_of(logs):
    """Logistic regression of whether an embedded person is the target."""
    logs = [log for log in logs if len(log.looks)]
    rows = np.concatenate([log.looks for log in logs])
    weights = np.concatenate([np.full(len(log.looks), len(log.looks) ** -0.5) for log in logs])
    weights = weights * np.where(rows[:, 1], 1, WHILE_SURE)
    weights, ious, values = weights / weights.sum(), rows[:, 0], rows[:, 2:]
    right, wrong = weights * (ious > THE_TARGET), STRANGER_WEIGHT * weights * (ious < ANOTHER)
    loss = partial(likelihood.odds_loss, values[:, :1], values, right, wrong)
    terms = likelihood.Terms([RECOGNITION], values, Likeness._fields)
    return likelihood.named(-terms.fit(loss, shrinkage=1e-5)[0], Likeness._fields)


def causes_of(logs, before):
    """The default's odds are the gate of the first term, which scales them."""
    values, right, wrong = frames_of(logs)
    wrong = MISLED_WEIGHT * wrong
    columns = dict(zip(likelihood.FIELDS, values.T, strict=True))
    rows = columns["watched"] + columns["alike"] + columns["unknown"] > 0
    by_default = Identity(shipped_weights()).causes.odds(values).sum(axis=1)
    gates = np.column_stack([by_default, *(columns[gate] for _, gate, _ in CAUSES)])
    total = right[rows].sum() + wrong[rows].sum()
    frames = gates[rows], values[rows], right[rows] / total, wrong[rows] / total
    terms = likelihood.Terms([NETWORKS + "~watched", *(each[2] for each in CAUSES)], values[rows])
    terms.bounds[0] = 0, 0  # where the networks see nothing, it is the default
    first = [before["scale"], *(each["weights"] for each in before["causes"])] if before else None
    loss = partial(likelihood.odds_loss, *frames, least=columns["recognised"][rows])
    scale, *fitted = map(
        likelihood.named, terms.fit(loss, first and np.array(list(map(weight_vector, first))))
    )
    causes = zip(CAUSES, fitted, strict=True)
    return scale, [{"name": name, "gate": gate, "weights": row} for (name, gate, _), row in causes]


def fit(logs, before):
    scale, causes = causes_of(logs, before)
    given, first = weight_vector(shipped_weights()["choice"]), before.get("choice")
    first = first and weight_vector(first)[None]
    return {
        "recognition": recognition_of(logs),
        "choice": likelihood.fit_choice(CHOICE, *choices_of(logs), given, first),
        "scale": scale,
        "causes": causes,
    }
