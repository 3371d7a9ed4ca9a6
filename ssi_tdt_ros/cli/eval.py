"""ssi-tdt eval."""

from argparse import Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ssi_tdt_ros.cli.arguments import settings_of
from ssi_tdt_ros.cli.console import STANDARD_OUTPUT, print_table, progress, write_json
from ssi_tdt_ros.cli.inputs import files_read, peers_of, sequences_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.report import (
    Evaluation,
    difference_rows,
    differences,
    evaluation_report,
    runs_by_tracker,
    score_rows,
)
from ssi_tdt_ros.evaluation.running import AnyTracker, earlier_run
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.evaluation.trials import Plan, Runs, changed, evaluate, seeded
from ssi_tdt_ros.recordings.opening import is_bag
from ssi_tdt_ros.recordings.outputs import check_outputs, write_text
from ssi_tdt_ros.recordings.results import read_results


def run(arguments: Namespace) -> None:
    sequences = sequences_of(arguments)
    inputs = [arguments.results, *files_read(arguments, sequences)]
    check_outputs([arguments.report, arguments.json], inputs)
    plan = _plan(arguments)
    answers = _earlier_runs(arguments, sequences)
    if plan.trackers:
        outcomes = evaluate(plan, sequences, arguments.jobs)
        for sequence, runs in progress(outcomes, len(sequences), "sequence"):
            answers[sequence] |= runs
    evaluation = list(answers.items())
    if arguments.json:
        write_json(arguments.json, _as_json(evaluation))
    if arguments.json != STANDARD_OUTPUT:
        _print(evaluation)
    if arguments.report:
        title = f"Evaluation of {arguments.input.resolve().name}"
        write_text(arguments.report, evaluation_report(title, evaluation))


def _plan(arguments: Namespace) -> Plan:
    settings = settings_of(arguments)
    trackers: dict[str, Callable[[int], AnyTracker]] = {}
    if not arguments.results:
        seeded(settings, 0)  # fails now if the box model is missing
        trackers[settings.variant] = partial(seeded, settings)
    elif max(arguments.starts, arguments.every) > 1:
        raise InputError("--starts and --every need fresh runs, so they do not go with --results")
    trackers |= {changes: changed(settings, changes) for changes in arguments.versus}
    trackers |= peers_of(arguments)
    return Plan(trackers, arguments.starts, arguments.every)


def _earlier_runs(
    arguments: Namespace, sequences: list[LabelledSequence]
) -> dict[LabelledSequence, Runs]:
    path: Path | None = arguments.results
    if path is None:
        return {sequence: {} for sequence in sequences}
    one_each = path.is_dir() and not is_bag(path)
    if len(sequences) > 1 and not one_each:
        raise InputError(f"{path} is one result for {len(sequences)} sequences")
    files = {each: path / f"{each.name}.csv" if one_each else path for each in sequences}
    return {
        sequence: {"results": [earlier_run(sequence, read_results(file, arguments.results_topic))]}
        for sequence, file in files.items()
    }


def _as_json(evaluation: Evaluation) -> dict[str, dict[str, Any]]:
    trackers: dict[str, dict[str, Any]] = {
        name: {**scores(runs), "sequences": {s.name: scores(each[name]) for s, each in evaluation}}
        for name, runs in runs_by_tracker(evaluation).items()
    }
    for name, gaps in differences(evaluation).items():
        trackers[name]["difference"] = {score: gap._asdict() for score, gap in gaps.items()}
    return trackers


def _print(evaluation: Evaluation) -> None:
    trackers = runs_by_tracker(evaluation)
    for name in trackers if len(evaluation) > 1 else ():
        print_table(score_rows(name, {s.name: runs[name] for s, runs in evaluation}))
        print()
    print_table(score_rows("tracker", trackers))
    if rows := difference_rows(evaluation):
        print()
        print_table(rows)
