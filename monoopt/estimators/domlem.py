"""DOMLEM and VC-DomLEM as a scikit-learn estimator."""

from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt.data import ClassSample, Directions
from monoopt.errors import InputError, Parameter
from monoopt.estimators.voting import VotingRuleClassifier
from monoopt.learners.thesis import domlem
from monoopt.rules import RuleSet


@shared_parameters
class DomLEMClassifier(VotingRuleClassifier):
    """Rules that cover the lower approximation of every union of classes (Algorithm 1.1).

    By default the rules are certain: none covers a training row outside its union. A rule weighs
    its confidence times the share of its union that it covers, and the class is the one with the
    highest vote (5.21). Where no rule speaks, the uncovered training rows decide.

    With ``level`` or ``epsilon`` this is VC-DomLEM: the approximations are those of
    `roughsets.vc_drsa`, and a rule stays within the dominance cones of their rows.

    Parameters
    ----------
    directions, classes
    level : float, optional
        The least confidence of a rule.
    epsilon : float, optional
        The greatest share of the rows outside its union that a rule may cover.
    unknown, verbose

    Examples
    --------
    >>> print(DomLEMClassifier().fit({"rooms": [1, 2, 3, 4]}, [0, 1, 0, 1]).rules_)
    rooms >= 4 makes y more likely  [weight 0.5, support 1, confidence 100%]
    rooms <= 1 makes y less likely  [weight 0.5, support 1, confidence 100%]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        level: float | None = None,
        epsilon: float | None = None,
        unknown: str = "auto",
        verbose: bool = False,
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.level = level
        self.epsilon = epsilon
        self.unknown = unknown
        self.verbose = verbose

    def _learn(self, sample: ClassSample, target: str) -> RuleSet:
        if self.level is not None and self.epsilon is not None:
            raise InputError(
                "Give ", Parameter("level"), " or ", Parameter("epsilon"), ", not both."
            )
        with self._progress(None, "rule") as progress:
            return domlem.learn(sample, target, self.level, self.epsilon, progress.update)
