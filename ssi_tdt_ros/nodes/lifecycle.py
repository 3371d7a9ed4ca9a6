"""A node that works only while it is active."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.lifecycle import SimpleManagedEntity, TransitionCallbackReturn


class _Hooks(SimpleManagedEntity):  # type: ignore[misc]
    def __init__(self, switch: Callable[[bool], None], clear: Callable[[], None]) -> None:
        super().__init__()
        self._switch, self._clear = switch, clear

    def on_activate(self, _: Any) -> Any:
        self._switch(True)
        return TransitionCallbackReturn.SUCCESS

    def on_deactivate(self, _: Any) -> Any:
        self._switch(False)
        return TransitionCallbackReturn.SUCCESS

    def on_cleanup(self, _: Any) -> Any:
        self._switch(False)
        self._clear()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup


def manage(
    node: Any, autostart: bool, switch: Callable[[bool], None], clear: Callable[[], None]
) -> None:
    """`switch` is told whether the node is active; `clear` forgets what it has learnt."""
    node.add_managed_entity(_Hooks(switch, clear))
    service = next(each for each in node.services if each.srv_name.endswith("change_state"))
    change = service.callback

    def change_if_allowed(request: Any, response: Any) -> Any:
        with suppress(RuntimeError):  # rclpy would end the node on a transition out of turn
            return change(request, response)
        return response

    service.callback = change_if_allowed
    if autostart:
        node.trigger_configure()
        node.trigger_activate()
