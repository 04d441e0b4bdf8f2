"""A decision tree as text and as a table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Floats
from monoopt.data import class_shares
from monoopt.export.text import condition_text
from monoopt.rules.tree import DecisionTree

INDENT = "    "


def outline(tree: DecisionTree) -> str:
    """The tree as nested if and else, with each leaf's class, its probability and its support."""
    labels, chances = tree.classes.values[tree.medians], _chances(tree)
    lines = []
    waiting = [(0, 0, False)]  # a node, its depth, and whether it is where a failed test leads
    while waiting:
        node, depth, is_else = waiting.pop()
        if tree.conditions[node] is not None:
            lines.append(f"{INDENT * depth}{'elif' if is_else else 'if'} {_test(tree, node)}:")
            if_fails, if_passes = tree.children[node]
            waiting += [(if_fails, depth, True), (if_passes, depth + 1, False)]
            continue
        if is_else:
            lines.append(f"{INDENT * depth}else:")
            depth += 1
        # 100% promises that there is no exception, so nothing is rounded up to it.
        chance = min(chances[node], 0.99) if chances[node] < 1 else 1
        figures = f"probability {chance:.0%}, support {tree.support[node]:,.10g}"
        lines.append(f"{INDENT * depth}{tree.target} is {labels[node]}  [{figures}]")
    return "\n".join(lines)


def leaf_table(tree: DecisionTree) -> pd.DataFrame:
    """A line per leaf, by the number of its node."""
    paths = dict(_paths(tree))
    leaves = list(paths)
    columns = {
        "path": list(paths.values()),
        "class": tree.classes.values[tree.medians[leaves]],
        "probability": _chances(tree)[leaves],
        "support": tree.support[leaves],
    }
    return pd.DataFrame(columns, index=pd.Index(leaves, name="node"))


def _paths(tree: DecisionTree) -> Iterator[tuple[int, str]]:
    waiting: list[tuple[int, list[str]]] = [(0, [])]
    while waiting:
        node, tests = waiting.pop()
        if tree.conditions[node] is None:
            yield node, " and ".join(tests) or "always"
        else:
            test, (if_fails, if_passes) = _test(tree, node), tree.children[node].tolist()
            waiting += [(if_fails, [*tests, f"not ({test})"]), (if_passes, [*tests, test])]


def _test(tree: DecisionTree, node: int) -> str:
    condition = tree.conditions[node]
    assert condition is not None
    return condition_text(condition, tree.schema.columns[condition.column])


def _chances(tree: DecisionTree) -> Floats:
    """The probability of each node's own class."""
    return class_shares(tree.at_least)[np.arange(len(tree.conditions)), tree.medians]
