"""Log the evidence with the truth, fit the identity and the outline, and write their weights.

The evidence depends on what the tracker does, so each round runs with the last one's weights, and
the fit is on all rounds so far. The first runs with the weights that ship. They are also the fit's
prior, unless it is made afresh: a round holds only a few dozen failures. The person preset's
weights lie over the default's, so they are fitted after those.
"""

import argparse
import json
import pickle
from pathlib import Path

import fit_default
import fit_person
from logs import Log, report

from ssi_tdt_ros import tracking
from ssi_tdt_ros.evaluation.running import in_parallel

PRESETS = {"default": fit_default, "person": fit_person}


def main(arguments):
    preset, logs = PRESETS[arguments.preset], []
    file = Path(tracking.__file__).with_name(preset.FILE)
    fitted = json.loads(file.read_text("utf-8"))
    before = {} if arguments.afresh else fitted

    def fit():
        return preset.fit([log for log in logs if not log.is_held_out], before)

    for seed in range(arguments.seed, arguments.seed + arguments.rounds):
        kept = arguments.logs and arguments.logs / f"{arguments.preset}-{seed}.pickle"
        if kept and kept.exists():
            logs += map(Log._make, pickle.loads(kept.read_bytes()))
            continue
        jobs = preset.jobs_of(arguments.footage, fit() if logs else fitted, seed, arguments.models)
        new = [log for each in in_parallel(preset.study, jobs, arguments.jobs) for log in each]
        if kept:
            kept.write_bytes(pickle.dumps(list(map(tuple, new))))
        print(f"round {seed}: episodes, auc, followed, misled")
        report(new)
        logs += new
    file.write_text(json.dumps(fit(), indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("footage", type=Path, help="a folder with sequences/ and crowds/")
    parser.add_argument("--preset", choices=PRESETS, default="default")
    parser.add_argument("--models", default="", help="without them, the box model gets no weight")
    parser.add_argument("--seed", type=int, default=0, help="of the first round")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument(
        "--logs", type=Path, help="a folder that keeps each round, and is read again"
    )
    parser.add_argument("--afresh", action="store_true", help="with no prior; it needs many rounds")
    parser.add_argument("--jobs", type=int, default=2)
    main(parser.parse_args())
