"""Memory under a workload that runs all day, with a master killed and restarted every hour.

python benchmarks/ledger.py [HOURS]
"""

import resource
import sys

from lab.clients.workload import Plan
from lab.sim.start.formation import form
from lab.topology.setup import Setup

HALF_HOUR_MS = 1_800_000


def main(hours: int) -> None:
    world = form(Setup())
    world.traffic.start(Plan(rate=10))
    servers, ledger = list(world.servers.values()), world.ledger
    for hour in range(1, hours + 1):
        master = next(s for s in servers if s.node and s.node.view.myself.slots)
        world.kill(master)
        world.clock.run(world.clock.now_ms + HALF_HOUR_MS)
        world.start(master)
        world.clock.run(world.clock.now_ms + HALF_HOUR_MS)
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"hour {hour}: {ledger.acknowledged} writes, {ledger.lost} lost, {peak_mb:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 24)
