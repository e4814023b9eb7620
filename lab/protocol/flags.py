"""What one node says of another in ten bits: its role, and what is wrong with it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any

# The bits, as they are on the wire and in saved sessions.
MASTER = 1
REPLICA = 2
PFAIL = 4
FAIL = 8
MYSELF = 16
HANDSHAKE = 32
NOADDR = 64
TO_MEET = 128
MIGRATE_TO = 256
NOFAILOVER = 512
FAILING = PFAIL | FAIL

# As CLUSTER NODES writes them, in its order. It leaves out the other two.
FLAG_NAMES = {
    MYSELF: "myself",
    MASTER: "master",
    REPLICA: "slave",
    PFAIL: "fail?",
    FAIL: "fail",
    HANDSHAKE: "handshake",
    NOADDR: "noaddr",
    NOFAILOVER: "nofailover",
}

_BITS = {
    "master": MASTER,
    "replica": REPLICA,
    "pfail": PFAIL,
    "fail": FAIL,
    "myself": MYSELF,
    "handshake": HANDSHAKE,
    "noaddr": NOADDR,
    "to_meet": TO_MEET,
    "migrate_to": MIGRATE_TO,
    "nofailover": NOFAILOVER,
}


@dataclass(frozen=True, slots=True)
class Flags:
    """The bits by name. A million peers share a few dozen of these, so they never change."""

    master: bool = False
    replica: bool = False
    pfail: bool = False  # it has not answered me in time
    fail: bool = False  # a majority of the masters agree that it is gone
    myself: bool = False
    handshake: bool = False  # I have its address, and do not know its id yet
    noaddr: bool = False  # I have its id, and no longer know its address
    to_meet: bool = False  # my first word to it is to be MEET, not PING
    migrate_to: bool = False  # a master that is meant to have a replica
    nofailover: bool = False  # a replica that will not stand for election by itself
    other_bits: int = 0  # those that the lab has no use for, kept so that a packet re-encodes

    failing: bool = field(init=False, compare=False)
    unreachable: bool = field(init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "failing", self.pfail or self.fail)
        object.__setattr__(self, "unreachable", self.handshake or self.noaddr)

    def but(self, **changes: bool) -> Flags:
        """The same, but for these: `flags.but(pfail=False, fail=True)`."""
        return _changed(self, **changes)

    @property
    def failure(self) -> str:
        """FAIL, PFAIL or nothing."""
        return "FAIL" if self.fail else "PFAIL" if self.pfail else ""

    @property
    def bits(self) -> int:
        return self.other_bits + sum(bit for name, bit in _BITS.items() if getattr(self, name))

    def __str__(self) -> str:
        return flag_names(self.bits)


@lru_cache(maxsize=1024)
def flags_of(bits: int) -> Flags:
    named = {name: bool(bits & bit) for name, bit in _BITS.items()}
    return Flags(**named, other_bits=bits & ~sum(_BITS.values()))


def flag_names(bits: int) -> str:
    """As CLUSTER NODES writes them: `myself,master`."""
    return ",".join(name for bit, name in FLAG_NAMES.items() if bits & bit) or "noflags"


@cache
def _changed(flags: Flags, **changes: Any) -> Flags:
    return replace(flags, **changes)
