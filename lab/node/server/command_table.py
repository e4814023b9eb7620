"""The command table: one row for each command, which drives arity, routing, COMMAND and help.

A handler declares its own row:

    @command("GET key", "Get a string.", arity=2, flags="readonly fast", keys=FIRST_KEY)
    def get(call: Call, key: bytes) -> Reply: ...
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

from lab.protocol.replies import Argv, Reply, Status

Handler = TypeVar("Handler", bound=Callable[..., Any])


class KeyRange(NamedTuple):
    """Positions of the keys, with the name at 0. A negative `last` counts from the end."""

    first: int
    last: int
    step: int = 1

    def __call__(self, argv: Argv) -> Argv:
        return argv[self.first : self.last + 1 or None : self.step]


NO_KEYS = KeyRange(0, 0, 0)
FIRST_KEY = KeyRange(1, 1)
TWO_KEYS = KeyRange(1, 2)
ALL_KEYS = KeyRange(1, -1)


@dataclass(frozen=True, slots=True)
class Command:
    name: str  # as Redis spells it in errors: `get`, `cluster|meet`
    syntax: str
    summary: str
    group: str
    arity: int  # words with the name included; negative means "at least"
    flags: tuple[str, ...]  # Redis's own: write, readonly, stale, noscript, may_replicate...
    keys: KeyRange
    find_keys: Callable[[Argv], Argv] | None  # for keys whose positions depend on the arguments
    handler: Callable[..., Any] | None  # None for a bare container such as CLUSTER
    subcommands: dict[bytes, Command] = field(default_factory=dict)

    @property
    def words(self) -> int:
        """How many words the name takes."""
        return 2 if "|" in self.name else 1

    def accepts(self, argv: Argv) -> bool:
        return len(argv) == self.arity if self.arity > 0 else len(argv) >= -self.arity

    def keys_in(self, argv: Argv) -> Argv:
        if self.find_keys:
            return self.find_keys(argv)
        return self.keys(argv) if self.keys.first else ()

    def __reduce__(self) -> tuple[Any, ...]:
        # A checkpoint refers to the row; it does not copy it.
        return lookup, (self.name.encode().split(b"|"),)


COMMANDS: dict[bytes, Command] = {}

# How help groups the handlers' modules. One that is not listed is a group of its own name.
GROUPS = {
    "channels": "pub/sub",
    "clients": "connection",
    "config": "server",
    "expiry": "keys",
    "info": "server",
    "introspection": "server",
    "migrate": "cluster",
    "process": "server",
    "scanning": "keys",
    "sorted_algebra": "sorted sets",
    "sorted_ranges": "sorted sets",
    "sorted_sets": "sorted sets",
}


def command(
    syntax: str,
    summary: str,
    *,
    arity: int,
    flags: str = "",
    keys: KeyRange = NO_KEYS,
    find_keys: Callable[[Argv], Argv] | None = None,
) -> Callable[[Handler], Handler]:
    """Add a row. The handler gets a Call and the words after the name, and returns the reply.

    `syntax` starts with the name, which is two words if the first was declared a `container`.
    """

    def register(handler: Handler) -> Handler:
        words = syntax.lower().encode().split()
        parent = COMMANDS.get(words[0])
        name = b"|".join(words[:2] if parent else words[:1]).decode()
        if parent:
            group = parent.group
        else:
            module = handler.__module__.rpartition(".")[2]
            group = GROUPS.get(module, module)
        row = Command(
            name, syntax, summary, group, arity, tuple(flags.split()), keys, find_keys, handler
        )
        if parent:
            parent.subcommands[words[1]] = row
        else:
            COMMANDS[words[0]] = row
        return handler

    return register


def container(name: str, summary: str, *, group: str) -> None:
    """Add a command that only holds subcommands, such as CLUSTER."""
    row = Command(name.lower(), f"{name} subcommand", summary, group, -2, (), NO_KEYS, None, None)
    COMMANDS[name.lower().encode()] = row
    add_help(name)


def add_help(name: str) -> None:
    register = command(f"{name} HELP", "List the subcommands.", arity=2, flags="loading stale")
    register(partial(_help, COMMANDS[name.lower().encode()]))


def _help(parent: Command, call: object) -> Reply:
    lines = [f"{parent.name.upper()} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:"]
    for _, row in sorted(parent.subcommands.items()):
        lines += [row.syntax.partition(" ")[2], f"    {row.summary}"]
    return [Status(line) for line in lines]


def lookup(argv: Argv) -> Command | None:
    """The row for a command or subcommand, in any letter case."""
    found = COMMANDS.get(argv[0].lower())
    if found and found.subcommands and len(argv) > 1:
        return found.subcommands.get(argv[1].lower())
    return found
