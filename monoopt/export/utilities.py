"""An additive model as its marginal utilities, and a Choquet integral as its capacity."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Mask
from monoopt.data import Cells, Column, Schema
from monoopt.export.text import cell_text, name_of
from monoopt.results import Report
from monoopt.rules import Ramp, Rule, RuleSet

if TYPE_CHECKING:
    import pandas as pd


class Marginal(NamedTuple):
    """A column's utility at its breakpoints or categories, and then in any empty or coded cell."""

    column: Column
    cells: Cells
    heights: Floats

    @property
    def labels(self) -> list[str]:
        return [cell_text(self.column, self.cells, row) for row in range(len(self.heights))]

    @property
    def telling(self) -> Mask:
        """All the cells but an end of a column of numbers, if the utility is constant there."""
        telling, last = np.ones(len(self.heights), dtype=bool), int(np.sum(~self.cells.missing)) - 1
        if self.column.categories is None and last > 1:
            telling[[0, last]] = self.heights[[0, last]] != self.heights[[1, last - 1]]
        return telling


@dataclass(frozen=True, repr=False, eq=False)
class Utilities(Report):
    """The ``marginals`` of the columns that count, and the utility from which each class begins.

    Each marginal utility is 0 at its lowest, and their highest values add up to 1.
    """

    marginals: tuple[Marginal, ...]
    thresholds: dict[Any, float]

    @classmethod
    def of(cls, rules: RuleSet) -> "Utilities":
        """From a rule set that has only ramps, and shared rules with one condition."""
        assert rules.classes is not None
        marginals = _marginals(rules.schema, rules.parts)
        lowest = sum(marginal.heights.min() for marginal in marginals)
        starts = (-rules.intercepts - lowest).round(8) + 0.0
        return cls(
            tuple(each._replace(heights=each.heights - each.heights.min()) for each in marginals),
            dict(zip(rules.classes.values[1:].tolist(), starts.tolist(), strict=True)),
        )

    def summary(self) -> dict[str, Any]:
        return {"columns": len(self.marginals), "thresholds": len(self.thresholds)}

    def to_frame(self) -> "pd.DataFrame":
        """A line for each column and value, with its utility."""
        import pandas as pd

        lines = [
            (name_of(marginal.column), label, height)
            for marginal in self.marginals
            for label, height in zip(marginal.labels, marginal.heights, strict=True)
        ]
        return pd.DataFrame(lines, columns=["column", "value", "utility"])

    def __str__(self) -> str:
        lines = _thresholds_in_words(self.thresholds, "a utility")
        for marginal in self.marginals:
            points = compress(zip(marginal.heights, marginal.labels, strict=True), marginal.telling)
            listed = ", ".join(f"{height:.3f} at {label}" for height, label in points)
            lines.append(f"{name_of(marginal.column)}: {listed}")
        return "\n".join(lines)


def utility_span(schema: Schema, parts: Sequence[Rule | Ramp]) -> float:
    """How far the highest sum of these parts is above the lowest."""
    return float(sum(np.ptp(marginal.heights) for marginal in _marginals(schema, parts)))


def _marginals(schema: Schema, every_part: Sequence[Rule | Ramp]) -> list[Marginal]:
    """What each column that has any part adds to the score."""
    marginals = []
    for position, column in enumerate(schema.columns):
        if parts := [part for part in every_part if column_of(part) == position]:
            cells = _telling_cells(column, parts)
            table = [cells] * len(schema.columns)
            heights = np.sum([part.added(table) for part in parts], axis=0)
            marginals.append(Marginal(column, cells, heights))
    return marginals


def column_of(part: Rule | Ramp) -> int:
    return part.column if isinstance(part, Ramp) else part.conditions[0].column


def _telling_cells(column: Column, parts: list[Rule | Ramp]) -> Cells:
    axis = column.axis
    assert axis is not None
    values = axis.values
    if column.categories is None and len(values):
        ends = [end for part in parts if isinstance(part, Ramp) for end in (part.start, part.end)]
        values = np.union1d(values[[0, -1]], np.array(ends, dtype=values.dtype))
    return axis.with_states(values)


@dataclass(frozen=True, repr=False, eq=False)
class Capacity(Report):
    """A 2-additive capacity, and the integral from which each class begins.

    ``importance`` is a Series of the columns' Shapley values, which add up to 1. ``interaction`` is
    a DataFrame of columns x columns: positive where a row needs both, and negative where either
    will do.
    """

    importance: "pd.Series"
    interaction: "pd.DataFrame"
    thresholds: dict[Any, float]

    def summary(self) -> dict[str, Any]:
        return {"columns": len(self.importance), "thresholds": len(self.thresholds)}

    def to_frame(self) -> "pd.DataFrame":
        """A line for each column, and then for each pair that interacts, the largest first."""
        import pandas as pd

        names, table = self.importance.index, self.interaction.to_numpy()
        alone = [("importance", str(name), share) for name, share in self.importance.items()]
        pairs = [
            ("interaction", f"{names[i]} and {names[j]}", table[i, j])
            for i, j in combinations(range(len(names)), 2)
            if table[i, j]
        ]
        lines = sorted(alone + pairs, key=lambda line: (line[0], -abs(line[2])))
        return pd.DataFrame(lines, columns=["kind", "columns", "value"])

    def __str__(self) -> str:
        lines = _thresholds_in_words(self.thresholds, "an integral")
        for kind, names, value in self.to_frame().itertuples(index=False):
            line = f"{kind} of {names}: {value:.3f}"
            if kind == "interaction":
                line += " (both are needed)" if value > 0 else " (either will do)"
            lines.append(line)
        return "\n".join(lines)


def _thresholds_in_words(thresholds: dict[Any, float], score: str) -> list[str]:
    """Scores run from 0 to 1."""
    lines = []
    for label, start in thresholds.items():
        when = "always" if start <= 0 else "never" if start > 1 else f"from {score} of {start:.3f}"
        lines.append(f"at least {label}: {when}")
    return lines
