"""Processes for demos and tests, which must never reach a real robot."""

import os
import signal
import subprocess
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_DOMAINS = range(60, 100)
_OUTWARD = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "FASTRTPS_DEFAULT_PROFILES_FILE",
            "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")  # fmt: skip
_EXIT_SECONDS = 10


def isolate() -> None:
    """Confine this process, and those that it starts, to a domain of their own on this host."""
    domains = [d for d in _DOMAINS if str(d) != os.environ.get("ROS_DOMAIN_ID")]
    for name in _OUTWARD:
        os.environ.pop(name, None)
    os.environ["ROS_DOMAIN_ID"] = str(domains[os.getpid() % len(domains)])
    os.environ["RMW_IMPLEMENTATION"] = "rmw_fastrtps_cpp"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


def new_namespace() -> str:
    return f"/ssi_tdt_{uuid.uuid4().hex[:8]}"


@contextmanager
def running(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[Any]"]:
    """A process that is sent Ctrl-C when the block ends."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(_EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
