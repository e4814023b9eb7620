"""What `:why` promises comes true, and the audit notices when it would not."""

import json

import pytest

from lab.chaos.advice import audit_seed, audit_session, stuck_trial
from lab.chaos.storm import Storm
from lab.chaos.trial import Trial
from lab.cli import main
from lab.explain.why_not import addresses
from lab.explain.why_not.finding import Patient
from tests.explain.storm import play


# A busy node, a missed FAIL, keys on two masters, votes that cannot arrive, a wiped replica,
# and a slot marked as migrating on a node that has lost it.
@pytest.mark.parametrize("seed", [12, 36, 65, 98, 321, 524])
def test_every_promise_is_kept(seed):
    audit = audit_seed(seed)
    assert (audit.stuck, audit.broken) == (True, [])


def test_the_wider_faults_leave_a_seeds_storm_as_it_was():
    storm = Storm(36)
    trial = Trial(storm.setup)
    trial.follow(storm.lines(trial.session))
    assert stuck_trial(36).lines[: len(trial.lines)] == trial.lines


def broken(lines):
    return " ".join(audit_session(play(lines, node_timeout_ms=1000)).broken)


def test_a_wait_in_vain_is_caught(monkeypatch):
    monkeypatch.setattr(Patient, "leads_to", lambda *anything: True)
    assert ":run 7s => 7003 is in sync" in broken("CONFIG SET cluster-announce-port 7900; :run 3s")


def test_a_repair_that_fails_is_caught(monkeypatch):
    monkeypatch.setattr(Patient, "unblock", lambda *anything: [":run 1ms"])
    assert "7000 gets answers from 7001" in broken(":cut 7000 7001; :run 3s")


def test_calling_an_unreachable_node_healthy_is_caught(monkeypatch):
    monkeypatch.setattr(addresses, "examine", lambda patient: [])
    lines = "redis-cli -p 7003 CONFIG SET cluster-announce-bus-port 17900; :run 3s"
    assert "7003 can be reached by" in broken(lines)


def test_the_command_reports_its_totals(capsys):
    with pytest.raises(SystemExit) as ending:
        main(["chaos", "--advice", "--seed", "36", "--seeds", "1", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert (ending.value.code, report["stuck"], report["broken"]) == (0, 1, [])
    assert report["repairs"] > 0
