from ssi_tdt_ros.one_core import use_one_core

use_one_core()

import os  # noqa: E402
import shutil  # noqa: E402
import subprocess  # noqa: E402

import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

from helpers import write_sequence  # noqa: E402
from ssi_tdt_ros.harness.isolation import isolate  # noqa: E402

isolate()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sequence(tmp_path_factory):
    """A short labelled sequence in OTB's layout. Read it, never change it."""
    return write_sequence(tmp_path_factory.mktemp("sequences") / "walk")


@pytest.fixture
def rig():
    from rig import Rig

    with Rig() as each:
        yield each
        assert "Traceback" not in each.log
        assert each.expects_fault or "an internal error" not in each.log


@pytest.fixture
def display(monkeypatch):
    pytest.importorskip("tkinter", reason="this Python has no Tk")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    read, write = os.pipe()
    command = ["Xvfb", "-displayfd", str(write), "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, pass_fds=[write])
    os.close(write)
    with server, os.fdopen(read) as number:
        monkeypatch.setenv("DISPLAY", f":{number.readline().strip()}")
        yield
        server.terminate()
