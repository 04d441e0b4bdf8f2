"""Every error and warning of the package, and the wording that their messages share."""

import difflib
from collections.abc import Iterable
from typing import Any


class MonooptError(Exception):
    """Base of every error that monoopt raises on purpose."""


class InputError(MonooptError, ValueError):
    """An argument, table or file that cannot be used as given."""


class LimitError(InputError):
    """A job past one of the stated size limits."""


class InfeasibleError(MonooptError):
    """No answer satisfies the constraints."""


class SolverError(MonooptError):
    """A solver ended without an optimum."""


class SolverUnavailableError(SolverError):
    """The solver that was named is not installed, or does not work."""


class TimeLimitError(SolverError):
    """The time limit passed before an optimum was proved."""


class UnboundedError(SolverError):
    """The objective can be improved without end."""


class DirectionWarning(UserWarning):
    """The data clearly contradict the direction declared for a column."""


def listing(items: Iterable[Any], most: int = 6) -> str:
    """The first few items, for a message: ``3, 5, 8 and 12 more``."""
    values = list(items)
    shown = ", ".join(repr(plain(value)) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def plain(value: Any) -> Any:
    """A NumPy scalar as the Python value that the user would have typed."""
    kind = getattr(getattr(value, "dtype", None), "kind", "O")
    return value.item() if kind in "biufUS" and value.ndim == 0 else value


def did_you_mean(name: object, choices: Iterable[object]) -> str:
    """A sentence that offers the choice nearest to a mistyped name, or else lists the choices."""
    by_text = {str(choice).casefold(): choice for choice in choices}
    nearest = difflib.get_close_matches(str(name).casefold(), by_text, n=1)
    if nearest:
        return f"Did you mean {plain(by_text[nearest[0]])!r}?"
    return f"The choices are {listing(by_text.values(), most=12)}."
