"""The story of a stretch of time, in a dozen rows at most.

The more has happened, the further back it stands. It tells each scene close up if they fit, and
otherwise each on one row. Failing that, it tells each piece of news once, with all who learned it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from lab.explain import phrasing
from lab.explain.story.beats import Beat, Phrase, close_up, in_brief
from lab.explain.story.mark import Focus, Mark
from lab.explain.story.news import delivery_of, is_stale
from lab.explain.story.retelling import grouped, rank_of, retell
from lab.explain.story.rumour import topic_of
from lab.explain.story.scenes import Scene, scenes_of
from lab.explain.why import is_action
from lab.i18n import N_, _
from lab.protocol.events import Event, Kind
from lab.sim.network.packets import Packet
from lab.sim.world import World

MAX_ROWS = 12
MAX_EVENTS_READ = 20_000
NAMES_IN_A_DIGEST = 3
MOMENT_MS = 1000  # between two pieces of news, too short for its routine to be worth a row
HEARTBEATS = ("PING", "PONG")
CLIENTS_BUSINESS = (Kind.REDIRECT, Kind.REFUSED)

TALLIES = {
    "random": N_("{count} to a peer picked at random"),
    "overdue": N_("{count} to a peer silent for half the timeout"),
    "new_link": N_("{count} on a new link"),
    "answer": N_("{count} in answer"),
    "": N_("{count} unasked"),
}


def tell(world: World, since: Mark, focus: Focus | None) -> list[Beat]:
    """From the mark until now."""
    now = Mark.of(world)
    read = world.journal.since(max(since.last_event, now.last_event - MAX_EVENTS_READ))
    events = [event for event in read if not is_stale(event)]
    arrived = now.packets - since.packets
    packets = list(islice(reversed(world.network.packets), arrived))[::-1]
    has_all_packets = len(packets) == arrived
    has_all_events = len(read) == now.last_event - since.last_event

    is_short = focus == "packets" and has_all_packets and arrived <= MAX_ROWS
    if is_short and (beats := _fitted(world, scenes_of(world, events, packets), MAX_ROWS)):
        return beats

    news = [event for event in events if event.kind not in CLIENTS_BUSINESS]
    if focus == "news" and not news and now.at_ms > since.at_ms:
        return _recap(world, since)

    routine = []
    is_a_moment = focus == "news" and now.at_ms - since.at_ms < MOMENT_MS
    if (heartbeats := now.heartbeats - since.heartbeats) and not is_a_moment:
        routine.append(_count(now, heartbeats, news if has_all_events else None))
        if has_all_packets and not news:
            routine.append(_reasons(now, packets))

    if focus and not (news or routine):
        return [Beat(now.at_ms, [Phrase("routine", _("No gossip arrived, and there is no news."))])]

    room = MAX_ROWS - len(routine)
    if has_all_events:
        scenes = scenes_of(world, news, _newsworthy(world, news, packets))
        return (_fitted(world, scenes, room) or _digest(world, news, room)) + routine
    return _digest(world, news, room, is_whole=False) + routine


def _recap(world: World, since: Mark) -> list[Beat]:
    """When the news has run out: the whole of it again, from the user's last deed."""
    quiet = _("No news in {time}.").format(time=phrasing.duration(world.now_ms - since.at_ms))
    events = world.journal.events[-MAX_EVENTS_READ:]
    deed = next((i for i in reversed(range(len(events))) if is_action(events[i])), len(events))
    sequel = [e for e in events[deed + 1 :] if topic_of(e) or e.kind is Kind.VOTE_GRANTED]
    if not sequel:
        advice = _("To make some, try :kill on a node, or CLUSTER MEET with a new one.")
        return [Beat(world.now_ms, [Phrase("lull", quiet), Phrase("moral", advice)])]
    opening = Beat(world.now_ms, [Phrase("lull", quiet), Phrase("moral", _("The story so far:"))])
    told = [events[deed], *(event for event in sequel if not is_stale(event))]
    return [opening, *_digest(world, told, MAX_ROWS - len(opening.phrases))]


def _newsworthy(world: World, news: Sequence[Event], packets: Sequence[Packet]) -> list[Packet]:
    """Those from which something was learned, and the votes, which are counted in silence."""
    origin_ms = world.clock.origin_ms
    taught = {(event.at_ms + origin_ms, event.node, event.via) for event in news if event.via}
    return [
        packet
        for packet in packets
        if (via := delivery_of(packet))
        and (via.type == "FAILOVER_AUTH_ACK" or (packet.arrived_ms, packet.target, via) in taught)
    ]


def _fitted(world: World, scenes: Sequence[Scene], room: int) -> list[Beat]:
    """Those that matter least are the first to be cut down. Nothing, if they are too many."""
    if len(scenes) > room:
        return []
    beats = [close_up(world, scene) for scene in scenes]
    for index in sorted(
        range(len(scenes)), key=lambda index: (-rank_of(scenes[index].events), -index)
    ):
        if sum(len(beat.phrases) for beat in _without_repeated_morals(beats)) <= room:
            break
        beats[index] = in_brief(world, scenes[index])
    return _without_repeated_morals(beats)


def _without_repeated_morals(beats: Sequence[Beat]) -> list[Beat]:
    drawn: set[Phrase] = set()
    kept = []
    for beat in beats:
        kept.append(beat._replace(phrases=[p for p in beat.phrases if p not in drawn]))
        drawn.update(phrase for phrase in beat.phrases if phrase.role == "moral")
    return kept


def _digest(world: World, news: Sequence[Event], room: int, *, is_whole: bool = True) -> list[Beat]:
    """A row for each kind of event and its subject. The kinds with most rows are folded first."""
    kinds = grouped(news, lambda event: event.kind)
    rows = [_by_subject_or_learner(events) for events in kinds]
    for index in sorted(range(len(kinds)), key=lambda index: -len(rows[index])):
        if sum(map(len, rows)) > room:
            rows[index] = [kinds[index]]
    groups = [group for of_kind in rows for group in of_kind]
    is_cut = len(groups) > room or not is_whole
    if is_cut:
        groups = sorted(groups, key=rank_of)[: room - 1]
    beats = []
    for group in sorted(groups, key=lambda group: group[0].id):
        text = retell(world, group, NAMES_IN_A_DIGEST)
        beats.append(Beat(group[0].at_ms, [Phrase("news", text)], None, group, text))
    more = Beat(world.now_ms, [Phrase("routine", _("… and more, which :events all lists."))])
    return beats + [more] * is_cut


def _by_subject_or_learner(events: Sequence[Event]) -> list[list[Event]]:
    """Many may hear of one node, while one, if it is new, hears of many."""
    groups = grouped(events, lambda event: event.subject)
    lone = [group[0] for group in groups if len(group) == 1]
    return [group for group in groups if len(group) > 1] + grouped(lone, lambda event: event.node)


def _count(now: Mark, heartbeats: int, news: Sequence[Event] | None) -> Beat:
    """The network counts these as they pass, so it holds however few of them are remembered."""
    vias = {(event.at_ms, event.node, event.via) for event in news or ()}
    telling = sum(bool(via and via.sent_ms and via.type in HEARTBEATS) for _at, _node, via in vias)
    if news is None:
        text = _("PINGs and PONGs meanwhile: {count}.")
    elif telling:
        text = _("PINGs and PONGs meanwhile: {count}, {telling} with news.")
    else:
        text = _("PINGs and PONGs meanwhile: {count}, none with news.")
    return Beat(now.at_ms, [Phrase("routine", text.format(count=heartbeats, telling=telling))])


def _reasons(now: Mark, packets: Sequence[Packet]) -> Beat:
    vias = filter(None, map(delivery_of, packets))
    counts = Counter(
        via.occasion if via.occasion in TALLIES else "" for via in vias if via.type in HEARTBEATS
    )
    parts = [_(text).format(count=counts[key]) for key, text in TALLIES.items() if counts[key]]
    text = _("Of those: {reasons}.").format(reasons=_("; ").join(parts))
    return Beat(now.at_ms, [Phrase("routine", text)])
