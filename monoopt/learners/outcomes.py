"""The targets of a table's points, and rules in the user's terms with their figures."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from monoopt._utils.arrays import Array, Floats, Ints
from monoopt.data import Classes, ClassSample
from monoopt.learners.table import Box, Table
from monoopt.order.layout import dense_ranks, lexical_ranks
from monoopt.rules import Ramp, Rule, RuleSet
from monoopt.rules.rule_set import Link


class Outcomes:
    """The rows of a table, merged where both point and target are equal, and sorted by those.

    Sums over them therefore round alike whatever the order of the rows, and whether a row comes
    twice or has weight 2. ``target`` is a value or the place of a class for each row.
    """

    def __init__(self, table: Table, target: Array) -> None:
        self.table, sample = table, table.sample
        self.classes: Classes | None = sample.classes if isinstance(sample, ClassSample) else None
        ranks = target if self.classes is not None else dense_ranks(target)
        outcome = table.point if table.size == len(target) else lexical_ranks(table.point, ranks)
        self.weights = np.asarray(np.bincount(outcome, sample.weights), dtype=float)
        row = np.empty(len(self.weights), dtype=np.int64)
        row[outcome] = np.arange(len(outcome))
        self.points: Ints = table.point[row]
        self.values, self._ranks = target[row], ranks[row]
        self.scores = 1 if self.classes is None else len(self.classes) - 1

    def per_point(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.points, values, self.table.size), dtype=float)

    def rule(self, box: Box, threshold: int | None, weight: float, midway: bool = True) -> Rule:
        """A `Box` as a `Rule`, with its support and confidence."""
        covered = self.table.covers(box)[self.points]
        weights = self.weights[covered]
        if threshold is None:
            high, low = (float(weights @ others[covered]) for others in self._below_and_above)
        else:
            reached = self.values[covered] >= threshold
            high, low = float(weights @ reached), float(weights @ ~reached)
        right = high if box.upward else low
        return Rule(
            conditions=self.table.conditions(box, midway),
            upward=box.upward,
            threshold=threshold,
            weight=float(weight),
            support=float(weights.sum()),
            confidence=right / (high + low) if right else 0.0,
        )

    def rule_set(
        self,
        name: str,
        intercepts: Floats,
        rules: Iterable[Rule] = (),
        ramps: Iterable[Ramp] = (),
        link: Link = None,
    ) -> RuleSet:
        """The model of the target called ``name``. It keeps nothing of columns that it ignores."""
        rules, ramps = tuple(rules), tuple(ramps)
        used = {condition.column for rule in rules for condition in rule.conditions}
        schema = self.table.sample.fitted_schema.keeping(used | {ramp.column for ramp in ramps})
        return RuleSet(schema, self.classes, name, intercepts, rules, ramps, link)

    @cached_property
    def _below_and_above(self) -> tuple[Floats, Floats]:
        """For each outcome, the share of the weight that has a lower target, and a higher one."""
        shares = np.bincount(self._ranks, self.weights) / self.weights.sum()
        below = np.append(0, shares.cumsum()[:-1])
        above = np.append(shares[::-1].cumsum()[-2::-1], 0)
        return below[self._ranks], above[self._ranks]
