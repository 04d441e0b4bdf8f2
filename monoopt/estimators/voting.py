"""Rule classifiers whose thresholds decide together."""

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.data import Cells
from monoopt.estimators.rule_models import RuleClassifier


class VotingRuleClassifier(RuleClassifier):
    """Predicts by `highest_vote`, so a confident threshold can overrule a doubtful one."""

    def _predict(self, cells: list[Cells]) -> Ints:
        return highest_vote(self.rules_.scores(cells))

    def _cutoff(self) -> None:
        return None


def highest_vote(scores: Floats) -> Ints:
    """The class with the greatest sum (5.21) of the scores up to it; ties go to the higher.

    >>> highest_vote(np.array([[-1.0, 2.0], [-2.0, 1.0], [1.0, 0.0]])).tolist()
    [2, 0, 2]
    """
    best, lead = np.zeros(len(scores), dtype=np.int64), np.zeros(len(scores))
    for threshold, score in enumerate(scores.T, start=1):
        # Every step is monotone even after rounding, which a comparison of whole sums is not.
        lead = np.minimum(lead, 0) + score
        best[lead >= 0] = threshold
    return best
