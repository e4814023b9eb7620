"""The screen in a browser. Each page that is opened gets a process and a cluster of its own.

A page can type any console line, so only the lab's own page may connect. When other machines can
reach the server, no visitor can write a file.
"""

from __future__ import annotations

import ipaddress
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from aiohttp import web
from textual_serve.server import Server

from lab.i18n import _, language

WEB_FONT = re.compile(r"<link[^>]*https://[^>]*>")
TAKE_KEYBOARD = """<script>
new MutationObserver(() => document.querySelector(".xterm textarea")?.focus())
  .observe(document.body, {attributeFilter: ["class"]});
</script>"""


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class LabServer(Server):
    def __init__(self, start: Path, host: str, port: int) -> None:
        """`start` is the session file that each visitor begins from."""
        trust = "owner" if is_loopback(host) else "guest"
        words = [sys.executable, "-P", "-m", "lab.web.page_process", str(start), trust, language()]
        command = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
        super().__init__(command, host, port, "Cluster Lab")

    def initialize_logging(self) -> None:
        """A line for every request would bury the address."""

    async def on_startup(self, app: web.Application) -> None:
        """`lab web` prints the address itself, in place of a logo."""

    async def handle_index(self, request: web.Request) -> Any:
        self.public_url = f"http://{request.host}"  # the name that works for this visitor
        page = await super().handle_index(request)
        assert isinstance(page, web.Response) and page.text
        # The lab works offline, and its prompt is ready without a click.
        page.text = WEB_FONT.sub("", page.text).replace("</body>", f"{TAKE_KEYBOARD}</body>")
        return page

    async def handle_websocket(self, request: web.Request) -> web.WebSocketResponse:
        own_page = request.headers.get("Origin") == f"http://{request.host}"
        # Another site can point a name of its own at 127.0.0.1.
        own_name = is_loopback(request.url.host or "") or not is_loopback(self.host)
        if not (own_page and own_name):
            raise web.HTTPForbidden(text=_("Only the lab's own page may connect."))
        return await super().handle_websocket(request)
