from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.doctor.rearrangement import mend
from lab.views.layout import Layout
from tests.doctor.clusters import placed


def is_sound(shards):
    """Of three masters, no zone may have two."""
    return len({shard[0] for shard in shards}) == 3 and all(len(set(s)) > 1 for s in shards)


def one_command_on(shards):
    for index, shard in enumerate(shards):
        for at in range(1, len(shard)):
            zone, rest = shard[at], shard[:at] + shard[at + 1 :]
            yield (*shards[:index], zone + rest, *shards[index + 1 :])
            for target in range(len(shards)):
                moved = [*shards[:index], rest, *shards[index + 1 :]]
                moved[target] += zone
                yield moved


def fewest_by_search(shards):
    seen = frontier = {tuple(shards)}
    commands = 0
    while frontier and not any(map(is_sound, frontier)):
        commands += 1
        reached = (after for state in frontier for after in one_command_on(state))
        frontier = {tuple(sorted(s[0] + "".join(sorted(s[1:])) for s in a)) for a in reached} - seen
        seen = seen | frontier
    return commands if frontier else None


def after(setup, steps):
    """The shards once the steps are taken, each of which Redis must accept."""
    master_of = {member.id: member.master_id or member.id for member in setup.members}
    for node, master in steps:
        old = master_of[node.id]
        assert old != node.id
        if master:
            assert master_of[master.id] == master.id
            master_of[node.id] = master.id
        else:
            master_of = {each: node.id if to == old else to for each, to in master_of.items()}
    zone = {member.id: setup.zones[member.address.host] for member in setup.members}
    return [
        zone[master] + "".join(zone[each] for each, to in master_of.items() if to == master)
        for master in Counter(master_of.values())
    ]


@settings(max_examples=80)
@given(st.lists(st.text("abc", min_size=1, max_size=3), min_size=3, max_size=3))
def test_the_plan_is_as_short_as_a_search_of_every_command_finds(shards):
    setup = placed(*shards)
    plan, fewest = mend(Layout.of_setup(setup)), fewest_by_search(shards)
    mended = after(setup, plan.steps)
    if fewest is None:
        assert plan.replicas_fail_at or plan.majority_fails_at
    else:
        assert is_sound(mended)
        assert (len(plan.steps), plan.is_fewest) == (fewest, True)


@pytest.mark.parametrize(
    ("shards", "replicas", "majority", "commands"),
    [
        (["aa", "bb", "ab"], None, "zone", 2),
        (["ab", "bc", "ca", "ab"], None, "zone", 0),
        (["ab", "ba"], None, "node", 0),
        (["abc", "b", "c"], "node", None, 1),
        (["aa", "ba", "ca"], "zone", None, 0),
    ],
)
def test_it_says_what_no_placement_can_do(shards, replicas, majority, commands):
    plan = mend(Layout.of_setup(placed(*shards)))
    assert (plan.replicas_fail_at, plan.majority_fails_at) == (replicas, majority)
    assert len(plan.steps) == commands
