"""Marking the instructions of a compiled script whose work depends on their operands.

Joining or comparing two strings is one instruction, however long they are. Lua tells a hook the
line that is about to run, but not the instruction. So each such instruction is given a line number
of its own, from FIRST_MARK up, which leads the meter to its operands and back to its true line.
Only line numbers change. The input is what this machine's Lua 5.1 has just dumped.
"""

from __future__ import annotations

import struct
from enum import IntEnum
from typing import NamedTuple

FIRST_MARK = 2**30

_HEADER_BYTES = 12
_FUNCTION_HEADER_BYTES = 12  # its first and last lines, and four counts
_NIL_TAG, _STRING_TAG = 0, 4
_CONSTANT_BYTES = {0: 0, 1: 1, 3: 8}  # nil, a boolean, a number
_FIRST_CONSTANT = 256  # an operand below this is a register

_SETTABLE, _UNM, _CONCAT, _FORPREP, _SETLIST = 9, 18, 21, 32, 34
_ARITHMETIC, _LT_AND_LE, _CALLS_AND_RETURN = range(12, 18), (24, 25), (28, 29, 30)


class Work(IntEnum):
    """The order is that of `INSTRUCTION_COSTS` in meter.lua."""

    JOIN = 1  # the registers from `first` to `second`
    COMPARE = 2
    CONVERT = 3  # strings to numbers
    STORE = 4  # `second`, which may be nil, into the table `first`
    SPREAD = 5  # any number of values, as in f(...)


class Mark(NamedTuple):
    """An operand is a register, from 1 up, or else minus the length of a constant string."""

    line: int
    work: Work
    first: int
    second: int


def marked(dumped: bytes) -> tuple[bytes, list[Mark]]:
    chunk = _Chunk(dumped)
    chunk.mark_function()
    return bytes(chunk.data), chunk.marks


class _Chunk:
    def __init__(self, dumped: bytes) -> None:
        self.data = bytearray(dumped)
        self.marks: list[Mark] = []
        self._position = _HEADER_BYTES

    def mark_function(self) -> None:
        self._skip_string()  # the source's name
        self._position += _FUNCTION_HEADER_BYTES
        code = [self._read("I") for _ in range(self._read("i"))]
        lengths = [self._skip_constant() for _ in range(self._read("i"))]
        for _ in range(self._read("i")):
            self.mark_function()
        self._read("i")  # as many lines follow as there are instructions
        is_data = False
        for instruction in code:
            line_at, line = self._position, self._read("i")
            if not is_data and (found := _work_of(instruction, lengths)):
                struct.pack_into("i", self.data, line_at, FIRST_MARK + len(self.marks))
                self.marks.append(Mark(line, *found))
            opcode, _, _, c = _fields(instruction)
            is_data = not is_data and opcode == _SETLIST and c == 0  # its C is the next word
        for _ in range(self._read("i")):  # locals, each with the stretch in which it lives
            self._skip_string()
            self._position += struct.calcsize("ii")
        for _ in range(self._read("i")):  # upvalues
            self._skip_string()

    def _read(self, kind: str) -> int:
        (number,) = struct.unpack_from(kind, self.data, self._position)
        self._position += struct.calcsize(kind)
        return int(number)

    def _skip_string(self) -> int:
        length = self._read("N")
        self._position += length
        return length

    def _skip_constant(self) -> int | None:
        """Its length if it is a string, None if it is nil, or else 0."""
        if (tag := self._read("B")) == _STRING_TAG:
            return self._skip_string()
        self._position += _CONSTANT_BYTES[tag]
        return None if tag == _NIL_TAG else 0


def _fields(instruction: int) -> tuple[int, int, int, int]:
    """The opcode, and the operands A, B and C."""
    return instruction & 0x3F, instruction >> 6 & 0xFF, instruction >> 23, instruction >> 14 & 0x1FF


def _work_of(instruction: int, lengths: list[int | None]) -> tuple[Work, int, int] | None:
    def operand(field: int) -> int:
        return field + 1 if field < _FIRST_CONSTANT else -(lengths[field - _FIRST_CONSTANT] or 0)

    opcode, a, b, c = _fields(instruction)
    if opcode == _CONCAT:
        return Work.JOIN, operand(b), operand(c)
    if opcode in _LT_AND_LE:
        return Work.COMPARE, operand(b), operand(c)
    if opcode in _ARITHMETIC:
        return Work.CONVERT, operand(b), operand(c)
    if opcode == _UNM:
        return Work.CONVERT, operand(b), 0
    if opcode == _FORPREP:
        return Work.CONVERT, operand(a), operand(a + 1)
    if opcode == _SETTABLE and (c < _FIRST_CONSTANT or lengths[c - _FIRST_CONSTANT] is None):
        return Work.STORE, operand(a), operand(c)
    if b == 0 and (opcode in _CALLS_AND_RETURN or opcode == _SETLIST):
        return Work.SPREAD, 0, 0
    return None
