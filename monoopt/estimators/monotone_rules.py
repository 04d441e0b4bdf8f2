"""The classifier and the regressor to try first."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from monoopt._utils.arrays import Array, Floats
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import between, whole_number
from monoopt.data import Cells, ClassSample, Directions, Sample, ValueSample
from monoopt.decisions import goals
from monoopt.errors import InputError, Parameter, first_few
from monoopt.estimators.base import MonotoneRegressor, ProbabilisticClassifier
from monoopt.estimators.rule_models import RuleClassifier, RuleModel
from monoopt.learners.additive.fitting import learn
from monoopt.learners.additive.growth import Settings
from monoopt.learners.additive.losses import REGRESSION_LOSSES, Logistic, Loss
from monoopt.rules import RuleSet


class _AdditiveRules(RuleModel):
    penalty: float
    max_rules: int | None
    max_rounds: int

    def _learn_under(self, loss: Loss, sample: Sample, values: Array, target: str) -> RuleSet:
        penalty = between("penalty", self.penalty, 0, np.inf)
        max_rules = None if self.max_rules is None else whole_number("max_rules", self.max_rules)
        max_rounds = whole_number("max_rounds", self.max_rounds)
        with self._progress(None, "round") as bar:
            settings = Settings(loss, penalty, max_rules, max_rounds, bar.update)
            rules, self.n_iter_, converged = learn(sample, values, target, settings)
        if not converged:
            self._warn_of_limit("max_rounds")
        return rules


@shared_parameters
class MonotoneRuleClassifier(_AdditiveRules, RuleClassifier, ProbabilisticClassifier):
    """A logistic model of a few dozen short rules and ramps, monotone for every possible input.

    Each class but the lowest has a score, the log-odds of "this class or higher".
    ``print(model.rules_)`` reads the model aloud, and `explain` one row's scores. The fit is
    deterministic, and does not depend on the order of the rows.

    Parameters
    ----------
    directions, classes, penalty, max_rules
    alpha : float, default 0.5
        `predict` gives the highest class k for which P(y >= k) is at least ``alpha``, so by default
        the median. That is the best choice where one class too high costs ``alpha``, and one too
        low ``1 - alpha``. It may be changed after the fit.
    unknown, max_rounds, verbose

    Attributes
    ----------
    rules_ : RuleSet
        The model.
    n_iter_ : int
        The number of rounds that led to the model.

    Examples
    --------
    >>> X = [[size, age] for size in range(6) for age in range(6)] * 5
    >>> y = ["good" if size >= 3 and age <= 2 else "poor" for size, age in X]
    >>> model = MonotoneRuleClassifier(directions=[1, -1], classes=["poor", "good"]).fit(X, y)
    >>> model.rules_.text(model.rules_[0])
    'x[0] >= 3 and x[1] <= 2 makes y = good more likely'
    >>> model.predict([[9, 0], [9, 5]]).tolist()
    ['good', 'poor']
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        penalty: float = 1.0,
        max_rules: int | None = None,
        alpha: float = 0.5,
        unknown: str = "auto",
        max_rounds: int = 200,
        verbose: bool = False,
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.penalty = penalty
        self.max_rules = max_rules
        self.alpha = alpha
        self.unknown = unknown
        self.max_rounds = max_rounds
        self.verbose = verbose

    def _at_least(self, cells: list[Cells]) -> Floats:
        # Scores can cross. Sorting them changes neither the class nor monotonicity.
        return np.asarray(expit(np.sort(self.rules_.scores(cells), axis=1)[:, ::-1]))

    def _cutoff(self) -> float:
        return float(logit(between("alpha", self.alpha, 0, 1)))

    def _learn(self, sample: ClassSample, target: str) -> RuleSet:
        self._cutoff()  # a bad alpha is refused before the work
        return self._learn_under(Logistic(), sample, sample.labels, target)


@shared_parameters
class MonotoneRuleRegressor(_AdditiveRules, MonotoneRegressor):
    """A sum of short rules and ramps that predicts a mean, monotone for every possible input.

    ``print(model.rules_)`` reads the model aloud, and `explain` one row's score. The fit is
    deterministic, and does not depend on the order of the rows.

    Parameters
    ----------
    directions
    loss : {"squared", "poisson", "gamma"}, default "squared"
        Under "poisson", for counts and rates, and "gamma", for positive amounts, the parts add up
        to the logarithm of the mean, so that each is a factor. For a count over an exposure, fit
        the rate, with the exposure as ``sample_weight``.
    penalty, max_rules, unknown, max_rounds, verbose

    Attributes
    ----------
    rules_ : RuleSet
        The model.
    n_iter_ : int
        The number of rounds that led to the model.

    Examples
    --------
    >>> X = [[size, hour] for size in range(10) for hour in range(24)]
    >>> y = [2 * size + 10 * (8 <= hour <= 17) for size, hour in X]
    >>> model = MonotoneRuleRegressor(directions=[1, 0]).fit(X, y)
    >>> model.predict([[5, 3], [5, 12]]).round().tolist()
    [10.0, 20.0]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        loss: str = "squared",
        penalty: float = 1.0,
        max_rules: int | None = None,
        unknown: str = "auto",
        max_rounds: int = 200,
        verbose: bool = False,
    ) -> None:
        self.directions = directions
        self.loss = loss
        self.penalty = penalty
        self.max_rules = max_rules
        self.unknown = unknown
        self.max_rounds = max_rounds
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss != "squared"
        return tags

    def _learn(self, sample: ValueSample, target: str) -> RuleSet:
        if not isinstance(self.loss, str) or self.loss not in REGRESSION_LOSSES:
            choices = first_few(REGRESSION_LOSSES)
            raise InputError(Parameter("loss"), f" must be one of {choices}, not {self.loss!r}.")
        loss = REGRESSION_LOSSES[self.loss]
        if fault := loss.fault_in(sample.targets):
            raise InputError(Parameter("loss", self.loss), " needs ", Parameter("y"), f" {fault}.")
        return self._learn_under(loss, sample, sample.targets, target)

    def _predict(self, cells: list[Cells]) -> Floats:
        scores = self.rules_.scores(cells)[:, 0]
        return np.exp(scores) if self.rules_.link == "log" else scores

    def _goal(self, outcome: Any, sign: int) -> goals.Goal:
        is_log = self.rules_.link == "log"
        name = "at_least" if sign > 0 else "at_most"
        value = between(name, outcome, 0 if is_log else -np.inf, np.inf)
        requirement = goals.Requirement(range(1, 2), float(np.log(value)) if is_log else value)
        return goals.Goal(self.rules_.target, outcome, sign, goals.Ways([[requirement]], 1), value)
