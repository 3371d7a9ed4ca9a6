"""ssi-tdt label."""

import logging
from argparse import Namespace
from contextlib import ExitStack, closing

from ssi_tdt_ros.cli.inputs import files_read
from ssi_tdt_ros.cli.settings import given_by
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.evaluation.label_store import LabelStore
from ssi_tdt_ros.evaluation.labelling import Labelling
from ssi_tdt_ros.evaluation.makers import seeded
from ssi_tdt_ros.evaluation.progress import progress
from ssi_tdt_ros.recordings.frames import CutOffError, readable
from ssi_tdt_ros.recordings.opening import open_recording
from ssi_tdt_ros.recordings.outputs import check_outputs
from ssi_tdt_ros.recordings.spool import Reel

_log = logging.getLogger(__name__)


def run(arguments: Namespace) -> None:
    try:
        from ssi_tdt_ros.cli.canvas import new_window
        from ssi_tdt_ros.cli.label_window import LabelWindow, summary
    except ImportError as error:
        raise InputError(f"the window needs Tk ({error}); install python3-tk") from error
    source, given = arguments.input.resolve(), given_by(arguments)
    path = arguments.out or source.with_name(f"{source.name}.labels.csv")
    check_outputs([path], files_read(arguments))
    seeded(given.settings, 0)  # fails now if the box model is missing
    recording = open_recording(arguments.input, arguments.topic, arguments.fps)
    with closing(Reel()) as reel:
        with ExitStack() as stack:
            window = new_window("ssi-tdt label: reading")
            stack.callback(window.destroy)
            try:
                for frame in progress(readable(recording.between()), recording.count, "frame"):
                    reel.append(frame.picture, frame.index, frame.stamp, frame.seconds)
            except CutOffError as error:
                _log.warning("%s; going on with the %d frames that could be read", error, len(reel))
            store = LabelStore(path, reel, recording.fingerprint(), bool(recording.names))
            labelling = Labelling(reel, store, given.settings)
            if given.box and not labelling.labels:
                labelling.draw(0, given.box)
            LabelWindow(window, labelling).run()
        if labelling.labels and len(labelling.labels) < len(reel):
            _log.warning("filling in the last frames; after Ctrl-C the next start carries on")
        while labelling.fill_one():
            pass
    print(f"{path}: {summary(labelling)}" if labelling.labels else "nothing was labelled")
