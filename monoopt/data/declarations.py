"""What the user declares of the columns, in ``directions``."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias

from monoopt.errors import InputError, did_you_mean, first_few, plain


@dataclass(frozen=True)
class ColumnSpec:
    """An entry of ``directions``, as `column` makes it."""

    direction: int | tuple[Any, ...]
    special: tuple[Any, ...] = ()

    def __repr__(self) -> str:
        direction = list(self.direction) if isinstance(self.direction, tuple) else self.direction
        return f"column({direction!r}, special={list(self.special)!r})"


Directions: TypeAlias = Mapping[Any, Any] | Sequence[Any] | ColumnSpec | int | None


def column(direction: Any = 1, *, special: Any = ()) -> ColumnSpec:
    """An entry of ``directions`` for a column in which some values are codes and not amounts.

    Parameters
    ----------
    direction : int or list, default 1
        1 if y rises with the column, -1 if y falls with it, 0 for no constraint, or a list of its
        values in the order in which y rises.
    special : list, optional
        The codes, such as -7 for "no record". Each is a state of its own outside the order, as a
        missing value is: a row that holds one compares only with rows that hold the same.

    Returns
    -------
    ColumnSpec
        To be given in ``directions``, for one column or for all.

    Examples
    --------
    >>> import monoopt as mo
    >>> mo.relabel([-7, 1, 2], [1, 0, 1], directions=mo.column(1, special=[-7])).labels.tolist()
    [1, 0, 1]
    """
    if isinstance(special, Set):
        special = sorted(special, key=repr)
    elif isinstance(special, str) or not isinstance(special, Iterable):
        special = [special]
    codes = ordered_list(special, "special")
    if any(code is None or (code != code) is not False for code in codes):  # pandas' NA is neither
        raise InputError("special need not list a missing value, which is a state of its own.")
    direction = _checked(direction, "the column")
    if isinstance(direction, tuple) and (both := [code for code in codes if code in direction]):
        raise InputError(f"{first_few(both)} cannot be both in the order and special.")
    return ColumnSpec(direction, codes)


def ordered_list(values: Any, what: str) -> tuple[Any, ...]:
    """A user's list of distinct values, whose order matters."""
    if isinstance(values, str | Set | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"{what} must be a list of values from lowest to highest, not {values!r}.")
    listed = tuple(map(plain, values))
    if not all(isinstance(value, Hashable) for value in listed):
        raise InputError(f"{what} must list single values, not {first_few(listed)}.")
    if len(set(listed)) < len(listed):
        repeated = dict.fromkeys(value for value in listed if listed.count(value) > 1)
        raise InputError(f"{what} lists {first_few(repeated)} more than once.")
    return listed


def read_directions(
    directions: Any, names: list[Hashable], others: Sequence[int] | None = None
) -> list[ColumnSpec]:
    """What is declared of each of the columns that have these names.

    A mapping must name them all, unless ``others`` has a direction for each to fall back on.
    """
    if directions is None:
        return [ColumnSpec(1)] * len(names)
    if isinstance(directions, Real | ColumnSpec):
        entries = [directions] * len(names)
    elif hasattr(directions, "items"):
        entries = _entries_by_name(directions, names, others)
    else:
        entries = _entries_by_position(directions, len(names))
    return [
        entry if isinstance(entry, ColumnSpec) else ColumnSpec(_checked(entry, f"column {name!r}"))
        for name, entry in zip(names, entries, strict=True)
    ]


def _entries_by_name(directions: Any, names: list[Hashable], others: Any) -> list[Any]:
    by_name = {}
    for key, direction in directions.items():
        is_position = key not in names and isinstance(key, Integral) and key in range(len(names))
        name = names[key] if is_position else key
        if name not in names:
            raise InputError(
                f"directions names {key!r}, which is no column of X. {did_you_mean(key, names)}"
            )
        if name in by_name:
            raise InputError(f"directions names column {name!r} twice.", column=name)
        by_name[name] = direction
    left_out = [name for name in names if name not in by_name]
    if left_out and others is None:
        raise InputError(f"directions must name every column, and lacks {first_few(left_out)}.")
    return [by_name[name] if name in by_name else others[j] for j, name in enumerate(names)]


def _entries_by_position(directions: Any, count: int) -> list[Any]:
    if isinstance(directions, str | Set) or not isinstance(directions, Iterable):
        raise InputError(f"directions must be a mapping or a list, not {directions!r}.")
    listed = list(directions)
    if count == 1 and len(listed) > 1 and all(isinstance(value, str) for value in listed):
        return [listed]  # the order of the only column
    if len(listed) != count:
        raise InputError(f"directions has {len(listed)} entries, but X has {count} columns.")
    return listed


def _checked(direction: Any, whose: str) -> int | tuple[Any, ...]:
    if isinstance(direction, Iterable) and not isinstance(direction, str):
        return ordered_list(direction, f"The order of {whose}")
    is_number = isinstance(direction, Real) and not isinstance(direction, bool)
    if not is_number or direction not in (1, -1, 0):
        raise InputError(
            f"The direction of {whose} must be 1, -1, 0 or a list of its values in the order in "
            f"which y rises, not {direction!r}."
        )
    return int(direction)
