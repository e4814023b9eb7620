"""Save, then send: the one way by which anything leaves a node.

Suppose that a master sent its vote and crashed before writing it down. Restarted, it would vote
again in the same epoch, perhaps for a rival, and two replicas could both win. So no part calls
`Host.send` itself. Each sends through here, where the disk is first brought up to date.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from lab.node.part import part
from lab.node.ports import Host


class Durable(Protocol):
    @property
    def unsaved(self) -> bool: ...


@part
class Outlet:
    """`save` brings the disk up to date with `state`."""

    host: Host
    state: Durable
    save: Callable[[], None]

    def send(self, socket: int, payload: object) -> None:
        if self.state.unsaved:
            self.save()
        self.host.send(socket, payload)
