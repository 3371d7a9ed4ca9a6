"""One network on one thread, by OpenVINO."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from ssi_tdt_ros.arrays import Array
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.networks.extra import library

_OPTIONS = {
    "INFERENCE_NUM_THREADS": 1,
    "NUM_STREAMS": 1,
    "ENABLE_CPU_PINNING": False,
    "INFERENCE_PRECISION_HINT": "f32",  # some processors would get bf16, and so other boxes
}


class Network:
    def __init__(self, path: Path, image_shape: Sequence[int] = ()) -> None:
        """`image_shape` is the rows and columns of its one input, if not as the file has them."""
        core = _core()
        try:
            model = core.read_model(path)
            if image_shape:
                model.reshape([1, 3, *image_shape])
            self.shapes = [list(each.shape) for each in (*model.inputs, *model.outputs)]
            self._request = core.compile_model(model, "CPU", _OPTIONS).create_infer_request()
        except Exception as error:  # its errors have no common base
            cause = str(error).strip().splitlines()[-1]
            raise InputError(f"{path} is not the model that it should be: {cause}") from error
        self._lock = Lock()  # every tracker of the process shares it

    def __call__(self, *inputs: Array) -> tuple[Array, ...]:
        with self._lock:
            return tuple(self._request.infer(inputs, share_inputs=True).values())


def planes(image: Array) -> Array:
    """Rows × columns × BGR, as these networks take it."""
    return np.ascontiguousarray(image.transpose(2, 0, 1)[None], np.float32)


@cache
def _core() -> Any:
    return library("openvino").Core()
