"""The plumbing, on a tiny network that finds what is red; and the real files, if at hand."""

import sys

import numpy as np
import pytest

pytest.importorskip("onnx", reason="the tiny network is built with onnx")

import onnx
from onnx import TensorProto, helper, numpy_helper

from helpers import MODELS, box_text, clip, iou, needs_models, ssi_tdt, track
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.nanotrack_peer import NanoTrack
from ssi_tdt_ros.evaluation.scores import scores
from ssi_tdt_ros.networks import runtime
from ssi_tdt_ros.tracking import Box, Settings, Tracker

IMAGES, LABELS = clip("walk")


def save(path, nodes, inputs, outputs, **constants):
    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in ends]
        for ends in (inputs.items(), outputs.items())
    )
    arrays = [numpy_helper.from_array(np.float32(value), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, path.stem, inputs, outputs, arrays)
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), path
    )


def tiny_network(folder, half_sides=(32, 32)):
    """Its chance is the redness of a place, and its boxes have these half sides in the crop."""
    folder.mkdir(exist_ok=True)
    redness = np.zeros((96, 3, 16, 16))
    redness[0, 2], redness[0, :2] = 1 / 256, -0.5 / 256
    node = helper.make_node("Conv", ["input", "w"], ["output"], strides=[16, 16], pads=[0, 0, 1, 1])
    shapes = {"input": [1, 3, 255, 255]}, {"output": [1, 96, 16, 16]}
    save(folder / "nanotrack_backbone.onnx", [node], *shapes, w=redness)
    classes = np.zeros((2, 96, 2, 2))
    classes[1, 0] = 0.012
    save(
        folder / "nanotrack_head.onnx",
        [
            helper.make_node("Conv", ["input2", "classes", "bias"], ["output1"]),
            helper.make_node("Conv", ["input2", "none", "sides"], ["output2"]),
        ],
        {"input1": [1, 96, 8, 8], "input2": [1, 96, 16, 16]},
        {"output1": [1, 2, 15, 15], "output2": [1, 4, 15, 15]},
        classes=classes,
        bias=[3, 0],
        none=np.zeros((4, 96, 2, 2)),
        sides=half_sides * 2,
    )
    return str(folder)


def red_square(length=40):
    rng, labels = np.random.default_rng(0), [Box(100 + 3 * i, 100, 48, 48) for i in range(length)]
    images = [np.full((240, 320, 3), 120, np.uint8) for _ in labels]
    patch = np.kron(rng.integers(0, 40, (6, 6, 3)), np.ones((8, 8, 1))) + np.array([0, 0, 215])
    for image, (x, y, w, h) in zip(images, labels, strict=True):
        image[y : y + h, x : x + w] = patch
    return images, labels


def test_the_peer_follows_what_the_network_names(tmp_path):
    (images, labels), peer = red_square(), NanoTrack(tiny_network(tmp_path))
    peer.init(images[0], labels[0])
    box = [peer.update(image).box for image in images[1:]][-1]
    assert iou(box, labels[-1]) > 0.4


def test_the_network_gives_the_extent_and_the_tracker_the_place(tmp_path):
    images, labels = red_square()
    run = track(images, labels, Settings(box_model=tiny_network(tmp_path, (40, 26))))
    assert run.tracking.all()
    assert run.centre_errors.max() < 10
    assert run.boxes[-1, 2] > 1.1 * run.boxes[-1, 3]


def test_a_missing_or_wrong_file_is_an_error_at_the_start(tmp_path, monkeypatch):
    for name, cause in (
        ("none", "does not exist"),
        ("junk", "not the model"),
        ("swap", "not NanoTrack"),
    ):
        folder = tmp_path / name
        tiny_network(folder)
        head = folder / "nanotrack_head.onnx"
        head.unlink()
        if name != "none":
            head.write_bytes(
                b"<html>" if name == "junk" else (folder / "nanotrack_backbone.onnx").read_bytes()
            )
        with pytest.raises(InputError, match=f"nanotrack_head.onnx.*{cause}"):
            Tracker(Settings(box_model=str(folder)))
    monkeypatch.setitem(sys.modules, "openvino", None)
    runtime._core.cache_clear()
    with pytest.raises(InputError, match=r"need openvino.*Beside ROS"):
        Tracker(Settings(box_model=tiny_network(tmp_path / "good")))
    Tracker().init(IMAGES[0], LABELS[0])  # nothing else imports it


def test_the_commands_take_the_folder(sequence, tmp_path):
    folder = tiny_network(tmp_path)
    done = ssi_tdt("eval", sequence, "--box-model", folder, "--against", "nanotrack")
    assert "nanotrack" in done.stdout, done.stderr
    assert "--nanotrack" in ssi_tdt("bench", sequence, "--against", "nanotrack").stderr
    done = ssi_tdt("track", sequence, "--box", box_text(LABELS[0]), "--box-model", "nowhere")
    assert (done.returncode, done.stdout, "does not exist" in done.stderr) == (1, "", True)


@needs_models
def test_the_real_network_alone_follows_a_walker():
    peer = NanoTrack(MODELS)
    peer.init(IMAGES[0], LABELS[0])
    assert iou([peer.update(image).box for image in IMAGES[1:]][-1], LABELS[-1]) > 0.7


@needs_models
@pytest.mark.parametrize("name", ["walk", "occlusion", "crossing", "leaving", "covered"])
def test_the_real_network_does_not_mislead_the_tracker(name):
    run = track(*clip(name), Settings(box_model=MODELS))
    assert scores([run])["misled"] <= 0.02
    assert run.tracking[-10:].all()
    assert run.overlaps[-10:].min() > 0.6
