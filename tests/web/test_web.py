import asyncio
import socket

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request

from lab.web.server import LabServer
from tests.cli.refusals import refusal


def test_web_names_a_busy_port_and_a_missing_extra(capsys, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        assert "in use" in refusal(capsys, "web", "--port", str(holder.getsockname()[1]))
    monkeypatch.setattr("lab.cli.web.find_spec", lambda name: None)
    assert "web extra" in refusal(capsys, "web")


@pytest.mark.parametrize("host", ["127.0.0.1:8000", "other.invalid:8000"])
def test_web_turns_away_another_site_s_page(tmp_path, host):
    async def connect():
        headers = {"Host": host, "Origin": "http://other.invalid:8000"}
        request = make_mocked_request("GET", "/ws", headers)
        await LabServer(tmp_path / "start.lab", "127.0.0.1", 8000).handle_websocket(request)

    with pytest.raises(web.HTTPForbidden):
        asyncio.run(connect())
