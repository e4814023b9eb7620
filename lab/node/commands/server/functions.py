"""FUNCTION, for a node that has none. `redis-cli --cluster add-node` copies the empty library."""

from __future__ import annotations

from lab.node.errors import CommandError
from lab.node.server.command_table import command, container
from lab.node.server.execution import Call
from lab.node.store.dump import sealed
from lab.protocol.replies import OK, Reply

EMPTY_LIBRARY = sealed(b"")

FUNCTION = container("FUNCTION", "The library of functions, which is always empty here.")


@command("FUNCTION LIST", "List the functions.", arity=-2, flags="noscript")
def list_functions(call: Call, *options: bytes) -> Reply:
    return []


@command("FUNCTION DUMP", "Serialise the library.", arity=2, flags="noscript")
def dump_functions(call: Call) -> Reply:
    return EMPTY_LIBRARY


@command("FUNCTION RESTORE payload", "Load a library.", arity=-3, flags="write denyoom noscript")
def restore_functions(call: Call, payload: bytes, *policy: bytes) -> Reply:
    if payload != EMPTY_LIBRARY:
        raise CommandError("ERR the lab can restore only an empty library of functions")
    return OK
