"""An additive model grown by column generation.

Each round offers the terms whose slope beats their charge, takes a Newton step on all the
coefficients, and drops the terms that it left at 0.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats, Mask
from monoopt.learners.additive.losses import Loss
from monoopt.learners.additive.newton import AdditiveModel
from monoopt.learners.additive.ramps import RampOffers
from monoopt.learners.additive.rules import RuleOffers
from monoopt.learners.additive.terms import Prices, Term
from monoopt.learners.outcomes import Outcomes
from monoopt.learners.table import Table, Tick

PRIOR = 0.001  # rows added to the targets, which keep the score of an absent class finite
HEAVY_SHARE, HEAVY_ROWS = 0.01, 5  # a heavy point has more than this share and so many rows
NOISE_ROWS = 4  # the noise is never less than that of so many rows before the fit
# A round is followed by another if its gain in log-likelihood reaches all of these.
LEAST_GAIN, GAIN_PER_POINT, GAIN_PER_TERM = 10, 0.01, 0.2
FAR_OFF = 3  # after a gain of so many times that, the next Newton step comes without a search
MOST_STEPS, SETTLED = 20, 0.05  # Newton steps end when one gains this share of a row's noise


class Settings(NamedTuple):
    loss: Loss
    penalty: float  # a multiple of the one that the data choose
    max_rules: int | None
    max_rounds: int
    tick: Tick  # called after each round


class Problem:
    """What all the models of one fit share. ``values`` are the outcomes', scaled to about 1."""

    def __init__(
        self, outcomes: Outcomes, values: Floats, least_rows: float, settings: Settings
    ) -> None:
        self.outcomes, self.values, table = outcomes, values, outcomes.table
        self.settings, self.loss = settings, settings.loss
        self.rows = outcomes.weights / table.row_weight
        least_weight = least_rows * table.row_weight * (1 - 1e-9)
        self.ramps = RampOffers(table, least_weight)
        self.rules = RuleOffers(table, least_weight)
        self.heavy = _is_heavy(table)

    def draws(self, weights: Floats) -> Floats:
        """How many independent draws each point counts as, given its weight in rows.

        A light point may be copies of one row. If a heavy one counted once too, a table of a few
        points could not tell its signal from noise.
        """
        return np.where(self.heavy, weights.clip(min=1), 1)

    def targets(self, rows: Floats) -> tuple[Floats, Floats]:
        """The mean targets, as scores x points, and the points' weights, given the outcomes' rows.

        A class is a target of 1 for each score that it reaches, and of 0 for the others.
        """
        outcomes, size = self.outcomes, self.outcomes.table.size
        if outcomes.classes is None:
            weights = outcomes.per_point(rows) + PRIOR / size
            totals = outcomes.per_point(rows * self.values)
            totals += PRIOR / size * np.average(self.values, weights=self.rows)
            return (totals / weights)[None], weights
        cells = outcomes.values * size + outcomes.points
        counts = np.bincount(cells, rows, len(outcomes.classes) * size).reshape(-1, size)
        at_least = (counts + PRIOR / size)[::-1].cumsum(axis=0)[::-1]
        return at_least[1:] / at_least[0], at_least[0]

    def least_noise(self, rows: Floats, targets: Floats) -> float:
        """The squared noise that no model removes: what the rows of a point differ by, at least."""
        own_means = targets.sum(axis=0)[self.outcomes.points]
        within = rows @ self.loss.gradient(self.values, own_means) ** 2
        mean = np.average(self.values, weights=self.rows)
        return float(within + NOISE_ROWS * np.average((self.values - mean) ** 2, weights=self.rows))


class Growth:
    """One model, of the outcomes with these ``rows``."""

    def __init__(self, problem: Problem, rows: Floats) -> None:
        self._problem = problem
        targets, weights = problem.targets(rows)
        self._least_noise = problem.least_noise(rows, targets)
        self._draws = problem.draws(weights)
        self.model = AdditiveModel(problem.loss, targets, weights)
        self.terms: list[Term] = []  # the model's, after its intercepts
        self.prices = Prices(self.noise(), np.inf)
        self.rounds = 0

    def resume(self, other: "Growth") -> None:
        """Go on from where a model of other rows stands."""
        self.terms, self.rounds, self.model.design = other.terms, other.rounds, other.model.design
        self.model.move_to(other.model.coefficients)

    def noise(self) -> float:
        """The deviation that the sum of all the residuals has by chance."""
        residuals = self.model.residuals[0]
        return float(np.sqrt(max(residuals @ (residuals / self._draws), self._least_noise)))

    def dispersion(self) -> float:
        """The change of the loss that counts as one unit of log-likelihood."""
        return self.noise() ** 2 / float(self.model.curvatures[0].sum())

    def price_at(self, level: float) -> None:
        self.prices = Prices(self.noise(), level)

    def lower_to(self, level: float) -> bool:
        """Grow at this level of the penalty. Returns False if it ran out of rounds."""
        while True:
            self.price_at(level)
            if self.rounds >= self._problem.settings.max_rounds:
                return False
            gain, points = self.grow() / self.dispersion(), self.model.weights.size
            least = max(LEAST_GAIN, GAIN_PER_POINT * points, GAIN_PER_TERM * len(self.terms))
            if gain < least:
                return True
            for _ in range(MOST_STEPS):  # a search is wasted while the weights are far off
                if gain <= FAR_OFF * least:
                    break
                self.price_at(level)
                gain = self.model.step(self.charges()) / self.dispersion()
            self.prune()

    def grow(self) -> float:
        """One round. Returns the fall in the objective."""
        self.rounds += 1
        problem, residuals = self._problem, self.model.centred_residuals()
        ramps = problem.ramps.best(residuals[0], self.prices, self.terms)
        rules = problem.rules.best(residuals, self.prices, self.terms, self.rounds)
        self.terms = self.terms + ramps[0] + rules[0]
        self.model.add(ramps[1], rules[1])
        fall = self.model.step(self.charges())
        self.prune()
        problem.settings.tick()
        return fall

    def settle(self) -> None:
        """Bring the coefficients to their optimum."""
        charges = self.charges()
        for _ in range(MOST_STEPS):
            if self.model.step(charges) < SETTLED * self.dispersion():
                break
        self.prune()

    def charges(self) -> Floats:
        return self.prices.charges(self.terms)

    def prune(self) -> None:
        self.terms = list(compress(self.terms, self.model.prune()))


def _is_heavy(table: Table) -> Mask:
    """The points that are a large share of all the rows, or most of a category."""
    weights = table.weights
    heavy = weights > max(HEAVY_SHARE * weights.sum(), HEAVY_ROWS * table.row_weight)
    for column, bins in zip(table.columns, table.bins, strict=True):
        if column.runs == 0:
            heavy |= 2 * weights > np.bincount(bins, weights)[bins]
    return heavy
