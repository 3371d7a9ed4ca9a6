"""The libraries of the extra `models`, which are imported only once a network is asked for."""

import sys
from importlib import import_module
from typing import Any

from ssi_tdt_ros.errors import BESIDE_ROS, InputError


def library(name: str) -> Any:
    # Wherever it can import this package, importing OpenVINO reports that to Intel.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    try:
        return import_module(name)
    except ImportError as error:
        raise InputError(
            f"the networks need {name} ({error}); {BESIDE_ROS}; "
            "otherwise install this package with its extra [models]"
        ) from error
