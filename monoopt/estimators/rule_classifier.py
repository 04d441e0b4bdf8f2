"""What the classifiers whose model is a set of rules share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.data import Cells, ClassSample
from monoopt.data.vectors import as_array
from monoopt.errors import InputError
from monoopt.estimators.base import OrdinalClassifier
from monoopt.learners.encoding import Encoding
from monoopt.rules import RuleSet

if TYPE_CHECKING:
    import pandas as pd


class RuleClassifier(OrdinalClassifier):
    """A classifier whose model is a `RuleSet`, ``rules_``. A subclass writes `_learn`."""

    rules_: RuleSet

    def threshold_scores(self, X: Any) -> Floats:
        """Each row's score for "this class or better", with a column per class but the worst."""
        cells = self._cells(X)
        return self.rules_.scores(cells)

    def explain(self, row: Any) -> "pd.DataFrame":
        """The baseline, rules and ramps whose sum is one row's `threshold_scores`.

        ``row`` is a list of values, a dict, a Series, or a table of one row.
        """
        import pandas as pd

        if isinstance(row, Mapping | pd.Series):
            row = pd.DataFrame({name: [value] for name, value in row.items()})
        elif not hasattr(row, "columns") and as_array(row, "row").ndim < 2:
            row = as_array(row, "row").reshape(1, -1)
        cells = self._cells(row)
        if len(cells[0].values) != 1:
            raise InputError(f"explain takes one row, not {len(cells[0].values):,}.")
        return self.rules_.explain(cells)

    def _fit(self, sample: ClassSample, target: str) -> None:
        self.rules_ = self._learn(Encoding(sample, target))

    def _learn(self, encoding: Encoding) -> RuleSet:
        """The model of ``encoding.sample``, which may have a single class."""
        raise NotImplementedError

    def _predict(self, cells: list[Cells]) -> Ints:
        """The count (5.14) of scores that are not negative."""
        return np.asarray((self.rules_.scores(cells) >= 0).sum(axis=1))
