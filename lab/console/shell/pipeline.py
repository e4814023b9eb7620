"""The shape of a line: `[input |] [sudo] redis-cli ... [| filter]... [&]`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial

from lab.console.shell.filters import read_filter
from lab.console.shell.flags import read_flags
from lab.console.shell.syntax import numbers, split_stages
from lab.console.task import Filter
from lab.errors import LabError
from lab.i18n import _
from lab.protocol.quoting import unescape
from lab.protocol.replies import as_bytes, as_text
from lab.sim import names
from lab.sim.world import World

YES_REPEATS = 8  # more than any tool asks
WRAPPERS = ("sudo", "nohup")
CONTAINER_TOOLS = ("docker", "docker-compose", "podman", "kubectl")

_PROGRAM = re.compile(r"(?:.*[/\\])?(?:redis|valkey)-(cli|server)(?:\.exe)?")


@dataclass
class Pipeline:
    program: str  # "cli" or "server"
    words: list[str]
    piped: str | None  # its standard input
    filters: list[Filter]
    in_background: bool
    notes: list[str]


def read_pipeline(world: World, line: str) -> Pipeline:
    if line.split()[0] in ("for", "while"):
        raise LabError(_("The lab has no shell loops. Write one line for each command."))
    in_background = line.endswith("&") and not line.endswith(("&&", "\\&"))
    stages = split_stages(line[:-1] if in_background else line, partial(_substitute, world))
    piped = None
    if len(stages) > 1 and stages[0][0] in ("echo", "printf", "yes"):
        piped = _printed_by(*stages.pop(0))
    words, *later = stages
    notes = []
    named = [(index, found) for index, w in enumerate(words) if (found := _PROGRAM.fullmatch(w))]
    if not named or (named[0][0] and words[0] not in WRAPPERS + CONTAINER_TOOLS):
        raise not_here(words[0])
    index, program = named[0]
    if any(word in CONTAINER_TOOLS for word in words[:index]):
        notes.append(_("There are no containers here. The command runs beside the lab's nodes."))
    filters = [read_filter(*stage) for stage in later]
    return Pipeline(program[1], words[index + 1 :], piped, filters, in_background, notes)


def not_here(program: str) -> LabError:
    if "redis-trib" in program:
        return LabError(_("redis-cli --cluster has replaced redis-trib.rb. Try its help."))
    return LabError(
        _(
            "The lab has no shell and no files. It runs redis-cli and redis-server, not {name}."
        ).format(name=program[:40])
    )


def _printed_by(program: str, *words: str) -> str:
    if program == "yes":
        return f"{' '.join(words) or 'y'}\n" * YES_REPEATS
    if program == "printf":
        if len(words) != 1 or "%" in words[0]:
            raise LabError(_("Give printf one quoted text, with no % in it."))
        return _unescaped(words[0])
    flags = words[0] if words and re.fullmatch(r"-[en]+", words[0]) else ""
    text = " ".join(words[1:] if flags else words)
    return (_unescaped(text) if "e" in flags else text) + ("" if "n" in flags else "\n")


def _unescaped(text: str) -> str:
    return as_text(unescape(as_bytes(text)))


def _substitute(world: World, words: list[str]) -> list[str]:
    """Only what can be answered at once, since a line that is refused must have done nothing."""
    if bounds := re.fullmatch(r"seq(?: ([0-9]{1,9}))? ([0-9]{1,9})", " ".join(words)):
        return numbers(int(bounds[1] or 1), int(bounds[2]), 1)
    if _PROGRAM.fullmatch(words[0]):
        flags = read_flags(words[1:])
        if " ".join(flags.arguments).lower() == "cluster myid":
            server = names.find_server(world, f"{flags.host}:{flags.port}")
            if server.process is None:
                raise LabError(_("{node} is not running.").format(node=server.name))
            return [server.node_id]
    raise LabError(
        _(
            "Inside $(...) the lab knows only seq FIRST LAST and redis-cli -p PORT cluster myid. "
            "For a node's id you can also write <7001>."
        )
    )
