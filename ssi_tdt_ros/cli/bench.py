"""ssi-tdt bench."""

from argparse import Namespace

from ssi_tdt_ros.cli.console import STANDARD_OUTPUT, print_table, write_json
from ssi_tdt_ros.cli.inputs import files_read, peers_of, sequences_of
from ssi_tdt_ros.cli.settings import given_by
from ssi_tdt_ros.evaluation.benchmark import benchmark, environment
from ssi_tdt_ros.recordings.outputs import check_outputs


def run(arguments: Namespace) -> None:
    sequences = sequences_of(arguments)
    check_outputs([arguments.json], files_read(arguments, sequences))
    settings = given_by(arguments).settings
    figures, stages = benchmark(sequences, settings, peers_of(arguments, settings))
    if arguments.json:
        write_json(
            arguments.json, {"trackers": figures, "stage_ms": stages, "environment": environment()}
        )
    if arguments.json == STANDARD_OUTPUT:
        return
    rows = [[name, *(f"{value:.3f}" for value in row.values())] for name, row in figures.items()]
    print_table([["tracker", *next(iter(figures.values()))], *rows])
    print()
    print_table([["our stage", "mean_ms"], *([name, f"{ms:.3f}"] for name, ms in stages.items())])
    print("\none thread;", ", ".join(f"{name} {value}" for name, value in environment().items()))
