"""What the estimators whose model is a set of rules share."""

from typing import TYPE_CHECKING, Any

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.data import Cells
from monoopt.data.vectors import as_array
from monoopt.errors import InputError
from monoopt.estimators.base import MonotoneEstimator, OrdinalClassifier
from monoopt.rules import RuleSet

if TYPE_CHECKING:
    import pandas as pd


class RuleModel(MonotoneEstimator):
    """An estimator whose model is a `RuleSet`, ``rules_``. A subclass writes `_learn`."""

    rules_: RuleSet

    def explain(self, row: Any) -> "pd.DataFrame":
        """The baseline, rules and ramps that add up to one row's scores.

        Parameters
        ----------
        row : list, dict, Series or table
            One row.

        Returns
        -------
        DataFrame
            A line for each part that adds anything, and a column for each score.
        """
        row = self._table(row)
        if not hasattr(row, "columns") and not isinstance(row, dict):
            row = np.atleast_2d(as_array(row, "row"))
        cells = self._cells(row)
        if len(cells[0].values) != 1:
            raise InputError(f"explain takes one row, not {len(cells[0].values):,}.")
        return self.rules_.explain(cells)

    def _fit(self, sample: Any, target: str) -> None:
        self.rules_ = self._learn(sample, target)
        self.schema_ = self.rules_.schema

    def _learn(self, sample: Any, target: str) -> RuleSet:
        """The model of a sample, which may have a single class. ``target`` is the name of y."""
        raise NotImplementedError

    def _height(self, cells: list[Cells]) -> Floats:
        return np.asarray(self.rules_.scores(cells).sum(axis=1))


class RuleClassifier(RuleModel, OrdinalClassifier):
    """A rule model with a score for each class but the lowest."""

    def threshold_scores(self, X: Any) -> Floats:
        """Each row's score for "this class or higher", with a column per class but the lowest."""
        cells = self._cells(X)
        return self.rules_.scores(cells)

    def _cutoff(self) -> float:
        """The score from which a threshold counts as reached."""
        return 0.0

    def _predict(self, cells: list[Cells]) -> Ints:
        """The count (5.14) of the thresholds that are reached."""
        return np.asarray((self.rules_.scores(cells) >= self._cutoff()).sum(axis=1))
