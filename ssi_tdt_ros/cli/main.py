"""The entry point of ssi-tdt."""

import gc
import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence

from ssi_tdt_ros.camera.messages import MAX_SIDE
from ssi_tdt_ros.errors import BESIDE_ROS, InputError
from ssi_tdt_ros.one_core import use_one_core

_INTERRUPTED = 130
_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
# The modules that a ROS workspace may lack, and the packages that bring them.
_PACKAGES = {
    "av": "av",
    **dict.fromkeys(("rosbags", "lz4", "backports", "ruamel", "apsw"), "rosbags"),
}


def main(argv: Sequence[str] | None = None) -> int:
    # Our own one-line errors say what OpenCV would say in several.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    for side in ("WIDTH", "HEIGHT"):  # for the formats whose headers we do not read
        os.environ[f"OPENCV_IO_MAX_IMAGE_{side}"] = str(MAX_SIDE)
    for number in _ENDING:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, _interrupt)
    logging.basicConfig(format="ssi-tdt: %(message)s")
    use_one_core()
    from ssi_tdt_ros.cli.arguments import parse

    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        command = importlib.import_module(f"ssi_tdt_ros.cli.{arguments.command}")
        gc.freeze()  # or a full collection would walk through every import, mid-frame
        command.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (InputError, OSError) as error:
        return _fail(str(error))
    except ModuleNotFoundError as error:
        if (package := _PACKAGES.get((error.name or "").partition(".")[0])) is None:
            raise
        return _fail(f"this needs the package {package} ({error}); {BESIDE_ROS}")
    return 0


def _interrupt(*_: object) -> None:
    """A second signal must not cut short the clearing away of drafts."""
    for number in _ENDING:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _fail(message: str) -> int:
    print("ssi-tdt:", *message.split(), file=sys.stderr)
    return 1


if __name__ == "__main__":
    raise SystemExit(main())
