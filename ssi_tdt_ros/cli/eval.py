"""ssi-tdt eval."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ssi_tdt_ros.cli.arguments import settings_of
from ssi_tdt_ros.cli.console import STANDARD_OUTPUT, print_table, progress, write_json
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.peers import Peer
from ssi_tdt_ros.evaluation.report import evaluation_report, runs_by_tracker, score_rows
from ssi_tdt_ros.evaluation.running import AnyTracker, earlier_run, in_parallel, run_sequence
from ssi_tdt_ros.evaluation.scores import Run, scores
from ssi_tdt_ros.evaluation.sequences import LabelledSequence, find_sequences
from ssi_tdt_ros.recordings.opening import is_bag
from ssi_tdt_ros.recordings.outputs import check_outputs, write_text
from ssi_tdt_ros.recordings.results import read_results
from ssi_tdt_ros.tracking import Tracker


def run(arguments: Namespace) -> None:
    sequences = find_sequences(arguments.input, arguments.labels, arguments.topic, arguments.fps)
    inputs = [arguments.input, arguments.results, *(sequence.labels for sequence in sequences)]
    check_outputs([arguments.report, arguments.json], inputs)
    for name in arguments.against:
        Peer(name)  # fails now, not after the first sequence
    if arguments.results and len(sequences) > 1 and not _is_folder_of_results(arguments.results):
        raise InputError(f"{arguments.results} is one result for {len(sequences)} sequences")
    outcomes = in_parallel(partial(_evaluate, arguments), sequences, arguments.jobs)
    evaluation = list(zip(sequences, progress(outcomes, len(sequences), "sequence"), strict=True))
    trackers = runs_by_tracker(evaluation)
    if arguments.json:
        write_json(
            arguments.json,
            {
                name: {
                    **scores(runs),
                    "sequences": {s.name: scores([answers[name]]) for s, answers in evaluation},
                }
                for name, runs in trackers.items()
            },
        )
    if arguments.json != STANDARD_OUTPUT:
        for name in trackers if len(sequences) > 1 else ():
            print_table(score_rows(name, {s.name: [answers[name]] for s, answers in evaluation}))
            print()
        print_table(score_rows("tracker", trackers))
    if arguments.report:
        title = f"Evaluation of {arguments.input.resolve().name}"
        write_text(arguments.report, evaluation_report(title, evaluation))


def _evaluate(arguments: Namespace, sequence: LabelledSequence) -> dict[str, Run]:
    settings, runs = settings_of(arguments), {}
    trackers: dict[str, Callable[[], AnyTracker]] = {}
    if path := arguments.results:
        file = path / f"{sequence.name}.csv" if _is_folder_of_results(path) else path
        runs["results"] = earlier_run(sequence, read_results(file, arguments.results_topic))
    else:
        trackers[settings.variant] = partial(Tracker, settings)
    trackers |= {name: partial(Peer, name) for name in arguments.against}
    return runs | (run_sequence(sequence, trackers) if trackers else {})


def _is_folder_of_results(path: Path) -> bool:
    return path.is_dir() and not is_bag(path)
