"""Names and values in SQL. Whatever text they hold, it stays a name or a value."""

import math
from collections.abc import Iterable
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from monoopt.errors import InputError, plain

CLEARLY_NEAREST = Fraction(49, 100)  # of the gap between two floats


def identifier(name: Any) -> str:
    return _quoted(str(name), '"')


def string(value: Any) -> str:
    return _quoted(str(value), "'")


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the NUL character in {text!r}.")
    return quote + text.replace(quote, 2 * quote) + quote


def number(value: Any) -> str:
    """A number that compares with a float as it does in Python."""
    value = plain(value)
    if isinstance(value, Integral) or (abs(value) < 2**53 and value % 1 == 0):
        return str(int(value))
    return double(value)


def double(value: Any) -> str:
    """A float with an exponent, without which DuckDB would calculate in decimals."""
    value = float(value)
    if math.isinf(value):
        return "9e999" if value > 0 else "-9e999"
    text = repr(value)
    # SQLite rounds twice as it reads, and so can miss a float that is only just the nearest.
    if abs(Fraction(text) - Fraction(value)) > CLEARLY_NEAREST * Fraction(math.ulp(value)):
        text = f"{value:.19g}"
    return text if "e" in text else f"{text}e0"


def labels(values: Iterable[Any]) -> list[str]:
    """Classes as values of one type: booleans, numbers, or else text."""
    values = list(map(plain, values))
    if all(isinstance(value, bool) for value in values):
        return [str(value).upper() for value in values]
    if all(isinstance(value, Real) for value in values):
        return [str(v) if type(v) is int else double(v) for v in values]
    return list(map(string, values))
