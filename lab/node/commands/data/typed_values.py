"""How handlers read and write typed values.

A missing key reads as an empty collection, and a collection that becomes empty is deleted.
"""

from typing import TypeVar

from lab.node.errors import CommandError
from lab.node.server.execution import Call
from lab.node.store.values import Collection, String

WRONG_TYPE = "WRONGTYPE Operation against a key holding the wrong kind of value"
NO_SUCH_KEY = "ERR no such key"

Kind = TypeVar("Kind", bound=Collection)


def find(call: Call, key: bytes, kind: type[Kind]) -> Kind | None:
    value = call.db.get(key)
    if value is None or isinstance(value, kind):
        return value
    raise CommandError(WRONG_TYPE)


def read(call: Call, key: bytes, kind: type[Kind]) -> Kind:
    """The key's value, or a new empty one that is not stored until it is saved."""
    return find(call, key, kind) or kind()


def find_string(call: Call, key: bytes) -> String | None:
    """The string as it is stored, to measure or slice. It may change, so it is never a reply."""
    value = call.db.get(key)
    if value is None or isinstance(value, String):
        return value
    raise CommandError(WRONG_TYPE)


def find_bytes(call: Call, key: bytes) -> bytes | None:
    text = find_string(call, key)
    return None if text is None else bytes(text)


def save(call: Call, key: bytes, value: Collection) -> int:
    """Record a change and return the size. Only a value changed in place keeps its expiry."""
    if not value:
        call.db.delete(key)
    elif call.db.get(key) is value:
        call.db.touch(key)
    else:
        call.db.put(key, value)
    return len(value)


def rewrite(call: Call, key: bytes, text: String) -> int:
    """Change a string without changing its expiry, and return its length."""
    call.db.put(key, text, keep_deadline=call.db.get(key) is not None)
    return len(text)


def delete_everywhere(call: Call, key: bytes) -> None:
    """Delete a key, and send the replicas a plain DEL in place of the command."""
    if call.db.delete(key):
        call.replicate_as([b"DEL", key])
