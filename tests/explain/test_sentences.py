import pytest

from lab.console.history.session import Session
from lab.explain.sentences import is_notable, sentence
from lab.explain.templates import TEMPLATES
from lab.node.cluster.steps.rules import Rules
from lab.protocol.events import Kind, yes
from lab.topology.setup import Setup
from tests.explain.storm import storm


def test_every_kind_has_a_sentence():
    assert [kind for kind in Kind if kind not in TEMPLATES] == []


@pytest.mark.parametrize("seed", [1, 2])
def test_every_event_of_a_storm_is_put_into_words(seed):
    world = storm(seed).world
    assert len({event.kind for event in world.journal.events}) >= 35
    for event in world.journal.events:
        text = sentence(world, event)
        assert not any(mark in text for mark in ("{", "_", "127.0.0.1", "None")), event
        assert text.startswith("You ") or text.split()[1] != event.kind, event


def test_a_failover_reads_as_a_story(session, run):
    run(":kill 7000", ":until promoted")
    events = filter(is_notable, session.world.journal.events)
    story = "\n".join(sentence(session.world, event) for event in events)
    assert story.startswith("You kill 7000")
    assert "marks 7000 FAIL: 2 of 3 masters agree" in story
    assert "replaces 7000 as master: 2 of 3 masters voted for it" in story
    assert "on the word of" not in story


def declare_on_a_hunch(suspicion):
    return yes("just_a_hunch")


def test_a_students_reason_without_facts_still_reads():
    session = Session(Setup(), Rules(should_declare_fail=declare_on_a_hunch))
    session.run(":kill 7000")
    failure = next(e for e in session.run(":until fail").events if e.kind is Kind.FAIL)
    assert sentence(session.world, failure).endswith(" marks 7000 FAIL (just a hunch)")
