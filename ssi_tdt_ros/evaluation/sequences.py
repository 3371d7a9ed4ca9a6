"""Labelled sequences, found in the layouts of the public benchmarks."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.crowds import Person, read_crowd, read_people
from ssi_tdt_ros.evaluation.labels.files import read_labels
from ssi_tdt_ros.evaluation.labels.matching import check_inside, matched
from ssi_tdt_ros.evaluation.labels.tables import ABSENCE_FILES
from ssi_tdt_ros.evaluation.labels.truth import Labels
from ssi_tdt_ros.files import read_text
from ssi_tdt_ros.recordings.detections import Detected, Detector
from ssi_tdt_ros.recordings.folder import ImageFiles
from ssi_tdt_ros.recordings.frames import Recording, in_order, visible_files
from ssi_tdt_ros.recordings.opening import images_in, is_bag, open_recording
from ssi_tdt_ros.recordings.stated_rate import stated_fps
from ssi_tdt_ros.recordings.table import MAX_MEGABYTES

_LABEL_NAME = re.compile(r"(?:groundtruth(?:_rect)?|gt)(?:[._](\d+))?\.(?:txt|csv)", re.IGNORECASE)
_MAX_DEPTH = 3  # LaSOT has a folder for each class; GOT-10k one for each split
# OTB ships more images than labels for these: the labelled range.
_OTB_RANGES = {
    "david": (300, 770),
    "diving": (1, 215),
    "football1": (1, 74),
    "freeman3": (1, 460),
    "freeman4": (1, 283),
}
_TIGER1_LABELS, _TIGER1_SKIPPED = 354, 5  # OTB's toolkit starts on the sixth
_BENCHMARK_FILES = {"full_occlusion.txt": "lasot", "cover.label": "got10k"}
_MOT17_DETECTORS = ("FRCNN", "SDP", "DPM")  # in the order of preference
_UAV_ENTRY = re.compile(r"'name',\s*'([^']+)'.*?'startFrame',\s*(\d+).*?'endFrame',\s*(\d+)")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LabelledSequence:
    name: str
    source: Path
    labels: Path
    topic: str | None = None
    fps: float | None = None
    image_range: tuple[int, int] | None = None  # first and last, from 1
    person: Person | None = None  # where the labels are those of a crowd
    detector: Detector | None = None
    depth: str | None = None  # the bag's topic
    drawn_only: bool = False

    @property
    def benchmark(self) -> str:
        """Where it has scores of its own."""
        files = _BENCHMARK_FILES.items()
        return next((name for file, name in files if self.labels.with_name(file).exists()), "")

    @property
    def files(self) -> list[Path]:
        """What is read for it, and the folders in which more is looked for."""
        folder = self.labels.parent
        beside = [folder / name for name in ABSENCE_FILES] + [self.source / "runs.csv"]
        return [
            self.source,
            self.labels,
            *beside,
            *(each / "configSeqs.m" for each in folder.resolve().parents),
        ]

    def results_in(self, path: Path) -> Path:
        return path / f"{self.name}.csv" if holds_results(path) else path

    def read_labels(self, recording: Recording | None = None) -> Labels:
        """By frame number or by row."""
        recording = recording or self.open()
        if self.person is not None:
            crowd = read_crowd(self.labels)
            check_inside(self.labels, crowd.boxes, recording)
            return crowd.labels_of(self.person)
        labels = matched(read_labels(self.labels), recording)
        if (
            self.labels.parent.resolve().name.lower() == "tiger1"
            and len(labels.boxes) == _TIGER1_LABELS
        ):
            labels = labels.without(np.arange(_TIGER1_LABELS) < _TIGER1_SKIPPED)
        return labels.without(labels.flags("filled")) if self.drawn_only else labels

    def open(self) -> Recording:
        frames = self._open_frames()
        return Detected(frames, self.source, self.detector) if self.detector else frames

    def _open_frames(self) -> Recording:
        if self.image_range is None:
            return open_recording(self.source, self.topic, self.fps, self.depth)
        first, last = self.image_range
        return ImageFiles(images_in(self.source)[first - 1 : last], self.fps)


def holds_results(path: Path) -> bool:
    """Whether it is a folder with a result file for each sequence."""
    return path.is_dir() and not is_bag(path)


def find_sequences(
    path: Path, labels: Path | None = None, topic: str | None = None, fps: float | None = None
) -> list[LabelledSequence]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if labels is not None:
        return [LabelledSequence(path.resolve().name, path, labels, topic, fps)]
    if not path.is_dir():
        raise InputError(f"{path} has no labels; name a label file with --labels")
    if path.resolve().parent.name == "anno":
        return list(_uav123(path.resolve().parents[1], [path.resolve().name], fps))
    found = _without_copies(list(_search(path, topic, fps, _MAX_DEPTH)))
    if not found:
        raise InputError(
            f"{path} holds no labelled sequence (groundtruth_rect.txt, groundtruth.txt, gt.txt, "
            "gt/gt.txt or UAV123's anno folder); name a label file with --labels"
        )
    uses = Counter(sequence.name for sequence in found)
    return [
        replace(each, name=_with_person(str(each.labels.relative_to(path)), each.person))
        if uses[each.name] > 1
        else each
        for each in found
    ]


def _without_copies(found: list[LabelledSequence]) -> list[LabelledSequence]:
    """MOT17 has each video three times, the same but for the detector."""
    sources, copies = {each.source for each in found}, set()
    for source in sources:
        video, _, detector = source.name.rpartition("-")
        preferred = takewhile(detector.__ne__, _MOT17_DETECTORS)
        if detector in _MOT17_DETECTORS and any(
            source.with_name(f"{video}-{each}") in sources for each in preferred
        ):
            copies.add(source)
    if copies:
        _log.warning(
            "left out %d copies of videos that differ only in the detector, such as %s; "
            "name such a folder to score it",
            *(len(copies), min(copies).name),
        )
    return [each for each in found if each.source not in copies]


def _with_person(name: str, person: Person | None) -> str:
    return name if person is None else f"{name}-{person.id}"


def _search(
    folder: Path, topic: str | None, fps: float | None, depth: int
) -> Iterator[LabelledSequence]:
    if (folder / "anno").is_dir() and (folder / "data_seq").is_dir():
        versions = [each.name for each in in_order((folder / "anno").iterdir()) if each.is_dir()]
        if len(versions) > 1:
            _log.warning("the means mix %s; to score one, name anno/NAME", " and ".join(versions))
        yield from _uav123(folder, versions, fps)
        return
    if (folder / "gt" / "gt.txt").is_file():
        yield from _crowd(folder, folder / "gt" / "gt.txt", topic, fps)
        return
    if (folder / "gt.txt").is_file() and (folder / "runs.csv").is_file():
        yield from _crowd(folder, folder / "gt.txt", topic, fps)
        return
    files = [p for p in visible_files(folder, (".txt", ".csv")) if _LABEL_NAME.fullmatch(p.name)]
    # OTB leaves one of Human4's two label files empty.
    files = [file for file in files if file.stat().st_size > 2] or files
    for file in files:
        name = folder.resolve().name
        target = re.findall(r"\d+", file.name)[:1]
        image_range = _otb_range(name, folder, file)
        yield LabelledSequence("-".join([name, *target]), folder, file, topic, fps, image_range)
    if not files and depth:
        for child in in_order(folder.iterdir()):
            try:
                if child.is_dir() and not child.name.startswith("."):
                    yield from list(_search(child, topic, fps, depth - 1))
            except (InputError, OSError) as error:
                _log.warning("left out %s: %s", child, error)


def _crowd(
    folder: Path, labels: Path, topic: str | None, fps: float | None
) -> Iterator[LabelledSequence]:
    whole = LabelledSequence(
        folder.resolve().name, folder, labels, topic, fps or stated_fps(folder)
    )
    if (folder / "runs.csv").is_file():
        people = read_people(folder / "runs.csv")
        if len({person.id for person in people}) < len(people):
            raise InputError(f"{folder / 'runs.csv'} names a person twice; give each one run")
    else:
        recording = whole.open()
        first = next(recording.between())
        later = [stamp - first.stamp for stamp in recording.stamps()[1:]]
        rate = len(later) * NANOSECONDS / max([*later, 1])
        people = read_crowd(labels).people(round(rate, 3), first.image.shape[1], 1 + len(later))
    for person in people:
        yield replace(whole, name=_with_person(whole.name, person), person=person)


def _otb_range(name: str, folder: Path, labels: Path) -> tuple[int, int] | None:
    if name.lower() not in _OTB_RANGES:
        return None
    first, last = _OTB_RANGES[name.lower()]
    as_published = len(read_labels(labels).boxes) == last - first + 1
    return (first, last) if as_published and len(images_in(folder)) >= last else None


def _uav123(root: Path, versions: list[str], fps: float | None) -> Iterator[LabelledSequence]:
    """Labels and images lie apart, and configSeqs.m cuts the long flights into parts."""
    config = root / "configSeqs.m"
    text = read_text(config, 1, "a description") if config.exists() else ""
    entries = [(name, int(first), int(last)) for name, first, last in _UAV_ENTRY.findall(text)]
    found, problems = [], []
    for version in versions:
        images = root / "data_seq" / version
        images = images if images.is_dir() else images.with_name("UAV123")  # UAV20L has none
        rate = fps or (10.0 if "10fps" in version else None)
        for labels in visible_files(root / "anno" / version, (".txt",)):
            source = images / labels.stem
            count = read_text(labels, MAX_MEGABYTES, "a label file").strip().count("\n") + 1
            spans = [(a, b) for name, a, b in entries if name == labels.stem and b - a + 1 == count]
            if spans and not source.is_dir():
                source = source.with_name(re.sub(r"_\d+$", "", labels.stem))
            if source.is_dir():
                span = next(iter(spans), None)
                found.append(LabelledSequence(labels.stem, source, labels, None, rate, span))
            else:
                problems.append(
                    f"{labels} has no image folder of its name, and {config} "
                    "does not give its frames"
                )
    if not found:
        raise InputError(next(iter(problems), f"{root / 'anno'} holds no labels"))
    for problem in problems:
        _log.warning("left out a sequence: %s", problem)
    yield from found
