"""A client's command arrives. The checks run in Redis's order, and the first refusal wins."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lab.node.cluster import routing
from lab.node.cluster.routing import Route
from lab.node.commands.server.transactions import abandon
from lab.node.server import execution, pubsub, unmodelled
from lab.node.server.admission import of_command, of_transaction
from lab.node.server.call import Waiter
from lab.node.server.client import Client
from lab.node.server.command_table import COMMANDS, Command, lookup
from lab.protocol.events import Kind
from lab.protocol.host import Answer, Request
from lab.protocol.replies import Argv, Error, Reply, Status, as_text
from lab.protocol.slots import key_slot

if TYPE_CHECKING:
    from lab.node.node import Node

NEVER_QUEUED = ("exec", "discard", "multi", "watch", "quit", "reset")
WHILE_LISTENING = (
    *("subscribe", "psubscribe", "ssubscribe", "unsubscribe", "punsubscribe", "sunsubscribe"),
    *("ping", "quit", "reset"),
)
CLUSTER_ONLY = ("cluster|", "asking", "readonly", "readwrite")


def on_request(node: Node, client: Client, request: Request) -> None:
    client.pending.append(request)
    _serve(node, client)


def wake_parked(node: Node) -> None:
    """Serving one client can free another, so go round until nobody moves."""
    moved = True
    while moved and not node.blocked:
        moved = False
        for client in list(node.parked):
            if client.waiter and not node.blocked:
                execution.prepare(node)
                outcome = client.waiter.poll(node, client)
                if isinstance(outcome, Waiter):
                    continue
                _finish(node, client, Answer(outcome, "waited"))
            elif node.writes_paused or node.blocked:
                continue
            node.parked.pop(client, None)
            _serve(node, client)
            moved = True


def release(node: Node, client: Client) -> None:
    """Drop a client's transaction, watches and subscriptions."""
    abandon(node, client)
    pubsub.unsubscribe_from_all(node, client)


def disconnect(node: Node, client: Client) -> None:
    release(node, client)
    client.waiter = None
    client.pending.clear()
    node.parked.pop(client, None)
    node.clients.pop(client.socket, None)
    node.host.close(client.socket)


def _serve(node: Node, client: Client) -> None:
    while client.pending and client not in node.parked:
        request = client.pending.popleft()
        if answer := _process(node, client, request):
            _finish(node, client, answer, request.stamp)
        else:
            node.parked[client] = None


def _finish(node: Node, client: Client, answer: Answer, stamp: int | None = None) -> None:
    client.waiter = None
    if client.asking and client.last_command != "asking" and not client.transaction:
        client.asking = False
    node.commands_processed += 1
    node.host.send(client.socket, answer)
    execution.commit(node, client, stamp)
    if client.closing:
        disconnect(node, client)


def _process(node: Node, client: Client, request: Request) -> Answer | None:
    """The answer, or None if the client has to wait for it."""
    argv = request.argv
    command = lookup(argv)
    client.active_ms, client.last_command = node.now_ms, command.name if command else "NULL"
    if command is None or not command.accepts(argv):
        return _reject(node, client, command, _malformed(command, argv), "malformed")
    if client.transaction and "no_multi" in command.flags:
        error = Error("ERR Command not allowed inside a transaction")
        return _reject(node, client, command, error, "malformed")

    execution.prepare(node)
    if client.transaction and command.name == "exec":
        query = of_transaction(node, client.transaction)
    else:
        query = of_command(node, command, argv)
    if not node.settings.cluster_enabled and command.name.startswith(CLUSTER_ONLY):
        return Answer(Error("ERR This instance has cluster support disabled"))
    route = routing.admit(node, client, query)
    if route.error:
        event = _record(node, route) if request.noted else 0
        return _reject(node, client, command, route.error, route.reason, event)
    if client.only_listens and command.name not in WHILE_LISTENING:
        error = Error(
            f"ERR Can't execute '{command.name}': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / "
            "PING / QUIT / RESET are allowed in this context"
        )
        return _reject(node, client, command, error, "malformed")
    if node.writes_paused and ("write" in query.flags or "may_replicate" in query.flags):
        client.pending.appendleft(request)  # to be routed afresh when the pause ends
        return None

    if client.transaction and command.name not in NEVER_QUEUED:
        # Once EXEC is sure to fail, nothing more is kept, so later keys do not affect its route.
        if not (client.transaction.doomed or client.watched_key_changed):
            client.transaction.queued.append((command, argv))
        return Answer(Status("QUEUED"), route.reason)
    if query.keys:
        slot = key_slot(query.keys[0])
        node.commands_by_slot[slot] = node.commands_by_slot.get(slot, 0) + 1
    outcome: Reply | Waiter = execution.execute(node, client, command, argv, may_block=True)
    if isinstance(outcome, Waiter):
        client.waiter = outcome
        execution.commit(node, client)
        if outcome.deadline_ms:
            node.host.call_later(outcome.deadline_ms - node.now_ms, node.settle)
        return None
    return Answer(outcome, route.reason)


def _reject(
    node: Node, client: Client, command: Command | None, error: Error, reason: str, event: int = 0
) -> Answer:
    if command and command.name == "exec":
        abandon(node, client)
        if error.code in ("ERR", "NOREPLICAS", "READONLY", "MASTERDOWN"):
            why = error.text.removeprefix("ERR ")
            error = Error(f"EXECABORT Transaction discarded because of: {why}")
    elif client.transaction:
        client.transaction.doomed = True
    return Answer(error, reason, event)


def _record(node: Node, route: Route) -> int:
    assert route.error
    cause = 0
    if route.reason in ("ask", "half_moved", "not_asking"):
        cause = node.view.open_causes.get(route.slot, 0)
    elif route.target:
        cause = route.target.claim_cause
    elif route.reason == "unassigned":
        cause = node.health.vacancy_cause
    elif route.reason == "master_down" and node.replication.upstream:
        cause = node.replication.upstream.cause
    elif route.error.code == "CLUSTERDOWN" and not node.health.ok:
        cause = node.health.cause
    kind = Kind.REDIRECT if route.target else Kind.REFUSED
    return node.record(
        kind, route.target, route.reason, [cause], slot=route.slot, error=route.error.text
    )


def _malformed(command: Command | None, argv: Argv) -> Error:
    if command:
        return Error(f"ERR wrong number of arguments for '{command.name}' command")
    name = as_text(argv[0][:128])
    if lacking := unmodelled.lacking_command(argv):
        text = str(lacking)
    elif argv[0].lower() in COMMANDS:
        text = f"ERR unknown subcommand '{as_text(argv[1][:128])}'. Try {name.upper()} HELP."
    else:
        shown = b""
        for word in argv[1:]:
            if len(shown) < 128:
                shown += b"'%s' " % word[: 128 - len(shown)]
        text = f"ERR unknown command '{name}', with args beginning with: {as_text(shown)}"
    return Error(text.replace("\r", " ").replace("\n", " "))
