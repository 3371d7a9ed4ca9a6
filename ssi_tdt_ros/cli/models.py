"""ssi-tdt models."""

from argparse import Namespace

from ssi_tdt_ros.networks import files


def run(arguments: Namespace) -> None:
    for path in files.download(files.EVERY_FILE, files.models_folder(arguments.folder)):
        print(path)
