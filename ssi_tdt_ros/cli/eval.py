"""ssi-tdt eval."""

import logging
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ssi_tdt_ros.cli.console import STANDARD_OUTPUT, print_table, write_json
from ssi_tdt_ros.cli.inputs import files_read, peers_of, sequences_of
from ssi_tdt_ros.cli.settings import given_by
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.makers import changed, seeded
from ssi_tdt_ros.evaluation.progress import progress
from ssi_tdt_ros.evaluation.report import (
    Evaluation,
    all_scores,
    cautions,
    difference_rows,
    differences,
    evaluation_report,
    parting_rows,
    runs_by_tracker,
    score_rows,
)
from ssi_tdt_ros.evaluation.running import AnyTracker
from ssi_tdt_ros.evaluation.sequences import holds_results
from ssi_tdt_ros.evaluation.trials import Plan, evaluate
from ssi_tdt_ros.recordings.outputs import check_outputs, write_text

MOST_PARTINGS = 10  # on the terminal

_log = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    sequences = [replace(each, drawn_only=arguments.drawn_only) for each in sequences_of(arguments)]
    check_outputs([arguments.report, arguments.json], files_read(arguments, sequences))
    for path in arguments.results:
        if len(sequences) > 1 and not holds_results(path):
            raise InputError(f"{path} is one result for {len(sequences)} sequences")
    outcomes = evaluate(_plan(arguments), sequences, arguments.jobs)
    scored = dict(progress(outcomes, len(sequences), "sequence"))
    evaluation = [(each, scored[each]) for each in sequences if each in scored]
    left_out = [each.name for each in sequences if each not in scored]
    notes = list(cautions(evaluation))
    if left_out:
        notes.append(f"{len(left_out)} of {len(sequences)} sequences could not be scored")
    for note in notes:
        _log.warning("%s", note)
    if arguments.json:
        write_json(arguments.json, _as_json(evaluation, left_out))
    if arguments.json != STANDARD_OUTPUT:
        _print(evaluation)
    if arguments.report:
        title = f"Evaluation of {arguments.input.resolve().name}"
        write_text(arguments.report, evaluation_report(title, evaluation, notes))


def _plan(arguments: Namespace) -> Plan:
    files, results = arguments.params_file, arguments.results
    all_given = {str(file): given_by(arguments, file) for file in files}
    first = next(iter(all_given.values()), None) or given_by(arguments)
    settings = first.settings
    if not results and len(files) < 2:
        all_given = {settings.variant: first}
    if results and max(arguments.starts, arguments.every) > 1:
        raise InputError("--starts and --every need fresh runs, so they do not go with --results")
    trackers: dict[str, Callable[[int], AnyTracker]] = {}
    for name, each in all_given.items():
        seeded(each.settings, 0)  # fails now if a model is missing
        trackers[name] = partial(seeded, each.settings)
    trackers |= {changes: changed(settings, changes) for changes in arguments.versus}
    trackers |= peers_of(arguments, settings)
    earlier = {"results" if len(results) == 1 else str(path): path for path in results}
    if twice := earlier.keys() & trackers.keys():
        raise InputError(f"{twice.pop()} names two things to compare; write it as ./NAME/")
    return Plan(
        trackers,
        arguments.starts,
        arguments.every,
        earlier=earlier,
        earlier_topic=arguments.results_topic,
        pictures=bool(arguments.report),
        # Benchmarks never end a run, so the node's default does not count here.
        lost_timeouts={
            name: each.options.lost_timeout
            for name, each in (all_given | dict.fromkeys(arguments.versus, first)).items()
            if "lost_timeout" in each.names
        },
    )


def _as_json(evaluation: Evaluation, left_out: list[str]) -> dict[str, dict[str, Any]]:
    trackers: dict[str, dict[str, Any]] = {}
    for name, runs in runs_by_tracker(evaluation).items():
        by_sequence = {sequence.name: all_scores(each[name]) for sequence, each in evaluation}
        trackers[name] = {**all_scores(runs), "sequences": by_sequence}
        trackers[name] |= {"left_out": left_out} if left_out else {}
    for name, gaps in differences(evaluation).items():
        trackers[name]["difference"] = {score: gap._asdict() for score, gap in gaps.items()}
        trackers[name]["partings"] = {
            sequence.name: [[each.first, each.last] for each in runs[name][0].partings]
            for sequence, runs in evaluation
        }
    return trackers


def _print(evaluation: Evaluation) -> None:
    trackers = runs_by_tracker(evaluation)
    tables = [
        score_rows(name, {sequence.name: runs[name] for sequence, runs in evaluation})
        for name in trackers
        if len(evaluation) > 1
    ]
    tables += parting_rows(evaluation)[: MOST_PARTINGS + 1], score_rows("tracker", trackers)
    for index, rows in enumerate(filter(None, [*tables, difference_rows(evaluation)])):
        print(end="\n" if index else "")
        print_table(rows)
