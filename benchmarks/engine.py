"""How fast the engine runs, and how much it holds.

    python -m benchmarks.engine [--large]

With redis-server on PATH, an idle real cluster of each size is measured in the same run.
"""

import gc
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random

from lab import Cluster
from lab.cli import COLLECT_AFTER_OBJECTS
from lab.console.history.session import Session
from lab.topology.setup import Setup

REAL_WINDOW_S = 20


def cpu_s(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def idle(nodes, timeout_ms, seconds):
    """Simulated seconds per CPU second, once the gossip is steady, and the peak memory."""
    cluster = Cluster(masters=nodes // 2, node_timeout_ms=timeout_ms)
    cluster.run(timeout_ms // 2)
    return seconds / cpu_s(lambda: cluster.run(seconds * 1000)), peak_mb()


def real_idle(nodes, timeout_ms):
    """Seconds of cluster time per CPU second, over all the servers."""
    from tests.real_redis import RealRedis

    with tempfile.TemporaryDirectory() as folder, RealRedis(Path(folder)) as real:
        ports = real.cluster(nodes // 2, 1, timeout_ms)

        def used_s():
            rows = [row for port in ports for row in real.call(port, "INFO", "cpu").split()]
            wanted = (b"used_cpu_sys:", b"used_cpu_user:")
            return sum(float(row.split(b":")[1]) for row in rows if row.startswith(wanted))

        time.sleep(timeout_ms / 2000)
        before, began = used_s(), time.monotonic()
        time.sleep(REAL_WINDOW_S)
        return (time.monotonic() - began) / (used_s() - before)


def writes(count):
    cluster = Cluster()
    return count / cpu_s(lambda: [cluster.command("SET", f"{{b}}{n}", "v") for n in range(count)])


def rewind_ms(hours):
    """The slowest of twenty rewinds in a session with a failover in it."""
    gc.set_threshold(COLLECT_AFTER_OBJECTS)  # rewinding happens only under the `lab` command
    session, rng = Session(Setup()), Random(1)
    for line in ("SET foo bar", ":kill 7000", ":run 30s", ":start 7000", f":run {hours}h"):
        session.run(line)
    moments = [rng.randrange(session.end_ms) for _ in range(20)]
    return 1000 * max(cpu_s(lambda at=at: session.seek(at)) for at in moments)


def day():
    """Peak memory after each eight hours."""
    session = Session(Setup())
    return [round(peak_mb()) for _ in range(3) if session.run(":run 8h")]


def start_up_ms():
    def once():
        began = time.monotonic()
        command = [sys.executable, "-m", "lab", "run", "-", "--json"]
        reply = subprocess.run(command, input=b"PING", capture_output=True, check=True).stdout
        assert json.loads(reply)["output"] == "PONG"
        return time.monotonic() - began

    return 1000 * sorted(once() for _ in range(9))[4]


def alone(function, *arguments):
    """In a process of its own, so that peak memory is its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def main():
    for nodes, timeout_ms, seconds in [(6, 5000, 3000), (30, 5000, 200), (100, 15000, 60)]:
        speed, _ = alone(idle, nodes, timeout_ms, seconds)
        print(
            f"{nodes} idle nodes, timeout {timeout_ms}: {speed:.0f} simulated s per CPU s", end=""
        )
        if shutil.which("redis-server"):
            print(f", {speed / real_idle(nodes, timeout_ms):.1f} times less CPU than Redis", end="")
        print(flush=True)
    for count in (20_000, 200_000):
        print(f"{count} replicated writes: {alone(writes, count):.0f} per CPU s")
    for hours in (1, 10):
        print(f"slowest rewind in a {hours} h session: {alone(rewind_ms, hours):.0f} ms")
    print(f"lab run on one line: {start_up_ms():.0f} ms")
    if "--large" in sys.argv:
        print(f"a day at 6 nodes, MB after each 8 h: {alone(day)}")
        speed, memory_mb = alone(idle, 1000, 15000, 3)
        print(f"1000 idle nodes: {speed:.2f} simulated s per CPU s, {memory_mb:.0f} MB")


if __name__ == "__main__":
    main()
