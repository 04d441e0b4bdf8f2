"""The consistency levels that rough sets take."""

from numbers import Real
from typing import Any

from monoopt.errors import InputError


def check_share(name: str, value: Any, above: float | None = None) -> float:
    """A number from 0 to 1, both included, that is greater than ``above`` if that is given."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else -1
    if not 0 <= number <= 1 or (above is not None and number <= above):
        least = "at least 0" if above is None else f"above {above:g}"
        raise InputError(f"{name} must be a number {least} and at most 1, not {value!r}.")
    return number
