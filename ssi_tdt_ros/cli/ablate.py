"""ssi-tdt ablate."""

from argparse import Namespace

from ssi_tdt_ros.cli.arguments import settings_of
from ssi_tdt_ros.cli.console import print_table, progress
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.ablation import PAPER_SEQUENCES, Ablation, Trial, run_trial
from ssi_tdt_ros.evaluation.running import in_parallel
from ssi_tdt_ros.evaluation.sequences import find_sequences
from ssi_tdt_ros.recordings.outputs import check_outputs, write_text


def run(arguments: Namespace) -> None:
    sequences = find_sequences(arguments.input, arguments.labels, arguments.topic, arguments.fps)
    check_outputs([arguments.report], [arguments.input, *(each.labels for each in sequences)])
    if not arguments.all and len(sequences) > 1:
        sequences = [each for each in sequences if each.name.lower() in PAPER_SEQUENCES]
    if not sequences:
        raise InputError(
            f"{arguments.input} has none of the paper's sequences ({', '.join(PAPER_SEQUENCES)}); "
            "add --all to use those that it has"
        )
    settings = settings_of(arguments)
    trials = [
        Trial(each, settings, start) for each in sequences for start in range(arguments.starts)
    ]
    outcomes = progress(in_parallel(run_trial, trials, arguments.jobs), len(trials), "trial")
    ablation = Ablation(zip(trials, outcomes, strict=True))
    print_table(ablation.rows())
    if arguments.report:
        title = f"Variants under the {settings.preset} preset, over {arguments.starts} starts"
        write_text(arguments.report, ablation.html(title))
