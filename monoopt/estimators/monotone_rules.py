"""The classifier to try first."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from monoopt._utils.arrays import Floats
from monoopt._utils.parameters import between, whole_number
from monoopt.data import Directions
from monoopt.estimators.rule_classifier import RuleClassifier
from monoopt.learners import logistic
from monoopt.learners.encoding import Encoding
from monoopt.rules import RuleSet


class MonotoneRuleClassifier(RuleClassifier):
    """A logistic model of a few dozen short rules and ramps, monotone for every possible input.

    Each class but the worst has a score, the log-odds of "this class or better", and the predicted
    class is the median. ``print(model.rules_)`` reads the model aloud, and `explain` one row's
    scores. The fit is deterministic.

    A higher ``penalty`` gives fewer and shorter rules. A fit that has not converged after
    ``max_rounds`` rounds of new rules warns; ``n_iter_`` counts them. ``verbose`` shows progress.

    >>> X = [[size, age] for size in range(6) for age in range(6)] * 5
    >>> y = ["good" if size >= 3 and age <= 2 else "poor" for size, age in X]
    >>> model = MonotoneRuleClassifier(directions=[1, -1], classes=["poor", "good"]).fit(X, y)
    >>> model.rules_.text(model.rules_[0])
    'if x[0] >= 3 and x[1] <= 2 then y is at least good'
    >>> model.predict([[9, 0], [9, 5]]).tolist()
    ['good', 'poor']
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        penalty: float = 1.0,
        max_rounds: int = 200,
        verbose: bool = False,
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.penalty = penalty
        self.max_rounds = max_rounds
        self.verbose = verbose

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each of ``classes_``. P(y >= k) is monotone for every k."""
        # Scores can cross. Sorting them changes neither the class nor monotonicity.
        return self._probabilities(expit(np.sort(self.threshold_scores(X), axis=1)[:, ::-1]))

    def _learn(self, encoding: Encoding) -> RuleSet:
        penalty = between("penalty", self.penalty, 0, np.inf)
        max_rounds = whole_number("max_rounds", self.max_rounds)
        with self._progress(None, "round") as bar:
            rules, self.n_iter_, converged = logistic.learn(
                encoding, penalty, max_rounds, bar.update
            )
        if not converged:
            self._warn_of_limit("max_rounds")
        return rules
