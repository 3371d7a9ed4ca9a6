import os
from pathlib import Path

import pytest

from ssi_tdt_ros.nodes import large_frames


@pytest.fixture(autouse=True)
def large_buffers(tmp_path, monkeypatch):
    (limit := tmp_path / "rmem_max").write_text("16777216")
    monkeypatch.setattr(large_frames, "_LIMIT", limit)
    monkeypatch.delenv("ROS_LOCALHOST_ONLY", raising=False)


def changes():
    before = dict(os.environ)
    with large_frames.receiving_large_frames():
        during = {k: Path(v).read_text() for k, v in os.environ.items() if before.get(k) != v}
    assert dict(os.environ) == before
    return during


@pytest.mark.parametrize("scope", ["OFF", "LOCALHOST", "SUBNET", "SYSTEM_DEFAULT"])
@pytest.mark.parametrize("library", ["fastrtps", "fastdds"])
def test_only_the_librarys_own_variable_is_set_and_discovery_is_left_alone(
    tmp_path, monkeypatch, scope, library
):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / f"lib{library}.so.3").touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", scope)
    ((variable, profile),) = changes().items()
    assert variable == f"{library.upper()}_DEFAULT_PROFILES_FILE"
    assert "<builtin>" not in profile  # where discovery's locators and peers would stand


@pytest.mark.parametrize("variable", ["ROS_LOCALHOST_ONLY", "FASTDDS_DEFAULT_PROFILES_FILE"])
def test_the_users_own_set_up_stands(monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert not changes()
