"""The cluster of an exercise: the Python API, with every action run as a console line.

So whatever a test or a student's code has done is a session, which opens on screen and replays
exactly. The budgets of lines and of time stop a runaway loop at the same point on every machine.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import ModuleType
from typing import NoReturn

import pytest

from lab.clients.connections import NoReply
from lab.console.history.position import Position
from lab.console.history.recording import Recording
from lab.console.history.session import Result, Running, Session
from lab.console.history.verb_table import VERBS
from lab.console.lines import tidy
from lab.console.verbs.verb import Scope
from lab.course.exercises import checks
from lab.course.exercises.network import Network
from lab.course.exercises.rules import rules_of
from lab.errors import LabError
from lab.i18n import _
from lab.protocol.display import quote
from lab.protocol.events import Event, Kind
from lab.protocol.quoting import join_words
from lab.protocol.replies import Argv, Error, Reply, as_bytes
from lab.sim.cluster import Cluster, Connection, NodeName, Traffic, Word
from lab.sim.status import NodeStatus
from lab.topology.setup import Setup

MAX_LINES = 10_000
MAX_TIME_MS = 900_000

OnReply = Callable[[Argv, Reply], object]


class RecordedConnection(Connection):
    def __init__(self, cluster: RecordedCluster, tab: int, on_reply: OnReply | None) -> None:
        self._cluster, self._tab, self._on_reply = cluster, tab, on_reply

    def command(self, *words: Word, timeout_ms: int = 60_000) -> Reply:
        if not words:
            raise LabError(_("A command needs at least its name."))
        argv = [word if isinstance(word, bytes) else as_bytes(str(word)) for word in words]
        # Quoted, a name such as :kill is sent to the node rather than obeyed by the console.
        name = argv[0].decode() if argv[0].isalpha() else quote(argv[0])
        self._cluster._switch_to(self._tab)
        exchange = self._cluster._line(f"{name} {join_words(argv[1:])}", timeout_ms).exchange
        assert exchange
        if exchange.done:
            reply = exchange.reply
        else:
            reply = NoReply(f"Error: Timed out waiting for {exchange.waiting_on}")
        if self._on_reply:
            self._on_reply(argv, reply)
        return reply


class RecordedCluster(Cluster):
    """A `lab.Cluster` that can run console lines, and has assertions that explain themselves."""

    def __init__(self, setup: Setup, rules: ModuleType | None = None) -> None:
        self._rule_fault: tuple[str, int] | None = None
        self._failed_at_ms: int | None = None
        self._script_error = ""
        self._tab = self._tabs = 1
        self._connections = {}
        self._session = Session(setup, rules_of(rules, self._note_fault) if rules else None)
        self._session.may_write_files = False
        self._world = self._session.world  # it never travels, so this stays the same world

    def console(self, *lines: str) -> str:
        """Run console lines, and give what the last one printed."""
        self._switch_to(1)
        return [self._line(line) for line in lines][-1].output

    def run_script(self, text: str) -> None:
        """Run a student's console script. A line that cannot be understood fails the test."""
        self._switch_to(1)
        for number, line in enumerate(text.split("\n"), 1):
            where = _("Line {number} of your script").format(number=number)
            try:
                result = self._line(line)
            except LabError as error:
                self.fail(f"{where}: {error}")
            exchange = result.exchange
            refused = exchange and exchange.done and isinstance(exchange.reply, Error)
            if refused and not self._script_error:
                self._script_error = f"{where}: {result.input[:80]}\n{result.output}"

    def owner(self, slot: int) -> NodeStatus:
        """The running master that claims a slot, under the highest epoch if several do."""
        if not (name := checks.owner_of(self._world, slot)):
            self.fail(_("No running master serves slot {slot}.").format(slot=slot))
        return self.node(name)

    def network(self) -> Network:
        """To hand to a student's client. It keeps a list of what the client sends."""
        return Network(self)

    def fail(self, message: str, *, at_ms: int | None = None) -> NoReturn:
        """Fail the test. Its session opens at `at_ms`, or else at the present."""
        self._failed_at_ms = at_ms
        pytest.fail(message)

    def assert_healthy(self) -> None:
        """Every slot has a running master, none is open, and the running nodes agree."""
        if problem := checks.ill_health(self._world):
            self.fail(problem)

    def assert_holds(self, values: Mapping[str, str]) -> None:
        """Each key has this string value, on the master to which a client would be sent."""
        if problem := checks.missing_data(self._world, values):
            self.fail(problem)

    def assert_no_lost_writes(self) -> None:
        """No write that the workload was told had succeeded is gone."""
        if found := checks.lost_writes(self._world):
            self.fail(found.message, at_ms=found.at_ms)

    def assert_one_winner_per_epoch(self) -> None:
        if found := checks.two_winners(self._world):
            self.fail(found.message, at_ms=found.at_ms)

    # The actions of `Cluster`, as lines.

    def connect(self, node: NodeName, *, follow: bool = False) -> Connection:
        return self._open(self.node(node).address, follow, None)

    def run(self, duration_ms: int) -> None:
        self._line(f":run {max(duration_ms, 0):.0f}ms")

    def run_until(self, kind: str, *, within_ms: int = 600_000) -> Event | None:
        if kind not in tuple(Kind):
            raise LabError(_("There is no event called {kind!r}.").format(kind=kind))
        watch, end_ms = self._world.journal.watch(Kind(kind)), self.now_ms + within_ms
        while not watch.has_seen() and self.now_ms < end_ms:
            self._line(f":until {kind}", end_ms - self.now_ms)
        return watch.event

    def kill(self, node: NodeName) -> None:
        self._line(f":kill {node}")

    def start(self, node: NodeName, *, at: NodeName | None = None) -> None:
        self._line(f":start {node} as {at}" if at else f":start {node}")

    def freeze(self, node: NodeName) -> None:
        self._line(f":freeze {node}")

    def thaw(self, node: NodeName) -> None:
        self._line(f":thaw {node}")

    def wipe(self, node: NodeName, *, identity: bool = False) -> None:
        self._line(f":wipe {node} all" if identity else f":wipe {node}")

    def partition(self, *nodes: NodeName) -> None:
        self._line(f":partition {','.join(map(str, nodes))}")

    def heal(self) -> None:
        self._line(":heal")

    def _impair(
        self, a: NodeName, b: NodeName, delay_ms: int | None, only: Traffic | None, one_way: bool
    ) -> None:
        fault = f":cut {a} {b}" if delay_ms is None else f":lag {a} {b} {delay_ms}ms"
        self._line(" ".join(filter(None, [fault, "oneway" * one_way, only])))

    # The session underneath.

    def _open(self, address: str, follow: bool, on_reply: OnReply | None) -> Connection:
        self._tabs += 1
        self._switch_to(self._tabs)
        if not follow:
            self._line(":client plain")
        self._line(f":connect {address}")
        return RecordedConnection(self, self._tabs, on_reply)

    def _switch_to(self, tab: int) -> None:
        if tab != self._tab:
            self._line(f":tab {tab}")
            self._tab = tab

    def _line(self, line: str, timeout_ms: int = MAX_TIME_MS) -> Result:
        session = self._session
        if tidy(line).startswith(":") and VERBS.read(tidy(line))[0].scope is Scope.TRAVELS:
            raise LabError(_("An exercise cannot travel in time."))
        if len(session.entries) >= MAX_LINES:
            self.fail(_("Stopped after thousands of commands. Does a loop never end?"))
        result = session.begin(line)
        if isinstance(result, Running):
            session.advance(max(min(int(timeout_ms), MAX_TIME_MS - self.now_ms), 0))
            result = session.finish()
        if self._rule_fault:
            self.fail(self._rule_fault[0], at_ms=self._rule_fault[1])
        if self.now_ms >= MAX_TIME_MS:
            self.fail(_("Stopped after 15 minutes of the cluster's time. Does a wait never end?"))
        return result or Result(line, "", self.now_ms)

    def _note_fault(self, message: str) -> None:
        # A rule can also be asked while the cluster forms, before there is a world to look at.
        at_ms = self.now_ms if hasattr(self, "_world") else 0
        self._rule_fault = self._rule_fault or (message, at_ms)

    def _recording(self) -> Recording:
        """The session, set to open at the failing moment."""
        recording, at_ms = self._session.recording(), self._failed_at_ms
        if at_ms is None or at_ms >= self.now_ms:
            return recording
        applied = bisect_right(recording.entries, at_ms, key=lambda entry: entry.end_ms)
        return replace(recording, position=Position(applied, at_ms))
