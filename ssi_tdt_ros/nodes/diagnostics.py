"""A node's status on /diagnostics."""

from collections.abc import Mapping
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from ssi_tdt_ros.runtime.health import Level

DIAGNOSE_SECONDS = 1.0
LOG_THROTTLE_SECONDS = 5.0


class Diagnostics:
    def __init__(self, node: Any) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 1)

    def publish(self, level: Level, text: str, hardware: str, values: Mapping[str, str]) -> None:
        status = DiagnosticStatus(level=bytes([level]), message=text, hardware_id=hardware)
        status.name = self._node.get_fully_qualified_name()
        status.values = [KeyValue(key=key, value=value) for key, value in values.items()]
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
