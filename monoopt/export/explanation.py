"""A table of the parts of one row's scores, which prints whole."""

from typing import Any

import numpy as np
import pandas as pd

from monoopt.data import Cells
from monoopt.export.numbers import short
from monoopt.export.text import sentence
from monoopt.export.wording import score_names
from monoopt.rules import RuleSet


def explain(rules: RuleSet, cells: list[Cells]) -> "Explanation":
    """The parts that add to the scores of one row, with a column per score."""
    thresholds = np.arange(1, len(rules.intercepts) + 1)
    names, added = ["baseline"], [rules.intercepts]
    for part in rules.parts:
        if amount := part.added(cells)[0]:
            names.append(sentence(rules, part))
            added.append(np.where(thresholds == (part.threshold or thresholds), amount, 0.0))
    return Explanation(added, index=pd.Index(names, name="part"), columns=score_names(rules))


class Explanation(pd.DataFrame):
    """A DataFrame whose index holds sentences, which pandas would cut short."""

    def __repr__(self) -> str:
        if not self.select_dtypes(exclude="number").empty:  # the user has added to it
            return self.to_string()
        names = list(map(str, self.columns))
        widths = [max(len(name), 9) for name in names]

        def line(cells: list[str], sentence: object) -> str:
            return "  ".join([*map(str.rjust, cells, widths), str(sentence)]).rstrip()

        amounts = [*self.itertuples(name=None), ("total", *self.sum())]
        lines = (line(list(map(_amount, row)), part) for part, *row in amounts)
        return "\n".join([line(names, ""), *lines])

    def _repr_html_(self) -> str:
        return self.to_html(escape=True, classes="tex2jax_ignore mathjax_ignore")


def _amount(number: Any) -> str:
    return short(number, sign=True) if number else "."
