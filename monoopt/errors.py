"""Every error and warning of the package, and the wording that their messages share.

A message is given in parts. Those that another interface would word differently, such as a row
that is a line of a file, are objects, and the rest is text.
"""

import difflib
import inspect
import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Rows:
    """Rows that a message names: by their positions, or else by their index labels."""

    names: Sequence[Any]
    by_position: bool = False

    def __str__(self) -> str:
        noun = "row" if len(self.names) == 1 else "rows"
        origin = " (counting from 0)" if self.by_position else ""
        return f"{noun} {first_few(self.names)}{origin}"


@dataclass(frozen=True)
class Parameter:
    """A parameter that a message names, and perhaps a value for it."""

    name: str
    value: Any = None

    def __str__(self) -> str:
        if self.value is None:
            return self.name
        value = f'"{self.value}"' if isinstance(self.value, str) else plain(self.value)
        return f"{self.name}={value}"


@dataclass(frozen=True)
class Advice:
    """Words that only suit Python. Another interface looks up its own by the ``topic``."""

    topic: str
    text: str

    def __str__(self) -> str:
        return self.text


class Message(Exception):
    """An error or a warning that keeps the ``parts`` of its text, and says what it is about.

    Attributes
    ----------
    rows : list
        The rows at fault, by position or by index label as in the text.
    column : hashable or None
        The name of the column at fault.
    parameter : str or None
        The first parameter that the text names.

    >>> error = InputError(Parameter("y"), " is missing in ", Rows(["a", "b"]), ".")
    >>> str(error), error.parameter, error.rows
    ("y is missing in rows 'a', 'b'.", 'y', ['a', 'b'])
    """

    def __init__(self, *parts: str | Rows | Parameter | Advice, column: Hashable = None) -> None:
        super().__init__("".join(map(str, parts)))
        self.parts = parts
        self.column = column

    @property
    def rows(self) -> list[Any]:
        return [plain(row) for part in self.parts if isinstance(part, Rows) for row in part.names]

    @property
    def parameter(self) -> str | None:
        return next((part.name for part in self.parts if isinstance(part, Parameter)), None)


class MonooptError(Message):
    """Base of every error that monoopt raises on purpose."""


class InputError(MonooptError, ValueError):
    """An argument, table or file that cannot be used as given."""


class LimitError(InputError):
    """A job past one of the stated size limits."""


class InfeasibleError(MonooptError):
    """No answer satisfies the constraints.

    Attributes
    ----------
    conflict : list of Pyomo constraints
        From `solve`, constraints that cannot hold together, none of them needless.
    """

    @property
    def conflict(self) -> list[Any]:
        return []


class SolverError(MonooptError):
    """A solver ended without an optimum."""


class SolverUnavailableError(SolverError):
    """The solver that was named is not installed, or does not work."""


class TimeLimitError(SolverError):
    """The time limit passed before an optimum was proved.

    Attributes
    ----------
    solution : object or None
        The best answer that was found, with its ``bound`` and ``gap``, if there was any.
    """

    solution: Any = None


class UnboundedError(SolverError):
    """The objective can be improved without end."""


class DirectionWarning(Message, UserWarning):
    """The data clearly contradict the direction declared for a column."""


class UnknownValueWarning(Message, UserWarning):
    """A column to predict from has gaps or special codes that it never had in training."""


def warn_caller(warning: Warning) -> None:
    """Issue a warning from the user's own call, however deep in the package it arose."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").split(".")[0] in ("monoopt", "sklearn"):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


def first_few(items: Iterable[Any], most: int = 6) -> str:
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
    return f"The choices are {first_few(by_text.values(), most=12)}."
