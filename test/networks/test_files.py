"""Getting the models, and what the runtime does on its own."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from helpers import MODELS, needs_models, ssi_tdt
from ssi_tdt_ros.cli import models
from ssi_tdt_ros.cli.arguments import parse
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.networks import files
from ssi_tdt_ros.tracking import Settings, Tracker


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A local server in place of the makers', with two files; gives its folder and its requests."""
    (folder := tmp_path / "server").mkdir()
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        address, listed = f"http://127.0.0.1:{server.server_port}/", []
        for name in ("a.onnx", "b.bin"):
            (folder / name).write_bytes(content := name.encode() * 5000)
            listed.append(files.ModelFile(address, name, hashlib.sha256(content).hexdigest()))
        monkeypatch.setattr(files, "EVERY_FILE", listed)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder, asked
        server.shutdown()


def test_it_downloads_into_the_cache_once_and_mends_a_damaged_file(served, tmp_path, capsys):
    (source, asked), cache = served, tmp_path / "cache" / "ssi_tdt_ros"
    models.run(parse(["models"]))
    printed = capsys.readouterr()
    assert printed.out.split() == [str(cache / "a.onnx"), str(cache / "b.bin")]
    assert "100%" in printed.err
    (cache / "b.bin").write_text("damaged")
    models.run(parse(["models"]))
    assert asked == ["/a.onnx", "/b.bin", "/b.bin"]
    assert (cache / "b.bin").read_bytes() == (source / "b.bin").read_bytes()


@pytest.mark.parametrize(
    ("harm", "cause"), [(Path.unlink, "404"), (lambda p: p.write_text("x"), "SHA256")]
)
def test_a_download_that_fails_names_the_cause_and_leaves_no_file(served, tmp_path, harm, cause):
    harm(served[0] / "b.bin")
    with pytest.raises(InputError, match=rf"b\.bin.*{cause}"):
        models.run(parse(["models", str(tmp_path / "new" / "folder")]))
    assert [each.name for each in (tmp_path / "new" / "folder").iterdir()] == ["a.onnx"]


def test_a_missing_or_wrong_file_is_an_error_at_the_start(tmp_path, sequence):
    done = ssi_tdt("track", sequence, "--box=9,9,50,50", "--preset=person", "--models", tmp_path)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert f"does not exist; run: ssi-tdt models {tmp_path}" in done.stderr
    (tmp_path / files.DETECTOR.name).write_text("<html>")
    with pytest.raises(InputError, match=r"yolox_nano\.onnx has not its makers' checksum"):
        Tracker(Settings(preset="person", models=tmp_path))


@needs_models
def test_the_checksums_are_those_of_the_makers_files_and_the_cache_is_the_default(tmp_path):
    for each in files.EVERY_FILE:
        each.checked_in(Path(MODELS))
    shutil.copytree(MODELS, tmp_path / "ssi_tdt_ros", copy_function=shutil.copyfile)
    code = "from ssi_tdt_ros.tracking import *; Tracker(Settings(preset='person'))"
    assert python(code, XDG_CACHE_HOME=str(tmp_path)).stderr == ""


def python(code, **environment):
    # OpenVINO's telemetry is silent where these say that it runs in a build system.
    kept = {k: v for k, v in os.environ.items() if k not in ("CI", "TF_BUILD", "JENKINS_URL")}
    return subprocess.run(
        [sys.executable, "-c", code],
        env=kept | environment, capture_output=True, text=True, timeout=60, check=False,
    )  # fmt: skip


def test_the_runtime_loads_no_telemetry_and_opens_no_connection(tmp_path):
    """The hook refuses what it hears, so that a failing run sends nothing either."""
    code = """
import sys
heard = []
EVENTS = "socket.connect", "socket.getaddrinfo", "socket.sendto", "urllib.Request", "os.fork"
def hear(event, _):
    if event in EVENTS:
        heard.append(event)
        raise RuntimeError(event)
sys.addaudithook(hear)
from ssi_tdt_ros.networks.extra import library
library("openvino").Core()
print(heard, [name for name, each in sys.modules.items() if each and "openvino_tele" in name])
"""
    done = python(code, HOME=str(tmp_path))
    assert done.stdout == "[] []\n", done.stderr
    assert not list(tmp_path.iterdir())


def test_the_default_preset_imports_none_of_the_extra():
    code = """
import sys, numpy
from ssi_tdt_ros.tracking import Tracker
Tracker().init(numpy.zeros((99, 99), numpy.uint8), (9, 9, 30, 30))
print(*{"openvino", "pooch", "platformdirs"} & {*sys.modules})
"""
    assert python(code).stdout == "\n"
