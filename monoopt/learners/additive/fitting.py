"""A whole fit, from a sample to a `RuleSet`."""

from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from monoopt._utils.arrays import Array, Floats
from monoopt.data import Sample
from monoopt.data.evidence import a_handful
from monoopt.errors import LimitError
from monoopt.learners.additive.growth import Growth, Problem, Settings
from monoopt.learners.additive.losses import Loss
from monoopt.learners.additive.penalty import choose_level, levels_between
from monoopt.learners.additive.selection import limited
from monoopt.learners.additive.terms import Span
from monoopt.learners.outcomes import Outcomes
from monoopt.learners.table import Table
from monoopt.rules import RuleSet

MAX_CELLS = 50_000_000  # points x classes; the fit holds about 90 bytes for each
MOST_BINS = 128

_blas = cache(ThreadpoolController)


class Fit(NamedTuple):
    rules: RuleSet
    rounds: int
    converged: bool


def learn(sample: Sample, target: Array, name: str, settings: Settings) -> Fit:
    """Fit ``target``, a value or the place of a class per row."""
    loss, least_rows = settings.loss, a_handful(sample.weights)
    table = Table(sample, target, MOST_BINS, least_rows)
    outcomes = Outcomes(table, target)
    _check_cells(table.size, outcomes.scores + 1)
    if outcomes.classes is None and np.ptp(target) == 0:
        return Fit(outcomes.rule_set(name, loss.score(target[:1]), link=loss.link), 0, True)
    if outcomes.scores == 0:
        return Fit(outcomes.rule_set(name, np.zeros(0), link=loss.link), 0, True)
    values, origin, unit = _standardised(outcomes, loss)
    # The matrices are small, and NumPy's and SciPy's pools of threads get in each other's way.
    with _blas().limit(limits=1, user_api="blas"):
        problem = Problem(outcomes, values, least_rows, settings)
        growth, converged = _grown(problem)
    return Fit(_rule_set(problem, growth, name, origin, unit), growth.rounds, converged)


def _grown(problem: Problem) -> tuple[Growth, bool]:
    """The model of all the rows, and whether the rounds sufficed."""
    growth, settings = Growth(problem, problem.rows), problem.settings
    chosen = choose_level(growth, problem)
    if chosen == np.inf:
        return Growth(problem, problem.rows), growth.rounds < settings.max_rounds
    level = settings.penalty * chosen
    if growth.prices.level < level:  # the trial, on these very rows, has searched further
        growth.price_at(level)
        converged = growth.rounds < settings.max_rounds
    else:
        converged = all(map(growth.lower_to, levels_between(chosen, level)))
    growth.settle()
    if settings.max_rules is not None and len(growth.terms) > settings.max_rules:
        growth = limited(growth, settings.max_rules)
    return growth, converged


def _standardised(outcomes: Outcomes, loss: Loss) -> tuple[Floats, float, float]:
    """The values at a scale of about 1, and the origin and unit that restore their scores."""
    if outcomes.classes is not None:
        return outcomes.values.astype(float), 0.0, 1.0
    shares = outcomes.weights / outcomes.weights.sum()
    mean = float(shares @ outcomes.values)
    if loss.link == "log":
        return outcomes.values / mean, float(np.log(mean)), 1.0
    spread = float(shares @ abs(outcomes.values - mean))
    return (outcomes.values - mean) / spread, mean, spread


def _rule_set(problem: Problem, growth: Growth, name: str, origin: float, unit: float) -> RuleSet:
    outcomes, first = problem.outcomes, growth.model.intercepts
    coefficients = unit * growth.model.coefficients
    two_classes = outcomes.classes is not None and first == 1
    rules, ramps = [], []
    for term, weight in zip(growth.terms, coefficients[first:].tolist(), strict=True):
        if isinstance(term.shape, Span):
            ramps.append(problem.ramps.ramp(term.shape, weight))
        else:
            threshold = 1 if two_classes else term.scope or None
            rules.append(outcomes.rule(term.shape, threshold, weight))
    rules.sort(key=lambda rule: -rule.weight)
    ramps.sort(key=lambda ramp: (ramp.column, -ramp.weight))
    return outcomes.rule_set(name, origin + coefficients[:first], rules, ramps, problem.loss.link)


def _check_cells(points: int, classes: int) -> None:
    if points * classes > MAX_CELLS:
        raise LimitError(
            f"{points:,} distinct rows x {classes:,} classes is past the limit of "
            f"{MAX_CELLS:,} cells. Use fewer classes, or a sample of the rows."
        )
