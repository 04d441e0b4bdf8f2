"""MORE as a scikit-learn estimator."""

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.parameters import between, whole_number
from monoopt.data import Directions
from monoopt.estimators.voting import VotingRuleClassifier
from monoopt.learners.corners import Grid
from monoopt.learners.encoding import Encoding
from monoopt.learners.more import MOST_CUTS, boost
from monoopt.rules import RuleSet


class MOREClassifier(VotingRuleClassifier):
    """Sigmoid-loss monotone rule ensembles (5.4): relabel, boost, and predict by the vote (5.21).

    Each threshold gets up to ``n_rules`` rules of weight ``step``; ``rules_`` lists a rule that was
    chosen several times once, with their total weight. ``alpha`` is the cost of predicting one
    class too high, and ``1 - alpha`` of one too low (5.12).

    >>> model = MOREClassifier(n_rules=5).fit({"rooms": [1, 2, 3, 4]}, [0, 0, 1, 1])
    >>> model.rules_.to_frame()[["rule", "weight"]]
                                     rule  weight
    0   if rooms <= 2 then y is at most 0     1.5
    1  if rooms >= 3 then y is at least 1     1.0
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        alpha: float = 0.5,
        n_rules: int = 50,
        step: float = 0.5,
        verbose: bool = False,
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.alpha = alpha
        self.n_rules = n_rules
        self.step = step
        self.verbose = verbose

    def _learn(self, encoding: Encoding) -> RuleSet:
        alpha, step = between("alpha", self.alpha, 0, 1), between("step", self.step, 0, np.inf)
        rounds, grid = whole_number("n_rules", self.n_rules), Grid(encoding, MOST_CUTS)
        with self._progress(rounds * (len(self._classes) - 1), "rule") as progress:
            ensembles = [
                boost(grid, signs, alpha, rounds, step, progress.update)
                for signs in grid.agreed_signs(alpha)
            ]
        return grid.rule_set(ensembles)
