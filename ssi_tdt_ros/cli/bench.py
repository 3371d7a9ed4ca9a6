"""ssi-tdt bench."""

from argparse import Namespace
from collections import defaultdict

from ssi_tdt_ros.cli.console import STANDARD_OUTPUT, print_table, write_json
from ssi_tdt_ros.cli.inputs import files_read, peers_of, sequences_of
from ssi_tdt_ros.cli.settings import given_by
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.benchmark import benchmark, environment
from ssi_tdt_ros.recordings.outputs import check_outputs


def run(arguments: Namespace) -> None:
    if (arguments.input is None) == (arguments.interfaces is None):
        raise InputError("bench takes either INPUT or --interfaces")
    (_interfaces if arguments.interfaces else _beside_peers)(arguments)
    if arguments.json != STANDARD_OUTPUT:
        print("\none thread;", ", ".join(f"{k} {value}" for k, value in environment().items()))


def _interfaces(arguments: Namespace) -> None:
    from ssi_tdt_ros.cli.interfaces import timings

    check_outputs([arguments.json], files_read(arguments))
    rows: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for interface, case, size, cpu_ms in timings(
        given_by(arguments).settings, arguments.interfaces
    ):
        rows[interface, case]["{}x{}".format(*size)] = cpu_ms
    if arguments.json:
        listed = [{"interface": a, "case": b, "cpu_ms": each} for (a, b), each in rows.items()]
        write_json(arguments.json, {"interfaces": listed, "environment": environment()})
    if arguments.json != STANDARD_OUTPUT:
        sizes = list(next(iter(rows.values())))
        cells = [
            [": ".join(names), *(f"{row[size]:.2f}" if size in row else "" for size in sizes)]
            for names, row in rows.items()
        ]
        print_table([["CPU ms a frame", *sizes], *cells])


def _beside_peers(arguments: Namespace) -> None:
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
