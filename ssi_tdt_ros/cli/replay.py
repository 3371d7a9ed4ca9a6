"""ssi-tdt replay."""

from argparse import Namespace
from contextlib import ExitStack

from ssi_tdt_ros.cli.inputs import files_read, recording_of
from ssi_tdt_ros.evaluation.progress import progress
from ssi_tdt_ros.nodes.entry import ros_node
from ssi_tdt_ros.recordings.frames import CutOffError
from ssi_tdt_ros.recordings.outputs import check_outputs


def run(arguments: Namespace) -> None:
    check_outputs([arguments.record], files_read(arguments))
    recording = recording_of(arguments)
    cut_off = None
    with ExitStack() as stack:
        node, executor = stack.enter_context(ros_node("replay", arguments.ros_args))
        from ssi_tdt_ros.nodes.replay import Replay

        bag = None
        if arguments.record:
            from ssi_tdt_ros.recordings.bag_writer import new_bag

            bag = stack.enter_context(new_bag(arguments.record))
        replay = Replay(node, executor, arguments.tracker, arguments.clock, bag, recording)
        frames = progress(
            recording.between(arguments.start, arguments.end), recording.count, "frame"
        )
        try:
            replay.play(
                frames,
                arguments.box,
                arguments.lockstep,
                arguments.rate,
                arguments.wait,
                arguments.started,
            )
        except CutOffError as error:
            cut_off = error
        except KeyboardInterrupt:  # the usual way to end a replay; what was recorded is kept
            pass
    if cut_off:
        raise cut_off
