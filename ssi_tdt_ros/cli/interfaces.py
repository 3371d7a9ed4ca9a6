"""ssi-tdt bench --interfaces."""

import importlib
import io
import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from ssi_tdt_ros.cli.arguments import parse
from ssi_tdt_ros.harness.isolation import isolate, new_namespace
from ssi_tdt_ros.harness.timing.footage import LARGE, LARGEST, SMALL, Footage, Timing
from ssi_tdt_ros.harness.timing.library import time_library
from ssi_tdt_ros.tracking import Settings
from ssi_tdt_ros.tracking.estimate import box_text

_log = logging.getLogger(__name__)


def timings(settings: Settings, count: int) -> Iterator[Timing]:
    has_ros = find_spec("rclpy") and find_spec("ssi_tdt_ros.msg")
    if not has_ros:
        _log.warning("the node and replay are left out: they need ROS 2 and the built package")
    isolate()
    with tempfile.TemporaryDirectory() as scratch:  # so that no case pays for the imports
        list(_time_commands(Footage(SMALL, 2), settings, Path(scratch)))
    for size in (SMALL, LARGE, LARGEST):
        footage = Footage(size, count)
        yield from time_library(footage, settings)
        with tempfile.TemporaryDirectory() as scratch:
            yield from _time_commands(footage, settings, Path(scratch))
            if has_ros and size != LARGEST:
                yield from _time_ros(footage, settings, Path(scratch))


def _time_commands(footage: Footage, settings: Settings, folder: Path) -> Iterator[Timing]:
    video, raw, jpeg = (folder / name for name in ("in.mp4", "raw", "jpeg"))
    footage.write_video(video)
    footage.write_bag(jpeg, "jpeg")
    footage.write_labels(labels := folder / "labels.txt")
    footage.write_detections(detections := folder / "det.txt")
    cases: dict[str, list[object]] = {
        "video": [video],
        "JPEG bag": [jpeg],
        "video, --detections": [video, "--detections", detections],
        "video, --video": [video, "--video", folder / "out.mp4"],
        "video, --bag": [video, "--bag", folder / "out"],
        "video, --report": [video, "--report", folder / "out.html"],
    }
    if footage.size != LARGEST:  # that would be gigabytes
        footage.write_bag(raw, "bgr8")
        cases["raw bag"] = [raw]
    given = [f"--{name.replace('_', '-')}={value}" for name, value in asdict(settings).items()]
    for case, words in cases.items():
        yield _timed(footage, case, "track", *words, _box_option(footage), *given)
    yield _timed(footage, "video", "eval", video, "--labels", labels, *given)


def _time_ros(footage: Footage, settings: Settings, folder: Path) -> Iterator[Timing]:
    from ssi_tdt_ros.harness.timing.live import started, time_node

    yield from time_node(footage, settings)
    for case, name in (("video", "in.mp4"), ("raw bag", "raw")):
        ros_args = ["--ros-args", "-r", f"__ns:={new_namespace()}"]
        with started("raw", settings, ros_args):
            words = folder / name, "--lockstep", _box_option(footage), *ros_args
            yield _timed(footage, case, "replay", *words)


def _box_option(footage: Footage) -> str:
    return f"--box={box_text(footage.first_boxes[0])}"


def _timed(footage: Footage, case: str, command: str, *words: object) -> Timing:
    """All of a command after its imports, shared among the frames."""
    arguments = parse([command, *map(str, words)])
    module, began = importlib.import_module(f"ssi_tdt_ros.cli.{command}"), time.process_time()
    with redirect_stdout(io.StringIO()):
        module.run(arguments)
    return Timing(command, case, footage.size, 1000 * (time.process_time() - began) / footage.count)
