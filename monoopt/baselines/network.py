"""The monotone neural network of section 1.3.5."""

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import between, whole_number
from monoopt.data import Cells, ClassSample, Directions
from monoopt.estimators.base import ProbabilisticClassifier
from monoopt.learners import network


@shared_parameters
class MonotoneNetworkClassifier(ProbabilisticClassifier):
    """Sill's min-max network, on the columns' quantiles. It is monotone for every possible input.

    A row's score is the least, over some groups of planes, of the highest plane in the group, and
    no plane has a negative slope. Thresholds on the score give P(y >= k), and the class is the
    median. The fit is deterministic, and finds a local optimum of the logistic loss.

    Parameters
    ----------
    directions, classes
    n_groups, n_planes : int, default 3
        The number of groups, and of planes in each.
    penalty : float, default 0.01
        The weight of half the squared slopes, against the loss summed over the rows.
    max_iter : int, default 1000
        The most iterations of L-BFGS-B. A fit that ends here warns; ``n_iter_`` counts them.
    unknown

    Examples
    --------
    >>> X = [[a, b] for a in range(5) for b in range(5)]
    >>> model = MonotoneNetworkClassifier().fit(X, [int(min(row) >= 2) for row in X])
    >>> model.predict([[2, 2], [9, 1]]).tolist()
    [1, 0]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        n_groups: int = 3,
        n_planes: int = 3,
        penalty: float = 0.01,
        max_iter: int = 1000,
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.n_groups = n_groups
        self.n_planes = n_planes
        self.penalty = penalty
        self.max_iter = max_iter
        self.unknown = unknown

    def _fit(self, sample: ClassSample, target: str) -> None:
        shape = whole_number("n_groups", self.n_groups), whole_number("n_planes", self.n_planes)
        penalty = between("penalty", self.penalty, 0, np.inf)
        max_iter = whole_number("max_iter", self.max_iter)
        self.network_, self.n_iter_ = network.learn(sample, shape, penalty, max_iter)
        self.schema_ = self.schema_.keeping({curve.column for curve in self.network_.inputs})
        if self.n_iter_ >= max_iter:
            self._warn_of_limit("max_iter")

    def _at_least(self, cells: list[Cells]) -> Floats:
        return self.network_.at_least(cells)

    def _predict(self, cells: list[Cells]) -> Ints:
        return np.asarray((self._at_least(cells) > 0.5).sum(axis=1))

    def _height(self, cells: list[Cells]) -> Floats:
        return self._at_least(cells).sum(axis=1)
