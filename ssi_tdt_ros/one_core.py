"""Thread limits for entry points. The library itself changes nothing global."""

import os


def use_one_core() -> None:
    """Call before NumPy is imported: thread pools only slow our small matrices down."""
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    import cv2

    cv2.setNumThreads(1)
