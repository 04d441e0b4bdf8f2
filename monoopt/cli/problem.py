"""From the column options to the arguments that every function of the library takes."""

import shlex
from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import pandas as pd

import monoopt as mo
from monoopt._utils.arrays import Floats
from monoopt.cli.source import Quantity, open_file, read_ids, read_lines
from monoopt.cli.targets import quantile_classes, rising_target, whole_if_possible
from monoopt.cli.terminal import shown, working
from monoopt.data.declarations import ordered_list
from monoopt.data.targets import read_weights
from monoopt.errors import InputError, first_few
from monoopt.files.columns import StoredColumn, canonical
from monoopt.files.notation import tidy
from monoopt.files.reading import LOST_ORDER, Reader
from monoopt.files.sheet import Sheet

_OPTION_OF = {1: "--increasing", -1: "--decreasing", 0: "--unordered"}


@dataclass(frozen=True)
class Problem:
    """A table ready for the library, indexed by the file's line numbers."""

    sheet: Sheet
    X: pd.DataFrame
    y: pd.Series
    directions: dict[str, int]
    weights: Floats | None
    cuts: list[Any] | None  # with --quantiles, the highest value of each class but the best
    ids: pd.Series | None  # with --id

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
        return new if self.cuts is None else {str(self.y.name): self.y, **new}


def read_problem(arguments: Namespace, as_numbers: bool = False) -> Problem:
    """The problem that the options describe, whose target is classes unless ``as_numbers``."""
    named = [(name, way) for way, flag in _OPTION_OF.items() for name in vars(arguments)[flag[2:]]]
    listed = list(map(_order, arguments.order))
    wanted = [*dict(named), *dict(listed), *filter(None, [arguments.target, arguments.weights])]
    with working("reading"):
        sheet = open_file(arguments, wanted)
        target = _target_place(sheet, arguments)
        weight_name = arguments.weights or sheet.declared.weights
        weight = sheet.place(weight_name) if weight_name else None
        orders = {sheet.place(name): values for name, values in listed}
        if arguments.classes:
            orders[target] = _values(arguments.classes, "--classes")
        directions = _directions(sheet, named, list(orders), target, weight)
        readers: dict[int, Reader] = {} if weight is None else {weight: Quantity()}
        readers |= {place: _reader(sheet, place, orders, way) for place, way in directions.items()}
        readers[target] = _reader(sheet, target, orders, 1, "--classes")
        columns, ids = read_lines(sheet, readers), read_ids(arguments, sheet)
    arguments.wording.columns = {"y": sheet.names[target], "sample_weight": weight_name}
    if empty := [column.name for column in columns.values() if column.isna().all()]:
        raise InputError(f"Column {empty[0]!r} has no values.")
    weights = None if weight is None else read_weights(columns[weight], len(sheet.lines))
    y, cuts = whole_if_possible(columns[target]), None
    if arguments.quantiles:
        y, cuts = quantile_classes(y, arguments.quantiles, weights)
    as_declared = sheet.names[target] == sheet.declared.target and target not in orders
    y = rising_target(y, sheet.declared.target_direction if as_declared else 1, as_numbers)
    X = pd.concat([columns[place] for place in directions], axis="columns")
    return Problem(sheet, X, y, dict(zip(X, directions.values(), strict=True)), weights, cuts, ids)


def loss_of(arguments: Namespace) -> Any:
    if arguments.alpha is None:
        return arguments.loss or "absolute"
    return mo.linear_loss(arguments.alpha)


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
    sheet: Sheet, named: list[tuple[str, int]], ordered: list[int], target: int, weight: int | None
) -> dict[int, int]:
    """The direction of each attribute: those of the options, or else those of the file."""
    directions: dict[int, int] = {}
    for name, way in named:
        if (earlier := directions.setdefault(sheet.place(name), way)) != way:
            raise InputError(f"{name!r} is both {_OPTION_OF[earlier]} and {_OPTION_OF[way]}.")
        if sheet.place(name) == target:
            raise InputError(f"{name!r} is the target, so it cannot be {_OPTION_OF[way]}.")
    declared = {sheet.place(name): way for name, way in sheet.declared.directions.items()}
    given = directions or {place: way for place, way in declared.items() if place != weight}
    directions = {place: given.get(place, 1) for place in [*given, *ordered] if place != target}
    if not directions:
        raise InputError(
            "Name the columns that the class should follow, with --increasing, --decreasing or "
            f"--order. {_columns_of(sheet)}"
        )
    return directions


def _columns_of(sheet: Sheet) -> str:
    return f"The columns are {first_few(filter(None, sheet.names), most=30)}."


def _reader(
    sheet: Sheet, place: int, orders: dict[int, list[Any]], direction: int, option: str = ""
) -> Reader:
    """How to read a column. ``option`` is the one that lists its values in order."""
    name = sheet.names[place]
    option = option or f"--order {shlex.quote(name)}"
    if place in orders:
        return lambda column: column.among(orders[place], f"the values of {option}")
    if declared := sheet.declared.order(name):
        return lambda column: column.among(declared, "its declared values")
    if direction and name in sheet.declared.lost_orders:
        raise InputError(f"{LOST_ORDER.format(name)} List them in order with {option}.")
    return Quantity(option) if direction else StoredColumn.labels
