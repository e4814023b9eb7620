"""An idle cluster through `lab run`, against the bare engine, the first release and real Redis.

    python -m benchmarks.idle [--rounds N]

Each figure is a ratio of CPU time, start-up included. The contestants take turns, and the median
of the rounds is given, since a shared machine changes speed from one minute to the next. The real
half needs redis-server on PATH.
"""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.lab_command import FIRST_RELEASE, ROOT, cpu_s, lab_run, unpack
from tests.real_redis import RealRedis

CASES = [(6, 5000, 3 * 3600), (30, 5000, 600), (100, 15000, 120)]  # nodes, timeout in ms, seconds
REAL_WINDOW_S = 8
BARE = "from lab import Cluster; Cluster(masters={}, node_timeout_ms={}).run({} * 1000)"


def real_cpu_per_s(folder, nodes, timeout_ms):
    """Over all the servers, once their gossip is steady."""
    with RealRedis(Path(tempfile.mkdtemp(dir=folder))) as real:
        ports = real.cluster(nodes // 2, 1, timeout_ms)

        def used_s():
            rows = [row for port in ports for row in real.call(port, "INFO", "cpu").split()]
            wanted = (b"used_cpu_sys:", b"used_cpu_user:")
            return sum(float(row.split(b":")[1]) for row in rows if row.startswith(wanted))

        time.sleep(timeout_ms / 2000)
        before, began = used_s(), time.monotonic()
        time.sleep(REAL_WINDOW_S)
        return (used_s() - before) / (time.monotonic() - began)


def compare(folder, released, nodes, timeout_ms, seconds, rounds):
    script = folder / "idle.txt"
    script.write_text(f":run {seconds}s\n")
    command = lab_run(script, "--masters", nodes // 2, "--node-timeout", timeout_ms)
    bare = [sys.executable, "-c", BARE.format(nodes // 2, timeout_ms, seconds)]
    contestants = [(command, ROOT), (bare, ROOT), (command, released)]
    times = [[cpu_s(*contestant, folder) for contestant in contestants] for _ in range(rounds)]
    own_s = median(own for own, _, _ in times)
    figures = [
        f"{seconds / own_s:,.0f} simulated s per CPU s",
        f"{median(own / engine for own, engine, _ in times):.2f} times the bare engine's CPU",
        f"{median(old / own for own, _, old in times):.2f} times as fast as {FIRST_RELEASE}",
    ]
    if shutil.which("redis-server"):
        real_s = real_cpu_per_s(folder, nodes, timeout_ms) * seconds
        figures.append(f"{real_s / own_s:.1f} times less CPU than Redis")
    print(f"{nodes} nodes, timeout {timeout_ms}: " + "; ".join(figures), flush=True)


def start_up(folder, released):
    script = folder / "ping.txt"
    script.write_text("PING\n")
    times = [[cpu_s(lab_run(script), root, folder) for root in (ROOT, released)] for _ in range(12)]
    times = times[1:]  # the first round compiles the bytecode
    own_ms, ratio = 1000 * median(own for own, _ in times), median(own / old for own, old in times)
    print(f"one line: {own_ms:.0f} ms, {ratio:.2f} times {FIRST_RELEASE}'s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--largest", type=int, default=100, help="Leave out larger clusters.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        released = unpack(FIRST_RELEASE, folder / "released")
        start_up(folder, released)
        for case in CASES:
            if case[0] <= arguments.largest:
                compare(folder, released, *case, arguments.rounds)


if __name__ == "__main__":
    main()
