"""Pixels to viewing rays, from a CameraInfo (REP 104)."""

import math
from typing import Any

import cv2
import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError

ASSUMED_HALF_VIEW = math.radians(30)  # without camera_info
_COEFFICIENT_COUNTS = {
    "plumb_bob": (4, 5, 8),
    "rational_polynomial": (5, 8, 12, 14),
    "equidistant": (4,),
}
# OpenCV's default of five steps leaves a wide lens several pixels off at the rim.
_UNTIL_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)


class Lens:
    def __init__(self, info: Any, image_size: tuple[int, int], rectified: bool) -> None:
        k, p = np.reshape(info.k, (3, 3)), np.reshape(info.p, (3, 4))
        self._matrix = np.array(p[:, :3] if rectified and p[0, 0] else k, float)
        if not (k[0, 0] > 0 and self._matrix[1, 1] > 0 and np.isfinite(self._matrix).all()):
            raise InputError("camera_info is uncalibrated (K[0] is 0); calibrate the camera")
        self._distortion = np.array([] if rectified else info.d, float)
        self._fisheye = not rectified and info.distortion_model == "equidistant"
        if self._fisheye and not self._distortion[4:].any():
            self._distortion = self._distortion[:4]
        counts = _COEFFICIENT_COUNTS.get(info.distortion_model, ())
        if (self._fisheye or self._distortion.any()) and len(self._distortion) not in counts:
            raise InputError(
                f"camera_info has the unknown distortion model {info.distortion_model!r} "
                f"with {len(self._distortion)} coefficients"
            )
        self._binning = np.array([max(info.binning_x, 1), max(info.binning_y, 1)])
        self._offset = np.array([info.roi.x_offset, info.roi.y_offset])
        size = np.array([info.roi.width or info.width, info.roi.height or info.height])
        width, height = size // self._binning
        if max(abs(width - image_size[0]), abs(height - image_size[1])) > 1:
            raise InputError(
                f"camera_info describes a {width}×{height} image, "
                f"but the image is {image_size[0]}×{image_size[1]}"
            )

    def rays(self, pixels: Array) -> Array:
        """(x/z, y/z) in the optical frame for n × 2 pixels from the image's corner."""
        # A calibration puts whole numbers at pixel centres; boxes put them at pixel edges.
        sensor = pixels * self._binning + self._offset - 0.5
        points, matrix, distortion = sensor[:, None], self._matrix, self._distortion
        rays: Array
        if self._fisheye:
            rays = cv2.fisheye.undistortPoints(points, matrix, distortion)
        elif not distortion.any():
            rays = (sensor - matrix[:2, 2]) / matrix.diagonal()[:2]
        elif hasattr(cv2, "undistortPointsIter"):  # OpenCV 4
            rays = cv2.undistortPointsIter(points, matrix, distortion, None, None, _UNTIL_CONVERGED)
        else:
            rays = cv2.undistortPoints(points, matrix, distortion, criteria=_UNTIL_CONVERGED)
        if not np.isfinite(rays).all():
            raise InputError("camera_info's distortion gives no direction for the box")
        return rays.reshape(-1, 2)
