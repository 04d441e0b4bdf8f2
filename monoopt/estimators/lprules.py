"""LPRules as a scikit-learn estimator."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import between, check_share, whole_number
from monoopt.data import ClassSample, Directions
from monoopt.errors import InputError
from monoopt.estimators.rule_models import RuleClassifier
from monoopt.learners.thesis.covering import check_work
from monoopt.learners.thesis.grid import Grid, agreed_signs
from monoopt.learners.thesis.lprules import MAX_COEFFICIENTS, NOISE, coverings, separate
from monoopt.rules import RuleSet


@shared_parameters
class LPRulesClassifier(RuleClassifier):
    """Linear programming rule ensembles (5.3): relabel, then separate with the greatest margin.

    Parameters
    ----------
    directions, classes
    alpha : float, default 0.5
        The cost of predicting one class too high; one too low costs ``1 - alpha`` (5.12).
    kappa : float, default 0.02
        That of (5.18). It is lowered for any threshold that it keeps from being separated.
    solver
    max_iter : int, default 1000
        A threshold that needs more solves, or outgrows the LP's size limit, is separated by
        covering rules instead, with a warning.
    unknown, verbose

    Attributes
    ----------
    rules_ : RuleSet
        The model.
    margins_ : array
        The margin rho of (5.17) for each class but the lowest, which is always positive.
    n_iter_ : array
        The number of solves for each.

    Examples
    --------
    >>> model = LPRulesClassifier().fit({"rooms": [1, 2, 3, 4]}, [0, 0, 1, 1])
    >>> print(model.rules_)
    rooms >= 3 makes y more likely  [weight 0.5, support 2, confidence 100%]
    rooms <= 2 makes y less likely  [weight 0.5, support 2, confidence 100%]
    >>> model.margins_.tolist()
    [1.0]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        alpha: float = 0.5,
        kappa: float = 0.02,
        solver: str = "auto",
        max_iter: int = 1000,
        unknown: str = "auto",
        verbose: bool = False,
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.alpha = alpha
        self.kappa = kappa
        self.solver = solver
        self.max_iter = max_iter
        self.unknown = unknown
        self.verbose = verbose

    def lp_model(self, at_least: Any) -> Any:
        """The final `models.lpboost_dual` of the threshold "class ``at_least`` or higher".

        Its rows are the lowest points above the threshold and the highest below it, and then the
        mean of the other points of each side. A pickle keeps these models; `save` does not.

        Parameters
        ----------
        at_least : class
            Any class but the lowest.

        Returns
        -------
        ConcreteModel
            The linear program, ready for `solve`.
        """
        check_is_fitted(self)
        threshold = self._threshold(at_least)
        if not hasattr(self, "_duals"):
            raise InputError("A loaded model holds only its rules. Fit it again to see its LPs.")
        return self._duals[threshold - 1].model()

    def _learn(self, sample: ClassSample, target: str) -> RuleSet:
        from monoopt.solvers import choose_solver

        alpha, kappa = between("alpha", self.alpha, 0, 1), check_share("kappa", self.kappa)
        max_iter, solver = whole_number("max_iter", self.max_iter), choose_solver(self.solver)
        grid = Grid(sample)
        thresholds = [signs[grid.row] for signs in agreed_signs(sample, alpha)]
        # Any threshold may end in a covering, and a refusal must not wait for its LPs.
        check_work(grid, (side for signs in thresholds for side in coverings(signs, grid.weights)))
        with self._progress(None, "LP") as progress:
            found = [
                separate(grid, signs, alpha, kappa, solver, max_iter, progress.update)
                for signs in thresholds
            ]
        self.margins_ = np.array([threshold.margin for threshold in found])
        self.n_iter_ = np.array([threshold.rounds for threshold in found], dtype=int)
        self._duals = [threshold.dual for threshold in found]
        stopped = [threshold.rounds for threshold in found if not threshold.converged]
        if max_iter in stopped:
            self._warn_of_limit("max_iter")
        elif stopped:
            warnings.warn(
                f"An LP reached the limit of {MAX_COEFFICIENTS:,} coefficients. The rules separate "
                "the relabelled rows, but not by the greatest margin. MonotoneRuleClassifier suits "
                "large, noisy tables better.",
                ConvergenceWarning,
                stacklevel=2,
            )
        rules = grid.rule_set(target, [threshold.votes for threshold in found])
        # Votes that cancel go to the higher class, whatever the solver's rounding.
        return replace(rules, intercepts=rules.intercepts + NOISE)
