"""The entry point of ssi-tdt."""

import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence

from ssi_tdt_ros.camera.messages import MAX_SIDE
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.one_core import use_one_core

_INTERRUPTED = 130
_OPTIONAL_MODULES = ("rosbags", "lz4", "zstandard", "ruamel")


def main(argv: Sequence[str] | None = None) -> int:
    # Our own one-line errors say what FFmpeg and OpenCV would say in several.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    for side in ("WIDTH", "HEIGHT"):  # for the formats whose headers we do not read
        os.environ[f"OPENCV_IO_MAX_IMAGE_{side}"] = str(MAX_SIDE)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are cleared away
    logging.basicConfig(format="ssi-tdt: %(message)s")
    use_one_core()
    from ssi_tdt_ros.cli.arguments import parse

    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        importlib.import_module(f"ssi_tdt_ros.cli.{arguments.command}").run(arguments)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (InputError, OSError) as error:
        return _fail(str(error))
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _OPTIONAL_MODULES:
            raise
        return _fail("bags need more packages: pip install rosbags lz4 zstandard")
    return 0


def _fail(message: str) -> int:
    print("ssi-tdt:", *message.split(), file=sys.stderr)
    return 1


if __name__ == "__main__":
    raise SystemExit(main())
