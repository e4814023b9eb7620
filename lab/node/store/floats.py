"""Numbers with a fraction, read and added as Redis does on x86-64.

A score is a double. INCRBYFLOAT and timeouts use C's long double, which has 64 significant bits,
and print 17 decimals. That is why 0.1 plus 0.2 is 0.3 in a string, but not in a sorted set.
"""

import math
import re
from decimal import Decimal
from fractions import Fraction

from lab.node.errors import CommandError

NOT_A_FLOAT = "ERR value is not a valid float"

_NUMBER = re.compile(
    rb"""[+-]? (?: inf (?:inity)?
      | 0x (?P<hex> [0-9a-f]++ \.? [0-9a-f]*+ | \. [0-9a-f]++ ) (?: p (?P<twos> [+-]? \d++ ) )?
      | (?P<decimal> \d++ \.? \d*+ | \. \d++ ) (?: e (?P<tens> [+-]? \d++ ) )? )""",
    re.VERBOSE | re.IGNORECASE,
)
_LONG_DOUBLE_BITS = 64
_LONG_DOUBLE_LIMIT = 2**16384
_SMALLEST_STEP_EXPONENT = -16445
_LONGEST_WORD = 5119
_HOPELESS_EXPONENT = 40_000  # out of range whatever the digits, so not worth computing
_DECIMALS = 17


def nearest_double(word: bytes) -> float | None:
    """The number that a word spells, rounded to infinity or zero if it is out of range."""
    match = _NUMBER.fullmatch(word)
    if not match:
        return None
    try:
        return float.fromhex(word.decode()) if match["hex"] else float(word)
    except OverflowError:
        return -math.inf if word.startswith(b"-") else math.inf


def double(word: bytes, error: str = NOT_A_FLOAT) -> float:
    """A score. One too large or too small to hold is refused."""
    number = nearest_double(word)
    if number is None or (number in (0, math.inf, -math.inf) and _has_nonzero_digits(word)):
        raise CommandError(error)
    return number


def _has_nonzero_digits(word: bytes) -> bool:
    match = _NUMBER.fullmatch(word)
    return bool(match and (match["hex"] or match["decimal"] or b"").strip(b"0."))


def long_double(word: bytes, error: str = NOT_A_FLOAT) -> Fraction | float:
    """The exact value of the nearest long double. Only an infinity comes back as a float."""
    match = _NUMBER.fullmatch(word) if len(word) <= _LONGEST_WORD else None
    if not match:
        raise CommandError(error)
    if not match["hex"] and not match["decimal"]:
        return float(word)
    if not _has_nonzero_digits(word):
        return Fraction(0)
    exponent = Decimal((match["twos"] or match["tens"] or b"0").decode())
    if abs(exponent) > _HOPELESS_EXPONENT:
        raise CommandError(error)
    if match["hex"]:
        whole, _, part = match["hex"].partition(b".")
        size = int(whole + part, 16) * Fraction(2) ** (int(exponent) - 4 * len(part))
    else:
        size = Fraction(Decimal(word.decode().lstrip("+-")))
    size = rounded(size)
    if not 0 < size < _LONG_DOUBLE_LIMIT:
        raise CommandError(error)
    return -size if word.startswith(b"-") else size


def rounded(exact: Fraction) -> Fraction:
    """The nearest long double."""
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    if abs(exact) >= Fraction(2) ** exponent:
        exponent += 1
    step = Fraction(2) ** max(exponent - _LONG_DOUBLE_BITS, _SMALLEST_STEP_EXPONENT)
    return round(exact / step) * step


def long_double_sum(number: Fraction | float, increment: Fraction | float) -> bytes:
    """The sum, as INCRBYFLOAT writes it."""
    if (
        isinstance(number, float)
        or isinstance(increment, float)
        or abs(total := rounded(number + increment)) >= _LONG_DOUBLE_LIMIT
    ):
        raise CommandError("ERR increment would produce NaN or Infinity")
    # Decimal, because `str` refuses an integer of several thousand digits.
    sign, digits, _ = Decimal(round(total * 10**_DECIMALS)).as_tuple()
    return f"{Decimal((sign, digits, -_DECIMALS)):f}".rstrip("0").rstrip(".").encode()
