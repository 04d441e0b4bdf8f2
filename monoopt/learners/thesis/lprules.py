"""LPRules (5.3): the rule ensemble of greatest margin on monotone labels, by column generation."""

from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.algorithms.frontiers import highest_points, lowest_points
from monoopt.learners.search import Charges, Search
from monoopt.learners.table import Box, Tick
from monoopt.learners.thesis import pricing
from monoopt.learners.thesis.covering import Consistency, Covering, cover
from monoopt.learners.thesis.grid import Grid, Votes
from monoopt.learners.thesis.restricted_dual import RestrictedDual, Solver

MAX_COEFFICIENTS = 250_000  # nonzeros of one LP, which is dense and gets slow past this
NOISE = 1e-7  # what a solver's answer may be off by
MAX_SEARCHES = 12  # per side and solve
SHIFT = 0.4  # how hard the points are reweighted between those searches
MOVES = 12  # of a local search, besides one per column
CONES = 5  # local searches per side when Algorithm 5.4 finds nothing


class Separation(NamedTuple):
    votes: Votes
    margin: float  # rho of (5.17)
    dual: RestrictedDual
    rounds: int
    converged: bool


def separate(
    grid: Grid,
    signs: Floats,
    alpha: float,
    kappa: float,
    solver: str,
    max_rounds: int,
    tick: Tick,
) -> Separation:
    """Algorithm 5.3 on monotone ``signs``, where 0 leaves a point out; it always separates them."""
    rows = _Rows(grid, signs)
    dual = RestrictedDual(rows.signs, rows.weights, alpha, kappa)
    lp, boxes = Solver(dual, solver), [grid.everything(True), grid.everything(False)]
    pricer, coefficients = _Pricer(grid, boxes), 0
    added: list[tuple[Ints, Floats]] = []
    for rounds in range(1, max_rounds + 1):
        q, beta = lp.solve(added)
        # A solve costs as the LP's size, and a search as the table's: keep the two in step.
        searches = min(1 + 2 * coefficients // grid.codes[True].size, MAX_SEARCHES)
        found = pricer.price(q[rows.of_point] * rows.shares, beta, searches)
        tick()
        at_limit = rounds == max_rounds or coefficients > MAX_COEFFICIENTS
        if not found or at_limit:
            weighted = zip(boxes, lp.rule_weights().tolist(), strict=True)
            votes = [(box, weight) for box, weight in weighted if weight > NOISE]
            separated = not _shortfall(grid, signs, votes, 10 * NOISE).any()
            if separated or at_limit or dual.kappa == 0:
                break
            # The mean margin was bought at the price of the least one.
            dual.kappa = dual.kappa / 10 if dual.kappa > 1e-5 else 0.0
            lp = Solver(dual, solver)
        added = [rows.agreement(box) for box in found]
        boxes += found
        dual.agreements += added
        coefficients += sum(len(covered) for covered, _ in added)
    if not separated:
        votes += _completion(grid, signs, votes, tick)
    total = sum(weight for _, weight in votes)
    votes = [(box, weight / total) for box, weight in votes]
    margins = signs * grid.scores(votes) / np.where(signs > 0, 1 - alpha, alpha)
    margin = float(margins[signs != 0].min())
    return Separation(votes, margin, dual, rounds, separated and not found)


class _Rows:
    """The rows of the LP. Scores are monotone, so the least margin is on a class's frontier.

    Each point of a frontier is a row. The rest of its class counts only through kappa, and so
    enters as one more row, its mean.
    """

    def __init__(self, grid: Grid, signs: Floats) -> None:
        order, by_point = grid.sample.order, np.empty(len(signs), dtype=np.int8)
        by_point[grid.points] = signs
        lowest, highest = lowest_points(order, by_point), highest_points(order, by_point)
        frontier = np.where(by_point > 0, lowest, highest & (by_point < 0))[grid.points]
        self._grid, self.of_point = grid, np.zeros(len(signs), dtype=np.int64)
        count = int(frontier.sum())
        self.of_point[frontier] = np.arange(count)
        for sign in 1, -1:
            rest = (signs == sign) & ~frontier
            self.of_point[rest] = count
            count += bool(rest.any())
        self.weights = self._sums(grid.weights * abs(signs))
        self.signs = np.sign(self._sums(signs))
        self.shares = signs * grid.weights / self.weights[self.of_point]  # signed, of its row

    def agreement(self, box: Box) -> tuple[Ints, Floats]:
        sums = self._sums(self.shares * self._grid.votes(box))
        covered = sums.nonzero()[0]
        return covered, sums[covered]

    def _sums(self, per_point: Floats) -> Floats:
        return np.asarray(np.bincount(self.of_point, per_point), dtype=float)


class _Pricer:
    """Finds rules that the LP lacks, and offers none twice."""

    def __init__(self, grid: Grid, boxes: list[Box]) -> None:
        self._grid, self._search, columns = grid, Search(grid), len(grid.columns)
        self._known = {box.key for box in boxes}
        # A token charge for each condition makes the search drop those that are idle.
        token, free = np.full(columns, 2 * pricing.NEGLIGIBLE), np.zeros(len(grid.column_of_cut))
        self._charges = Charges(token, free, columns, MOVES + columns, pricing.NEGLIGIBLE)

    def price(self, values: Floats, beta: float, searches: int) -> list[Box]:
        """New rules with an edge above beta, where ``values`` are the points' q y.

        While it succeeds, the search is repeated with weight moved to the points that the last
        rules got wrong, much as the next solve would move it.
        """
        grid, guess = self._grid, values
        found: list[Box] = []
        for _ in range(searches):
            grown = self._improved(guess, [self._grown(guess, upward) for upward in (True, False)])
            new = self._new(grown, values, beta)
            if not new:
                break
            found += new
            agreement = np.sign(values) * sum(map(grid.votes, grown))
            guess = guess * np.exp(-SHIFT * agreement)
        # The cones of Theorem 5.3 have a positive edge, so the margin cannot stall at 0.
        return found or self._new(self._improved(values, self._cones(values)), values, beta)

    def _grown(self, values: Floats, upward: bool) -> Box:
        grid, least_codes = self._grid, self._grid.no_conditions()
        pricing.grow(grid.codes[upward], grid.starts, values if upward else -values, least_codes)
        return grid.box(upward, least_codes)

    def _cones(self, values: Floats) -> list[Box]:
        by_value = values.round(10).argsort(kind="stable")
        return [
            self._grid.box(upward, self._grid.codes[upward][:, point])
            for upward, points in [(True, by_value[-CONES:]), (False, by_value[:CONES])]
            for point in points
        ]

    def _improved(self, values: Floats, boxes: list[Box]) -> list[Box]:
        _, cuts, profits = self._search.climb(values, self._charges, boxes)
        climbs = zip(boxes, cuts, profits, strict=True)
        return [Box(box.upward, line) for box, line, profit in climbs if profit > -np.inf]

    def _new(self, boxes: list[Box], values: Floats, beta: float) -> list[Box]:
        new = []
        for box in boxes:
            if box.key not in self._known and values @ self._grid.votes(box) > beta + NOISE:
                self._known.add(box.key)
                new.append(box)
        return new


def _shortfall(grid: Grid, signs: Floats, votes: Votes, margin: float) -> Floats:
    return np.maximum(margin - signs * grid.scores(votes), 0) * abs(signs)


def coverings(signs: Floats, wanted: Floats) -> list[Covering]:
    """For each side, its ``wanted`` points, to be covered without any point of the other."""
    return [
        Covering(
            sign > 0, wanted * (signs == sign), Consistency(np.where(signs == -sign, np.inf, 0))
        )
        for sign in (1, -1)
    ]


def _completion(grid: Grid, signs: Floats, votes: Votes, tick: Tick) -> Votes:
    """Rules that put the misplaced points right, and cover no point of the other class."""
    misplaced = _shortfall(grid, signs, votes, 10 * NOISE) > 0
    lacking = _shortfall(grid, signs, votes, 1 / (len(votes) + 1)) * misplaced
    added = []
    for covering in coverings(signs, grid.weights * misplaced):
        for box in cover(grid, covering, tick):
            covered = grid.covers(box)
            added.append((box, float(lacking[covered].max())))
            lacking[covered] = 0
    return added
