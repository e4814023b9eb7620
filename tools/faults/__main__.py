"""Applies each fault in turn, and shows the test that catches it. Exits 1 unless all are caught."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.faults.catalogue import LIST, Fault, StaleFault, read_faults
from tools.faults.trial import run_tests

CAUGHT = "caught"


def judge(fault: Fault) -> tuple[str, str]:
    """The verdict in one word, and what lies behind it."""
    try:
        fault.faulty_source()
    except StaleFault as error:
        return "STALE", str(error)
    failed, errors = run_tests([fault.test], fault)
    if failed:
        return CAUGHT, failed[0]
    if errors:
        return "BROKEN", errors[0]
    return "SURVIVED", f"{fault.test} passes"


def choose_faults() -> list[Fault]:
    parser = argparse.ArgumentParser(prog="python -m tools.faults", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a fault's name, or part of it")
    parser.add_argument("--file", type=Path, default=LIST, help="another list of faults")
    arguments = parser.parse_args()
    try:
        faults = read_faults(arguments.file)
    except (OSError, ValueError, TypeError) as error:
        parser.error(f"{arguments.file}: {error}")
    parts = arguments.names or [""]
    for part in parts:
        if not any(part in name for name in faults):
            parser.error(f"no fault has {part!r} in its name")
    return [fault for name, fault in faults.items() if any(part in name for part in parts)]


def main() -> int:
    faults = choose_faults()
    failed, errors = run_tests(sorted({fault.test for fault in faults}))
    if failed or errors:
        print("The tests must pass with no fault, and do not:", *failed, *errors, sep="\n  ")
        return 1

    caught = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for fault, (verdict, detail) in zip(faults, pool.map(judge, faults), strict=True):
            caught += verdict == CAUGHT
            print(f"{verdict:<9}{fault.name}\n{'':<11}{detail}", flush=True)
    print(f"\n{caught} of {len(faults)} faults caught.")
    return int(caught < len(faults))


if __name__ == "__main__":
    sys.exit(main())
