"""ssi-tdt track."""

import logging
import math
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from ssi_tdt_ros.cli.inputs import files_read, recording_of
from ssi_tdt_ros.cli.settings import Given, given_by
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.progress import progress
from ssi_tdt_ros.evaluation.running import Timeout, track_frames
from ssi_tdt_ros.evaluation.track_report import TrackReport
from ssi_tdt_ros.interface.drawing import annotate, displayable
from ssi_tdt_ros.interface.messages import Target
from ssi_tdt_ros.recordings.detections import Detected, Detector, detector_in
from ssi_tdt_ros.recordings.frames import CutOffError, Frame, Recording
from ssi_tdt_ros.recordings.outputs import check_outputs, finished, write_text
from ssi_tdt_ros.recordings.results import ENDED, CsvWriter, Result
from ssi_tdt_ros.recordings.sensors import Sensors
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.runtime.placing import Placement
from ssi_tdt_ros.runtime.sensing import Sensing
from ssi_tdt_ros.runtime.session import Answer
from ssi_tdt_ros.tracking import Box, Tracker
from ssi_tdt_ros.tracking.estimate import box_text, clipped_box
from ssi_tdt_ros.tracking.frame.picture import Picture
from ssi_tdt_ros.tracking.history import History
from ssi_tdt_ros.tracking.people.profiles import Profiles
from ssi_tdt_ros.tracking.pose import Pose
from ssi_tdt_ros.version import VERSION

_log = logging.getLogger(__name__)


class Tracked(NamedTuple):
    frame: Frame
    picture: Picture | None  # None if the frame cannot be read
    result: Result
    placement: Placement


Sink = Callable[[Tracked], None]


def run(arguments: Namespace) -> None:
    outputs = arguments.out, arguments.video, arguments.bag, arguments.report, arguments.first_frame
    check_outputs(outputs, files_read(arguments))
    given, recording = given_by(arguments), recording_of(arguments)
    tracker = Tracker(given.settings, history=History(0))
    is_checked = arguments.report and not arguments.detections
    witness = detector_in(arguments.input) if is_checked else None
    if witness:
        recording = Detected(recording, arguments.input, witness)
    frames = recording.between(arguments.start, arguments.end)
    first = next(frames)
    if arguments.first_frame:
        _save_frame(first, arguments.first_frame)
        return
    box = _start(arguments, given, tracker, first)
    total = recording.count - first.index if recording.count and arguments.end is None else None
    frames, report = chain([first], frames), TrackReport(given.settings)
    if arguments.report:
        frames = report.hearing(frames, are_for_tracker=not witness)
    count, cut_off, sensing = 0, None, Sensing(recording.topic)
    placer, options = sensing.placer, given.options
    sensors = Sensors(placer.locator, placer.transforms, options.max_depth_age, options.camera_axes)
    with closing(report):
        with ExitStack() as stack:
            sinks = _open_sinks(arguments, recording, stack)
            if arguments.report:
                sinks.append(
                    lambda each: report.add(each.frame, each.picture, each.result.estimate)
                )
            answers = progress(track_frames(tracker, frames, box, sensors), total, "frame")
            try:
                for each in _placed(answers, recording, sensing, sensors, options):
                    count += 1
                    for sink in sinks:
                        sink(each)
            except CutOffError as error:
                cut_off = error
        if arguments.report:
            facts = _facts(arguments, recording, given, box, witness, cut_off)
            title = f"Track of {arguments.input.resolve().name}"
            write_text(arguments.report, report.html(title, facts))
    if arguments.remember:
        print("wrote", tracker.remember(arguments.remember), file=sys.stderr)
    if cut_off:
        raise InputError(f"{cut_off}; the output holds the {count} frames that could be read")


def _start(arguments: Namespace, given: Given, tracker: Tracker, first: Frame) -> Box | None:
    """The first box, unless someone is recalled. It raises before any output begins."""
    if arguments.remember is not None:
        Profiles.of(given.settings).path_of(arguments.remember)
    if given.options.recall and given.box:
        raise InputError("there is both a box and a person to recall; give one of them")
    if given.options.recall:
        tracker.recall(given.options.recall)
        return None
    box = given.box or _draw_box(first)
    clipped_box(box, *first.picture.size)
    return box


def _placed(
    answers: Iterable[tuple[Frame, Picture | None, Result]],
    recording: Recording,
    sensing: Sensing,
    sensors: Sensors,
    options: TrackerOptions,
) -> Iterator[Tracked]:
    problem, has_pose = "", False
    is_wanted = "camera_info" in recording.roles or options.target_frame or options.target_height
    timeout = Timeout(0 if options.recall else options.lost_timeout)
    for frame, picture, answer in answers:
        result, placement = timeout(frame, answer), Placement()
        if timeout.ended_on == frame.index:
            _log.warning(
                "the track ends on frame %d, as the node's would after a lost_timeout of %g s; "
                "--lost-timeout 0 searches on",
                *(frame.index, options.lost_timeout),
            )
        if picture is not None and is_wanted:
            target, sensing.placer.scan = Target(1, "", result.estimate), sensors.scan
            seen = Answer(_header(frame), picture.size, (target,), target)
            if picture.depth is not None:
                decoded = picture.for_target(Pose.of(result.estimate.box).size)
                sensing.see_decoded(replace(seen, picture=decoded), picture.depth)
            placement = sensing.placements(seen, options)[target.id]
            problem, has_pose = (
                problem or placement.problem,
                has_pose or placement.point is not None,
            )
        yield Tracked(frame, picture, result, placement)
    if problem and not has_pose:
        _log.warning("%s", problem)


def _header(frame: Frame) -> Any:
    from ssi_tdt_ros.recordings.message_types import MESSAGES

    return MESSAGES.header(frame.stamp, frame.frame_id)


def _open_sinks(arguments: Namespace, recording: Recording, stack: ExitStack) -> list[Sink]:
    sinks: list[Sink] = []
    file = stack.enter_context(finished(arguments.out, True)) if arguments.out else None
    if arguments.video:
        from ssi_tdt_ros.recordings.video_writer import new_video

        sinks.append(_video_sink(stack.enter_context(new_video(arguments.video))))
    if arguments.bag:
        from ssi_tdt_ros.recordings.bag_writer import new_bag

        sinks.append(_bag_sink(stack.enter_context(new_bag(arguments.bag))))
    csv = CsvWriter(file or sys.stdout, "camera_info" in recording.roles)

    def write_row(each: Tracked) -> None:
        location, point = each.placement.location, each.placement.point
        place = [math.nan] * 3 if point is None else point
        csv.write(each.result, (location.bearing, location.range, *place))

    return [*sinks, write_row]


def _video_sink(video: Any) -> Sink:
    def write(each: Tracked) -> None:
        if each.picture is not None:
            video.write(annotate(each.frame.image, each.result.estimate), each.frame.stamp)

    return write


def _bag_sink(bag: Any) -> Sink:
    """What the node would have published, at the time that the frame was recorded."""
    from ssi_tdt_ros.recordings.message_types import MESSAGES

    def write(each: Tracked) -> None:
        frame, picture, result, (location, pose_frame, point, *_) = each
        if picture is None:
            return
        header, target = _header(frame), Target(1, "", result.estimate)
        time = frame.stamp if frame.recorded is None else frame.recorded
        track = MESSAGES.track(
            header, picture.size, None if result.estimate is ENDED else target, location
        )
        bag.write_message("/tracker/track", time, track)
        found = MESSAGES.detections(header, [(target, location)])
        bag.write_message("/tracker/detections", time, found)
        if point is not None:
            bag.write_message("/tracker/pose", time, MESSAGES.pose(header, pose_frame, point))

    return write


def _facts(
    arguments: Namespace,
    recording: Recording,
    given: Given,
    box: Box | None,
    witness: Detector | None,
    cut_off: CutOffError | None,
) -> dict[str, object]:
    end = "the end" if arguments.end is None else f"{arguments.end:g} s"
    facts = {
        "input": f"{arguments.input} {recording.topic}",
        "span": f"from {arguments.start:g} s to {end}",
        "left out": cut_off,
        "first box": box and box_text(box),
        "recalled": given.options.recall,
        "settings": ", ".join(f"{k}={v}" for k, v in asdict(given.settings).items() if v != ""),
        "lost_timeout": given.options.lost_timeout and f"{given.options.lost_timeout:g} s",
        "also read": ", ".join(sorted(recording.roles)),
        "detections": arguments.detections
        or (witness and f"{witness.source}, for the check alone"),
        "version": f"ssi_tdt_ros {VERSION}",
    }
    return {name: value for name, value in facts.items() if value}


def _save_frame(frame: Frame, path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"a picture's name must end in .png or .jpg; got {path.name}")
    with finished(path) as file:
        file.write(cv2.imencode(path.suffix, displayable(frame.image))[1].tobytes())


def _draw_box(first: Frame) -> Box:
    try:
        from ssi_tdt_ros.cli.canvas import new_window
        from ssi_tdt_ros.cli.picker import pick

        new_window("").destroy()
    except (ImportError, InputError) as error:
        raise InputError(
            "no --box, and no display to draw one on; save the first frame by adding "
            "--first-frame first.png, read x,y,w,h off it in a viewer, and pass that as --box"
        ) from error
    frames = iter([first])
    _, box = pick(lambda: next(frames, None))
    print("drew --box", box_text(box), file=sys.stderr)
    return box
