"""An operator who types admin commands, faults and questions at random."""

import contextlib
import re
from random import Random

from lab.console.history.session import Session
from lab.errors import LabError
from lab.protocol.slots import NO_SLOTS
from lab.topology.setup import Setup

# Each $word is drawn afresh. A command goes to the node that the console is connected to.
ACTIONS = """
:connect $port; CLUSTER MEET 127.0.0.1 $port | :connect $port; CLUSTER FORGET $id
CLUSTER MEET 127.0.0.1 7050; CLUSTER REPLICATE $newest
CLUSTER MEET 127.0.0.1 $port; CLUSTER FORGET $newest
CLUSTER MEET 127.0.0.1 $port; CLUSTER SETSLOT $slot $open $newest
:connect $port; CLUSTER REPLICATE $id | :connect $port; CLUSTER FAILOVER $mode
:connect $port; CLUSTER FAILOVER $mode; :step $few; CLUSTER RESET $reset
FLUSHALL; CLUSTER RESET $reset | FLUSHALL; CLUSTER FLUSHSLOTS; CLUSTER REPLICATE $id
CLUSTER RESET HARD; CLUSTER SET-CONFIG-EPOCH $number; CLUSTER MEET 127.0.0.1 $port
CLUSTER BUMPEPOCH | CLUSTER DELSLOTS $slot | CLUSTER DELSLOTS $slot; CLUSTER ADDSLOTS $slot
CLUSTER DELSLOTSRANGE $range; CLUSTER ADDSLOTSRANGE $range | CLUSTER ADDSLOTSRANGE $range
:connect $port; CLUSTER SETSLOT $slot $open $id | CLUSTER SETSLOT $slot $open $id
CLUSTER SETSLOT $slot STABLE | SET $key 1; MIGRATE 127.0.0.1 $port $key 0 500 REPLACE
SET $key 1 | SET $key 1 PX 300; WAIT 1 200 | GET $key | ASKING; SET $key 2 | READONLY; GET $key
MULTI; SET $key 1; CLUSTER $inside; SET $key 2; EXEC | BLPOP {$key}list 1 | SPUBLISH $key hi
CONFIG SET $setting | CONFIG SET $setting; CONFIG REWRITE | SAVE | DEBUG SLEEP 1 | SHUTDOWN
CLUSTER $report | INFO | ROLE
:kill $port | :start $port | :start $port | :kill $same; :start $same
:kill $same; :start $same as $port
:kill $same; :wipe $same $extent; :start $same | :freeze $port | :thaw $port | :thaw $port
:freeze $same; :run $time; :kill $same; :start $same | redis-server --port 7007
:partition $port,$port | :cut $port $port $link | :lag $port $port $time $link | :heal | :heal
:hold $port $port; :run $time; :release | :client $client | :tab $few
:run $time | :run $time | :run $time | :run $time | :run $time | :step $few | :undo
:kill $port; :until fail | :kill $port; :until election_started | :freeze $port; :until pfail
:connect 7003; CLUSTER FAILOVER; :step $few | :connect 7003; CLUSTER FAILOVER $mode; :run $time
$opening; :connect 7000; SET b 1; MIGRATE 127.0.0.1 7001 b 0 500
$opening; :connect 7000; SET b 1; CLUSTER SETSLOT 3300 MIGRATING <7001>
$opening; :connect 7000; SET b 1; :lag 7000 7001 1s; MIGRATE 127.0.0.1 7001 b 0 9000
redis-cli -p 7001 CLUSTER SETSLOT 3300 NODE <7001>; :run $time
redis-cli --cluster check 127.0.0.1:$port | redis-cli --cluster fix 127.0.0.1:$port --cluster-yes
"""
QUESTIONS = """
:why | :why $port | :why $port | :why down | :why lost | :why promoted | :timers | :beliefs $slot
:log $port | :keys | :ledger | :packet | :packets | :sequence
"""
WORDS = {
    "port": "7000|7001|7002|7003|7004|7005|7006|7007",
    "opening": "redis-cli -p 7001 CLUSTER SETSLOT 3300 IMPORTING <7000>",
    "slot": "3300|12182|7365",
    "key": "b|foo|c",
    "range": "0 5460|5461 10922|10923 16383|0 16383",
    "open": "IMPORTING|MIGRATING|NODE|NODE",
    "mode": "|FORCE|TAKEOVER",
    "reset": "HARD|SOFT",
    "inside": "RESET|FAILOVER TAKEOVER|FLUSHSLOTS|DELSLOTS $slot|REPLICATE $id"
    "|SETSLOT $slot NODE $id",
    "report": "NODES|SLOTS|SHARDS|LINKS|INFO|REPLICAS $id|COUNT-FAILURE-REPORTS $id",
    "number": "0|1|700|9223372036854775807",
    "few": "1|2|3|5",
    "time": "3ms|150ms|1s|3s",
    "extent": "|all",
    "link": "|oneway|bus|replication",
    "client": "plain|follow|smart",
    "switch": "yes|no",
    "setting": "cluster-node-timeout $number|cluster-ping-interval $number|appendonly $switch"
    "|cluster-require-full-coverage $switch|cluster-allow-replica-migration $switch"
    "|cluster-replica-no-failover $switch|cluster-replica-validity-factor $number"
    "|cluster-migration-barrier 0|cluster-announce-port $port|cluster-announce-bus-port 1$port"
    "|cluster-announce-ip 10.0.0.$few|cluster-announce-ip ''|cluster-announce-hostname h$few"
    "|cluster-preferred-endpoint-type hostname|cluster-preferred-endpoint-type unknown-endpoint"
    "|repl-timeout 1|repl-backlog-size 1|repl-diskless-sync-delay $number|min-replicas-to-write 1"
    "|replica-serve-stale-data $switch",
}
PATIENCE_MS = 2000


def choose(rng, options):
    return options[int(rng.random() * len(options))]


def draw(rng, templates):
    template = choose(rng, re.split(r" \| |\n", templates.strip()))
    return template.replace("$same", choose(rng, WORDS["port"].split("|"))).split("; ")


def fill(rng, session, line):
    def word(match):
        if match[1] in WORDS:
            return fill(rng, session, choose(rng, WORDS[match[1]].split("|")))
        server = session.world.servers.get(str(session.console.client.address))
        known = list(server.node.view.peers) if server and server.node else ["nobody"]
        return known[-1] if match[1] == "newest" else choose(rng, known)

    return re.sub(r"\$([a-z]+)", word, line)


def check_bookkeeping(node):
    """Whatever a node believes, its tables must agree with one another."""
    view, assigned = node.cluster.view, NO_SLOTS
    links, reports = node.cluster.links.sockets, node.cluster.failure.reports
    assert sorted(view.peers) == sorted(peer.id for peer in view.roster)
    for peer in view.roster:
        assert peer.flags.myself == (peer is view.myself)
        assert bool(peer.slots) == (peer in view.owners)
        assert not peer.slots & assigned
        assigned |= peer.slots
        assert all(replica.master is peer for replica in peer.replicas)
        assert not peer.master or (peer in peer.master.replicas and peer.flags.replica)
        assert all(links[link] is peer for link in (peer.link, peer.inbound_link) if link)
        assert all(other in view.roster for other in (*peer.replicas, *reports.get(peer, ())))
    assert assigned == view.assigned
    named = [
        *view.migrating.values(),
        *view.importing.values(),
        *node.cluster.watchlist.timed,
        *reports,
    ]
    assert all(peer in view.roster for peer in [*named, *filter(None, links.values())])


def stir(seed, steps, typed):
    """A refusal is a LabError. Any other exception is a fault, and `typed` then leads to it."""
    rng = Random(seed)
    masters, replicas = choose(rng, [(3, 1), (3, 1), (2, 2), (1, 1)])
    session = Session(Setup(masters, replicas, node_timeout_ms=1000, seed=seed))
    for _ in range(steps):
        for template in draw(rng, ACTIONS) + draw(rng, QUESTIONS):
            typed.append(fill(rng, session, template))
            with contextlib.suppress(LabError):
                session.begin(typed[-1])
                if session.running and not session.in_past:
                    session.advance(PATIENCE_MS)
                    session.finish()
        for server in session.world.servers.values():
            if server.node:
                check_bookkeeping(server.process.program)
    examples = {(event.kind, event.reason): event for event in session.world.journal.events}
    for event in examples.values():
        typed.append(f":why #{event.id}")
        assert session.run(typed[-1]).output
    return session
