from lab.console.history.session import Session
from lab.topology.setup import Setup
from lab.tui.panels.tour import next_stop
from tests.tui.screen_kit import lab, on_screen


def follow_tour(session):
    results = []
    while (stop := next_stop(session)) and stop.line != ":why":
        results.append(session.run(stop.line))
    return results


def test_the_tour_shows_a_redirect_a_step_and_a_failover():
    results = follow_tour(Session(Setup()))
    lines = ["SET foo bar", ":step", ":kill 7000", ":news", ":until promoted"]
    assert list(dict.fromkeys(result.input for result in results)) == lines
    steps = [result for result in results if result.input == ":step"]
    assert len(steps) <= 3 and "PING" in steps[-1].story[0].text
    assert "Redirected" in results[0].output and "Stopped at promoted" in results[-1].output


def test_the_tour_promises_no_failover_that_cannot_happen():
    for setup in (Setup(masters=3, replicas=0), Setup(masters=2)):
        assert {r.input for r in follow_tour(Session(setup))} == {"SET foo bar", ":step"}


def test_the_tour_does_not_wait_for_a_promotion_that_is_over(session, run):
    run("SET foo bar", ":step", ":kill 7000", ":news", ":run 10s")
    assert next_stop(session).line == ":why"


def test_another_line_ends_the_tour(session, run):
    run("SET foo bar", ":step", ":round")
    assert next_stop(session).line == ":kill 7000"
    run("GET foo")
    assert next_stop(session) is None


@on_screen
async def test_clicks_lead_on_and_the_route_follows_undo():
    async with lab() as user:
        await user.click("SET foo bar")
        assert "slot 12182" in user.sees and "Next: :step" in user.sees
        await user.enter("GET hello", ":undo")
        assert "slot 12182" in user.sees and "slot 866" not in user.sees
        await user.enter(":undo")
        assert "Type this below" in user.sees and "MOVED" not in user.sees
        await user.enter(":redo")
        assert "slot 12182" in user.sees
