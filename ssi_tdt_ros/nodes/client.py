"""Talking to a running tracker node, step by step."""

import time
from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time

from ssi_tdt_ros.camera.messages import NANOSECONDS
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.srv import InitTrack
from ssi_tdt_ros.tracking import Box

ANSWER_SECONDS = 10.0


def time_message(stamp: int) -> Any:
    return Time(sec=stamp // NANOSECONDS, nanosec=stamp % NANOSECONDS)


def spin_until(executor: Any, done: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not done():
        if (left := deadline - time.monotonic()) <= 0:
            return False
        executor.spin_once(timeout_sec=min(left, 0.05))
    return True


def spin_for(executor: Any, seconds: float) -> None:
    spin_until(executor, lambda: False, seconds)


class InitClient:
    def __init__(self, node: Any, executor: Any, tracker: str, service: str = "init") -> None:
        self._executor = executor
        self._service = node.resolve_service_name(f"{tracker}/{service}")
        self._client = node.create_client(InitTrack, self._service)

    def start(self, box: Box, stamp: int = 0, label: str = "", image: Any = None) -> int:
        """The new track's id. A refusal raises with the node's reason."""
        request = InitTrack.Request(stamp=time_message(stamp), label=label)
        request.x, request.y, request.width, request.height = map(float, box)
        if image is not None:
            request.image = image
        if not spin_until(self._executor, self._client.service_is_ready, ANSWER_SECONDS):
            raise InputError(
                f"no tracker offers {self._service}; start one, or name it with --tracker"
            )
        future = self._client.call_async(request)
        if not spin_until(self._executor, future.done, ANSWER_SECONDS):
            raise InputError(f"{self._service} did not answer within {ANSWER_SECONDS:g} s")
        if not future.result().success:
            raise InputError(future.result().message)
        return int(future.result().id)
