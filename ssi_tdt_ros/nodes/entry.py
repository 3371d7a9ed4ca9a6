"""Starting and ending a ROS process."""

import gc
import importlib
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from ssi_tdt_ros.errors import InputError, cause_of
from ssi_tdt_ros.nodes.large_frames import receiving_large_frames
from ssi_tdt_ros.one_core import use_one_core

_SIGNAL_POLL_SECONDS = 0.1


@contextmanager
def ros_node(
    name: str, ros_args: Sequence[str] = (), is_managed: bool = False
) -> Iterator[tuple[Any, Any]]:
    """A node and its executor. Signals stay ours: rclpy's would bar a last message."""
    try:
        import rclpy
        from rclpy.executors import SingleThreadedExecutor
        from rclpy.lifecycle import LifecycleNode
        from rclpy.signals import SignalHandlerOptions

        import ssi_tdt_ros.msg  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"this needs ROS 2 and the built package ({error}); "
            "source your workspace, or put ./run exec before the command"
        ) from error
    context = rclpy.Context()
    try:
        rclpy.init(
            args=[name, *ros_args], context=context, signal_handler_options=SignalHandlerOptions.NO
        )
    except RuntimeError as error:
        raise InputError(f"ROS refuses its arguments: {' '.join(str(error).split())}") from error
    try:
        node, executor = (
            (LifecycleNode if is_managed else rclpy.create_node)(name, context=context),
            SingleThreadedExecutor(context=context),
        )
        executor.add_node(node)
        try:
            yield node, executor
        finally:
            executor.shutdown()
            node.destroy_node()
    finally:
        context.try_shutdown()


def run_node(name: str) -> int:
    """Serve the module of this name until SIGINT, SIGTERM or SIGHUP."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    use_one_core()
    try:
        with (
            receiving_large_frames() if name == "tracker" else nullcontext(),
            ros_node(name, sys.argv[1:], is_managed=name != "handover") as (node, executor),
        ):
            module = importlib.import_module(f"ssi_tdt_ros.nodes.{name}")
            with module.serve(node) as served:
                gc.freeze()  # or a full collection would walk through every import, mid-frame
                while not signals:
                    _spin_once(executor, served.fail)
    except InputError as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    return 0


def _spin_once(executor: Any, fail: Callable[[str], None]) -> None:
    """What a callback of ours raises goes to `fail`, and the node lives on."""
    try:
        executor.spin_once(timeout_sec=_SIGNAL_POLL_SECONDS)
    except Exception as error:
        _, *below = traceback.walk_tb(error.__traceback__)
        # After an error of its own, rclpy may never call back again: better to end than to hang.
        if not any(frame.f_globals.get("__package__") == __package__ for frame, _ in below):
            raise
        fail(cause_of(error))


if __name__ == "__main__":
    raise SystemExit(run_node(sys.argv.pop(1)))
