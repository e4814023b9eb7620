"""Starting the program that a shell line names."""

from __future__ import annotations

import re

from lab.console.console import Console
from lab.console.shell import redis_cli, redis_server
from lab.console.shell.pipeline import not_here, read_pipeline
from lab.console.task import Finished, Outcome, Task

# Tutorials open with these. Skipping them changes nothing, so they do not stop a pasted script.
_FOLDER_LINE = re.compile(r"(cd|mkdir)(?:\s[^;&|`$]*)?")


def start_program(console: Console, line: str) -> Task:
    if folders := _FOLDER_LINE.fullmatch(line):
        return Finished(Outcome("", [str(not_here(folders[1]))]))
    pipeline = read_pipeline(console.world, line)
    run = redis_cli.start if pipeline.program == "cli" else redis_server.start
    return run(console, pipeline)
