"""Real footage, made harder. usage: stress.py covers|cuts|light|returns|recall FOLDER [MODELS]

covers: a board slides over each sequence's first frame, or that fades to another; then it is back.
cuts: five seconds of another sequence, and back.
light: it falls to half and turns warm, in each sequence's first 100 frames; three starts.
returns: a crowd's first 1.5 s, up to 5 s without the person, and their last 2 s; three starts.
recall: a crowd's person is remembered from their first visit, and recalled for the rest.

With a folder of MODELS, it is the person preset that runs.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import episodes
from common import np

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.makers import seeded
from ssi_tdt_ros.evaluation.running import in_parallel, track_frames
from ssi_tdt_ros.evaluation.scores import ON_TARGET, Run, followed, overlap
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.evaluation.trials import SHIFTS
from ssi_tdt_ros.scenes.covers import SIDES
from ssi_tdt_ros.tracking import Settings

BACK_WITHIN = 15  # frames
CUTS = ((60, 11), (120, 23))  # the frame of the cut, and how far down the list the other lies
STARTS = 3
FOUND_WITHIN = 2.0  # seconds
SETTINGS = Settings(preset="person", models=sys.argv[3]) if sys.argv[3:] else Settings()


def covers(index, sequences):
    episode, other = (
        episodes.start_of(sequences[index], 2),
        sequences[(index + 17) % len(sequences)],
    )
    for kind, side in (("boards", SIDES[index % 4]), ("fades", None)):
        run = episodes.covered(episode, other, 2 + index % 9, side, BACK_WITHIN).run(
            settings=SETTINGS
        )
        yield f"{kind} that stay TRACKING", run.tracking[np.isnan(run.truth.boxes[:, 0])].any()
        yield f"{kind} not found again", not (run.tracking[-1] and run.overlaps[-1] > 0.5)


def cuts(index, sequences):
    start = episodes.start_of(sequences[index], 2 * CUTS[-1][0] + 30)
    for at, further in CUTS:
        episode, foreign = episodes.with_cut(
            start, sequences[(index + further) % len(sequences)], at
        )
        run = episode.run(settings=SETTINGS)
        held = run.tracking & (run.overlaps >= ON_TARGET)
        yield "foreign frames that read TRACKING", run.tracking[foreign].mean()
        yield "back in time", (is_back := held[foreign.stop :][:BACK_WITHIN].any())
        if held[foreign.start - 1]:
            yield "back in time, of those held at the cut", is_back


def light(index, sequences):
    episode = episodes.start_of(sequences[index], 100)
    for start in range(STARTS):
        yield "followed", (before := followed(episode.run(None, start, SETTINGS)))
        yield (
            "followed that is lost",
            before - followed(episodes.relit(episode).run(None, start, SETTINGS)),
        )


def returns(index, sequences):
    episode, gone, back = episodes.with_return(sequences[index]) or (None, 0, 0)
    for start in range(STARTS) if episode else ():
        run = episode.run(None, start, SETTINGS)
        is_on = run.overlaps >= ON_TARGET
        yield "taken up", (run.tracking & is_on)[back:].mean() > 0.25
        yield "wrong", (run.tracking & ~is_on)[gone:].sum() * episode.step > 0.5


def recall(index, sequences):
    visit, rest = episodes.first_visit(sequences[index])
    for start in range(STARTS) if len(rest.boxes) * rest.step > FOUND_WITHIN else ():
        with tempfile.TemporaryDirectory() as folder:
            before, after = (seeded(replace(SETTINGS, profiles=folder), 0) for _ in range(2))
            list(track_frames(before, visit.frames(), visit.boxes[0] + [*SHIFTS[start], 0, 0]))
            try:
                before.remember("them")
            except InputError:
                yield "too little seen to be remembered", True
                continue
            after.recall("them")
        run = Run([result for *_, result in track_frames(after, rest.frames(), None)], rest.truth)
        is_on = run.overlaps >= ON_TARGET
        is_another = run.tracking & ~is_on & _on_anyone(run.boxes, sequences[index])
        yield "first found as another", is_another[run.tracking.argmax()]
        yield "on another for over half a second in all", is_another.sum() * rest.step > 0.5
        if len(rest.clear):
            soon = (run.tracking & is_on)[: rest.clear[0] + round(FOUND_WITHIN / rest.step) + 1]
            yield "found in time, of those who come back", soon.any()
            yield "found at all, of those", (run.tracking & is_on).any()


def _on_anyone(boxes, sequence):
    """For the video's last frames. Someone who enters is often found before their labels begin."""
    labels = np.loadtxt(sequence.labels, delimiter=",")
    rows = labels[:, 0].astype(int) - 1 - (len(episodes.video_of(sequence).boxes) - len(boxes))
    rows, labels = rows[rows >= 0], labels[rows >= 0, 2:6]
    return np.isin(np.arange(len(boxes)), rows[overlap(boxes[rows], labels) >= ON_TARGET])


def outcomes(job):
    return list(globals()[sys.argv[1]](*job))


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("covers", "cuts", "light", "returns", "recall"):
        sys.exit(__doc__)
    sequences, gathered = find_sequences(Path(sys.argv[2])), {}
    jobs = [(index, sequences) for index in range(len(sequences))]
    for sequence, found in zip(sequences, in_parallel(outcomes, jobs, 2), strict=True):
        for name, value in found:
            gathered.setdefault(name, []).append((value, sequence.name))
    for name, pairs in gathered.items():
        values = np.array([value for value, _ in pairs], float)
        rare = sorted({each for value, each in pairs if abs(value - np.median(values)) > 0.3})
        print(f"{name}: {values.mean():.3f} ({values.sum():.0f} of {len(values)})", *rare)
