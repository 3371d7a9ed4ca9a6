"""ssi-tdt demo: the real nodes, in processes of their own, on a DDS domain of their own."""

import subprocess
import sys
import tempfile
from argparse import Namespace
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from ssi_tdt_ros.cli.console import print_table
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.evaluation.sequences import LabelledSequence
from ssi_tdt_ros.evaluation.trials import Plan, evaluate
from ssi_tdt_ros.harness.isolation import isolate, new_namespace, running
from ssi_tdt_ros.interface.drawing import WHITE, annotate, draw_box
from ssi_tdt_ros.nodes.entry import ros_node
from ssi_tdt_ros.recordings.detections import Detected, Detector
from ssi_tdt_ros.recordings.frames import readable, regular_stamp
from ssi_tdt_ros.recordings.opening import open_recording
from ssi_tdt_ros.recordings.outputs import check_outputs, finished
from ssi_tdt_ros.recordings.results import CsvWriter, Result, read_results
from ssi_tdt_ros.recordings.video_writer import VideoWriter, new_video
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.scenes.clips import CLIPS
from ssi_tdt_ros.scenes.detector import detect
from ssi_tdt_ros.tracking import Box, Estimate, State
from ssi_tdt_ros.tracking.estimate import clipped_box
from ssi_tdt_ros.tracking.timeline import DEFAULT_FPS

DETECTION_RATE, DETECTION_DELAY = 10.0, 0.1


def run(arguments: Namespace) -> None:
    isolate()
    ros_args = ["--ros-args", "-r", f"__ns:={new_namespace()}"]
    follow = arguments.input == "follow"
    own = None if follow or arguments.input is None else Path(arguments.input)
    if (own is None) != (arguments.box is None):
        raise InputError("your own recording and --box x,y,w,h go together")
    arguments.out.mkdir(parents=True, exist_ok=True)
    video = arguments.out / ("follow.mp4" if follow else "annotated.mp4")
    check_outputs([video], [own])
    with (
        ros_node("demo", ros_args) as (node, executor),
        new_video(video) as writer,
    ):
        if follow:
            _follow(node, executor, arguments.seed, ros_args, writer)
        elif own is not None:
            results = _through_node(own, arguments.box, ros_args, writer)
            share = np.mean([result.estimate.is_tracking for result in results])
            print(f"TRACKING in {share:.1%} of {len(results)} frames")
        else:
            _generated(arguments.seed, ros_args, writer)
    print(f"annotated video: {video}")


def _node(name: str, ros_args: list[str]) -> AbstractContextManager[Any]:
    return running([sys.executable, "-m", "ssi_tdt_ros.nodes.entry", name, *ros_args])


def _generated(seed: int, ros_args: list[str], writer: VideoWriter) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        scene = LabelledSequence("demo", Path(scratch, "scene.avi"), Path(scratch, "labels.txt"))
        labels, found, rng = [], [], np.random.default_rng(seed)
        with new_video(scene.source) as film:
            for index, (image, label, other) in enumerate(CLIPS["demo"].people(seed)):
                film.write(image, regular_stamp(index, DEFAULT_FPS))
                labels.append(label or (np.nan,) * 4)
                found += [[index + 1, -1, *row] for row in detect([label, other], rng)]
        np.savetxt(scene.labels, labels, delimiter=",")
        np.savetxt(detections := Path(scratch, "det.txt"), found, delimiter=",")
        detector = Detector(str(detections), DETECTION_RATE, DETECTION_DELAY)
        results = _through_node(scene.source, Box(*labels[0]), ros_args, writer, detector)
        with finished(answers := Path(scratch, "answers.csv"), is_text=True) as file:
            csv = CsvWriter(file)
            for index, result in enumerate(results):
                csv.write(result._replace(frame=index))
        ((_, runs),) = evaluate(Plan({}, earlier={"demo": answers}), [scene])
        score = scores(runs["demo"])
    names = ("auc", "followed", "misled")
    print_table([["scene", *names], ["demo", *(f"{score[name]:.3f}" for name in names)]])


def _through_node(
    source: Path,
    box: Box,
    ros_args: list[str],
    writer: VideoWriter,
    detector: Detector | None = None,
) -> list[Result]:
    recording = open_recording(source)
    options = []
    if detector is not None:
        recording = Detected(recording, source, detector)
        options = [
            f"--detections={detector.source}",
            f"--detection-rate={detector.rate}",
            f"--detection-delay={detector.delay}",
        ]
    height, width = next(recording.between()).image.shape[:2]
    box = clipped_box(box, width, height)
    with tempfile.TemporaryDirectory() as scratch, _node("tracker", ros_args):
        bag = Path(scratch, "answers")
        camera = [
            sys.executable,
            "-m",
            "ssi_tdt_ros.cli.main",
            "replay",
            str(source.resolve()),
            "--lockstep",
            *options,
        ]
        camera += [f"--box={','.join(map(str, box))}", f"--record={bag}", *ros_args]
        if subprocess.run(camera, check=False).returncode:
            raise InputError("the camera process failed")
        results = read_results(bag)
    # The node had answered the first frame, with IDLE, before ~/init gave it that frame's box.
    results[0] = results[0]._replace(estimate=Estimate(box, 1.0, State.TRACKING))
    answers = {result.stamp: result.estimate for result in results}
    found: list[list[float]] = []
    for frame in readable(recording.frames()):
        found = frame.offers[-1].rows.tolist() if frame.offers else found
        picture = annotate(frame.image, answers.get(frame.stamp))
        for *sides, _ in found:
            draw_box(picture, Box(*sides), WHITE, thin=True)
        writer.write(picture, frame.stamp)
    return results


def _follow(node: Any, executor: Any, seed: int, ros_args: list[str], writer: VideoWriter) -> None:
    from ssi_tdt_ros.harness.judge import Judge
    from ssi_tdt_ros.harness.simulator import Simulator
    from ssi_tdt_ros.scenes.building.world import FRAME_SECONDS, Robot, World

    world, judge = World(seed, Robot()), Judge()
    with _node("tracker", ros_args), _node("follower", ros_args):
        for index, (view, estimate, command) in enumerate(Simulator(node, executor, world).run()):
            judge.watch(world, view, estimate)
            caption = f"{world.target_distance:.1f} m  {command.speed:+.2f} m/s"
            writer.write(
                annotate(view.image, estimate, caption), regular_stamp(index, 1 / FRAME_SECONDS)
            )
    print(f"final distance {judge.distance:.2f} m (set: {FollowerOptions().distance:.2f} m)")
    print(f"nearest that it drove to anything: {judge.gap:.2f} m")
    print(f"seconds driven at the wrong person: {judge.wrong_seconds:.1f}")
