from tests.tui.screen_kit import lab, on_screen


@on_screen
async def test_one_key_tells_a_failure_and_a_rewind_takes_it_back():
    async with lab((120, 36)) as user:
        await user.enter(":kill 7000")
        await user.press(*["ctrl+x"] * 9)
        for text in (
            "7004 → 7001, 7002, 7003, 7005 FAIL",
            "Who knows: 7000 has failed",
            "●●●●● 5/5",
        ):
            assert text in user.sees
        await user.press("ctrl+z")
        assert "●○○○○ 1/5" in user.sees and "●●●●● 5/5" not in user.sees


@on_screen
async def test_a_step_brings_the_story_forward_and_leaves_what_is_typed():
    async with lab() as user:
        await user.press(*"GET", "ctrl+s")
        assert "7005 → 7001 PING" in user.sees and "Why now" in user.sees
        await user.press("ctrl+x", *" foo", "enter")
        assert "slot 12182" in user.sees and "Why now" not in user.sees


@on_screen
async def test_choosing_a_piece_of_news_follows_it():
    async with lab((120, 36)) as user:
        await user.enter(":kill 7000", ":news", ":news")
        user.app.query_one("StoryPanel").view.focus()
        assert not user.bench.driver.session.following
        await user.press("down", "enter")
        assert user.bench.driver.session.following
        assert "knows since" in user.sees
        await user.enter(":round 5")
        assert (
            "7000 is silent" in user.sees.split("Console")[0]
            and "7003 owns slots 0-5460 ─" not in user.sees
        )
