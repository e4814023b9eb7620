"""What Redis 7.2 has and the lab lacks. Asked for one, a node says so and does not call it unknown.

Redis's names are in `redis_names/`, which is read only when a name is not in the lab's tables.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path

from lab.node.server.call import CommandError
from lab.node.server.command_table import COMMANDS
from lab.protocol.replies import Argv, as_text


def lacking_command(argv: Argv) -> CommandError | None:
    """For a command that is not in the table: the refusal, if Redis has it."""
    words = [as_text(word[:128]) for word in argv[: 2 if argv[0].lower() in COMMANDS else 1]]
    if "|" in words[0] or "|".join(words).lower() not in _names("commands"):
        return None
    return lacking(" ".join(words).upper())


def is_real_setting(name: str) -> bool:
    return name in _names("settings")


def lacking(what: str) -> CommandError:
    return CommandError(f"ERR {what} exists in Redis 7.2, but the lab does not model it")


@cache
def _names(kind: str) -> frozenset[str]:
    path = Path(__file__).with_name("redis_names") / f"{kind}.txt"
    return frozenset(path.read_text(encoding="ascii").split())
