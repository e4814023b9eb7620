"""The CPU time that each inspection view takes to lay out, as a median of several runs."""

import statistics
import time

from lab.console.history.session import Session
from lab.topology.setup import Setup

VIEWS = (":beliefs", ":timers", ":packets", ":sequence", ":keys", ":keys nothing*")
FAILURE = (":kill 7000", ":until promoted")
CASES = {
    "6 nodes": (Setup(), (":fill 100", ":run 60s", *FAILURE)),
    "30 nodes": (Setup(masters=15), FAILURE),
    "100 nodes": (Setup(masters=50), FAILURE),
    "100,000 keys": (Setup(), (":fill 100000",)),
}
RUNS = 9


def median_ms(session: Session, line: str) -> float:
    times = []
    for _run in range(RUNS):
        started = time.process_time()
        session.run(line)
        times.append(time.process_time() - started)
    return statistics.median(times) * 1000


def main() -> None:
    print(f"{'ms':<14}" + "".join(f"{line:>16}" for line in VIEWS))
    for name, (setup, lines) in CASES.items():
        session = Session(setup)
        for line in lines:
            session.run(line)
        print(f"{name:<14}" + "".join(f"{median_ms(session, line):>16.1f}" for line in VIEWS))


if __name__ == "__main__":
    main()
