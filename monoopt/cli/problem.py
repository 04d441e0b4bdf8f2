"""From the column options to the arguments that every function of the library takes."""

import shlex
import warnings
from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import monoopt as mo
from monoopt.cli.tables import Categories, Quantity, open_file, read_columns, refuse_rows
from monoopt.cli.terminal import shown, working
from monoopt.data.columns import ordered_list
from monoopt.errors import InputError, LimitError, listing
from monoopt.files.columns import canonical
from monoopt.files.notation import tidy
from monoopt.files.reading import reversed_classes
from monoopt.files.sheet import Options, Sheet
from monoopt.limits import MAX_CLASSES

_OPTION_OF = {1: "--increasing", -1: "--decreasing", 0: "--unordered"}


@dataclass(frozen=True)
class Problem:
    """A table ready for the library, indexed by the file's line numbers."""

    sheet: Sheet
    X: pd.DataFrame
    y: pd.Series
    directions: dict[str, int]
    weights: pd.Series | None
    cuts: list[Any] | None  # with --quantiles, the highest value of each class but the best

    @property
    def keywords(self) -> dict[str, Any]:
        return {"directions": self.directions, "sample_weight": self.weights}

    @property
    def figures(self) -> dict[str, Any]:
        """What every command reports of its input."""
        return {"rows": len(self.y), **({} if self.cuts is None else {"cuts": self.cuts})}

    @property
    def lines(self) -> dict[str, Any]:
        """The same, for people."""
        if self.cuts is None:
            return self.figures
        classes = (f"{k} up to {shown(cut)}" for k, cut in enumerate(self.cuts, start=1))
        return {"rows": len(self.y), "classes": f"{'; '.join(classes)}; {len(self.cuts) + 1} above"}

    def with_classes(self, new: dict[str, Any]) -> dict[str, Any]:
        """New columns for the output, after the quantile classes, which the file lacks."""
        return new if self.cuts is None else {f"{self.y.name}_class": self.y, **new}


def read_problem(arguments: Namespace, continuous: bool = False) -> Problem:
    """The problem that the options describe. A ``continuous`` target is not made of classes."""
    named = [(name, way) for way, flag in _OPTION_OF.items() for name in vars(arguments)[flag[2:]]]
    listed = list(map(_order, arguments.order))
    wanted = [*dict(named), *dict(listed), *filter(None, [arguments.target, arguments.weights])]
    with working("reading"):
        sheet = _example(arguments.example) if arguments.example else open_file(arguments, wanted)
        target = _target_place(sheet, arguments)
        orders = {sheet.place(name): values for name, values in listed}
        if arguments.classes:
            orders[target] = _values(arguments.classes, "--classes")
        weights = sheet.place(arguments.weights) if arguments.weights else None
        directions = _directions(sheet, named, list(orders), {target, weights})
        kinds = {place: _kind(sheet, place, orders, way) for place, way in directions.items()}
        kinds[target] = _kind(sheet, target, orders, 1, "--classes")
        if weights is not None:
            kinds.setdefault(weights, Quantity())
        columns = read_columns(sheet, kinds)
    for column in columns.values():
        if column.isna().all():
            raise InputError(f"Column {column.name!r} has no values.")
    y, row_weights = columns[target], None if weights is None else _weights(columns[weights])
    refuse_rows(y.isna(), "the target is missing. Fill it in, or delete the row.")
    if y.dtype.kind == "f":
        refuse_rows(np.isinf(y), "the target is infinite.")
    cuts = None
    if arguments.quantiles:
        y, cuts = _quantile_classes(y, arguments.quantiles, row_weights)
    if not continuous:
        y = _as_classes(y, sheet, ordered_by_user=target in orders)
    X = pd.concat([columns[place] for place in directions], axis="columns")
    return Problem(sheet, X, y, dict(zip(X, directions.values(), strict=True)), row_weights, cuts)


def loss_of(arguments: Namespace) -> Any:
    if arguments.alpha is None:
        return arguments.loss or "absolute"
    return mo.linear_loss(arguments.alpha)


def _example(name: str) -> Sheet:
    X, y = getattr(mo.datasets, name)()
    sheet = Sheet.of_frame(X.join(y), Options())
    sheet.declared.target, sheet.declared.directions = y.name, dict.fromkeys(X, 1)
    return sheet


def _order(words: list[str]) -> tuple[str, list[Any]]:
    """``--order size S M L``, which may also be typed ``--order size=S,M,L``."""
    name, *values = words if len(words) > 1 else words[0].split("=", 1)
    if not values:
        raise InputError(f"--order needs a column and then its values: --order {name} low mid high")
    return name, _values(values, f"--order {name}")


def _values(words: list[str], option: str) -> list[Any]:
    values = words if len(words) > 1 else words[0].split(",")
    return canonical(ordered_list(map(tidy, values), option))


def _target_place(sheet: Sheet, arguments: Namespace) -> int:
    if name := arguments.target or sheet.declared.target:
        return sheet.place(name)
    raise InputError(f"Name the column of classes with --target. {_columns_of(sheet)}")


def _directions(
    sheet: Sheet, named: list[tuple[str, int]], ordered: list[int], others: set[int | None]
) -> dict[int, int]:
    """The direction of each attribute: those of the options, or else those of the file."""
    directions: dict[int, int] = {}
    for name, way in named:
        if (earlier := directions.setdefault(sheet.place(name), way)) != way:
            raise InputError(f"{name!r} is both {_OPTION_OF[earlier]} and {_OPTION_OF[way]}.")
        if sheet.place(name) in others:
            raise InputError(f"{name!r} is the target or the weights, so not {_OPTION_OF[way]}.")
    declared = {sheet.place(name): way for name, way in sheet.declared.directions.items()}
    given = directions or declared
    directions = {place: given.get(place, 1) for place in [*given, *ordered] if place not in others}
    if not directions:
        raise InputError(
            "Name the columns that the class should follow, with --increasing, --decreasing or "
            f"--order. {_columns_of(sheet)}"
        )
    return directions


def _columns_of(sheet: Sheet) -> str:
    return f"The columns are {listing(filter(None, sheet.names), most=30)}."


def _kind(
    sheet: Sheet, place: int, orders: dict[int, list[Any]], direction: int, option: str = ""
) -> Quantity | Categories:
    name = sheet.names[place]
    option = option or f"--order {shlex.quote(name)}"
    if place in orders:
        return Categories(orders[place], f"the values of {option}")
    if declared := sheet.declared.order(name):
        return Categories(declared, "its declared values")
    return Quantity(option) if direction else Categories()


def _weights(column: pd.Series) -> pd.Series:
    if column.dtype.kind not in "biuf":
        raise InputError(f"Column {column.name!r} must hold numbers, to serve as --weights.")
    weights = column.astype(float)
    refuse_rows(~np.isfinite(weights), "the weight is missing or infinite.")
    refuse_rows(weights < 0, "the weight is negative.")
    if not weights.any():
        raise InputError(f"Column {column.name!r} is 0 in every row, so no row has any weight.")
    return weights


def _quantile_classes(
    y: pd.Series, count: int, weights: pd.Series | None
) -> tuple[pd.Series, list[Any]]:
    """Classes 1..K of nearly equal weight, and the cuts between them."""
    if y.dtype.kind not in "iuf":
        raise InputError(f"--quantiles cuts a target of numbers, which {y.name!r} is not.")
    if count > MAX_CLASSES:
        raise LimitError(f"--quantiles is past the limit of {MAX_CLASSES:,} classes.")
    values, levels = y.to_numpy(), np.arange(1, count) / count
    if weights is None:
        cuts = np.quantile(values, levels, method="lower")  # the classes of pandas.qcut
    else:
        cuts = np.quantile(values, levels, method="inverted_cdf", weights=weights.to_numpy())
    # A cut at the highest value would leave the best class empty, so it moves one value down.
    if (lower := values[values < values.max()]).size == 0:
        raise InputError(f"Column {y.name!r} has one value only, so it cannot be cut into classes.")
    cuts = np.unique(np.minimum(cuts, lower.max()))
    if len(cuts) + 1 < count:
        message = f"Ties in {y.name!r} leave {len(cuts) + 1} classes, not {count}."
        warnings.warn(message, stacklevel=1)
    return pd.Series(cuts.searchsorted(values) + 1, y.index, name=y.name), cuts.tolist()


def _as_classes(y: pd.Series, sheet: Sheet, ordered_by_user: bool) -> pd.Series:
    """The target, in an order that runs from worst to best."""
    if (distinct := y.nunique()) > MAX_CLASSES:
        raise LimitError(
            f"Column {y.name!r} has {distinct:,} distinct values, and the limit is "
            f"{MAX_CLASSES:,} classes. Cut it into classes, as in --quantiles 4."
        )
    if y.dtype.kind == "f" and (y % 1 == 0).all() and y.abs().max() < 2**53:
        y = y.astype(np.int64)
    declared = sheet.declared
    if ordered_by_user or y.name != declared.target or declared.target_direction == 1:
        return y
    if declared.target_direction == 0:
        raise InputError(
            f"The file gives {y.name!r} no preference order. List its values from worst to best "
            "with --classes."
        )
    return reversed_classes(y)
