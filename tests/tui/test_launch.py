import asyncio

import pytest

from lab.console.history.last_session import Autosave, last_session_path
from lab.console.history.replay import open_session
from lab.tui.app import LabApp
from tests.cli.refusals import refusal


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


@pytest.mark.parametrize(("error", "status"), [(RuntimeError, 1), (MemoryError, 2)])
def test_a_screen_that_crashes_exits_non_zero_and_keeps_the_session(session, run, error, status):
    class Crashing(LabApp):
        def on_ready(self):
            run("SET a 1")
            raise error

    with pytest.raises(SystemExit) as ending:
        asyncio.run(Crashing(session).run_async(headless=True))
    assert ending.value.code == status
    assert "SET a 1" in last_session_path().read_text()
