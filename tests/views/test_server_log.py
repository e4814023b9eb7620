import re

from lab.views.server_log import log_lines
from tests.explain.storm import play, storm

LINE = re.compile(r"(\d+):([MS]) \d\d \w{3} \d{4} \d\d:\d\d:\d\d\.\d{3} ([-.*#] \S.*)")


def entries(session, node):
    return [
        LINE.fullmatch(line).groups() for line in session.run(f":log {node}").output.split("\n")
    ]


def test_the_winning_replica_logs_what_a_real_one_does():
    texts = [
        (role, re.sub(r"\b\d+\b", "N", text))
        for _pid, role, text in entries(play(":kill 7000; :run 10s"), 7003)
        if text[0] in "#*"
    ]
    assert texts[0] == ("S", "* Connection with master lost.")
    assert texts[-6:] == [
        ("S", "# Cluster state changed: fail"),
        ("S", "* Start of election delayed for N milliseconds (rank #N, offset N)."),
        ("S", "* Starting a failover election for epoch N."),
        ("S", "* Failover election won: I'm the new master."),
        ("S", "* configEpoch set to N after successful failover"),
        ("M", "* Cluster state changed: ok"),
    ]


def test_an_old_master_starts_as_one_and_then_follows():
    session = play(":kill 7000; :run 10s; :start 7000; :run 7s")
    winner = session.world.servers["127.0.0.1:7003"].node_id
    logged = [entry[1:] for entry in entries(session, 7000)]
    turn = f"* Configuration change detected. Reconfiguring myself as a replica of {winner} ()"
    assert ("M", turn) in logged
    assert logged[-1] == ("S", "* MASTER <-> REPLICA sync: Finished with success")


def test_the_log_moves_with_its_node_and_the_pid_changes():
    session = play(":kill 7000; :run 1s; :kill 7003; :start 7003 as 7013")
    logged = entries(session, 7013)
    assert logged[0][2] == "* Connection with master lost."
    assert logged[0][0] != logged[-1][0]


def test_every_line_of_a_storm_has_redis_form():
    world = storm(1).world
    lines = [line for server in world.servers.values() for line in log_lines(world, server.address)]
    assert len(lines) > 100
    assert [line for line in lines if not LINE.fullmatch(line)] == []
