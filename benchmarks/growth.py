"""CPU time at a size N and at 10 N: `python benchmarks/growth.py [PART OF A NAME]`.

A ratio near 10 is linear, and one near 100 is quadratic. Commands are repeated N times on one value
that grows to N items. Lines reach the limit of 1,000,000 characters.
"""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from lab import Cluster
from lab.console.history.session import Session
from lab.errors import LabError
from lab.topology.setup import Setup

COMMANDS_N, LINE_N = 1000, 99_000

# Each is run for every number below N, which stands in for #.
COMMANDS = {
    "APPEND": ["APPEND b " + "x" * 100],
    "SETRANGE, GETRANGE, STRLEN": ["SETRANGE b #00 x", "GETRANGE b -9 -1", "STRLEN b"],
    "SETBIT, BITCOUNT": ["SETBIT b #000 1", "BITCOUNT b -9 -1"],
    "RPUSH, LRANGE, LPOS, LREM": ["RPUSH b x x", "LRANGE b -2 -1", "LPOS b x", "LREM b 1 x"],
    "SADD, SRANDMEMBER, SPOP": ["SADD b # -#", "SRANDMEMBER b 2", "SPOP b"],
    "HSET, HRANDFIELD": ["HSET b # x", "HRANDFIELD b"],
    "ZADD, ZRANDMEMBER, ZPOPMIN": ["ZADD b -# a# # b#", "ZRANDMEMBER b", "ZPOPMIN b"],
    "SET, RANDOMKEY": ["SET {b}# 1", "RANDOMKEY"],
    "SADD, SSCAN": ["SADD b m#", "SSCAN b 0"],
    "SADD, SINTERCARD": ["SADD b #", "SINTERCARD 2 b b LIMIT 1"],
}
LINES: dict[str, Callable[[int], list[str]]] = {
    "unclosed quote": lambda n: ['SET b "' + r"\"k" * (n // 3)],
    "unclosed quote in a shell line": lambda n: ["redis-cli SET b '" + r"\'k" * (n // 3)],
    "many words": lambda n: ["RPUSH b" + " 'a'" * (n // 4)],
    "repeated option": lambda n: ["ZRANGE b 0 1" + " WITHSCORES" * (n // 11)],
    "glob with many stars": lambda n: ["SET {b}" + "a" * n + " 1", "KEYS " + "*a" * (n // 2)],
    "glob with a long piece": lambda n: ["SET {b}" + "a" * n + " 1", f"KEYS *{'a' * (n // 2)}b*"],
    "grep": lambda n: ["SET b " + "a" * n, "redis-cli GET b | grep 'a.*a.*b'"],
    "Lua pattern": lambda n: [f"EVAL \"return ('a'):rep({n}):find('.-.-.-.-.-x')\" 0"],
}


def run_commands(commands: list[str], count: int) -> None:
    cluster = Cluster()
    for number in range(1, count + 1):
        for command in commands:
            cluster.command(*command.replace("#", str(number)).split(), node=7000)


def run_lines(lines_of: Callable[[int], list[str]], size: int) -> None:
    session = Session(Setup())
    for line in lines_of(size):
        with suppress(LabError):  # refusing a line must be quick too
            session.run(line)


def cpu_s(run: Callable[[int], None], size: int) -> float:
    start_s = time.process_time()
    run(size)
    return time.process_time() - start_s


def main() -> None:
    cases = [(name, partial(run_commands, case), COMMANDS_N) for name, case in COMMANDS.items()]
    cases += [(name, partial(run_lines, case), LINE_N) for name, case in LINES.items()]
    print(f"{'':32}{'N':>8}{'at N':>10}{'at 10 N':>10}{'ratio':>7}")
    for name, run, size in cases:
        if " ".join(sys.argv[1:]) in name:
            small_s, large_s = cpu_s(run, size), cpu_s(run, 10 * size)
            print(f"{name:32}{size:8}{small_s:8.2f} s{large_s:8.2f} s{large_s / small_s:7.1f}")


if __name__ == "__main__":
    main()
