"""Exports a cluster to real Redis, kills what the doctor lost, and sees what happens."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from lab.export.files import plan_export, write_export
from lab.topology.shape import parse_topology
from tests.real_redis import RealRedis, free_ports

PATIENCE_S = 60
DOWN_TIMEOUTS = 2  # an election that can be won is won well within this of the cluster going down


@contextmanager
def exported(setup, folder, first_port):
    """Gives the real port of each simulated address."""
    export = plan_export(setup, first_port)
    write_export(export, folder)
    try:
        subprocess.run(["sh", folder / "cluster.sh", "start"], check=True, capture_output=True)
        yield {str(member.address): port for port, member in export.nodes.items()}
    finally:
        subprocess.run(["sh", folder / "cluster.sh", "stop"], check=True)


def real_outcomes(setup, rows, folder):
    """For each row, on a cluster of its own: the seconds down, or None if it stayed down."""
    size = len(setup.members)
    first = free_ports(size * len(rows))
    with ThreadPoolExecutor(4) as pool:
        jobs = [
            pool.submit(_lose, setup, row, folder / str(row.number), first + index * size)
            for index, row in enumerate(rows)
        ]
        return [job.result() for job in jobs]


def _lose(setup, row, folder, first_port):
    call = RealRedis(folder).call
    with exported(setup, folder, first_port) as ports:
        for word, rest in (line.split(maxsplit=1) for line in row.lines_before):
            if word == ":connect":
                port = ports[rest]
            elif word == ":run":
                time.sleep(int(rest.removesuffix("ms")) / 1000 + 2)
            else:
                assert call(port, word, *rest.split()) == b"OK"
        lost = [ports[address] for address in row.loss.nodes]
        survivors = [port for port in ports.values() if port not in lost]
        for port in lost:
            os.kill(int((folder / f"{port}/data/redis.pid").read_text()), signal.SIGKILL)
        # A recovery that is expected may be slow on a busy machine, so it is given every chance.
        down_s = (
            PATIENCE_S if row.outcome.recovers else DOWN_TIMEOUTS * setup.node_timeout_ms / 1000
        )
        return _watch(call, survivors, lost, down_s)


def _watch(call, survivors, lost, down_s):
    started = time.monotonic()
    deadline = started + PATIENCE_S
    while survivors and time.monotonic() < deadline:
        views = [parse_topology(call(port, "CLUSTER", "NODES").decode()) for port in survivors]
        is_up = all(b"state:ok" in call(port, "CLUSTER", "INFO") for port in survivors)
        if is_up and not any(n.slots and n.port in lost for view in views for n in view.nodes):
            return time.monotonic() - started
        if not is_up:
            deadline = min(deadline, time.monotonic() + down_s)
        time.sleep(0.1)
    return None
