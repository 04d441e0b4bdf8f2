"""From the column options to the arguments that every function of the library takes."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import pandas as pd

import monoopt as mo
from monoopt._utils.arrays import Floats
from monoopt.cli.roles import Roles, named_columns
from monoopt.cli.source import open_file, read_ids, read_lines
from monoopt.cli.targets import quantile_classes, rising_target, whole_if_possible
from monoopt.cli.terminal import shown, working
from monoopt.data.targets import read_weights
from monoopt.errors import InputError
from monoopt.files.sheet import Sheet


@dataclass(frozen=True)
class Problem:
    """A table ready for the library, indexed by the file's line numbers."""

    sheet: Sheet
    X: pd.DataFrame
    y: pd.Series
    directions: dict[str, Any]
    weights: Floats | None
    cuts: list[Any] | None  # with --quantiles, the highest value of each class but the last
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


def read_problem(
    arguments: Namespace, as_numbers: bool = False, all_by_default: bool = False
) -> Problem:
    """The problem that the options describe, whose target is classes unless ``as_numbers``."""
    with working("reading"):
        sheet = open_file(arguments, named_columns(arguments))
        roles = Roles(arguments, sheet, all_by_default)
        columns, ids = read_lines(sheet, roles.readers()), read_ids(arguments, sheet)
    if empty := [column.name for column in columns.values() if column.isna().all()]:
        raise InputError(f"Column {empty[0]!r} has no values.")
    arguments.wording.columns["y"] = sheet.names[roles.target]
    weights = None
    if roles.weight is not None:
        arguments.wording.columns["sample_weight"] = sheet.names[roles.weight]
        weights = read_weights(columns[roles.weight], len(sheet.lines))
    y, cuts = whole_if_possible(columns[roles.target]), None
    if arguments.quantiles:
        y, cuts = quantile_classes(y, arguments.quantiles, weights)
    y = rising_target(y, roles.target_direction(), as_numbers)
    X = pd.concat([columns[place] for place in roles.attributes], axis="columns")
    return Problem(sheet, X, y, roles.directions(), weights, cuts, ids)


def loss_of(arguments: Namespace) -> Any:
    if arguments.alpha is None:
        return arguments.loss or "absolute"
    return mo.linear_loss(arguments.alpha)
