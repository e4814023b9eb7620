"""Each panel can be read: it is whole, it holds still, and it leads with what matters."""

import re

import pytest
from textual import events

from lab.protocol.events import Kind
from lab.views.sheet import plain
from tests.tui.panels.test_panels import NAMES, open_panel, until_seen
from tests.tui.screen_kit import after, lab, on_screen

FAILOVER = (":kill 7001", ":until promoted")


def shown(widget):
    return [widget.render_line(y).text.rstrip() for y in range(widget.size.height)]


async def wheel_up(user, widget, times):
    for _turn in range(times):
        widget.post_message(events.MouseScrollUp(widget, 1, 1, 0, -1, 0, False, False, False))
        await user.settle()


@on_screen
async def test_a_clicked_packet_opens_at_its_top_with_what_it_tells_of():
    async with lab((120, 36), after(":round 3")) as user:
        panel = await open_panel(user, "packets")
        await until_seen(user, "Bus: ")
        y = max(y for y, row in enumerate(shown(panel.view)) if " PING" in row)
        await user.pilot.double_click(panel.view, offset=(2, y))
        await user.wait_for(lambda: panel.box.value)
        _back, title, brief, *_fields = shown(panel.view)
        assert title.startswith(f"Packet {panel.box.value[1:]}: PING")
        assert re.fullmatch(r"2\d\d\d bytes; tells of 700\d(, 700\d)+", brief)


@on_screen
async def test_a_feed_holds_still_while_it_is_read_and_says_where_it_ends():
    async with lab((120, 36), after(":run 5s")) as user:
        view = (await open_panel(user, "packets")).view
        await until_seen(user, "Bus: ")
        await wheel_up(user, view, 2)
        before = shown(view)
        await user.press("shift+up", "shift+up", "ctrl+g")
        await user.wait_for(lambda: user.bench.session.world.now_ms > 8000)
        await user.press("ctrl+g")
        assert shown(view) == before
        view.scroll_home(animate=False, immediate=True)
        await until_seen(user, "older packets are left out")
        await user.click("Go to the newest")
        await until_seen(user, f"{user.bench.session.world.network.packets_delivered} ")

        await wheel_up(user, view, 2)
        await user.enter(":seek 0s")
        assert "No packet has arrived" in user.sees


@on_screen
async def test_the_events_hold_still_too():
    async with lab((120, 36), after(*FAILOVER)) as user:
        log = user.bench.stage.event_log
        await wheel_up(user, log, 2)
        before = shown(log)
        await user.enter(":kill 7005")
        assert shown(log) == before and "Scroll down for newer" in user.sees
        log.scroll_end(animate=False)
        await user.wait_for(lambda: "You kill 7005" in shown(log)[-1])


@on_screen
async def test_a_hint_moves_no_row_and_the_log_keeps_the_labs_time():
    session = after(*FAILOVER)
    async with lab((120, 36), session) as user:
        view = (await open_panel(user, "sequence")).view
        await until_seen(user, "replaces 7001")
        before, place = shown(view), user.place_of("VOTE?")
        await user.pilot.hover(offset=place)
        await user.wait_for(lambda: "VOTE? epoch 7" in user.rows[-2])
        assert shown(view) == before
        await user.pilot.click(offset=place)
        await until_seen(user, "FAILOVER_AUTH_REQUEST from 7004")

        (await open_panel(user, "logs")).box.value = "7004"
        won = next(e for e in session.world.journal.events if e.kind is Kind.PROMOTED)
        await until_seen(user, f"{won.at_ms / 1000:.3f} S * Failover election won")


@on_screen
async def test_a_partition_is_whole_in_every_tab_at_80_by_24():
    async with lab(session=after(":fill 1000", ":partition 7000,7004", ":run 20s")) as user:
        texts = {}
        for name in NAMES:
            view = (await open_panel(user, name)).view
            assert view.max_scroll_x == 0, name
            assert not [line.text for line in view.lines if re.search(r"\S…", line.text)], name
            texts[name] = " ".join(plain(view.lines).split())
            if name == "beliefs":
                assert "P = PFAIL, F = FAIL" in shown(view)  # which comes after the grid
        assert texts["beliefs"].startswith(
            "7001-7003, 7005 say: 7000, 7004 are FAIL; 7003 owns slot 0 "
            "7000, 7004 say: 7001-7003, 7005 are PFAIL; 7000 owns slot 0"
        )
        assert "5461-10922" in texts["keys"] and "7004 FAIL, 7000 FAIL" in texts["packets"]
        assert "Busiest slots: all tie, at 1 each" in texts["keys"]


@on_screen
async def test_each_lost_write_is_listed_and_opens(monkeypatch):
    monkeypatch.setattr("lab.tui.panels.ledger.KEYS_SHOWN", 100)
    session = after(":cut 7000 7003", ":fill 118 {bar}*", ":kill 7000", ":run 13s")
    async with lab(session=session) as user:
        view = (await open_panel(user, "ledger")).view
        await user.click("List the lost writes")
        await until_seen(user, "118 acknowledged writes lost")
        listed = [line.opens for line in view.lines if line.opens.startswith("{")]
        await user.press(*["pagedown"] * 13, "enter")
        listed += [line.opens for line in view.lines if line.opens.startswith("{")]
        assert sorted(map(str.encode, listed)) == sorted(session.world.ledger.lost_keys())
        await user.click(listed[100])
        await until_seen(user, f"{listed[100]} has lost 1")
        await user.click("For the cause")
        await until_seen(user, "you kill 7000")
    assert session.run(":ledger *").output.count("{bar}") == 118
    assert ":ledger * lists" in session.run(":ledger").output


@on_screen
async def test_one_of_thirty_nodes_is_isolated():
    async with lab((120, 36), after(":partition 7003", ":run 12s", masters=15)) as user:
        lines = shown((await open_panel(user, "beliefs")).view)
        assert ["7003", "7018", "7000"] in [line.split() for line in lines]
        said = [line.plain for line in user.bench.stage.event_log.paragraphs]
        (suspicion,) = (line for line in said if "7003 suspects" in line)
        assert "7003 suspects 7000-7002, 7004-7029 (PFAIL)" in suspicion and len(said) < 15
        diagram = plain((await open_panel(user, "sequence")).view.lines)
        assert "suspects 7000" in diagram and "suspects 7029" not in diagram


@pytest.mark.parametrize("masters", [15, 1])
@on_screen
async def test_the_recipe_loses_a_write_when_it_is_clicked(masters):
    async with lab(session=after(masters=masters)) as user:
        view = (await open_panel(user, "ledger")).view
        for line in [line.runs for line in view.lines if line.runs]:
            y = shown(view).index(line)
            await user.pilot.click(view, offset=(1, y))
            await user.settle()
            await user.wait_for(lambda: not user.bench.driver.busy)
            await user.press("escape")
        assert user.bench.session.world.ledger.lost == 1
