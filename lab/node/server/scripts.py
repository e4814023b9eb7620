"""A script, and what its first line promises.

A script that starts with `#!lua` is taken to write unless it says `flags=no-writes`, and is routed
and refused as a write would be, before it starts. One without that line is let in as a read, and
each of its commands is judged only when it is called.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from hashlib import sha1

from lab.errors import LabError
from lab.node.errors import CommandError
from lab.node.server.command_table import Command
from lab.protocol.quoting import split_words
from lab.protocol.replies import Argv, as_text

FLAGS = ("no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys")


@dataclass(frozen=True, slots=True)
class Script:
    sha: bytes
    body: bytes
    flags: tuple[str, ...] | None  # None without a `#!lua` line


def digest(source: bytes) -> bytes:
    return sha1(source, usedforsecurity=False).hexdigest().encode()


def parse(source: bytes) -> Script:
    if not source.startswith(b"#!"):
        return Script(digest(source), source, None)
    shebang, newline, rest = source.partition(b"\n")
    if not newline:
        raise CommandError("ERR Invalid script shebang")
    try:
        engine, *settings = (as_text(word.data) for word in split_words(as_text(shebang)))
    except LabError:
        raise CommandError("ERR Invalid engine in script shebang") from None
    if engine != "#!lua":
        raise CommandError(f"ERR Unexpected engine in script shebang: {engine}")
    flags: list[str] = []
    for setting in settings:
        if not setting.startswith("flags="):
            raise CommandError(f"ERR Unknown lua shebang option: {setting}")
        if listed := setting.removeprefix("flags="):
            flags += listed.split(",")
        if unknown := [flag for flag in flags if flag not in FLAGS]:
            raise CommandError(f"ERR Unexpected flag in script shebang: {unknown[0]}")
    return Script(digest(source), newline + rest, tuple(flags))


def effective_flags(cache: Mapping[bytes, Script], command: Command, argv: Argv) -> Collection[str]:
    """A command's flags, as amended by the script that it would run."""
    if not command.name.startswith("eval"):
        return command.flags
    try:
        script = cache.get(argv[1].lower()) if "sha" in command.name else parse(argv[1])
    except CommandError:
        script = None
    if script is None or script.flags is None:
        return command.flags
    flags = set(command.flags) - {"stale", "may_replicate"}
    if "no-writes" not in script.flags:
        flags.add("write")
    if "allow-stale" in script.flags:
        flags.add("stale")
    return flags
