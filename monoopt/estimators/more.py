"""MORE as a scikit-learn estimator."""

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import between, whole_number
from monoopt.data import ClassSample, Directions
from monoopt.estimators.voting import VotingRuleClassifier
from monoopt.learners.thesis import more
from monoopt.rules import RuleSet


@shared_parameters
class MOREClassifier(VotingRuleClassifier):
    """Sigmoid-loss monotone rule ensembles (5.4): relabel, boost, and predict by the vote (5.21).

    ``rules_`` lists a rule that was chosen several times once, with their total weight.

    Parameters
    ----------
    directions, classes
    alpha : float, default 0.5
        The cost of predicting one class too high; one too low costs ``1 - alpha`` (5.12).
    n_rules : int, default 50
        The most rules for each threshold.
    step : float, default 0.5
        The weight of each rule.
    unknown, verbose

    Examples
    --------
    >>> model = MOREClassifier(n_rules=5).fit({"rooms": [1, 2, 3, 4]}, [0, 0, 1, 1])
    >>> model.rules_.to_frame()[["rule", "weight"]]
                                 rule  weight
    0  rooms <= 2 makes y less likely     1.5
    1  rooms >= 3 makes y more likely     1.0
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        alpha: float = 0.5,
        n_rules: int = 50,
        step: float = 0.5,
        unknown: str = "auto",
        verbose: bool = False,
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.alpha = alpha
        self.n_rules = n_rules
        self.step = step
        self.unknown = unknown
        self.verbose = verbose

    def _learn(self, sample: ClassSample, target: str) -> RuleSet:
        alpha, step = between("alpha", self.alpha, 0, 1), between("step", self.step, 0, np.inf)
        rounds = whole_number("n_rules", self.n_rules)
        with self._progress(rounds * (len(self._classes) - 1), "rule") as progress:
            return more.learn(sample, target, alpha, rounds, step, progress.update)
