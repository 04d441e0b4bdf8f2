"""Which rows contradict each other, and how badly."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Array, Ints, Mask
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.weights import as_counts, share
from monoopt.algorithms.conflicts import (
    comparable_share,
    compared_share,
    conflict_weights,
    witnesses,
)
from monoopt.algorithms.labelling import linear_labels
from monoopt.algorithms.upper_sets import MINCUT
from monoopt.data import ClassSample, Directions, read_ranked
from monoopt.directions import contradicted_columns
from monoopt.order.counting import ranks_of
from monoopt.reduction import Bounds, bounds_of
from monoopt.results import Report

if TYPE_CHECKING:
    import pandas as pd

CHANGES = ["none", "optional", "forced"]
ENOUGH_COMPARED = 0.25  # share of the rows that must be comparable with another
INCONCLUSIVE = (
    "Too few rows are comparable to tell: most could not conflict with any other, whatever y is."
)


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Report):
    """What `audit` found.

    Per-row fields are in the user's row order, and only `to_frame` is sorted.
    """

    _sample: ClassSample
    _bounds: Bounds  # per row
    _conflicts: Array

    @property
    def inconsistent(self) -> Any:
        """The rows that are in a violating pair."""
        return self._sample.answer(self._inconsistent, "inconsistent")

    @property
    def conflicts(self) -> Any:
        """For each row, the number of rows that it is in a violating pair with."""
        return self._sample.answer(self._conflicts.copy(), "conflicts")

    @cached_property
    def violating_pairs(self) -> int | float:
        """The pairs in which one row dominates the other, yet has a lower y."""
        weights = self._sample.weights
        twice = float((weights * self._conflicts).sum())
        return round(twice) // 2 if self._conflicts.dtype.kind == "i" else twice / 2

    @property
    def quality(self) -> float:
        """The quality of approximation (4.9): the share of the rows that are consistent."""
        return share(self._sample.weights, ~self._inconsistent)

    @property
    def comparable_share(self) -> float:
        """The share of all pairs of rows in which one dominates the other.

        Only these can conflict. Above 20,000 distinct rows it is estimated from a seeded sample,
        with a standard error of at most 0.01, and ``comparable_share_exact`` is False.
        """
        return self._comparable[0]

    @property
    def comparable_share_exact(self) -> bool:
        """Whether ``comparable_share`` counts every pair."""
        return self._comparable[1]

    @cached_property
    def conclusive(self) -> bool:
        """False if under a quarter of the rows are comparable with a different row.

        The conflicts that were found are real even then, but their absence means nothing.
        """
        return compared_share(self._sample) >= ENOUGH_COMPARED

    @cached_property
    def contradicted(self) -> list[Hashable]:
        """The columns whose declared direction the data clearly contradict."""
        if self.conclusive and not self._inconsistent.any():
            return []
        return contradicted_columns(self._sample, self._sample.labels)

    def __repr__(self) -> str:
        figures = super().__repr__()
        return figures if self.conclusive else f"{INCONCLUSIVE}\n{figures}"

    def summary(self) -> dict[str, Any]:
        return {
            "conclusive": self.conclusive,
            "rows": len(self._conflicts),
            "inconsistent": int(self._inconsistent.sum()),
            "violating_pairs": self.violating_pairs,
            "quality": self.quality,
            "comparable_share": self.comparable_share,
            "comparable_share_exact": self.comparable_share_exact,
            "contradicted": self.contradicted,
        }

    def to_frame(self) -> "pd.DataFrame":
        """Every row, under its index label or position, with the most conflicts first.

        Returns
        -------
        DataFrame
            ``label`` and ``conflicts`` are the row's y and its number of conflicts.
            ``counter_example`` names the row that contradicts it by the most classes, and
            ``counter_label`` is that row's y. ``lower`` and ``upper`` are the labels of (3.12).
            ``change`` is "forced" if every cheapest relabelling under absolute loss changes the
            row, "optional" if only some do, and "none" otherwise.
        """
        import pandas as pd

        sample, other = self._sample, self._counter_examples
        names = pd.RangeIndex(len(other)) if sample.index is None else sample.index
        columns = {
            "label": sample.answer_labels(sample.labels, "label"),
            "conflicts": self._conflicts,
            "counter_example": _pick(names.to_flat_index(), other),
            "counter_label": _pick(sample.answer_labels(sample.labels, "label"), other),
            "lower": sample.answer_labels(self._bounds.lower, "lower"),
            "upper": sample.answer_labels(self._bounds.upper, "upper"),
            "change": pd.Categorical.from_codes(self._changes, CHANGES, ordered=True),
        }
        plain = {name: getattr(values, "array", values) for name, values in columns.items()}
        table = pd.DataFrame(plain, index=names)
        if sample.stray.any():  # the label of such a row is no class
            table["label"] = _pick(plain["label"], np.where(sample.stray, -1, range(len(other))))
        return table.take(np.argsort(-self._conflicts, stable=True))

    def to_html(self, path: str | PathLike[str] | None = None, *, cases: int = 100) -> str | None:
        """A page to hand on, with the decisions that must change and a counter-example for each.

        Parameters
        ----------
        path : str or path, optional
            A file to write the page to.
        cases : int, default 100
            How many of the changed rows to show, the most doubtful first.

        Returns
        -------
        str or None
            Without a path, one self-contained HTML page, which names the rows by their index.
        """
        from monoopt.export.report import audit_page, deliver

        return deliver(audit_page(self, cases), path)

    @property
    def _inconsistent(self) -> Mask:
        return self._conflicts > 0

    @cached_property
    def _comparable(self) -> tuple[float, bool]:
        return comparable_share(self._sample)

    @cached_property
    def _counter_examples(self) -> Ints:
        labels, (lower, upper) = self._sample.labels, self._bounds
        sample = self._sample
        above, below = witnesses(sample.order, sample.point, labels, sample.weights)
        return np.where(
            self._inconsistent, np.where(labels - lower >= upper - labels, above, below), -1
        )

    @cached_property
    def _optima(self) -> Bounds:
        """Each row's least and greatest label in a cheapest relabelling under absolute loss."""
        sample = self._sample
        if not self._inconsistent.any():
            return Bounds(sample.labels, sample.labels)
        least, greatest = linear_labels(sample, sample.labels, 0.5, MINCUT)
        return Bounds(least[sample.point], greatest[sample.point])

    @cached_property
    def _changes(self) -> Ints:
        sample, (least, greatest) = self._sample, self._optima
        forced = (sample.labels < least) | (sample.labels > greatest)
        return np.where(forced, 2, least < greatest) * self._inconsistent


@shared_parameters
def audit(
    X: Any,
    y: Any,
    *,
    directions: Directions = None,
    classes: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Audit:
    """Find the rows that break the dominance principle (4.5): they dominate, yet have a lower y.

    y holds classes or any numbers, which are compared exactly. To check a fitted model, use
    `check_monotone`, which does not depend on finding comparable rows.

    Parameters
    ----------
    X, y, directions, classes, sample_weight

    Returns
    -------
    Audit
        Whether enough rows were comparable (``conclusive``), the ``inconsistent`` rows, the number
        of ``violating_pairs``, and in ``to_frame()`` a counter-example for each row.

    Examples
    --------
    >>> report = audit([0, 1, 2, 3], [2, 1, 1, 3])
    >>> report.inconsistent.tolist(), report.violating_pairs, report.quality
    ([True, True, True, False], 2, 0.25)
    >>> report.to_frame().head(2)[["conflicts", "lower", "upper", "change"]]
       conflicts  lower  upper  change
    0          2      1      2  forced
    1          1      1      2    none
    """
    return audit_of(read_ranked(X, y, directions, classes, sample_weight))


def audit_of(sample: ClassSample) -> Audit:
    ranks_of(sample.order)  # refuses a graph before any work
    labels, counted = sample.labels, sample.weights > 0
    narrow = np.min_scalar_type(-len(sample.classes))  # these are held while memory peaks
    lower, upper = (end.astype(narrow)[sample.point] for end in bounds_of(sample, labels))
    too_high, too_low = counted & (lower < labels), counted & (labels < upper)
    conflicts = conflict_weights(sample, labels, too_high, too_low)
    return Audit(
        sample,
        Bounds(lower, upper),
        conflicts.astype(as_counts(sample.weights).dtype),
    )


def _pick(values: Any, rows: Ints) -> Any:
    """The values at these rows, in a type that has room for a missing one where a row is -1."""
    import pandas as pd

    array = getattr(values, "array", values)
    if array.dtype.kind in "biu" and isinstance(values.dtype, np.dtype):
        array = pd.array(np.asarray(array))
    return pd.api.extensions.take(array, rows, allow_fill=True)
