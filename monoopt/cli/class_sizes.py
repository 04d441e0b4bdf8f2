"""From ``--class-size`` to the argument ``class_sizes`` of `relabel`."""

import re
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from monoopt.cli.problem import Problem
from monoopt.errors import InputError, did_you_mean
from monoopt.files.columns import StoredColumn

# Three digits after a point may be thousands, as in 1.500, so they are refused like a comma.
_AMOUNT = r"(?:0\.\d+|\d+(?:\.(?!\d{3}\b)\d+)?)"
_RANGE = re.compile(rf"({_AMOUNT})?:({_AMOUNT})?")
_FORMS = (
    "Write CLASS=100 for an exact size, CLASS=90:110, CLASS=90: or CLASS=:110 for a range, or "
    "CLASS=5% for within 5% of its size now. Leave out thousands separators."
)


def read_class_sizes(problem: Problem, options: list[list[str]]) -> dict[Any, Any]:
    """The least and the most of each class. A percentage alone holds for all that are not named."""
    y = problem.y.astype("category")
    weights = pd.Series(1.0 if problem.weights is None else problem.weights, y.index)
    sizes = weights.groupby(y, observed=False).sum()
    if not isinstance(problem.y.dtype, pd.CategoricalDtype):
        sizes = sizes[sizes > 0]  # a label that has no weight is no class, unless it was listed
    of_all, named = {}, {}
    for name, size in chain.from_iterable(map(_names_and_sizes, options)):
        if name:
            label = _class_named(problem, name, sizes.index.tolist())
            if label in named:
                raise InputError(f"--class-size names the class {label!r} twice. {_FORMS}")
            named[label] = _limits(size, sizes[label])
        elif size.endswith("%"):
            of_all = {label: _limits(size, now) for label, now in sizes.items()}
        else:
            raise InputError(f"--class-size {size} needs both a class and a size. {_FORMS}")
    return of_all | named


def _names_and_sizes(words: list[str]) -> list[tuple[str, str]]:
    """``good=90:110 bad=5%``; one class may also be typed ``good 90:110`` or ``good 90 110``."""
    if len(words) > 1 and not any("=" in word for word in words[1:]):
        return [(words[0], ":".join(words[1:]))]
    return [(name, size) for name, _, size in (word.rpartition("=") for word in words)]


def _class_named(problem: Problem, name: str, classes: list[Any]) -> Any:
    """The class that a name spells, by the rules for a cell of the file."""
    typed = StoredColumn(problem.sheet, "--class-size", pd.Series([name]), missing=set())
    (place,) = typed.places_in(classes)
    if place < 0:
        raise InputError(f"--class-size names no class {name!r}. {did_you_mean(name, classes)}")
    return classes[place]


def _limits(size: str, now: float) -> tuple[float, float]:
    if re.fullmatch(rf"{_AMOUNT}%", size):
        leeway = now * float(size[:-1]) / 100
        return max(now - leeway, 0), now + leeway
    found = _RANGE.fullmatch(size if ":" in size else f"{size}:{size}")
    if found is None or not any(found.groups()):
        raise InputError(f"--class-size cannot read the size {size!r}. {_FORMS}")
    return float(found[1] or 0), float(found[2] or np.inf)
