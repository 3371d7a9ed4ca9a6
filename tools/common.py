"""What the measuring tools share. Import it first: it sets one thread."""

from ssi_tdt_ros.one_core import use_one_core

use_one_core()

from pathlib import Path  # noqa: E402

import cv2  # noqa: E402
import numpy as np  # noqa: E402

__all__ = ["cv2", "megabytes", "np"]


def megabytes(pid="self"):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6
