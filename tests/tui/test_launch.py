import asyncio
import socket

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request

from lab.cli import main
from lab.console.history.last_session import Autosave, last_session_path
from lab.console.history.scripts import open_session
from lab.web.server import LabServer


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(arguments))
    assert stopped.value.code == 2
    return capsys.readouterr().err


def test_the_screen_needs_a_terminal_and_a_session_to_resume(capsys):
    assert "needs a terminal" in refusal(capsys)
    assert "no session to resume" in refusal(capsys, "open")


def test_a_damaged_last_session_is_named_and_then_set_aside(capsys, session, run):
    last_session_path().write_text("cluster-lab-session 1\nrubbish\n")
    assert "line 2" in refusal(capsys, "open")
    autosave = Autosave(session)
    run("SET a 1")
    assert "damaged-session-1.lab" in autosave.save()
    assert "rubbish" in last_session_path().with_name("damaged-session-1.lab").read_text()
    assert open_session(last_session_path())[0].run("GET a").output == '"1"'


def test_a_folder_that_cannot_be_written_is_mentioned_once(session, run, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LAB_DATA_DIR", str(tmp_path / "file" / "folder"))
    autosave = Autosave(session)
    run("SET a 1")
    assert "cannot be written" in autosave.save()
    assert autosave.save() == ""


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
