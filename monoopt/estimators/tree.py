"""Decision trees as estimators."""

from typing import Any

from numpy.typing import ArrayLike

from monoopt._utils.arrays import Floats, Ints
from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import whole_number
from monoopt.data import Cells, ClassSample, Directions
from monoopt.errors import LimitError, Parameter
from monoopt.estimators.base import OrdinalClassifier, ProbabilisticClassifier
from monoopt.learners.trees import monotone
from monoopt.rules.tree import DecisionTree

MOST_LEAVES = 5_000  # every two leaves are compared


class TreeClassifier(OrdinalClassifier):
    """A classifier whose model is a `DecisionTree`, ``tree_``. A subclass writes `_learn`."""

    tree_: DecisionTree

    def _learn(self, sample: ClassSample, target: str) -> DecisionTree:
        raise NotImplementedError

    def _fit(self, sample: ClassSample, target: str) -> None:
        self.tree_ = self._learn(sample, target)
        self.schema_ = self.tree_.schema

    def _predict(self, cells: list[Cells]) -> Ints:
        return self.tree_.medians[self.tree_.leaves_of(cells)]

    def _at_least(self, cells: list[Cells]) -> Floats:
        return self.tree_.at_least[self.tree_.leaves_of(cells)]

    def _height(self, cells: list[Cells]) -> Floats:
        return self._at_least(cells).sum(axis=1)


def check_leaves(max_leaves: Any) -> int:
    if whole_number("max_leaves", max_leaves) > MOST_LEAVES:
        raise LimitError(Parameter("max_leaves"), f" is limited to {MOST_LEAVES:,}.")
    return int(max_leaves)


@shared_parameters
class MonotoneTreeClassifier(TreeClassifier, ProbabilisticClassifier):
    """One decision tree that is monotone for every possible input, of a size that suits the data.

    An ordinary tree is grown, its leaves are made monotone by isotonic regression, and those that
    have become equal are merged. A row gets the median class of its leaf.

    Parameters
    ----------
    directions, classes
    max_leaves : int, default 1000
        The most leaves that the tree may have. Cross-validation chooses its size up to this.
    unknown

    Attributes
    ----------
    tree_ : DecisionTree
        The model. ``print`` shows it, and ``to_frame`` lists its leaves.

    Examples
    --------
    >>> X = {"rooms": [1, 2, 3, 4] * 10}
    >>> print(MonotoneTreeClassifier().fit(X, [0, 0, 1, 1] * 10).tree_)
    if rooms >= 3:
        y is 1  [probability 98%, support 20]
    else:
        y is 0  [probability 98%, support 20]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        max_leaves: int = 1000,
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.max_leaves = max_leaves
        self.unknown = unknown

    def _learn(self, sample: ClassSample, target: str) -> DecisionTree:
        return monotone.learn(sample, target, check_leaves(self.max_leaves))
