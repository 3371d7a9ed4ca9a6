"""The recordings, sequences and peers that a command's arguments name."""

import math
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.peers import peer_maker
from ssi_tdt_ros.evaluation.running import AnyTracker
from ssi_tdt_ros.evaluation.sequences import LabelledSequence, find_sequences
from ssi_tdt_ros.recordings.detections import Detected, Detector
from ssi_tdt_ros.recordings.frames import Recording
from ssi_tdt_ros.recordings.opening import open_recording, sequence_folder
from ssi_tdt_ros.recordings.stated_rate import RATE_FILES
from ssi_tdt_ros.runtime.given import read_yaml, sections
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
    network = arguments.nanotrack or settings.box_model or settings.models
    return {name: peer_maker(name, network) for name in arguments.against}


def files_read(
    arguments: Namespace, sequences: Sequence[LabelledSequence] = ()
) -> Iterator[Path | None]:
    """No output may replace these, whether they were named or are found."""
    given = vars(arguments)
    detector = _detector(arguments) if "detections" in given else None
    for source in filter(None, {arguments.input, *(each.source for each in sequences)}):
        yield from (source, detector.file_for(source) if detector else None)
        yield from (sequence_folder(source) / name for name in RATE_FILES)
    for sequence in sequences:
        yield from sequence.files
        yield from map(sequence.results_in, given.get("results", ()))
    yield from (*given.get("results", ()), *(files := given.get("params_file", ())))
    settings = [given, *(each for file in files for _, each in sections(read_yaml(file)))]
    folders = (each.get(name) for each in settings for name in ("box_model", "nanotrack", "models"))
    yield from (Path(str(folder)).expanduser() for folder in folders if folder)


def _detector(arguments: Namespace) -> Detector | None:
    if arguments.detections is not None:
        return Detector(arguments.detections, arguments.detection_rate, arguments.detection_delay)
    if arguments.detection_delay or arguments.detection_rate < math.inf:
        raise InputError("--detection-rate and --detection-delay need --detections")
    return None
