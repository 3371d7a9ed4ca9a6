"""The follower's action ~/follow."""

from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

from ssi_tdt_ros.action import Follow
from ssi_tdt_ros.errors import InputError
from ssi_tdt_ros.runtime.following.goal import Goal, Outcome
from ssi_tdt_ros.runtime.following.steering import Steering
from ssi_tdt_ros.runtime.options import FollowerOptions
from ssi_tdt_ros.tracking import State


class Goals:
    def __init__(self, node: Any, waits: bool) -> None:
        """Once there has been a goal it always `waits`: a robot stops when its goal ends."""
        self._node, self._waits, self.is_open = node, waits, False
        self._running: tuple[Goal, Any, Any] | None = None  # with its handle, and its future result
        self._server = ActionServer(
            node,
            Follow,
            "~/follow",
            self._execute,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._on_goal,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    @property
    def problem(self) -> str:
        return "there is no goal on ~/follow" if self._waits and not self._running else ""

    def applied_to(self, options: FollowerOptions) -> FollowerOptions:
        return self._running[0].applied_to(options) if self._running else options

    def report(self, steering: Steering, steady: float) -> None:
        if self._running is None:
            return
        goal, handle, _ = self._running
        trouble = Outcome.BLOCKED if steering.problem or steering.is_blocked else None
        trouble = trouble if steering.state == State.TRACKING else Outcome.LOST
        if handle.is_cancel_requested:
            self.end(Outcome.CANCELLED, "the client cancelled it")
        elif (outcome := goal.outcome(trouble, steady)) is not None:
            self.end(outcome, steering.status)
        else:
            feedback = Follow.Feedback(state=steering.state, range=float(steering.distance))
            feedback.reason = steering.status
            handle.publish_feedback(feedback)

    def end(self, outcome: Outcome, reason: str) -> None:
        if self._running is not None:
            self._running[2].set_result(Follow.Result(outcome=int(outcome), reason=reason))
        self._running = None

    def _on_goal(self, request: Any) -> Any:
        try:
            Goal(request.distance, request.patience)
            if not self.is_open:
                raise InputError("the follower is not active")
        except InputError as error:
            self._node.get_logger().warning(f"refused a goal: {error}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    async def _execute(self, handle: Any) -> Any:
        self.end(Outcome.CANCELLED, "a new goal took its place")
        goal, ended = Goal(handle.request.distance, handle.request.patience), Future()
        self._running, self._waits = (goal, handle, ended), True
        result = await ended
        (handle.canceled if handle.is_cancel_requested else handle.abort)()
        return result
