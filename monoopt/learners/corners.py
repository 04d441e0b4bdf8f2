"""Rules as corners in a grid of ranks, the form in which the thesis's learners search for them."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from monoopt._utils.arrays import Floats, Ints, Mask
from monoopt.algorithms.labelling import linear_labels
from monoopt.algorithms.upper_sets import MINCUT
from monoopt.learners.encoding import Encoding
from monoopt.order.layout import lexical_ranks
from monoopt.rules.rule_set import RuleSet

Key: TypeAlias = tuple[bool, bytes]  # equal for equal rules


class Corner(NamedTuple):
    """A rule covers the points whose codes, seen from its side, all reach its ``cuts``."""

    upward: bool
    cuts: Ints  # per feature; 0 is no condition

    @property
    def sign(self) -> int:
        return 1 if self.upward else -1

    @property
    def key(self) -> Key:
        return self.upward, self.cuts.tobytes()


Votes: TypeAlias = list[tuple[Corner, float]]  # rules with their weights


class Grid:
    """The distinct rows of an encoding, sorted so that the table's own order leaves no trace.

    ``codes[upward]`` is features x points. Codes count from the worst value for upward rules and
    from the best for downward ones, so one search serves both. A feature with more than
    ``most_cuts`` values is cut only at that many, evenly spread.
    """

    def __init__(self, encoding: Encoding, most_cuts: int | None = None) -> None:
        self.encoding, sample = encoding, encoding.sample
        ranks = encoding.ranks.take(sample.first_row, axis=1)
        self.points = _lexical_order(ranks)  # their numbers in ``sample.order``
        self.weights = sample.per_point(sample.weights)[self.points]
        self._edges = [_edges(int(feature.max()), most_cuts) for feature in ranks]
        rising = np.empty(ranks.shape, dtype=np.int32)
        for feature, edges in enumerate(self._edges):
            code_of_rank = np.arange(len(edges)).repeat(np.diff(edges, append=edges[-1] + 1))
            rising[feature] = code_of_rank[ranks[feature, self.points]]
        widths = np.array([len(edges) for edges in self._edges], dtype=np.int32)
        self.codes = {True: rising, False: widths[:, None] - 1 - rising}
        self.starts = np.append(0, widths.cumsum())  # of each feature in a histogram of codes

    def everything(self, upward: bool) -> Corner:
        """A new rule with no conditions."""
        return Corner(upward, np.zeros(len(self._edges), dtype=np.int32))

    def covers(self, corner: Corner) -> Mask:
        codes, covered = self.codes[corner.upward], np.ones(len(self.points), dtype=bool)
        for feature in corner.cuts.nonzero()[0]:
            covered &= codes[feature] >= corner.cuts[feature]
        return covered

    def votes(self, corner: Corner) -> Ints:
        """The rule's vote on each point: 1 or -1 where it covers it, and otherwise 0."""
        return np.int8(corner.sign) * self.covers(corner)

    def in_cones(self, tips: Mask, upward: bool) -> Mask:
        """The points at or above any of the ``tips``, or else at or below one."""
        order = self.encoding.sample.order
        first = order.first_below if upward else order.first_above
        return first(self.points[tips][:: 1 if upward else -1])[self.points] >= 0

    def scores(self, votes: Votes) -> Floats:
        """The score (5.11) of each point."""
        scores = np.zeros(len(self.points))
        for corner, weight in votes:
            scores += weight * self.votes(corner)
        return scores

    def rule_set(self, ensembles: list[Votes], midway: bool = True) -> RuleSet:
        """The votes of each threshold in the user's terms, heaviest first, with equal rules merged.

        Bounds lie ``midway`` between training values, or else on them.
        """
        rules, intercepts = [], np.zeros(len(ensembles))
        for threshold, votes in enumerate(ensembles, start=1):
            merged: dict[Key, tuple[Corner, float]] = {}
            for corner, weight in votes:
                merged[corner.key] = corner, weight + merged.get(corner.key, (corner, 0.0))[1]
            for corner, weight in sorted(merged.values(), key=lambda vote: -round(vote[1], 7)):
                if cuts := self._cuts(corner, midway):
                    rules.append(self.encoding.rule(cuts, corner.upward, threshold, weight))
                else:
                    intercepts[threshold - 1] += corner.sign * weight
        return self.encoding.rule_set(rules, intercepts)

    def _cuts(self, corner: Corner, midway: bool) -> list[tuple[int, float]]:
        below_edge = 0.5 if midway else 0 if corner.upward else 1
        return [
            (feature, int(self._edges[feature][corner.sign * cut]) - below_edge)
            for feature, cut in enumerate(corner.cuts.tolist())
            if cut
        ]

    def agreed_signs(self, alpha: float) -> Iterator[Floats]:
        """Per threshold, the labels of 5.2.4: 1 or -1, and 0 where optimal relabellings differ.

        If they differ everywhere, the higher class wins, as it does for a score of 0.
        """
        sample = self.encoding.sample
        extremes = linear_labels(sample, sample.labels, alpha, MINCUT)
        least, greatest = (labels[self.points] for labels in extremes)
        for threshold in range(1, len(sample.classes)):
            signs = (least >= threshold).astype(float) - (greatest < threshold)
            yield signs if signs.any() else signs + 1


def _lexical_order(ranks: Ints) -> Ints:
    place = np.zeros(ranks.shape[1], dtype=np.int64)
    for feature in ranks:
        if place.max() + 1 < len(place):
            place = lexical_ranks(place, feature)
    points = np.empty_like(place)
    points[place] = np.arange(len(place))
    return points


def _edges(top: int, most_cuts: int | None) -> Ints:
    """The rank at which each code starts. The end ranks stay apart: one may stand for missing."""
    if most_cuts is None or top <= most_cuts:
        return np.arange(top + 1)
    return np.append(0, np.linspace(1, top, most_cuts).round().astype(np.int64))
