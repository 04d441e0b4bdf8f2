"""A table as the all-increasing matrix that rule learners search, and their finds as rules."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Array, Floats, Ints, Mask
from monoopt.data import Cells, ClassSample, Column
from monoopt.errors import plain
from monoopt.order.layout import dense_ranks
from monoopt.rules.parts import Condition, Ramp, Rule
from monoopt.rules.rule_set import RuleSet

MANY_ROWS, LARGE_SHARE = 100, 0.05  # a category with either is never doubtful
PRIOR_ROWS = 10
MOST_ROWS = 1e9


class Levels(NamedTuple):
    """A column's distinct values, sorted, and each row's place in them; past the end if missing."""

    values: Array
    of_row: Ints
    weights: Floats  # of each value, and last of the missing cells

    @property
    def any_missing(self) -> bool:
        return bool(self.weights[-1])


class Feature(NamedTuple):
    """One way to read a column as increasing: a rank per level, and a last one for missing."""

    column: int
    ranks: Ints


class Encoding:
    """``matrix[row, feature]`` holds ranks, and one row dominates another exactly as in the table.

    So rules can separate any monotone labels, and every rule is monotone:

    - an ordered column is one feature;
    - with missing values it is two, in which they are the worst and the best;
    - an unordered column is two, its categories by rising and by falling mean class.

    A learner finds conditions ``matrix[:, feature] >= cut`` (upward) or ``<= cut`` (downward), and
    `rule` puts them in the user's terms. A whole cut becomes that training value, and any other a
    round number between its neighbours.
    """

    def __init__(self, sample: ClassSample, target: str = "y") -> None:
        self.sample, self.target = sample, target
        self.levels: list[Levels] = []
        self.features: list[Feature] = []
        self.doubtful: dict[int, Mask] = {}  # by unordered column; their order means nothing
        for position, column in enumerate(sample.schema.columns):
            levels = _levels(sample.cells[position], column, sample.weights)
            if column.direction == 0:
                rising, self.doubtful[position] = _by_mean_class(levels, sample)
                readings = [rising, rising.max() - rising]
            else:
                count = len(levels.values)
                ranks = np.arange(count)[:: column.direction]
                readings = [np.append(ranks, count)]
                if levels.any_missing:
                    readings.insert(0, np.append(ranks + 1, 0))
            self.levels.append(levels)
            self.features += [Feature(position, ranks) for ranks in readings]

    @cached_property
    def ranks(self) -> Ints:
        """The matrix as integers, features x rows."""
        return np.array([ranks[self.levels[column].of_row] for column, ranks in self.features])

    @cached_property
    def matrix(self) -> Floats:
        return np.ascontiguousarray(self.ranks.T, dtype=float)

    def rule(
        self,
        cuts: Iterable[tuple[int, float]],
        upward: bool,
        threshold: int | None,
        weight: float = 1.0,
        covered: Floats | None = None,
    ) -> Rule:
        """The rule with these (feature, cut) conditions; see `Rule` for the other arguments.

        ``covered`` is the weight of each class among the rows it covers, if that is known already.
        """
        cuts = list(cuts)
        if covered is None:
            rows = np.ones(len(self.sample.labels), dtype=bool)
            for feature, cut in cuts:
                rows &= _passes(self.ranks[feature], cut, upward)
            covered = self._class_weights(rows)
        columns = sorted({self.features[feature].column for feature, _ in cuts})
        conditions = (self._condition(column, cuts, upward) for column in columns)
        return Rule(
            conditions=tuple(filter(None, conditions)),
            upward=bool(upward),
            threshold=None if threshold is None else int(threshold),
            weight=float(weight),
            support=float(covered.sum()),
            confidence=self._confidence(covered, upward, threshold),
        )

    def rule_set(
        self, rules: Iterable[Rule], intercepts: ArrayLike = 0.0, ramps: Iterable[Ramp] = ()
    ) -> RuleSet:
        """The model of these parts. A default rule is an intercept."""
        schema, classes = self.sample.schema, self.sample.classes
        per_threshold = np.zeros(len(classes) - 1) + np.asarray(intercepts, dtype=float)
        return RuleSet(schema, classes, self.target, per_threshold, tuple(rules), tuple(ramps))

    def _class_weights(self, rows: Mask | slice) -> Floats:
        sample = self.sample
        totals = np.bincount(sample.labels[rows], sample.weights[rows], len(sample.classes))
        return np.asarray(totals, dtype=float)

    @cached_property
    def _weight_around(self) -> tuple[Floats, Floats]:
        """Per class, the weight of the worse classes and of the better ones."""
        totals = self._class_weights(slice(None))
        shares = totals / totals.sum()
        return shares.cumsum() - shares, shares[::-1].cumsum()[::-1] - shares

    def _confidence(self, covered: Floats, upward: bool, threshold: int | None) -> float:
        if threshold is None:
            down, up = (covered @ others for others in self._weight_around[::-1])
        else:
            down, up = covered[:threshold].sum(), covered[threshold:].sum()
        return float((up if upward else down) / (up + down)) if up + down else 0.0

    def _condition(
        self, position: int, cuts: list[tuple[int, float]], upward: bool
    ) -> Condition | None:
        """All the cuts on one column as one condition, or None if they exclude nothing."""
        levels, direction = self.levels[position], self.sample.schema.columns[position].direction
        passed, exact = np.ones(len(levels.values) + 1, dtype=bool), True
        for feature, cut in cuts:
            if self.features[feature].column == position:
                passed &= _passes(self.features[feature].ranks, cut, upward)
                exact &= cut == int(cut)
        missing, passed = levels.any_missing and bool(passed[-1]), passed[:-1]
        count = int(np.count_nonzero(passed))
        if count == len(passed) and missing == levels.any_missing:
            return None
        if direction == 0 or count in (0, len(passed)):
            if 2 * count > len(passed):
                return Condition(
                    position, "not in", tuple((~passed).nonzero()[0].tolist()), missing
                )
            return Condition(position, "in", tuple(passed.nonzero()[0].tolist()), missing)
        at_least = upward == (direction > 0)
        first_above = len(passed) - count if at_least else count
        low, high = map(plain, levels.values[first_above - 1 : first_above + 1])
        if not exact:
            low, high = _around_the_middle(low, high)
        if at_least:
            return Condition(position, ">=", high, missing)
        return Condition(position, "<=", low, missing)


def weight_of_a_row(weights: Floats) -> float:
    """Weights count rows, unless they average under 1 or are so large that priors would vanish."""
    total = weights.sum()
    return float(total / total.clip(len(weights), MOST_ROWS))


def _passes(ranks: Ints, cut: float, upward: bool) -> Mask:
    return ranks >= math.ceil(cut) if upward else ranks <= math.floor(cut)


def _levels(cells: Cells, column: Column, weights: Floats) -> Levels:
    """An unordered column keeps all its categories; any other, the values that occur."""
    any_missing = cells.missing.any()
    places = present = cells.values[~cells.missing] if any_missing else cells.values
    if column.direction == 0:
        values = np.arange(len(column.categories or ()))
    else:
        places = dense_ranks(present) if len(present) else np.zeros(0, dtype=np.int64)
        values = np.empty(places.max(initial=-1) + 1, dtype=present.dtype)
        values[places] = present
    of_row = places
    if any_missing:
        of_row = np.full(len(cells.values), len(values))
        of_row[~cells.missing] = places
    return Levels(values, of_row, np.asarray(np.bincount(of_row, weights, len(values) + 1), float))


def _by_mean_class(levels: Levels, sample: ClassSample) -> tuple[Ints, Mask]:
    """A rank per category, so that a cut parts the good from the bad, and which are doubtful.

    A category is doubtful if it is small and its mean class is more noise than signal, by a one-way
    analysis of variance. Those go in the middle: ranked by their means, they would give their
    rows' labels away.
    """
    weights = sample.weights / weight_of_a_row(sample.weights)
    centred = sample.labels - np.average(sample.labels, weights=weights)
    size = len(levels.weights)
    rows, sums = (np.bincount(levels.of_row, v, size) for v in (weights, weights * centred))
    means = np.divide(sums, rows, out=np.zeros(size), where=rows > 0)
    total, groups = rows.sum(), np.count_nonzero(rows)
    squares, between = weights @ centred**2, sums @ means
    noise = (squares - between + PRIOR_ROWS * squares / total) / (total - groups + PRIOR_ROWS)
    signal = (between - (groups - 1) * noise) / total
    doubtful = (rows < min(MANY_ROWS, LARGE_SHARE * total)) & (rows * signal <= noise)
    return np.lexsort((doubtful, np.where(doubtful, 0, means.round(9)))).argsort(), doubtful


def _around_the_middle(low: Any, high: Any) -> tuple[Any, Any]:
    """Short bounds for "at most" and "at least", midway between two neighbouring values."""
    if isinstance(low, bool) or not isinstance(low, int | float) or type(low) is not type(high):
        return low, high
    if low % 1 == 0 and high % 1 == 0 and (isinstance(low, int) or max(-low, high) < 2**53):
        above = (int(low) + int(high) + 1) // 2
        return above - 1, above
    middle, slack = low / 2 + high / 2, high / 8 - low / 8
    for digits in range(16):
        short = float(f"{middle:.{digits}e}")
        if abs(short - middle) <= slack and low < short < high:
            return short, short
    return low, high
