"""The command line of ssi-tdt."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.options import TrackerOptions
from ssi_tdt_ros.tracking import Box, Settings
from ssi_tdt_ros.tracking.estimate import parse_box
from ssi_tdt_ros.version import VERSION

_SETTINGS = tuple(spec.name for spec in fields(Settings))


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    words = list(argv)
    split = words.index("--ros-args") if "--ros-args" in words else len(words)
    words, ros_args = words[:split], words[split:]
    for i in reversed(range(len(words) - 1)):  # argparse takes "-5,0,9,9" for an option
        if words[i] == "--box" and re.match(r"-[\d.]", words[i + 1]):
            words[i : i + 2] = [f"--box={words[i + 1]}"]
    arguments = _parser().parse_args(words)
    arguments.ros_args = ros_args
    return arguments


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="ssi-tdt", description="Follow whatever is inside one box.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary, add_options in (
        ("track", "track a box through a video, an image folder or a bag", _track),
        ("label", "label a recording in a window, with the tracker filling in", _label),
        ("eval", "score the tracker, its peers or earlier results against labels", _eval),
        ("bench", "time the tracker beside its peers, or through each interface", _bench),
        ("ablate", "compare the paper's four variants", _ablate),
        ("models", "download the person preset's networks and the box model", _models),
        ("replay", "publish a recording as a camera (needs ROS 2)", _replay),
        ("select", "drag a box on the live image to start a track (needs ROS 2)", _select),
        ("demo", "run the node on a generated scene or your video (needs ROS 2)", _demo),
    ):
        add_options(commands.add_parser(name, help=summary, description=summary))
    return parser


def _track(parser: argparse.ArgumentParser) -> None:
    _add_recording(parser)
    _add_span(parser)
    add = parser.add_argument
    add(
        "--box",
        type=_box,
        metavar="X,Y,W,H",
        help="the target in the first frame; without it, draw one",
    )
    add("--out", type=Path, metavar="CSV", help="the boxes (default: standard output)")
    add("--video", type=Path, metavar="MP4", help="an annotated video")
    add("--bag", type=Path, metavar="FOLDER", help="a new bag of the node's outputs")
    add("--report", type=Path, metavar="HTML", help="a verdict on the run, and its timeline")
    add(
        "--first-frame",
        type=Path,
        metavar="PNG",
        help="only save the first frame, to read a box off",
    )
    add("--remember", metavar="NAME", help="at the end, keep the person under this name")
    _add_settings(parser, (*_SETTINGS, "recall", "lost_timeout", "target_frame", "target_height"))


def _label(parser: argparse.ArgumentParser) -> None:
    _add_recording(parser, has_aids=False)
    add = parser.add_argument
    add("--box", type=_box, metavar="X,Y,W,H", help="the target in the first frame, or draw it")
    add("--out", type=Path, metavar="CSV", help="to write or resume (default: INPUT.labels.csv)")
    _add_settings(parser)


def _eval(parser: argparse.ArgumentParser) -> None:
    _add_labelled(parser)
    add = parser.add_argument
    add(
        "--results",
        type=Path,
        action="append",
        default=[],
        help="score this CSV, bag of ~/track or folder of NAME.csv; repeat it to compare",
    )
    add("--drawn-only", action="store_true", help="leave out the labels that a tracker filled in")
    add("--results-topic", metavar="TOPIC", help="the ~/track topic, if that bag has several")
    _add_peers(parser, [])
    add(
        "--versus",
        action="append",
        default=[],
        metavar="NAME=VALUE,…",
        help="also run with these settings changed, and give the paired difference",
    )
    add(
        "--starts",
        type=_number(int, 1, 9),
        default=1,
        help="runs of each sequence, from first boxes a pixel or two apart (default: 1)",
    )
    add(
        "--every",
        type=_number(int, 1, 1000),
        default=1,
        metavar="N",
        help="show and score only every N-th frame (default: 1)",
    )
    add(
        "--report",
        type=Path,
        metavar="HTML",
        help="plots, tables and the frames where tracks broke",
    )
    _add_json(parser)
    _add_jobs(parser)
    _add_settings(parser)


def _bench(parser: argparse.ArgumentParser) -> None:
    _add_labelled(parser, is_needed=False)
    _add_peers(parser, ["csrt", "kcf", "mosse"])
    parser.add_argument(
        "--interfaces",
        nargs="?",
        const=150,
        type=_number(int, 2, 150),
        metavar="FRAMES",
        help="in place of INPUT: time each way in, on generated footage (default: 150 frames)",
    )
    _add_json(parser)
    _add_settings(parser)


def _ablate(parser: argparse.ArgumentParser) -> None:
    _add_labelled(parser)
    add = parser.add_argument
    add("--all", action="store_true", help="every sequence, not only the paper's eight")
    add(
        "--starts",
        type=_number(int, 1, 9),
        default=5,
        help="seeds, or shifts of the first box (default: 5)",
    )
    add("--report", type=Path, metavar="HTML", help="the table and per-frame error plots")
    _add_jobs(parser)
    _add_settings(parser, ("preset", "models"))


def _models(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default="", metavar="FOLDER", help="default: the user's cache"
    )


def _replay(parser: argparse.ArgumentParser) -> None:
    _add_recording(parser)
    _add_span(parser)
    _add_tracker(parser)
    add = parser.add_argument
    add("--box", type=_box, metavar="X,Y,W,H", help="call ~/init with this box on the first frame")
    add(
        "--started",
        action="store_true",
        help="fail unless the node has a track from the first frame",
    )
    add("--clock", action="store_true", help="publish /clock")
    add(
        "--lockstep",
        action="store_true",
        help="wait for each answer, not for the clock: drops no frame",
    )
    add("--rate", type=_number(float, 0.01, 100), default=1.0, help="times real speed (default: 1)")
    add("--record", type=Path, metavar="FOLDER", help="save the node's outputs as a new bag")
    add(
        "--wait",
        type=_number(float, 0, 86400),
        default=60.0,
        metavar="SECONDS",
        help="for a subscriber (default: 60)",
    )


def _select(parser: argparse.ArgumentParser) -> None:
    _add_tracker(parser)
    parser.add_argument("--label", default="", help="the track's label")


def _demo(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "input",
        nargs="?",
        metavar="VIDEO | follow",
        help="your recording, or follow for a simulated robot",
    )
    add("--box", type=_box, metavar="X,Y,W,H", help="the target in your recording's first frame")
    add("--seed", type=_number(int, 0, 999_999), default=0, help="another generated scene")
    add(
        "--out",
        type=Path,
        default=Path("demo-output"),
        metavar="FOLDER",
        help="default: demo-output",
    )


def _add_recording(
    parser: argparse.ArgumentParser,
    summary: str = "a video, an image folder or a bag",
    has_aids: bool = True,
    is_needed: bool = True,
) -> None:
    count = None if is_needed else "?"
    parser.add_argument("input", type=Path, nargs=count, metavar="INPUT", help=summary)
    parser.add_argument("--topic", help="the image topic, if the bag has several")
    parser.add_argument(
        "--fps",
        type=_number(float, 0.01, 10000),
        help="frames a second (default: a video's own; 30 for images)",
    )
    if has_aids:
        _add_aids(parser)


def _add_aids(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--depth",
        metavar="TOPIC | none",
        help="the bag's depth topic (default: the one that is registered to the image)",
    )
    parser.add_argument(
        "--detections",
        metavar="FILE | TOPIC",
        help="a detector's boxes: a MOT file, or its name in each sequence; or the bag's topic",
    )
    parser.add_argument(
        "--detection-rate",
        type=_number(float, 0.01, 10000),
        default=math.inf,
        metavar="HZ",
        help="use at most so many of its messages a second (default: all)",
    )
    parser.add_argument(
        "--detection-delay",
        type=_number(float, 0, 1),
        default=0.0,
        metavar="SECONDS",
        help="hand them over so much later (default: 0)",
    )


def _add_labelled(parser: argparse.ArgumentParser, is_needed: bool = True) -> None:
    summary = "a sequence, a folder of them, or a recording with --labels"
    _add_recording(parser, summary, is_needed=is_needed)
    parser.add_argument("--labels", type=Path, metavar="FILE", help="the labels of INPUT")


def _add_peers(parser: argparse.ArgumentParser, default: list[str]) -> None:
    parser.add_argument(
        "--against",
        type=_names,
        default=default,
        metavar="PEERS",
        help=f"any of csrt,kcf,mosse,nanotrack (default: {','.join(default) or 'none'})",
    )
    parser.add_argument(
        "--nanotrack", metavar="FOLDER", help="that peer's files (default: those of --box-model)"
    )


def _add_span(parser: argparse.ArgumentParser) -> None:
    for name, default in (("--start", 0.0), ("--end", None)):
        parser.add_argument(
            name,
            type=_number(float, 0, 1e9),
            default=default,
            metavar="SECONDS",
            help="after the first frame",
        )


def _add_tracker(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tracker", default="tracker", metavar="NODE", help="the node's name (default: tracker)"
    )
    parser.epilog = "Namespaces, remappings and parameters follow --ros-args, as for any node."


def _add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--json",
        nargs="?",
        const=Path("-"),
        type=Path,
        metavar="FILE",
        help="JSON, to a file or in place of the table",
    )


def _add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=_number(int, 1, 256), default=1, help="processes (default: 1)"
    )


def _add_settings(parser: argparse.ArgumentParser, only: Sequence[str] = _SETTINGS) -> None:
    parser.add_argument(
        "--params-file",
        type=Path,
        action="append",
        default=[],
        metavar="YAML",
        help="the node's parameter file, which options override; eval compares several",
    )
    for spec in (*fields(Settings), *fields(TrackerOptions)):
        if spec.name in only:
            parser.add_argument(
                f"--{spec.name.replace('_', '-')}",
                type=type(spec.default),
                choices=spec.metadata["choices"] or None,
                help=f"{spec.metadata['description']} (default: {spec.default!r})",
            )


def _box(text: str) -> Box:
    try:
        return parse_box(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(text.lower().replace(",", " ").split()))


def _number(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], Any]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low:g} to {high:g}")
        return value

    return number
