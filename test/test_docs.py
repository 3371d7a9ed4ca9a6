import re
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest
import yaml

from ssi_tdt_ros.runtime.options import FollowerOptions, TrackerOptions
from ssi_tdt_ros.version import VERSION

ROOT = Path(__file__).parents[1]


def test_parameter_tables_are_up_to_date():
    command = [sys.executable, ROOT / "tools" / "parameter_tables.py", "--check"]
    assert subprocess.run(command, check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "kind"), [("tracker", TrackerOptions), ("follower", FollowerOptions)]
)
def test_parameter_files_hold_the_defaults(name, kind):
    values = yaml.safe_load((ROOT / "config" / f"{name}.yaml").read_text())
    assert values["/**"]["ros__parameters"].items() <= asdict(kind()).items()


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"


def test_the_package_has_one_version():
    assert f"<version>{VERSION}</version>" in (ROOT / "package.xml").read_text()
