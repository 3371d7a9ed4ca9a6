"""ssi-tdt select."""

from argparse import Namespace

from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.nodes.entry import ros_node
from ssi_tdt_ros.tracking.estimate import box_text


def run(arguments: Namespace) -> None:
    try:
        from ssi_tdt_ros.cli.picker import pick
    except ImportError as error:
        raise InputError(f"the window needs Tk ({error}); install python3-tk") from error
    with ros_node("selector", arguments.ros_args) as (node, executor):
        from ssi_tdt_ros.nodes.selector import Selector

        selector = Selector(node, executor, arguments.tracker)
        frame, box = pick(selector.next_frame, f"waiting for {selector.images.topic}")
        track_id = selector.start(frame, box, arguments.label)
    print(f"started track {track_id} on box", box_text(box))
