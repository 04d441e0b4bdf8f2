"""The report of an audit or a relabelling: the decisions that must change, each with its reason."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.parameters import whole_number
from monoopt.auditing.tables import Audit, audit_of
from monoopt.data import ClassSample
from monoopt.export.report.page import render
from monoopt.export.text import cell_text, name_of
from monoopt.results import Relabelling

MOST_MOVES = 10  # kinds of change that are counted one by one

RowName = Callable[[int], str]  # what a row is called, from its position


class Comparison(NamedTuple):
    """One column of a doubtful row, and of its counter-example."""

    column: str
    own: str
    other: str


class Case(NamedTuple):
    """A row that changes. It has no ``other`` only if a pin or a quota changes it."""

    name: str
    old: Any
    new: Any
    lowered: bool
    conflicts: float
    other: str | None
    other_label: Any
    comparisons: list[Comparison]


def audit_page(
    audit: Audit, cases: int, title: str | None = None, row_name: RowName | None = None
) -> str:
    """The page of an audit, whose correction is the least one under absolute loss."""
    return _page(audit, audit._optima.lower, cases, title or "Audit", row_name, relabelling=None)


def relabelling_page(
    result: Relabelling, cases: int, title: str | None = None, row_name: RowName | None = None
) -> str:
    sample = result._sample
    new = pd.Index(sample.classes.values).get_indexer(np.asarray(result.labels))
    return _page(audit_of(sample), new, cases, title or "Relabelling", row_name, result.summary())


def _page(
    audit: Audit,
    new: Ints,
    most_cases: int,
    title: str,
    row_name: RowName | None,
    relabelling: dict[str, Any] | None,
) -> str:
    whole_number("cases", most_cases, least=0)
    sample, conflicts = audit._sample, audit._conflicts
    # A row of weight 0 is no decision, though it takes the class of its neighbours.
    changed = ((new != sample.labels) & (sample.weights > 0)).nonzero()[0]
    steps = abs(new[changed] - sample.labels[changed])
    most_doubtful = changed[np.lexsort((-conflicts[changed], -steps))][:most_cases]
    finder = _CaseFinder(sample, row_name or _default_names(sample))
    return render(
        "conflicts.html",
        "cases",
        title=title,
        target=sample.target or "label",
        audit=audit.summary(),
        relabelling=relabelling,
        rows=np.count_nonzero(sample.weights),
        weighted=bool((sample.weights[sample.weights > 0] != 1).any()),
        changed=len(changed),
        forced=0 if relabelling else np.count_nonzero(audit._changes == 2),
        moves=_moves(sample, new, changed),
        columns=[(name_of(column), column.direction) for column in sample.schema.columns],
        outside_order=_outside_order(sample),
        cases=[finder.case(row, new[row], conflicts[row]) for row in most_doubtful],
    )


def _outside_order(sample: ClassSample) -> list[str]:
    """The special codes and the empty cells that occur, as in "debt coded -7"."""
    return [
        f"{name_of(column)} {'missing' if state == 1 else f'coded {column.special[state - 2]}'}"
        for column, cells in zip(sample.schema.columns, sample.cells, strict=True)
        for state in np.unique(cells.states[cells.missing])
    ]


def _default_names(sample: ClassSample) -> RowName:
    if sample.index is None:
        return lambda row: f"row {row}"
    return lambda row: f"{sample.index.name or 'row'} {sample.index[row]}"


def _moves(sample: ClassSample, new: Ints, changed: Ints) -> list[tuple[Any, Any, int]]:
    """The commonest changes, as the old class, the new class and the number of rows."""
    classes = sample.classes.values
    pairs = sample.labels[changed].astype(np.int64) * len(classes) + new[changed]
    kinds, counts = np.unique(pairs, return_counts=True)
    commonest = np.argsort(-counts, stable=True)[:MOST_MOVES]
    olds, news = np.divmod(kinds[commonest], len(classes))
    return list(zip(classes[olds], classes[news], counts[commonest], strict=True))


class _CaseFinder:
    """Sets a row beside its nearest counter-example."""

    def __init__(self, sample: ClassSample, row_name: RowName) -> None:
        self._sample, self._row_name = sample, row_name
        self._quantiles = [(axis.value_quantiles, codes) for axis, codes in sample.coded]
        self._ranks = sample.ranks()

    def case(self, row: int, new: int, conflicts: float) -> Case:
        sample, classes = self._sample, self._sample.classes.values
        lowered = bool(new < sample.labels[row])
        other = self._nearest_counter_example(row, lowered)
        comparisons = [
            Comparison(
                name_of(column),
                cell_text(column, cells, row),
                "" if other is None else cell_text(column, cells, other),
            )
            for column, cells in zip(sample.schema.columns, sample.cells, strict=True)
        ]
        return Case(
            name=self._row_name(row),
            old=classes[sample.labels[row]],
            new=classes[new],
            lowered=lowered,
            conflicts=conflicts,
            other=None if other is None else self._row_name(other),
            other_label=None if other is None else classes[sample.labels[other]],
            comparisons=comparisons,
        )

    def _nearest_counter_example(self, row: int, lowered: bool) -> int | None:
        """Of the rows that call for the change, the one whose columns differ least."""
        labels = self._sample.labels
        contrary = labels < labels[row] if lowered else labels > labels[row]
        others = (contrary & (self._sample.weights > 0)).nonzero()[0]
        for ranks in self._ranks:
            own = np.full(len(others), row)
            higher, lower = (others, own) if lowered else (own, others)
            others = others[ranks.at_or_above(higher, lower)]
        return int(others[self._distances(row, others).argmin()]) if len(others) else None

    def _distances(self, row: int, others: Ints) -> Floats:
        """The differences in quantile, summed over the columns, so that units do not count."""
        distances = np.zeros(len(others))
        for quantiles, codes in self._quantiles:
            if codes[row] < len(quantiles):  # otherwise all lack a value alike
                distances += abs(quantiles[codes[others]] - quantiles[codes[row]])
        return distances
