"""Console lines from standard input, run at the wall clock's pace while clients are served."""

from __future__ import annotations

import asyncio
import io
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from lab.console.history.session import Result, Running
from lab.console.lines import MAX_LINE_CHARS
from lab.errors import LabError
from lab.serve.gateway import PUMP_PERIOD_S, Gateway


async def obey_standard_input(gateway: Gateway, show: Callable[[Result], object]) -> None:
    """Never returns. A line that cannot be understood is reported, and serving goes on."""
    lines: asyncio.Queue[str] = asyncio.Queue()
    loop = asyncio.get_running_loop()
    threading.Thread(target=_read_into, args=(lines, loop), daemon=True).start()
    number = 0
    while True:
        line, number = await lines.get(), number + 1
        try:
            if result := await _run(gateway, line):
                show(result)
        except LabError as error:
            gateway.warn(f"line {number}: {error}")


async def _run(gateway: Gateway, line: str) -> Result | None:
    started = gateway.session.begin(line)
    if not isinstance(started, Running):
        return started
    gateway.pump()  # so that a killed node's port is closed before the kill is reported
    while not started.over:
        await asyncio.sleep(PUMP_PERIOD_S)
    return gateway.session.finish()


def _read_into(lines: asyncio.Queue[str], loop: asyncio.AbstractEventLoop) -> None:
    # Not sys.stdin itself: Python cannot exit while a thread holds its buffer's lock.
    with suppress(OSError, RuntimeError, AttributeError):  # no input, or the loop has closed
        raw = io.FileIO(sys.stdin.fileno(), closefd=False)
        text = io.TextIOWrapper(io.BufferedReader(raw), "utf-8-sig", "surrogateescape")
        while line := text.readline(MAX_LINE_CHARS + 2):
            loop.call_soon_threadsafe(lines.put_nowait, line)
            while line and not line.endswith("\n"):  # the rest of a line that is too long
                line = text.readline(MAX_LINE_CHARS)
