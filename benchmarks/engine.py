"""Writes, rewinds and memory, in the engine itself. `idle` and `reshard` time `lab run`.

python -m benchmarks.engine [--large]
"""

import gc
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from random import Random

from lab import Cluster
from lab.cli import COLLECT_AFTER_OBJECTS
from lab.console.history.session import Session
from lab.topology.setup import Setup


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


def alone(function, *arguments):
    """In a process of its own, so that peak memory is its own."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def main():
    for count in (20_000, 200_000):
        print(f"{count} replicated writes: {alone(writes, count):.0f} per CPU s")
    for hours in (1, 10):
        print(f"slowest rewind in a {hours} h session: {alone(rewind_ms, hours):.0f} ms")
    if "--large" in sys.argv:
        print(f"a day at 6 nodes, MB after each 8 h: {alone(day)}")
        speed, memory_mb = alone(idle, 1000, 15000, 3)
        print(f"1000 idle nodes: {speed:.2f} simulated s per CPU s, {memory_mb:.0f} MB")


if __name__ == "__main__":
    main()
