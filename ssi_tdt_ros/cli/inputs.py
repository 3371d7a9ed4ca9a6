"""The recordings, sequences and peers that a command's arguments name."""

import math
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.peers import peer_maker
from ssi_tdt_ros.evaluation.running import AnyTracker
from ssi_tdt_ros.evaluation.sequences import LabelledSequence, find_sequences
from ssi_tdt_ros.recordings.detections import Detected, Detector
from ssi_tdt_ros.recordings.frames import Recording
from ssi_tdt_ros.recordings.opening import open_recording
from ssi_tdt_ros.tracking import Settings


def recording_of(arguments: Namespace) -> Recording:
    recording = open_recording(arguments.input, arguments.topic, arguments.fps, arguments.depth)
    detector = _detector(arguments)
    return Detected(recording, arguments.input, detector) if detector else recording


def sequences_of(arguments: Namespace) -> list[LabelledSequence]:
    found = find_sequences(arguments.input, arguments.labels, arguments.topic, arguments.fps)
    found = [replace(each, depth=arguments.depth) for each in found]
    if (detector := _detector(arguments)) is None:
        return found
    sources = {each.source for each in found}
    files = [file.resolve() for source in sources if (file := detector.file_for(source))]
    if len(set(files)) < len(files):
        raise InputError(
            f"{detector.source} is one file of detections for {len(sources)} recordings; "
            "give the name that it has in each one's folder, such as det.txt"
        )
    return [replace(each, detector=detector) for each in found]


def peers_of(arguments: Namespace, settings: Settings) -> dict[str, Callable[[int], AnyTracker]]:
    network = arguments.nanotrack or settings.box_model
    return {name: peer_maker(name, network) for name in arguments.against}


def files_read(
    arguments: Namespace, sequences: list[LabelledSequence] | None = None
) -> list[Path | None]:
    """No output may replace these."""
    detector, sequences = _detector(arguments), sequences or []
    sources = [arguments.input, *(each.source for each in sequences)]
    detections = [detector.file_for(source) for source in sources] if detector else []
    files = getattr(arguments, "params_file", [])
    return [arguments.input, *(each.labels for each in sequences), *detections, *files]


def _detector(arguments: Namespace) -> Detector | None:
    if arguments.detections is not None:
        return Detector(arguments.detections, arguments.detection_rate, arguments.detection_delay)
    if arguments.detection_delay or arguments.detection_rate < math.inf:
        raise InputError("--detection-rate and --detection-delay need --detections")
    return None
