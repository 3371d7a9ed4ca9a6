"""What a newcomer installs, and with which commands."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import clip, write_bag

ROOT = Path(__file__).parents[1]
KEYS = set(re.findall(r"<(?:exec_)?depend>(.*?)<", (ROOT / "package.xml").read_text()))
BESIDE_ROS = (
    "av",
    "rosbags",
    "lz4",
    "backports",
    "compression",
    "openvino",
    "pooch",
    "platformdirs",
)
DEBIAN_NAMES = {"cv2": "opencv", "tkinter": "tk"}


def test_rosdep_has_a_system_package_for_every_import_but_those_beside_ros():
    assert not [key for key in KEYS if key.endswith("-pip")]
    imported = set()
    for file in (*ROOT.glob("ssi_tdt_ros/**/*.py"), *ROOT.glob("launch/*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if hasattr(node, "module") else [n.name for n in node.names]
                imported |= {name.partition(".")[0] for name in names}
    imported -= {*sys.stdlib_module_names - {"tkinter"}, *BESIDE_ROS, "ssi_tdt_ros", "cython"}
    imported.remove("panda3d")  # only the simulated robot needs it, and ./run brings it
    assert "numpy" in imported
    assert not [n for n in imported if not {n, f"python3-{DEBIAN_NAMES.get(n, n)}"} & KEYS]


def without_those_beside_ros(code, *arguments):
    barring = f"import sys; sys.modules.update(dict.fromkeys({BESIDE_ROS[:3] + BESIDE_ROS[5:]}))"
    command = [sys.executable, "-c", f"{barring}\n{code}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


def test_the_nodes_and_the_selector_need_nothing_beside_ros():
    pytest.importorskip("rclpy", reason="needs ROS 2: use ./run test")
    done = without_those_beside_ros(
        "from ssi_tdt_ros.nodes import entry, follower, handover, selector, tracker\n"
        "from ssi_tdt_ros.cli import arguments, main, select"
    )
    assert (done.returncode, done.stderr) == (0, "")


def test_without_them_images_are_tracked_and_a_video_or_bag_gets_the_way_on(sequence, tmp_path):
    (video := tmp_path / "a.mp4").touch()
    code = "from ssi_tdt_ros.cli.main import main; sys.exit(main())"
    assert without_those_beside_ros(code, "track", sequence, "--box=9,9,50,50").returncode == 0
    for source in (video, write_bag(tmp_path / "bag", clip("walk", 1)[0])):
        done = without_those_beside_ros(code, "track", source, "--box=9,9,50,50")
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
        assert "Beside ROS" in done.stderr


def test_no_page_or_message_runs_the_systems_pip():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("ssi_tdt_ros/**/*.py")]
    bare = re.compile(r"(?<!/bin/)\bpip3? (un)?install")
    assert not [page.name for page in pages if bare.search(page.read_text(encoding="utf-8"))]
