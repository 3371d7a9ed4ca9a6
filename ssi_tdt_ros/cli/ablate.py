"""ssi-tdt ablate."""

from argparse import Namespace

from ssi_tdt_ros.cli.console import print_table
from ssi_tdt_ros.cli.inputs import files_read, sequences_of
from ssi_tdt_ros.cli.settings import given_by
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.ablation import PAPER_SEQUENCES, Ablation, ablation_plan
from ssi_tdt_ros.evaluation.progress import progress
from ssi_tdt_ros.evaluation.trials import evaluate
from ssi_tdt_ros.recordings.outputs import check_outputs, write_text


def run(arguments: Namespace) -> None:
    sequences = sequences_of(arguments)
    check_outputs([arguments.report], files_read(arguments, sequences))
    if not arguments.all and len(sequences) > 1:
        sequences = [each for each in sequences if each.name.lower() in PAPER_SEQUENCES]
    if not sequences:
        raise InputError(
            f"{arguments.input} has none of the paper's sequences ({', '.join(PAPER_SEQUENCES)}); "
            "add --all to use those that it has"
        )
    settings = given_by(arguments).settings
    outcomes = evaluate(ablation_plan(settings, arguments.starts), sequences, arguments.jobs)
    ablation = Ablation(progress(outcomes, len(sequences), "sequence"))
    print_table(ablation.rows())
    if arguments.report:
        title = f"Variants under the {settings.preset} preset, over {arguments.starts} starts"
        write_text(arguments.report, ablation.html(title))
