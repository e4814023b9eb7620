"""Replies as Lua values and back, by Redis's rules, and the allowance that pays for the work.

The rules lose things: a Lua number is cut to an integer, an array ends at its first nil, and a nil
reply becomes false. Tables are read raw, so converting one never runs the script's code.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

from lupa.lua51 import lua_type

from lab.protocol.display import elements, one_line
from lab.protocol.doubles import format_double
from lab.protocol.replies import (
    Error,
    Members,
    NoArray,
    Reply,
    Status,
    Verbatim,
    as_bytes,
    as_text,
)

MAX_DEPTH = 100
SMALLEST_INTEGER = -(2**63)

# What a script may have Python do for it, in units of roughly a microsecond.
ALLOWANCE = 1_000_000
VALUE_COST = 1
TABLE_COST = 8
BYTES_PER_UNIT = 64
MAX_ITEMS_READ = 20_000_000  # by commands that read much to say little


class Stopped(Exception):
    """The script is over one of the lab's limits. It cannot catch this."""


class Allowance:
    def __init__(self) -> None:
        self.left = ALLOWANCE
        self.items_left = MAX_ITEMS_READ

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0 or self.items_left < 0:
            raise Stopped("it ran too many commands or handled too much data")

    def spend_on_reading(self, items: int) -> None:
        self.items_left -= items
        self.spend(0)

    def spend_on(self, value: object) -> None:
        self.spend(VALUE_COST + (len(value) // BYTES_PER_UNIT if isinstance(value, bytes) else 0))


class Converter:
    def __init__(self, runtime: Any) -> None:
        self.runtime = runtime
        self.allowance = Allowance()
        self.protocol = 2  # as set by redis.setresp

    def table(self, content: Any) -> Any:
        self.allowance.spend(TABLE_COST)
        return self.runtime.table_from(content)

    def entries(self, table: Any, depth: int) -> list[tuple[Any, Any]]:
        if depth > MAX_DEPTH:
            raise Stopped(f"its tables are nested more than {MAX_DEPTH} deep")
        self.allowance.spend(TABLE_COST)
        entries = []
        for key, value in table.items():
            self.allowance.spend_on(key)
            self.allowance.spend_on(value)
            entries.append((key, value))
        return entries

    def to_lua(self, reply: Reply) -> Any:
        self.allowance.spend_on(reply)
        typed = self.protocol == 3
        match reply:
            case None | NoArray():
                return None if typed else False
            case Error():
                return self.table({b"err": as_bytes(one_line(reply))})
            case Status():
                return self.table({b"ok": as_bytes(reply)})
            case Verbatim() if typed:
                report = self.table({b"string": bytes(reply), b"format": b"txt"})
                return self.table({b"verbatim_string": report})
            case bytes():
                return bytes(reply)
            case int():
                return float(reply)
            case float():
                return self.table({b"double": reply}) if typed else format_double(reply)
        items = [self.to_lua(item) for item in elements(reply, self.protocol)]
        if typed and isinstance(reply, Mapping):
            return self.table({b"map": self.table(dict(zip(items[::2], items[1::2], strict=True)))})
        if typed and isinstance(reply, Members):
            return self.table({b"set": self.table(dict.fromkeys(items, True))})
        return self.table(items)

    def to_reply(self, value: Any, depth: int = 0) -> Reply:
        match value:
            case bool():
                return int(value) if value or self.protocol == 3 else None
            case int() | float():
                fits = math.isfinite(value) and SMALLEST_INTEGER <= value < -SMALLEST_INTEGER
                return int(value) if fits else SMALLEST_INTEGER
            case bytes():
                return value
        return self._table_to_reply(value, depth + 1) if lua_type(value) == "table" else None

    def _table_to_reply(self, table: Any, depth: int) -> Reply:
        fields = self._fields(table, depth)
        match fields:
            case {b"err": bytes(text)}:
                return Error(line_of(text))
            case {b"ok": bytes(text)}:
                return Status(line_of(text))
            case {b"double": number} if is_number(number):
                return float(number)
            case {b"big_number": bytes(digits)}:
                return digits
            case {b"verbatim_string": report} if lua_type(report) == "table":
                match self._fields(report, depth):
                    case {b"format": bytes(), b"string": bytes(text)}:
                        return Verbatim(text)
            case {b"map": pairs} if lua_type(pairs) == "table":
                return {
                    self.to_reply(key, depth): self.to_reply(value, depth)
                    for key, value in self._fields(pairs, depth).items()
                }
            case {b"set": members} if lua_type(members) == "table":
                return Members(self.to_reply(key, depth) for key in self._fields(members, depth))
        return [self.to_reply(fields[n], depth) for n in takewhile(fields.__contains__, count(1))]

    def _fields(self, table: Any, depth: int) -> dict[Any, Any]:
        entries = self.entries(table, depth)
        return {key: value for key, value in entries if isinstance(key, bytes) or is_number(key)}


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def line_of(text: bytes) -> str:
    """As C would read it, up to the first zero byte, and on one line."""
    return as_text(text.partition(b"\0")[0]).replace("\r", " ").replace("\n", " ")
