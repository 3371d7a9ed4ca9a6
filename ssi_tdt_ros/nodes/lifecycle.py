"""A node that works only while it is active."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.lifecycle import SimpleManagedEntity, TransitionCallbackReturn

from ssi_tdt_ros.errors import InputError, cause_of
from ssi_tdt_ros.runtime.health import Level


class Lifecycle(SimpleManagedEntity):  # type: ignore[misc]
    """`switch` is told whether the node is active; `clear` forgets what it has learnt."""

    def __init__(
        self, node: Any, switch: Callable[[bool], None], clear: Callable[[], None]
    ) -> None:
        super().__init__()
        self._node, self._switch, self._clear = node, switch, clear
        self._failure = ""  # of the last transition
        node.add_managed_entity(self)
        service = next(each for each in node.services if each.srv_name.endswith("change_state"))
        change = service.callback

        def change_if_allowed(request: Any, response: Any) -> Any:
            with suppress(RuntimeError):  # rclpy would end the node on a transition out of turn
                return change(request, response)
            return response

        service.callback = change_if_allowed

    @property
    def inactive_status(self) -> tuple[Level, str]:
        return (Level.ERROR, self._failure) if self._failure else (Level.OK, "inactive")

    def start(self) -> None:
        """Where no manager would hear of a failure, it ends the node."""
        self._node.trigger_configure()
        if self._node.trigger_activate() != TransitionCallbackReturn.SUCCESS:
            raise InputError(self._failure)

    def on_activate(self, _: Any) -> Any:
        if self._attempt("activate", lambda: self._switch(True)):
            return TransitionCallbackReturn.SUCCESS
        self._switch(False)
        return TransitionCallbackReturn.FAILURE

    def on_deactivate(self, _: Any) -> Any:
        if self._attempt("deactivate", lambda: self._switch(False)):
            return TransitionCallbackReturn.SUCCESS
        return TransitionCallbackReturn.ERROR

    def on_cleanup(self, state: Any) -> Any:
        outcome = self.on_deactivate(state)
        self._clear()
        return outcome

    on_shutdown = on_cleanup

    def on_error(self, _: Any) -> Any:
        self._clear()
        return TransitionCallbackReturn.SUCCESS

    def _attempt(self, verb: str, action: Callable[[], None]) -> bool:
        self._failure = ""
        try:
            action()
        except Exception as error:  # rclpy would swallow it without a word
            self._failure = f"cannot {verb}: {cause_of(error)}"
            self._node.get_logger().error(self._failure)
        return not self._failure
