"""The services and topics on which the tracker is told what to follow."""

from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import Point, PointStamped, PolygonStamped
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from ssi_tdt_ros.camera.messages import nanoseconds
from ssi_tdt_ros.errors import InputError, cause_of
from ssi_tdt_ros.nodes.views import Views
from ssi_tdt_ros.runtime.session import Session
from ssi_tdt_ros.srv import InitTrack, Profile, TrackId

MAX_POINTS = 10_000  # of a polygon

Action = Callable[[], int]  # returns the id of the track that it concerned


class Requests:
    def __init__(
        self, node: Any, session: Session, views: Views, complain: Callable[[str], None]
    ) -> None:
        self._node, self._session, self._complain = node, session, complain
        self.is_open = False
        self.has_been_told = False  # so an initial box is out of date
        self._idle = node.create_guard_condition(self._catch_up)
        for name, done in (("init", "started"), ("add", "added"), ("correct", "corrected")):
            node.create_service(InitTrack, f"~/{name}", partial(self._on_box, name, done))
        for name, done in (("select", "selected"), ("drop", "dropped")):
            node.create_service(TrackId, f"~/{name}", partial(self._on_id, name, done))
        for name, done in (("remember", "remembered"), ("recall", "searching, as")):
            node.create_service(Profile, f"~/{name}", partial(self._on_name, name, done))
        node.create_service(Trigger, "~/confirm", self._on_confirm)
        node.create_service(Trigger, "~/stop", self._on_stop)
        self._stopped = node.create_publisher(Empty, "~/stopped", 1)
        full, small = views.topics
        # rqt_image_view names its topic after the picture's, and sends a bare point.
        for kind, topic, zoom in (
            (PointStamped, "~/click", lambda: 1.0),
            (PointStamped, f"{small}_click", lambda: views.zoom),
            (Point, f"{full}_mouse_left", lambda: 1.0),
            (Point, f"{small}_mouse_left", lambda: views.zoom),
        ):
            node.create_subscription(kind, topic, partial(self._on_click, zoom), 1)
        node.create_subscription(PolygonStamped, "~/box", self._on_polygon, 1)

    def _on_box(self, name: str, done: str, request: Any, response: Any) -> Any:
        session, stamp = self._session, nanoseconds(request.stamp)
        box = request.x, request.y, request.width, request.height
        image = request.image if len(request.image.data) else None
        actions: dict[str, Action] = {
            "init": partial(session.start, box, request.label, stamp, image),
            "add": partial(session.add, box, request.label, stamp, image),
            "correct": partial(session.correct, box, stamp, image),
        }
        response.id, response.message = self._attempt(f"~/{name}", done, actions[name])
        response.success = bool(response.id)
        return response

    def _on_id(self, name: str, done: str, request: Any, response: Any) -> Any:
        def act() -> int:
            if name == "drop" and request.id == self._session.selected != 0:
                self._stopped.publish(Empty())
            (self._session.select if name == "select" else self._session.drop)(request.id)
            return int(request.id)

        number, response.message = self._attempt(f"~/{name}", done, act)
        response.success = bool(number)
        return response

    def _on_name(self, name: str, done: str, request: Any, response: Any) -> Any:
        action = self._session.remember if name == "remember" else self._session.recall
        response.id, response.message = self._attempt(
            f"~/{name}", done, partial(action, request.name)
        )
        response.success = bool(response.id)
        return response

    def _on_confirm(self, _: Any, response: Any) -> Any:
        number, response.message = self._attempt("~/confirm", "resumed", self._session.confirm)
        response.success = bool(number)
        return response

    def _on_stop(self, _: Any, response: Any) -> Any:
        self._stopped.publish(Empty())
        self.has_been_told = response.success = True
        response.message = "ended the track" if self._session.stop() else "there was no track"
        return response

    def _on_click(self, zoom: Callable[[], float], message: Any) -> None:
        point = getattr(message, "point", message)
        stamp = nanoseconds(message.header.stamp) if hasattr(message, "header") else 0
        action = partial(self._session.start_at, point.x / zoom(), point.y / zoom(), stamp)
        self._node.get_logger().info(self._attempt("a click", "selected", action)[1])

    def _on_polygon(self, message: Any) -> None:
        """Its stamp is taken for the time of sending, which it is for most tools."""
        points = message.polygon.points

        def start() -> int:
            if len(points) > MAX_POINTS:
                raise InputError(f"{len(points)} points are over the limit of {MAX_POINTS}")
            xs, ys = ([getattr(p, axis) for p in points] or [0.0] for axis in "xy")
            return self._session.start((min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)))

        self._node.get_logger().info(self._attempt("~/box", "started", start)[1])

    def _attempt(self, name: str, done: str, action: Action) -> tuple[int, str]:
        """The id and what was done; or zero and the cause."""
        try:
            if not self.is_open:
                raise InputError("the tracker is not active")
            number = action()
        except Exception as error:  # whatever it is, the caller waits for an answer
            self._complain(f"refused {name}: {cause_of(error)}")
            return 0, cause_of(error)
        self.has_been_told = True
        self._idle.trigger()
        note = self._session.note_on(number)
        return number, f"{done} track {number}{note and '; '}{note}"

    def _catch_up(self) -> None:
        """In small steps, between which the executor serves the live frames."""
        self._session.catch_up()
        if self._session.is_behind:
            self._idle.trigger()
