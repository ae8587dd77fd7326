"""Says how a node is doing on /diagnostics, and in the log whenever that changes."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from ssh_bootstrap.ros.node import Node
from ssh_bootstrap.ros.topic import VOLATILE

SECONDS = 0.5


class Health(NamedTuple):
    well: bool
    message: str
    values: Mapping[str, object]


def report_health(node: Node, examine: Callable[[], Health]) -> None:
    publisher = node.create_publisher(DiagnosticArray, "/diagnostics", VOLATILE)
    logged = ""

    def report() -> None:
        nonlocal logged
        well, message, values = examine()
        status = DiagnosticStatus(
            level=DiagnosticStatus.OK if well else DiagnosticStatus.WARN,
            name=node.get_fully_qualified_name(),
            message=message,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(array)
        if message != logged and well:
            node.get_logger().info(message)
        elif message != logged:
            node.get_logger().warning(message)
        logged = message

    node.every(SECONDS, report)
