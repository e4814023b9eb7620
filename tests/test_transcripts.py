"""Replies recorded from Redis 7.2.11.

In a transcript, `> ` starts a console line and `? ` a pattern that picks the lines to compare.
The rest is the reply, with a node's id written <port>. Verbs, and `--cluster` lines with no
pattern, are not compared. The lines of CLUSTER NODES are sorted, and their times are left out.
"""

import os
import re
from pathlib import Path

import pytest

from lab.console.history.session import Session
from lab.topology.setup import Setup

TRANSCRIPTS = sorted((Path(__file__).parent / "data" / "transcripts").glob("*.txt"))
PING_TIMES = re.compile(r" \d+ \d+ (?=\d+ (dis)?connected)")


def steps(path):
    for block in re.split(r"^> ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        line, *rest = [row for row in block.splitlines() if row and not row.startswith("## ")]
        pattern = rest.pop(0)[2:] if rest and rest[0].startswith("? ") else ""
        yield line, pattern, rest


def cases():
    """Moving thousands of slots is slow, so LAB_ALL_SEEDS=1 asks for that one's other seeds."""
    for path in TRANSCRIPTS:
        slow = path.stem == "full-scaling" and not os.environ.get("LAB_ALL_SEEDS")
        for seed in range(1, 2 if slow else 6):
            yield pytest.param(path, seed, id=f"{path.stem}-{seed}")


@pytest.mark.parametrize(("path", "seed"), list(cases()))
def test_replies_equal_real_redis(path, seed):
    session = Session(Setup(seed=seed))
    ports = {server.node_id: server.address.port for server in session.world.servers.values()}
    session.run(":client plain")
    for line, pattern, expected in steps(path):
        output = session.run(line).output
        if line.startswith(":") or ("--cluster" in line and not pattern):
            continue
        for node_id, port in ports.items():
            output = output.replace(node_id, f"<{port}>")
        output = PING_TIMES.sub(" <ping> <pong> ", output)
        rows = [row.rstrip() for row in output.splitlines() if row.strip()]
        if line.endswith("CLUSTER NODES"):
            rows.sort()
        assert [row for row in rows if re.search(pattern, row)] == expected, line
