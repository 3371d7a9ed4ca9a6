"""ssi-tdt track."""

import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path

import cv2

from ssi_tdt_ros.cli.arguments import settings_of
from ssi_tdt_ros.cli.console import progress
from ssi_tdt_ros.cli.inputs import files_read, recording_of
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.running import track_frames
from ssi_tdt_ros.evaluation.track_report import TrackReport
from ssi_tdt_ros.evaluation.trials import seeded
from ssi_tdt_ros.recordings.frames import CutOffError, Frame
from ssi_tdt_ros.recordings.outputs import check_outputs, finished, write_text
from ssi_tdt_ros.recordings.results import CsvWriter, Result
from ssi_tdt_ros.recordings.video import VideoWriter
from ssi_tdt_ros.tracking import Box
from ssi_tdt_ros.tracking.drawing import annotate, displayable
from ssi_tdt_ros.tracking.estimate import clipped_box

Sink = Callable[[Frame, Result], None]


def run(arguments: Namespace) -> None:
    outputs = arguments.out, arguments.video, arguments.bag, arguments.report, arguments.first_frame
    check_outputs(outputs, files_read(arguments))
    tracker = seeded(settings_of(arguments), 0)
    recording = recording_of(arguments)
    frames = recording.between(arguments.start, arguments.end)
    first = next(frames)
    if arguments.first_frame:
        _save_frame(first, arguments.first_frame)
        return
    box = arguments.box or _draw_box(first)
    clipped_box(box, first.image.shape[1], first.image.shape[0])  # before any output begins
    total = recording.count - first.index if recording.count and arguments.end is None else None
    count, cut_off = 0, None
    with ExitStack() as stack:
        sinks, report = _open_sinks(arguments, stack), TrackReport()
        try:
            for frame, result in progress(
                track_frames(tracker, chain([first], frames), box), total, "frame"
            ):
                count += 1
                for sink in sinks:
                    sink(frame, result)
                if arguments.report:
                    report.add(frame, result.estimate)
        except CutOffError as error:
            cut_off = error
        if arguments.report:
            write_text(arguments.report, report.html(f"Track of {arguments.input.resolve().name}"))
    if cut_off:
        raise InputError(f"{cut_off}; the output holds the {count} frames that could be read")


def _open_sinks(arguments: Namespace, stack: ExitStack) -> list[Sink]:
    sinks: list[Sink] = []
    if arguments.video:
        video = stack.enter_context(
            closing(VideoWriter(stack.enter_context(finished(arguments.video))))
        )
        sinks.append(
            lambda frame, result: video.write(annotate(frame.image, result.estimate), frame.stamp)
        )
    if arguments.bag:
        from ssi_tdt_ros.recordings.bag_writer import new_bag

        bag = stack.enter_context(new_bag(arguments.bag))
        sinks.append(lambda frame, result: bag.write_estimate(frame, result.estimate))
    file = sys.stdout
    if arguments.out:
        file = stack.enter_context(
            stack.enter_context(finished(arguments.out)).open("w", encoding="utf-8")
        )
    csv = CsvWriter(file)
    return [*sinks, lambda _, result: csv.write(result)]


def _save_frame(frame: Frame, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"a picture's name must end in .png or .jpg; got {path.name}")
    with finished(path) as draft:
        draft.write_bytes(cv2.imencode(path.suffix, displayable(frame.image))[1].tobytes())


def _draw_box(first: Frame) -> Box:
    try:
        from ssi_tdt_ros.cli.picker import Picker

        frames = iter([first])
        picker = Picker(lambda: next(frames, None))
    except (ImportError, InputError) as error:
        raise InputError(
            "no --box, and no display to draw one on; save the first frame by adding "
            "--first-frame first.png, read x,y,w,h off it in a viewer, and pass that as --box"
        ) from error
    _, box = picker.pick()
    print("drew --box", ",".join(f"{side:g}" for side in box), file=sys.stderr)
    return box
