"""The rules on offer: those that a local search finds to be worth their charge."""

import math
from collections import defaultdict

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.learners.additive.newton import ONE, Design, sums
from monoopt.learners.additive.terms import MARGIN, Prices, Term
from monoopt.learners.additive.thinning import thinned
from monoopt.learners.bins import code_weights
from monoopt.learners.search import Charges, Search
from monoopt.learners.table import Box, Table

RULE_COST = 0.25
BOUND_COST, TYPICAL_CUTS = 0.5, 32  # a bound costs less in a column with fewer cuts to choose from
SMALL_SHARE, SURCHARGE = 0.1, 0.4  # a small category must stand out by so many of its deviations
MOST_CONDITIONS, MOST_MOVES = 6, 8
SEARCH_POINTS = 8_192
NEW_STARTS, OLD_STARTS = 8, 40  # from single conditions of each sign, and from the model's rules
SEARCHED_SCORES = 10  # per round, at most
NEW_RULES, NEW_SHARE = 20, 0.25  # per round: so many, or this share of the model's terms


class RuleOffers:
    def __init__(self, table: Table, least_weight: float) -> None:
        self._table, self._least_weight = table, least_weight
        cuts = np.maximum(np.diff(table.layout.first_bin) - 1, 1)
        self._bound_costs = BOUND_COST * np.sqrt(np.log(2 * cuts) / np.log(2 * TYPICAL_CUTS))
        self._surcharges = _surcharges(table)
        self._search_of_all = Search(table) if table.size <= SEARCH_POINTS else None
        # Whole numbers that add up to 0: a rule's sum of them names the points that it covers, and
        # the opposite rule on the other points, which does the same, has the same sum.
        self._probe = np.random.default_rng(0).integers(-(2**14), 2**14, table.size).astype(float)
        self._probe[0] -= self._probe.sum()

    def best(
        self, residuals: Floats, prices: Prices, terms: list[Term], round_: int
    ) -> tuple[list[Term], Design]:
        """New rules whose slope beats their charge, for ``residuals`` by scope."""
        scopes, signs, cuts = self._candidates(residuals, prices, terms, round_)
        covered = self._table.coverage(cuts)
        design = Design(covered * np.uint16(ONE), scopes, signs)
        costs, surcharges = self._costs(cuts)
        worth = (sums(design, residuals) - prices.noise * surcharges) / costs
        shared = Design(design.values, np.zeros(len(scopes), dtype=np.int64), signs)
        supports = abs(sums(shared, self._table.weights[None]))
        footprints = np.rint(sums(shared, self._probe[None]))
        acceptable = (worth > MARGIN * prices.penalty) & (supports >= self._least_weight)
        keys = list(zip(scopes.tolist(), footprints.tolist(), costs.tolist(), strict=True))
        known, most = {term.key for term in terms}, max(NEW_RULES, NEW_SHARE * len(terms))
        by_worth = (-worth).argsort(kind="stable")
        new: dict[int, Term] = {}
        for rule in by_worth[acceptable[by_worth]].tolist():
            scope, _, cost = key = keys[rule]
            if key not in known:
                known.add(key)
                box = Box(bool(signs[rule] > 0), cuts[rule])
                new[rule] = Term(box, scope, cost, float(surcharges[rule]), key)
                if len(new) >= most:
                    break
        return list(new.values()), design.take(list(new))

    def _candidates(
        self, residuals: Floats, prices: Prices, terms: list[Term], round_: int
    ) -> tuple[Ints, Ints, Ints]:
        """The scopes, signs and cuts of the rules that seem to be worth their charge."""
        charges = Charges(
            bound=prices.penalty * self._bound_costs,
            state=prices.noise * self._surcharges,
            most_conditions=MOST_CONDITIONS,
            most_moves=MOST_MOVES,
            negligible=1e-9 * prices.penalty,
        )
        old = defaultdict(list)
        for term in terms:
            if isinstance(term.shape, Box):
                old[term.scope].append(term.shape)
        found, scopes = [], _scopes_to_search(len(residuals) - 1, round_)
        for scope in scopes:
            search, values = self._search_of_all, residuals[scope]
            if search is None:
                points, values, _ = thinned(values, SEARCH_POINTS)
                search = Search(self._table, points)
            starts = _in_turn(old[scope], OLD_STARTS, round_)
            found.append(search.climb(values, charges, starts, NEW_STARTS))
        signs, cuts, profits = map(np.concatenate, zip(*found, strict=True))
        scope_of = np.array(scopes).repeat([len(climbs[0]) for climbs in found])
        good = profits > prices.penalty * (RULE_COST + MARGIN - 1)
        return scope_of[good], signs[good], cuts[good]

    def _costs(self, cuts: Ints) -> tuple[Floats, Floats]:
        """The cost and the surcharge of each rule, as the search counts them."""
        table, columns = self._table, len(self._bound_costs)
        has_condition = table.conditioned(cuts)
        both_sides = (cuts[:, :columns] > 0) & (cuts[:, columns : 2 * columns] > 0)
        costs = RULE_COST + has_condition @ self._bound_costs + both_sides @ self._bound_costs
        passing = has_condition[:, table.column_of_cut] & (cuts == 0)
        return costs.round(9), passing @ self._surcharges


def _surcharges(table: Table) -> Floats:
    """For each state, in the places of a rule's cuts. A category's noise is as its share's root."""
    first_state = table.layout.first_state
    surcharges = np.zeros(first_state[-1])
    for j, bins in enumerate(table.columns):
        if bins.runs == 0:
            shares = code_weights(bins.axis) / table.weights.sum()
            deviations = bins.sums(np.sqrt(shares) * (shares < SMALL_SHARE))
            surcharges[first_state[j] : first_state[j + 1]] = SURCHARGE * deviations
    return surcharges


def _scopes_to_search(scores: int, round_: int) -> list[int]:
    """All the scores together, and in turn about the square root of their number singly."""
    if scores == 1:
        return [0]
    turns = math.ceil(scores / min(math.ceil(math.sqrt(scores)), SEARCHED_SCORES))
    return [0, *range(1 + round_ % turns, scores + 1, turns)]


def _in_turn(boxes: list[Box], most: int, round_: int) -> list[Box]:
    """At ``most`` so many of the boxes, evenly spread, and others in the next round."""
    turns = max(-(-len(boxes) // most), 1)
    return boxes[round_ % turns :: turns]
