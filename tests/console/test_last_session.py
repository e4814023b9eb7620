"""The session that the screen saves as the user works."""

import os
from pathlib import Path
from random import Random

import pytest

from lab import files
from lab.console.history import last_session, session_file
from lab.console.history.last_session import Autosave, last_session_path, recent_sessions
from lab.console.history.replay import open_session
from lab.console.history.session import Session
from lab.topology.setup import Setup


class Lab:
    def __init__(self):
        self.session = Session(Setup(masters=1, replicas=0))
        self.autosave = Autosave(self.session)

    def type(self, line):
        self.session.run(line)
        return self.autosave.save()


def lines_in(path):
    return [entry.line for entry in session_file.read(files.read_text(path)).entries]


@pytest.mark.parametrize("seed", range(4))
def test_after_every_save_the_file_holds_the_session(seed):
    lab, rng = Lab(), Random(seed)
    session = lab.session
    lab.type("PING")
    for _ in range(40):
        line = rng.choice(["INCR n", ":run 1s", ":rewind 700ms", ":seek end", ":branch", "play"])
        if line == "play":
            session.play(300)
        elif line != ":branch":
            session.run(line)
        elif session.branches:
            session.run(f":branch {rng.randint(1, len(session.branches))}")
        assert lab.autosave.save() == ""
        assert session_file.read(files.read_text(last_session_path())) == session.recording()
    assert open_session(last_session_path())[1] == ""


def test_a_save_writes_only_what_is_new_and_reads_nothing(monkeypatch):
    lab, written = Lab(), []
    lab.type("SET big " + "x" * 10_000)
    monkeypatch.delattr(files, "read_text")
    monkeypatch.delattr(files, "write_atomically")
    append = files.append
    monkeypatch.setattr(files, "append", lambda *given: (written.append(given[1]), append(*given)))
    for line in ("INCR n", ":undo", "PING", ":branch 1"):
        lab.type(line)
    assert len(written) == 4 and max(map(len, written)) < 100


def test_a_file_that_would_grow_too_large_is_written_afresh(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 3000)
    lab = Lab()
    for line in ("SETRANGE k 200 x", *["GET k"] * 6):
        assert lab.type(line) == ""
        assert last_session_path().stat().st_size <= 3000
    assert "cannot be saved" in lab.type("SET k " + "x" * 3000)
    assert len(lines_in(last_session_path())) == 7


def test_an_update_that_was_cut_short_leaves_the_save_before(tmp_path):
    lab = Lab()
    lab.type("SET a 1")
    first = last_session_path().read_bytes()
    lab.type("SET a 2")
    both = last_session_path().read_bytes()
    for size in range(len(first) + 1, len(both) - 1):
        (tmp_path / "torn").write_bytes(both[:size])
        assert lines_in(tmp_path / "torn") == ["SET a 1"]
    assert "cut short" in open_session(tmp_path / "torn")[1]


@pytest.mark.parametrize("has_links", [True, False])
def test_two_labs_keep_both_sessions_and_the_latest_is_the_last(monkeypatch, has_links):
    def refuse(*_paths):
        raise PermissionError

    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    one, other = Lab(), Lab()
    one.type("ECHO 1")
    other.type("ECHO 2")
    assert lines_in(last_session_path()) == ["ECHO 2"]
    one.type("ECHO 3")
    assert lines_in(last_session_path()) == ["ECHO 1", "ECHO 3"]
    assert sorted(map(lines_in, recent_sessions())) == [["ECHO 1", "ECHO 3"], ["ECHO 2"]]


def test_old_sessions_go_but_an_open_lab_s_comes_back(monkeypatch):
    monkeypatch.setattr(last_session, "SESSIONS_KEPT", 2)
    labs = [Lab() for _ in range(4)]
    for number, lab in enumerate(labs):
        lab.type(f"ECHO {number}")
        os.utime(last_session_path(), (number, number))
    assert list(map(lines_in, recent_sessions())) == [["ECHO 3"], ["ECHO 2"]]
    labs[0].autosave.save()
    assert lines_in(last_session_path()) == ["ECHO 0"]


def test_the_first_release_s_last_session_is_kept():
    text = (Path(__file__).parents[1] / "data" / "formats" / "session-1.lab").read_bytes()
    last_session_path().write_bytes(text)
    assert Lab().type("PING") == ""
    assert text in [path.read_bytes() for path in recent_sessions()]


def test_a_newer_lab_s_last_session_is_kept_and_called_newer():
    last_session_path().write_text("cluster-lab-session 3\n")
    assert "newer version" in Lab().type("PING")
    assert last_session_path().with_name("newer-session-1.lab").exists()
