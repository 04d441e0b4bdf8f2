"""A decision tree, in the user's own values."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from monoopt._utils.arrays import Floats, Ints
from monoopt.data import Cells, Classes, Schema
from monoopt.results import Report
from monoopt.rules.parts import Condition

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class DecisionTree(Report):
    """Nodes numbered from the root, 0. ``print`` shows the tree, and `to_frame` lists its leaves.

    Attributes
    ----------
    conditions : tuple
        Each node's test, or None at a leaf.
    children : array of shape (nodes, 2)
        The node that a row goes on to if it fails the test, and if it passes.
    at_least : array of shape (nodes, classes - 1)
        At a leaf, P(y >= k) for each class but the lowest.
    support : array
        The number (the weight) of training rows that reach each node.
    """

    schema: Schema
    classes: Classes
    target: str  # what the leaves call y
    conditions: tuple[Condition | None, ...]
    children: Ints
    at_least: Floats
    support: Floats

    def __str__(self) -> str:
        from monoopt.export.tree import outline

        return outline(self)

    @property
    def n_leaves(self) -> int:
        return (len(self.conditions) + 1) // 2

    @property
    def medians(self) -> Ints:
        """The place of each leaf's median class, the lower one if two tie."""
        return np.asarray((self.at_least > 0.5).sum(axis=1))

    def leaves_of(self, cells: list[Cells]) -> Ints:
        """The leaf that each row reaches."""
        leaves = np.empty(len(cells[0].values), dtype=np.int64)
        waiting = [(0, np.arange(len(leaves)))]
        while waiting:
            node, rows = waiting.pop()
            condition = self.conditions[node]
            if condition is None:
                leaves[rows] = node
            elif len(rows):
                passes = condition.holds(cells[condition.column].take(rows))
                if_fails, if_passes = self.children[node]
                waiting += [(if_fails, rows[~passes]), (if_passes, rows[passes])]
        return leaves

    def summary(self) -> dict[str, Any]:
        return {"leaves": self.n_leaves}

    def to_frame(self) -> "pd.DataFrame":
        """A line per leaf: its ``path``, ``class``, ``probability`` and ``support``."""
        from monoopt.export.tree import leaf_table

        return leaf_table(self)
