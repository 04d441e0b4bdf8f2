"""The earlier trees of section 1.3.6."""

import numpy as np
from numpy.typing import ArrayLike

from monoopt._utils.docstrings import shared_parameters
from monoopt._utils.parameters import between
from monoopt.data import ClassSample, Directions
from monoopt.estimators.tree import TreeClassifier, check_leaves
from monoopt.learners.trees import mdt, mid
from monoopt.rules.tree import DecisionTree


@shared_parameters
class MIDClassifier(TreeClassifier):
    """Ben-David's MID: a tree whose splits lean towards monotonicity. It is **not monotone**.

    A split is scored by the entropy that it leaves plus the order ambiguity, which grows with the
    share of the pairs of leaves whose classes are in the wrong order. The tree is not pruned.

    Parameters
    ----------
    directions, classes
    ambiguity_weight : float, default 1.0
        The weight of the order ambiguity against the entropy. 0 gives an ordinary tree.
    max_leaves : int, default 1000
        Growth ends at this many leaves. The heaviest are split first.
    unknown

    Examples
    --------
    >>> MIDClassifier().fit([0, 1, 2], [0, 1, 0]).predict([0, 1, 2]).tolist()
    [0, 1, 0]
    """

    _always_monotone = False

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        ambiguity_weight: float = 1.0,
        max_leaves: int = 1000,
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.ambiguity_weight = ambiguity_weight
        self.max_leaves = max_leaves
        self.unknown = unknown

    def _learn(self, sample: ClassSample, target: str) -> DecisionTree:
        weight = self.ambiguity_weight
        if weight != 0:
            between("ambiguity_weight", weight, 0, np.inf)
        return mid.learn(sample, target, weight, check_leaves(self.max_leaves))


@shared_parameters
class MDTClassifier(TreeClassifier):
    """Potharst and Bioch's MDT: a monotone tree that gives every training row its relabelled class.

    The rows are relabelled as by `monoopt.relabel`, to its least optimum. The tree is then grown by
    entropy until each leaf is pure, with an artificial row in the lowest and the highest corner of
    every node. It takes up to 100,000 distinct rows.

    Parameters
    ----------
    directions, classes
    max_leaves : int, default 2000
        Columns of many values can take far more leaves than there are rows. A tree that reaches
        this size stops with a warning, and its leaves are made monotone by isotonic regression.
    unknown

    Examples
    --------
    >>> print(MDTClassifier().fit({"rooms": [1, 2, 3, 4]}, [0, 1, 0, 1]).tree_)
    if rooms >= 4:
        y is 1  [probability 100%, support 1]
    else:
        y is 0  [probability 100%, support 3]
    """

    def __init__(
        self,
        *,
        directions: Directions = None,
        classes: ArrayLike | None = None,
        max_leaves: int = 2000,
        unknown: str = "auto",
    ) -> None:
        self.directions = directions
        self.classes = classes
        self.max_leaves = max_leaves
        self.unknown = unknown

    def _learn(self, sample: ClassSample, target: str) -> DecisionTree:
        tree, complete = mdt.learn(sample, target, check_leaves(self.max_leaves))
        if not complete:
            self._warn_of_limit("max_leaves")
        return tree
