"""Checks on the numbers that users pass as parameters."""

from math import inf
from numbers import Integral, Real
from typing import Any

from monoopt.errors import InputError, Parameter


def between(name: str, value: Any, low: float, high: float) -> float:
    """A parameter as a float, refused unless it lies strictly between two numbers."""
    if not isinstance(value, Real) or not low < float(value) < high:
        wanted = f"a number above {low} and below {high}"
        if high == inf:
            wanted = "a finite number" if low == -inf else f"a finite number above {low}"
        raise InputError(Parameter(name), f" must be {wanted}, not {value!r}.")
    return float(value)


def at_least_zero(name: str, value: Any) -> float:
    """A finite number that is not negative."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < inf:
        raise InputError(Parameter(name), f" must be a number, at least 0, not {value!r}.")
    return float(value)


def check_share(name: str, value: Any, above: float | None = None) -> float:
    """A number from 0 to 1, both included, that is greater than ``above`` if that is given."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else -1
    if not 0 <= number <= 1 or (above is not None and number <= above):
        least = "at least 0" if above is None else f"above {above:g}"
        raise InputError(
            Parameter(name), f" must be a number {least} and at most 1, not {value!r}."
        )
    return number


def check_beta(beta: Any) -> float:
    """The price of one class of width in the interval loss (4.24)."""
    if not isinstance(beta, Real) or not 0 <= float(beta) < 0.5:
        raise InputError(
            Parameter("beta"),
            f" must be at least 0 and below 0.5, not {beta!r}: from 0.5 on, an interval is "
            "never better than a single class.",
        )
    return float(beta)


def whole_number(name: str, value: Any, least: int = 1) -> int:
    """A parameter that counts something."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(
            Parameter(name), f" must be a whole number, at least {least}, not {value!r}."
        )
    return int(value)


def check_stopping(gap: Any, time_limit: Any) -> None:
    """The two ways to end a search early."""
    if time_limit is not None:
        between("time_limit", time_limit, 0, float("inf"))
    if not isinstance(gap, Real) or not 0 <= float(gap) < 1:
        raise InputError(Parameter("gap"), f" must be from 0 to below 1 (0.01 is 1%), not {gap!r}.")


def items_of(name: str, mapping: Any, content: str) -> list[tuple[Any, Any]]:
    """The items of a parameter that must be a dict, a Series or the like."""
    if not hasattr(mapping, "items"):
        raise InputError(Parameter(name), f" must map {content}, not be {type(mapping).__name__}.")
    return list(mapping.items())
