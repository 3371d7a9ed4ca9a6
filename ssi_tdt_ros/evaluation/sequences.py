"""Labelled sequences, found in the layouts of the public benchmarks."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.crowds import Person, read_crowd, read_people, stated_fps
from ssi_tdt_ros.evaluation.labels import Labels, read_labels
from ssi_tdt_ros.recordings.detections import Detected, Detector
from ssi_tdt_ros.recordings.folder import ImageFiles
from ssi_tdt_ros.recordings.frames import Recording, natural_key, visible_files
from ssi_tdt_ros.recordings.opening import images_in, open_recording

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
_UAV_ENTRY = re.compile(r"'name',\s*'([^']+)'.*?'startFrame',\s*(\d+).*?'endFrame',\s*(\d+)")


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

    def read_labels(self) -> Labels:
        """By frame number or by row."""
        if self.person is not None:
            return read_crowd(self.labels).labels_of(self.person)
        labels = read_labels(self.labels)
        if labels.stamps is None:
            return labels
        return labels.by_frame([frame.stamp for frame in self.open().frames()])

    def open(self) -> Recording:
        frames = self._open_frames()
        return Detected(frames, self.source, self.detector) if self.detector else frames

    def _open_frames(self) -> Recording:
        if self.image_range is None:
            return open_recording(self.source, self.topic, self.fps)
        first, last = self.image_range
        return ImageFiles(images_in(self.source)[first - 1 : last], self.fps)


def find_sequences(
    path: Path, labels: Path | None = None, topic: str | None = None, fps: float | None = None
) -> list[LabelledSequence]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if labels is not None:
        return [LabelledSequence(path.resolve().name, path, labels, topic, fps)]
    if not path.is_dir():
        raise InputError(f"{path} has no labels; name a label file with --labels")
    found = list(_search(path, topic, fps, _MAX_DEPTH))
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


def _with_person(name: str, person: Person | None) -> str:
    return name if person is None else f"{name}-{person.id}"


def _search(
    folder: Path, topic: str | None, fps: float | None, depth: int
) -> Iterator[LabelledSequence]:
    if (folder / "anno").is_dir() and (folder / "data_seq").is_dir():
        yield from _uav123(folder, fps)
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
        for child in sorted(folder.iterdir(), key=natural_key):
            if child.is_dir() and not child.name.startswith("."):
                yield from _search(child, topic, fps, depth - 1)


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
        frames = whole.open().between()
        first = next(frames)
        later = [frame.stamp - first.stamp for frame in frames]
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


def _uav123(root: Path, fps: float | None) -> Iterator[LabelledSequence]:
    """Labels and images lie apart, and configSeqs.m cuts the long flights into parts."""
    for version in sorted(path.name for path in (root / "data_seq").iterdir()):
        config = root / "configSeqs.m"
        text = config.read_text(errors="replace") if config.exists() else ""
        entries = [(name, int(first), int(last)) for name, first, last in _UAV_ENTRY.findall(text)]
        rate = fps or (10.0 if "10fps" in version else None)
        for labels in sorted((root / "anno" / version).glob("*.txt"), key=natural_key):
            source = root / "data_seq" / version / labels.stem
            count = len(read_labels(labels).boxes)
            spans = [(a, b) for name, a, b in entries if name == labels.stem and b - a + 1 == count]
            if not source.is_dir():
                source = source.with_name(re.sub(r"_\d+$", "", labels.stem))
                if not (spans and source.is_dir()):
                    raise InputError(
                        f"{labels} has no image folder of its name, and {config} "
                        "does not give its frames"
                    )
            yield LabelledSequence(labels.stem, source, labels, None, rate, next(iter(spans), None))
