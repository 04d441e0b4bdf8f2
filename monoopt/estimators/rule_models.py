"""What the estimators whose model is a set of rules share."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import whole_number
from monoopt.data import Cells, Schema, check_unknown, stand_ins
from monoopt.data.vectors import as_array
from monoopt.decisions import goals
from monoopt.decisions.contributions import contributions, most_negative
from monoopt.decisions.rows import as_series, given_values, own_value
from monoopt.errors import InputError, Parameter, did_you_mean
from monoopt.estimators.base import MonotoneEstimator, OrdinalClassifier
from monoopt.export import sql
from monoopt.rules import RuleSet

if TYPE_CHECKING:
    from monoopt.decisions.counterfactual import Counterfactual

_OLD_MODEL = "This model was saved by monoopt 0.1, which kept no typical row and no quantiles."


class RuleModel(MonotoneEstimator):
    """An estimator whose model is a `RuleSet`, ``rules_``. A subclass writes `_learn`."""

    rules_: RuleSet

    def explain(self, row: Any) -> pd.DataFrame:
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
        _, cells = self._one_row(row, "explain")
        return self.rules_.explain(cells)

    def typical_row(self) -> pd.Series:
        """The median of each column in training, or its commonest category; empty if not used.

        Returns
        -------
        Series
            A value for each column, by name.
        """
        check_is_fitted(self)
        values = map(own_value, self.schema_.columns, self._reference(None))
        return as_series(dict(zip(self.schema_.names, values, strict=True)))

    @shared_parameters
    def contributions(self, X: Any, reference: Any = None, *, at_least: Any = None) -> pd.DataFrame:
        """How much each column adds to each row's score, compared with a reference row.

        These are exact Shapley values. A column in which a row is ahead of the reference never
        counts against it.

        Parameters
        ----------
        X
        reference : list, dict, Series or table, optional
            One row to compare with. By default it is `typical_row`.
        at_least : class, optional
            With more than two classes, explain the score of "this class or higher". By default it
            is the mean of those scores.

        Returns
        -------
        DataFrame
            Rows x columns. Each row adds up to its score less the reference's.
        """
        shares = self._contributions(X, reference, at_least)
        names = pd.Index(self.schema_.names, tupleize_cols=False)
        return pd.DataFrame(shares.T, _index_of(X), names, copy=False)

    @shared_parameters
    def reasons(
        self,
        X: Any,
        top: int = 4,
        *,
        raising: bool = False,
        reference: Any = None,
        at_least: Any = None,
    ) -> pd.DataFrame:
        """The columns that lower each row's score most, by their `contributions`.

        Parameters
        ----------
        X
        top : int, default 4
            The most reasons for a row.
        raising : bool, default False
            Name the columns that raise the score most instead, as suits a risk.
        reference, at_least
            As for `contributions`.

        Returns
        -------
        DataFrame
            ``reason_1``, ``reason_2`` and so on, the strongest first. A row that has fewer reasons
            ends with None.
        """
        top = whole_number("top", top)
        shares = self._contributions(X, reference, at_least)
        places = most_negative(-shares if raising else shares, min(top, len(shares)))
        names = np.fromiter([*self.schema_.names, None], dtype=object)
        headers = [f"reason_{place + 1}" for place in range(places.shape[1])]
        return pd.DataFrame(names[places], _index_of(X), headers, dtype=object)

    @shared_parameters
    def counterfactual(
        self,
        row: Any,
        at_least: Any = None,
        mutable: Iterable[Hashable] | None = None,
        *,
        at_most: Any = None,
        solver: str = "auto",
    ) -> "Counterfactual":
        """The least change to a row that gets it a higher prediction, or a lower one.

        A move costs the share of the training rows that it passes in its column. A change of
        category costs 1, and a value for an empty or coded cell 1 more than a move from the median.

        Parameters
        ----------
        row : list, dict, Series or table
            One row.
        at_least, at_most : class or number
            The prediction to reach. Give one of the two.
        mutable : list, optional
            The names of the columns that may change. By default all may.
        solver

        Returns
        -------
        Counterfactual
            Its ``row`` is the changed row, or None if no change gets that prediction.
        """
        from monoopt.decisions.counterfactual import find
        from monoopt.decisions.program import Question

        table, cells = self._one_row(row, "counterfactual")
        if (at_least is None) == (at_most is None):
            raise InputError(
                "Give either ", Parameter("at_least"), " or ", Parameter("at_most"), "."
            )
        if _lacks_axes(self.schema_):
            raise InputError(f"{_OLD_MODEL} Fit it again to get counterfactuals.")
        goal = self._goal(at_least, 1) if at_most is None else self._goal(at_most, -1)
        question = Question(self.rules_, cells, _positions(self.schema_, mutable), goal)
        return find(question, *given_values(table, self.schema_), self._predict, solver)

    def to_sql(
        self, table: str | Sequence[str], *, keep: Any = (), dialect: str = "standard"
    ) -> str:
        """One SELECT that gives each row of a table its prediction, probabilities and scores.

        A row that `predict` would refuse, such as one with a new category, gets NULL in all three.

        Parameters
        ----------
        table : str or tuple of str
            The name of a table or view that has the model's columns, or (schema, name).
        keep : list, optional
            Columns of the table to pass on, such as its key.
        dialect : {"standard", "sqlite"}, default "standard"
            Matters only if the model uses dates, which SQLite reads in its own way.

        Returns
        -------
        str
            One SELECT statement.
        """
        check_is_fitted(self)
        check_unknown(self.unknown)
        replaces = self.unknown not in ("auto", "error")
        cells = stand_ins(self.schema_, self.unknown, self._height) if replaces else {}
        scoring = sql.Scoring(self.rules_, self._cutoff(), cells, self.unknown == "error")
        return sql.select(scoring, _listed(table), list(dict.fromkeys(_listed(keep))), dialect)

    def _cutoff(self) -> float | None:
        """The score from which a threshold counts as reached; None for a vote or a number."""
        return None

    def _one_row(self, row: Any, taker: str) -> tuple[Any, list[Cells]]:
        """A row as a table, and its cells."""
        row = self._table(row)
        if not hasattr(row, "columns") and not isinstance(row, dict):
            row = np.atleast_2d(as_array(row, "row"))
        cells = self._cells(row)
        if len(cells[0].values) != 1:
            raise InputError(f"{taker} takes one row, not {len(cells[0].values):,}.")
        return row, cells

    def _reference(self, reference: Any) -> list[Cells]:
        if reference is not None:
            return self._one_row(reference, "reference")[1]
        if _lacks_axes(self.schema_):
            advice = " a row to compare with, or fit the model again."
            raise InputError(f"{_OLD_MODEL} Give as ", Parameter("reference"), advice)
        return self.schema_.typical_row()

    def _contributions(self, X: Any, reference: Any, at_least: Any) -> Floats:
        cells = self._cells(X)
        threshold = None if at_least is None else self._threshold(at_least)
        return contributions(self.rules_, cells, self._reference(reference), threshold)

    def _threshold(self, at_least: Any) -> int:
        """The number, from 1, of the score of "this class or higher"."""
        if self.rules_.classes is None:
            raise InputError(Parameter("at_least"), " names a class, and a regression has none.")
        threshold = self.rules_.classes.code(at_least)
        if threshold == 0:
            raise InputError(f"Every row is at least {at_least!r}; name one of the higher classes.")
        return threshold

    def _goal(self, outcome: Any, sign: int) -> goals.Goal:
        """To be predicted at least this outcome, or at most if ``sign`` is -1."""
        raise NotImplementedError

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

    @shared_parameters
    def threshold_scores(self, X: Any) -> Floats:
        """Each row's score for "this class or higher", with a column per class but the lowest.

        Parameters
        ----------
        X

        Returns
        -------
        array
            Rows x thresholds, from the lowest threshold up.
        """
        cells = self._cells(X)
        return self.rules_.scores(cells)

    def _cutoff(self) -> float | None:
        return 0.0

    def _predict(self, cells: list[Cells]) -> Ints:
        """The count (5.14) of the thresholds that are reached."""
        cutoff = self._cutoff()
        assert cutoff is not None
        return np.asarray((self.rules_.scores(cells) >= cutoff).sum(axis=1))

    def _goal(self, outcome: Any, sign: int) -> goals.Goal:
        place, scores = self._classes.code(outcome), len(self._classes) - 1
        if (cutoff := self._cutoff()) is None:
            ways = goals.by_vote(scores, place, sign)
        else:
            ways = goals.by_count(scores, cutoff, place, sign)
        one_of_two = scores == 1 and place == (1 if sign > 0 else 0)
        return goals.Goal(self.rules_.target, outcome, sign, ways, place, one_of_two)


def _listed(names: Any) -> list[Any]:
    if names is None:
        return []
    return list(names) if pd.api.types.is_list_like(names) else [names]


def _index_of(X: Any) -> pd.Index | None:
    return X.index if isinstance(X, pd.DataFrame) else None


def _lacks_axes(schema: Schema) -> bool:
    return any(column.used and column.axis is None for column in schema.columns)


def _positions(schema: Schema, mutable: Iterable[Hashable] | None) -> list[int]:
    if mutable is None:
        return list(range(len(schema.columns)))
    names = _listed(mutable)
    for name in names:
        if name not in schema.names:
            advice = did_you_mean(name, schema.names)
            raise InputError(Parameter("mutable"), f" names {name!r}, which is no column. {advice}")
    if not names:
        raise InputError(Parameter("mutable"), " names no column, so nothing could change.")
    return [position for position, name in enumerate(schema.names) if name in names]
