"""An additive logistic model of short monotone rules and ramps, grown by column generation.

Each round offers the parts whose slope beats their cost, takes a Newton step on all the weights,
and drops the parts that it left at 0.
"""

from collections.abc import Callable
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from monoopt._utils.arrays import Array, Floats
from monoopt.learners.binning import WIDTH, Points, Ramps
from monoopt.learners.climbing import best_rules, cost_of
from monoopt.learners.encoding import Encoding, weight_of_a_row
from monoopt.learners.newton import ONE, Logistic, Parts
from monoopt.learners.thinning import thinned
from monoopt.rules.parts import Rule
from monoopt.rules.rule_set import RuleSet

OWN_COST = 1.5  # of a rule that serves one threshold, against the same rule shared
RAMP_COST = 0.5  # per standard deviation of the ramp
RIDGE = 0.015
TYPICAL_NOISE, LEAST_NOISE = 0.3, 0.28  # in classes; the penalty is in proportion to the noise
TYPICAL_BINS, FEWEST_BINS = 50, 10  # over all features
MARGIN = 1.02  # by which a part's slope must beat its cost
FIRST_RAMPS, NEW_RAMPS, NEW_RULES = 50, 10, 20
SEARCH_POINTS, SEARCH_STARTS = 2_048, 8
SEARCHED_THRESHOLDS = 10  # per round; with more, they take turns
ROUND_TOLERANCE, LEAST_FALL = 3e-4, 0.5  # a round must lower the loss by this share, plus this
FIRST_STEPS, LAST_STEPS = 3, 20

_blas = cache(ThreadpoolController)


class Found(NamedTuple):
    """A rule on bins, as in `climbing`."""

    scope: int
    downward: bool
    cuts: bytes


class Fit(NamedTuple):
    rules: RuleSet
    rounds: int
    converged: bool


def learn(encoding: Encoding, penalty: float, max_rounds: int, tick: Callable[[], object]) -> Fit:
    """Grow the model until a round gains next to nothing, calling ``tick`` after each."""
    if len(encoding.sample.classes) == 1:
        return Fit(encoding.rule_set([]), 0, True)
    # The matrices are small, and NumPy's and SciPy's pools of threads get in each other's way.
    with _blas().limit(limits=1, user_api="blas"):
        growth = _Growth(encoding, penalty)
        rounds, converged = 0, False
        while rounds < max_rounds and not converged:
            rounds, converged = rounds + 1, not growth.grow(rounds)
            tick()
        return Fit(growth.finish(), rounds, converged)


class _Growth:
    def __init__(self, encoding: Encoding, penalty: float) -> None:
        self.encoding = encoding
        self.points = Points.of(encoding)
        self.ramps = Ramps.of(encoding, self.points)
        self.widths = np.array([len(edges) for edges in self.points.edges])
        self.model = Logistic(self.points.counts / weight_of_a_row(encoding.sample.weights))
        # More rules look good by chance where there are many cuts, and few rows repeat.
        self.rule_cost = np.emath.logn(TYPICAL_BINS, max(self.widths.sum(), FEWEST_BINS)) ** 2
        self.penalty = penalty * (len(self.model.totals) / self.model.totals.sum()) ** 0.25
        self.model.penalty = self.penalty
        self.members: list[Found | int] = []  # the parts after the intercepts; a ramp by its number
        self._add_ramps(self._residuals(), self.ramps.whole, FIRST_RAMPS)
        self._descend(FIRST_STEPS)

    def grow(self, round_: int) -> bool:
        """One round. Returns whether it was worth it."""
        self.model.penalty = self.penalty * max(self.model.noise(), LEAST_NOISE) / TYPICAL_NOISE
        residuals = self._residuals()
        self._add_ramps(residuals, np.ones_like(self.ramps.whole), NEW_RAMPS)
        self._add_rules(residuals, round_)
        return self._descend(1) > self._tolerance

    def finish(self) -> RuleSet:
        self._descend(LAST_STEPS)
        first, weights = self.model.intercepts, self.model.weights
        rules, ramps = [], []
        for place, member in enumerate(self.members, first):
            if isinstance(member, Found):
                rules.append(self._rule(member, weights[place], self.model.parts.values[place]))
            else:
                ramps.append(self.ramps.part(self.encoding, member, weights[place]))
        rules.sort(key=lambda rule: -rule.weight)
        ramps.sort(key=lambda ramp: (ramp.column, -ramp.weight))
        return self.encoding.rule_set(rules, weights[:first], ramps)

    @property
    def _tolerance(self) -> float:
        return ROUND_TOLERANCE * self.model.loss + LEAST_FALL

    def _descend(self, most_steps: int) -> float:
        for _ in range(most_steps):
            fall = self.model.step()
            if fall < self._tolerance / 10:
                break
        self.members = list(compress(self.members, self.model.prune()))
        return fall

    def _residuals(self) -> Floats:
        """By scope, less what the intercepts are about to take up."""
        residuals, curvatures = self.model.residuals, self.model.curvatures
        shift = residuals.sum(axis=1) / np.maximum(curvatures.sum(axis=1), 1e-100)
        return residuals - curvatures * shift[:, None]

    def _add_ramps(self, residuals: Floats, allowed: Array, most: int) -> None:
        ramps, bins = self.ramps, self.points.bins
        by_bin = np.array([np.bincount(line, residuals[0], WIDTH) for line in bins])
        slopes = np.vecdot(ramps.shares, by_bin[ramps.features]) / ramps.spreads
        excess = slopes - self.model.penalty * MARGIN * RAMP_COST
        excess[[member for member in self.members if isinstance(member, int)]] = 0
        new = (-excess).argsort(kind="stable")
        new = new[(allowed & (excess > 0))[new]][:most]
        if len(new):
            tables = np.rint(ramps.shares[new] * ONE).astype(np.uint16)
            values = np.array(list(map(np.take, tables, bins[ramps.features[new]])))
            shared, upward, spreads = np.zeros_like(new), np.ones(len(new)), ramps.spreads[new]
            costs, ridges = RAMP_COST * spreads, RIDGE * spreads**2
            self.model.add(Parts(values, shared, upward, costs, ridges))
            self.members += new.tolist()

    def _add_rules(self, residuals: Floats, round_: int) -> None:
        scores: dict[Found, float] = {}
        thresholds = self.model.intercepts
        turns = -(-thresholds // SEARCHED_THRESHOLDS)
        own = range(1 + round_ % turns, thresholds + 1, turns) if thresholds > 1 else ()
        for scope in (0, *own):
            scores |= self._search(scope, residuals[scope])
        for member in self.members:
            scores.pop(member, None)  # type: ignore[arg-type]
        new = sorted(scores, key=scores.__getitem__, reverse=True)[:NEW_RULES]
        if new:
            values = np.multiply([self._covered(rule) for rule in new], np.uint16(ONE))
            scopes, downward = np.array([rule[:2] for rule in new]).T
            lengths = np.array([len(rule.cuts) - rule.cuts.count(0) for rule in new])
            costs = self.rule_cost * cost_of(lengths) * np.where(scopes, OWN_COST, 1.0)
            self.model.add(
                Parts(values, scopes, 1.0 - 2 * downward, costs, np.full(len(new), RIDGE))
            )
            self.members += new

    def _search(self, scope: int, residuals: Floats) -> dict[Found, float]:
        """The rules found that are worth their cost, with their slope per unit of cost."""
        points, values, _ = thinned(residuals, SEARCH_POINTS)
        starts = min(SEARCH_STARTS, len(self.widths))
        rules, scores = best_rules(self.points.bins, self.widths, points, values, starts)
        scores /= self.rule_cost * (OWN_COST if scope else 1)
        found = {}
        for side, start in np.argwhere(scores > MARGIN * self.model.penalty).tolist():
            cuts, downward = rules[side, start], bool(side)
            if downward and np.count_nonzero(cuts) == 1:  # its upward twin differs by a constant
                cuts, downward = ((self.widths - cuts) * (cuts > 0)).astype(np.uint8), False
            found[Found(scope, downward, cuts.tobytes())] = scores[side, start]
        return found

    def _boundaries(self, rule: Found) -> list[tuple[int, int]]:
        """For each condition, its feature and the first bin above its cut."""
        return [
            (feature, len(self.points.edges[feature]) - cut if rule.downward else cut)
            for feature, cut in enumerate(rule.cuts)
            if cut
        ]

    def _covered(self, rule: Found) -> Array:
        passes = np.less if rule.downward else np.greater_equal
        first, *others = (passes(self.points.bins[j], bin_) for j, bin_ in self._boundaries(rule))
        for passed in others:
            first &= passed
        return first

    def _rule(self, rule: Found, weight: float, values: Array) -> Rule:
        cuts = [(j, self.points.edges[j][bin_] - 0.5) for j, bin_ in self._boundaries(rule)]
        threshold = 1 if self.model.intercepts == 1 else rule.scope or None
        covered = self.points.counts @ (values > 0)
        return self.encoding.rule(cuts, not rule.downward, threshold, weight, covered)
