from typing import get_args

from rich.cells import cell_len

from lab.course.panel_names import PanelName
from lab.tui.panels.sheet_panel import SheetPanel
from lab.tui.panels.tab_order import PANELS, TITLES
from tests.tui.screen_kit import after, lab, on_screen

NAMES = [panel.NAME for panel in PANELS if issubclass(panel, SheetPanel)]
LOSS = (":cut 7000 7003", "SET bar 1", ":kill 7000", ":until promoted", ":run 10ms")


async def open_panel(user, name):
    user.bench.show_panel(name)
    panel = next(panel for panel in user.app.query(SheetPanel) if name == panel.NAME)
    await user.wait_for(lambda: panel.view.lines)
    return panel


async def until_seen(user, text):
    await user.wait_for(lambda: text in user.sees)


@on_screen
async def test_a_packet_is_found_and_opened_by_keys_and_by_mouse():
    async with lab((120, 36), after(*LOSS)) as user:
        panel = await open_panel(user, "packets")
        await until_seen(user, "Bus: ")
        await user.click("filter:")
        await user.press(*"vote", "down", "down", "enter")
        await until_seen(user, "FAILOVER_AUTH_ACK from 7001 to 7003")
        assert "52 43 6d 62" in user.sees
        await user.press("backspace")
        assert panel.box.value == "vote"
        await user.click("7002 → 7003")
        await until_seen(user, "FAILOVER_AUTH_ACK from 7002 to 7003")
        await user.click("‹ back")
        await user.click("vote")
        await user.press("x")
        await until_seen(user, "is not a filter")


@on_screen
async def test_a_feed_follows_new_packets_until_one_is_pointed_at():
    async with lab((120, 36), after(":run 3s")) as user:
        panel = await open_panel(user, "packets")
        world = user.bench.driver.session.world
        await user.press("ctrl+r")
        await until_seen(user, f" {world.network.packets_delivered} ")
        for _stop in range(4):
            if not panel.view.has_focus:
                await user.press("shift+tab")
        await user.press("up", "up")
        pointed = panel.view.lines[panel.view.cursor].text
        await user.press("ctrl+r")
        assert panel.view.lines[panel.view.cursor].text == pointed
        await until_seen(user, pointed)


@on_screen
async def test_a_lost_write_can_be_asked_about_and_a_workload_is_plotted():
    async with lab((120, 36), after(*LOSS)) as user:
        await open_panel(user, "ledger")
        await until_seen(user, "1 acknowledged   0 unreplicated   1 lost")
        loss = user.bench.driver.session.world.ledger.losses[0]
        await user.click(f"{loss.at_ms / 1000:.1f} s  1 ")
        await until_seen(user, "because you kill 7000")
        await user.enter(":connect 7001", ":workload", ":run 3s")
        await until_seen(user, "•••")


@on_screen
async def test_a_panel_that_was_hidden_catches_up():
    async with lab((120, 36)) as user:
        await open_panel(user, "beliefs")
        await open_panel(user, "keys")
        await user.enter(":kill 7000")
        await open_panel(user, "beliefs")
        await until_seen(user, "7000 ✕    ✕")


@on_screen
async def test_keys_show_as_text_and_open():
    lines = ("SET [bold] 1", r'SET "\x1b[2J" 2', "SET 用户 3", ":run 5ms")
    async with lab((120, 36), after(*lines)) as user:
        panel = await open_panel(user, "keys")
        panel.box.value = "*"
        await until_seen(user, "Keys that match")
        keys = ("[bold]", r"\x1b[2J", "用户")
        rows = [next(row for row in user.rows if f"│ {key} " in row) for key in keys]
        assert len({cell_len(row[: row.rindex(" 700")]) for row in rows}) == 1
        await user.click(r"\x1b[2J")
        await until_seen(user, '"2"')


@on_screen
async def test_every_panel_says_what_to_try_and_survives_any_size():
    async with lab((120, 36), after(masters=0)) as user:
        for name in NAMES:
            panel = await open_panel(user, name)
            assert "Try :" in " ".join(line.text for line in panel.view.lines), name
    session = after(":workload rate=10", ":run 2s", *LOSS)
    async with lab((80, 24), session) as user:
        for name in NAMES:
            panel = await open_panel(user, name)
            assert panel.view.max_scroll_x == 0, name
            for width in (1, 2, 9, 21):
                assert panel.sheet(session, "", "", width)
        panel = await open_panel(user, "packets")
        panel.box.value = f"#{max(session.world.network.landmarks)}"
        await until_seen(user, "RCmb")
        assert panel.view.max_scroll_x == 0
        await user.pilot.resize_terminal(12, 6)
        for name in NAMES:
            user.bench.show_panel(name)
            await user.settle()
        await user.pilot.resize_terminal(80, 24)
        await until_seen(user, "Log of 7001")


@on_screen
async def test_every_name_in_a_lesson_opens_its_panel_whatever_its_title(monkeypatch):
    for name in get_args(PanelName):
        monkeypatch.setitem(TITLES, name, f"<{name}>")
    async with lab() as user:
        for name in get_args(PanelName):
            user.bench.show_panel(name)
            await user.settle()
            assert user.bench.stage.front == name
            assert f"<{name}>" in user.sees
