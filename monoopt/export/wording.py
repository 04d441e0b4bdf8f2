"""A whole rule model in words and short numbers: a scorecard, and a sentence per interaction."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from monoopt.export.numbers import factor, short
from monoopt.export.scorecard import ColumnTable, Line, scorecard
from monoopt.export.text import event, name_of, sentence
from monoopt.rules import Ramp, Rule, RuleSet

if TYPE_CHECKING:
    import pandas as pd


class Wording(NamedTuple):
    """A model in words and short numbers, for a screen or a page to lay out.

    Each of the ``tables`` is a column's name and its lines: some values, and an amount for each of
    the ``headers``, or one for them all. Each of the ``sentences`` has its figures, by name. A vote
    has only sentences, since each of its rules is a statement about the data.
    """

    meaning: str
    headers: list[str]
    baseline: list[str]
    tables: list[tuple[str, list[tuple[str, list[str]]]]]
    sentences: list[tuple[str, dict[str, str]]]


def wording(rules: RuleSet) -> Wording:
    if not rules.link or len(rules.intercepts) == 0:
        return Wording("", [], [], [], _sentences(rules, rules.parts))
    tables, interactions = scorecard(rules)
    ends = [end for table in tables for line in table.lines for end in (line.first, line.last)]
    scale = float(np.abs(ends or rules.intercepts).max())
    is_log, several = rules.link == "log", len(rules.intercepts) > 1

    def amount(number: float) -> str:
        return f"x {factor(number)}" if is_log else short(number, scale, sign=True)

    def amounts(line: Line, shared: bool) -> list[str]:
        pairs = zip(map(amount, line.first), map(amount, line.last), strict=True)
        texts = [first if first == last else f"{first} to {last}" for first, last in pairs]
        return [f"{texts[0]} for all"] if several and shared else texts

    def lines(table: ColumnTable) -> list[tuple[str, list[str]]]:
        shared = all(np.ptp([line.first, line.last], axis=1).max() == 0 for line in table.lines)
        return [(line.values, amounts(line, shared)) for line in table.lines]

    return Wording(
        meaning=_meaning(rules),
        headers=score_names(rules) if several else ["factor" if is_log else "points"],
        baseline=[amount(number).removeprefix("x ") for number in rules.intercepts],
        tables=[(name_of(table.column), lines(table)) for table in tables],
        sentences=_sentences(rules, interactions),
    )


def score_names(rules: RuleSet) -> list[str]:
    """What to call each score at the head of a column."""
    if rules.classes is None:
        return [f"log {rules.target}" if rules.link == "log" else rules.target]
    return [f"at least {label}" for label in rules.classes.values[1:]]


def scorecard_frame(rules: RuleSet) -> "pd.DataFrame":
    """The tables of the scorecard, unrounded, with a line for each range of values and score."""
    import pandas as pd

    lines = [
        (table.column.name, line.values, *amounts)
        for table in scorecard(rules).tables
        for line in table.lines
        for amounts in zip(score_names(rules), line.first, line.last, strict=True)
    ]
    return pd.DataFrame(lines, columns=["column", "values", "score", "first", "last"])


def _meaning(rules: RuleSet) -> str:
    parts = "the baseline, a line per column, and interactions that hold"
    if rules.classes is None:
        return f"{rules.target} is the {'product' if rules.link == 'log' else 'sum'} of {parts}."
    if len(rules.classes) == 2:
        return f"The log-odds of {event(rules)}: add {parts}."
    return f"The log-odds of each class of {rules.target} or higher: add {parts}."


def _sentences(rules: RuleSet, parts: Iterable[Rule | Ramp]) -> list[tuple[str, dict[str, str]]]:
    return [(sentence(rules, part), _figures(rules, part)) for part in parts]


def _figures(rules: RuleSet, part: Rule | Ramp) -> dict[str, str]:
    if isinstance(part, Ramp):
        return {"weight": short(part.weight)}
    support = {"support": short(part.support)}
    if rules.classes is None:  # the sentence has the amount
        return support
    # 100% promises that there is no exception, so nothing is rounded up to it.
    confidence = min(part.confidence, 0.99) if part.confidence < 1 else 1
    # Beside a scorecard, the amount is to be added as it stands.
    amount = (
        {"points": short(part.vote, sign=True)} if rules.link else {"weight": short(part.weight)}
    )
    return {**amount, **support, "confidence": f"{confidence:.0%}"}
