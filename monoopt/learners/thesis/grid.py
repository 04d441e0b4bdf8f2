"""A binned table read as features that all increase, which the thesis's growth criteria need."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.algorithms.labelling import linear_labels
from monoopt.algorithms.upper_sets import MINCUT
from monoopt.data import ClassSample
from monoopt.learners.bins import Bins
from monoopt.learners.outcomes import Outcomes
from monoopt.learners.table import Box, Table
from monoopt.rules import RuleSet

Votes: TypeAlias = list[tuple[Box, float]]  # rules with their weights


class Feature(NamedTuple):
    """One way to read a column as increasing: a rank for each of its bins."""

    column: int
    ranks: Ints


class Grid(Table):
    """With a bin for every value, one point's codes dominate another's just as its row does.

    ``codes[upward]`` is features x points. Codes count from the lowest rank for upward rules and
    from the highest for downward ones, so one kernel grows both. It gives a *least code* for each
    feature, 0 for no condition, which `box` turns into a rule.
    """

    sample: ClassSample

    def __init__(self, sample: ClassSample, most_bins: int | None = None) -> None:
        super().__init__(sample, sample.labels, most_bins)
        self._features = [
            Feature(column, ranks)
            for column, direction in enumerate(sample.schema.directions)
            for ranks in _readings(self.columns[column], direction)
        ]
        rising = [ranks[self.bins[column]] for column, ranks in self._features]
        self._tops = np.array([ranks.max() for _, ranks in self._features], dtype=np.int32)
        self.codes = {True: np.array(rising, dtype=np.int32)}
        self.codes[False] = self._tops[:, None] - self.codes[True]
        self.starts = np.append(0, (self._tops + 1).cumsum())  # in a histogram of all the codes

    @property
    def points(self) -> Ints:
        """The number of each point in ``sample.order``, if every value has a bin."""
        return self.sample.point[self.row]

    def no_conditions(self) -> Ints:
        return np.zeros(len(self._features), dtype=np.int32)

    def box(self, upward: bool, least_codes: Ints) -> Box:
        """The rule that covers the points whose codes, seen from its side, reach these."""
        passing: dict[int, Mask] = {}
        for feature in least_codes.nonzero()[0]:
            column, ranks = self._features[feature]
            codes = ranks if upward else self._tops[feature] - ranks
            passing[column] = passing.get(column, True) & (codes >= least_codes[feature])
        return self.box_of_bins(upward, passing)

    def votes(self, box: Box) -> Ints:
        """The rule's vote on each point: 1 or -1 where it covers it, and otherwise 0."""
        return np.int8(box.sign) * self.covers(box)

    def scores(self, votes: Votes) -> Floats:
        """The score (5.11) of each point."""
        scores = np.zeros(self.size)
        for box, weight in votes:
            scores += weight * self.votes(box)
        return scores

    def in_cones(self, tips: Mask, upward: bool) -> Mask:
        """The points at or above any of the ``tips``, or else at or below one."""
        order, points = self.sample.order, self.points
        first = order.first_below if upward else order.first_above
        return first(points[tips][:: 1 if upward else -1])[points] >= 0

    def rule_set(self, name: str, ensembles: list[Votes], midway: bool = True) -> RuleSet:
        """The votes of each threshold in the user's terms, heaviest first, with equal rules merged.

        Bounds lie ``midway`` between training values, or else on them.
        """
        outcomes = Outcomes(self, self.sample.labels)
        rules, intercepts = [], np.zeros(len(ensembles))
        for threshold, votes in enumerate(ensembles, start=1):
            for box, weight in sorted(_merged(votes), key=lambda vote: -round(vote[1], 7)):
                if box.cuts.any():
                    rules.append(outcomes.rule(box, threshold, weight, midway))
                else:
                    intercepts[threshold - 1] += box.sign * weight
        return outcomes.rule_set(name, intercepts, rules)


def agreed_signs(sample: ClassSample, alpha: float) -> Iterator[Floats]:
    """Per threshold, the rows' labels of 5.2.4: 1 or -1, and 0 where optimal relabellings differ.

    If they differ everywhere, the higher class wins, as it does for a score of 0.
    """
    least, greatest = linear_labels(sample, sample.labels, alpha, MINCUT)
    for threshold in range(1, len(sample.classes)):
        signs = (least >= threshold).astype(float) - (greatest < threshold)
        yield (signs if signs.any() else signs + 1)[sample.point]


def _merged(votes: Votes) -> Votes:
    totals: dict[tuple[bool, bytes], tuple[Box, float]] = {}
    for box, weight in votes:
        _, earlier = totals.get(box.key, (box, 0.0))
        totals[box.key] = box, earlier + weight
    return list(totals.values())


def _readings(bins: Bins, direction: int) -> Iterator[Ints]:
    """A column without a direction is read both ways. Each state is read as the lowest value in one
    feature, and as the highest in all others, so that it compares with nothing but itself.
    """
    if bins.runs == 0:
        yield from (np.arange(bins.width), np.arange(bins.width)[::-1])
        return
    states = np.arange(bins.width - bins.runs)
    for way in [direction] if direction else [1, -1]:
        ranks = np.arange(bins.runs)[::way]
        for lowest in states:
            yield np.append(ranks + 1, np.where(states == lowest, 0, bins.runs + 1))
        yield np.append(ranks, np.full(len(states), bins.runs))
