"""Time `redis-cli --cluster reshard` of 4,096 slots with 100,000 keys, in the lab and for real.

python -m benchmarks.reshard        (the real half needs redis-server and redis-cli on PATH)
"""

import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import redis

from lab.console.history.session import Session
from lab.protocol.slots import key_slot
from lab.topology.setup import Setup
from tests.real_redis import RealRedis

KEYS = [f"key:{number}" for number in range(100_000)]
SLOTS = 4096
MOVED_KEYS = sum(key_slot(key) < SLOTS for key in KEYS)


def reshard_line(port, source_id, target_id):
    return (
        f"redis-cli --cluster reshard 127.0.0.1:{port} --cluster-from {source_id} "
        f"--cluster-to {target_id} --cluster-slots {SLOTS} --cluster-yes"
    )


def check_moved(output):
    dots = sum(
        line.split(": ")[1].count(".") for line in output.splitlines() if line[:6] == "Moving"
    )
    assert dots == MOVED_KEYS, f"moved {dots} keys of {MOVED_KEYS}"


def filled_session():
    session = Session(Setup())
    by_slot = {}
    for key in KEYS:
        by_slot.setdefault(key_slot(key), []).append(f"{key} value")
    for slot in sorted(by_slot):
        session.run("MSET " + " ".join(by_slot[slot]))
    return session


def time_lab():
    session = filled_session()
    started, cpu_started = time.perf_counter(), time.process_time()
    output = session.run(reshard_line(7000, "<7000>", "<7001>")).output
    times = time.perf_counter() - started, time.process_time() - cpu_started
    check_moved(output)
    return times


def time_real():
    with tempfile.TemporaryDirectory() as folder, RealRedis(Path(folder)) as real:
        ports = real.cluster()
        with redis.RedisCluster("127.0.0.1", ports[0]) as client:
            client.mset_nonatomic(dict.fromkeys(KEYS, "value"))
        ids = [real.call(port, "CLUSTER", "MYID").decode() for port in ports[:2]]
        started = time.perf_counter()
        output = subprocess.check_output(shlex.split(reshard_line(ports[0], *ids)), text=True)
        seconds = time.perf_counter() - started
    check_moved(output)
    return seconds


if __name__ == "__main__":
    lab_s, lab_cpu_s = time_lab()
    print(f"lab:  {lab_s:.1f} s ({lab_cpu_s:.1f} s of CPU), {MOVED_KEYS} keys moved")
    if shutil.which("redis-server"):
        real_s = time_real()
        print(f"real: {real_s:.1f} s, {real_s / lab_s:.1f} times as long")
