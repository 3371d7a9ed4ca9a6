"""The modules of `loops`, as they were compiled for this processor."""

import platform
from importlib import import_module
from typing import TYPE_CHECKING

import cv2

__all__ = ["cells", "scores"]

_AVX2, _FMA = 11, 12  # as OpenCV numbers them
_IS_WIDE = platform.machine() == "x86_64" and all(map(cv2.checkHardwareSupport, (_AVX2, _FMA)))

if TYPE_CHECKING:
    from ssi_tdt_ros.loops import cells, scores
else:
    cells, scores = (
        import_module(f"ssi_tdt_ros._built.{'avx2' if _IS_WIDE else 'plain'}.{name}")
        for name in __all__
    )
