"""Rules and ramps as sentences."""

from typing import Any

import numpy as np

from monoopt.data import Column
from monoopt.rules import Condition, Ramp, Rule, RuleSet

MOST_NAMED = 20  # categories spelled out in one condition


def listing(rules: RuleSet) -> str:
    """A line for each rule and ramp, with its figures."""
    return "\n".join(f"{sentence(rules, part)}  [{_figures(part)}]" for part in rules.parts)


def sentence(rules: RuleSet, part: Rule | Ramp) -> str:
    """A rule that is true of under half its rows only corrects the others, and says so."""
    columns, target = rules.schema.columns, rules.target
    if isinstance(part, Ramp):
        column = columns[part.column]
        verb = "rises" if part.start < part.end else "falls"
        ends = f"from {spelled(part.start, column)} to {spelled(part.end, column)}"
        return f"as {name_of(column)} {verb} {ends}, {target} is higher"
    if part.threshold is None or rules.classes is None:
        conclusion = "higher" if part.upward else "lower"
    elif part.upward:
        conclusion = f"at least {rules.classes.values[part.threshold]}"
    else:
        conclusion = f"at most {rules.classes.values[part.threshold - 1]}"
    tests = " and ".join(condition_text(test, columns[test.column]) for test in part.conditions)
    if not tests:
        return f"always, {target} is {conclusion}"
    if part.confidence >= 0.5:
        return f"if {tests} then {target} is {conclusion}"
    verb = "is" if part.threshold is None else "is more likely"
    return f"if {tests} then, other things equal, {target} {verb} {conclusion}"


def condition_text(condition: Condition, column: Column) -> str:
    name, relation, value = name_of(column), condition.relation, condition.value
    states = ["missing"] * condition.missing
    states += [f"coded {column.special[place]}" for place in condition.special]
    if relation in (">=", "<="):
        test = f"{relation} {spelled(value, column)}"
    elif relation == "between":
        test = f"is {spelled(value[0], column)} to {spelled(value[1], column)}"
    elif relation == "in" and not value:
        return f"{name} is {' or '.join(states)}"
    elif not value:
        test = "has a value" if column.special else "is not missing"
    elif len(value) == 1:
        test = f"{'is' if relation == 'in' else 'is not'} {spelled(value[0], column)}"
    else:
        named = ", ".join(spelled(category, column) for category in value[:MOST_NAMED])
        more = len(value) - MOST_NAMED
        test = f"{relation} {{{named}{f' and {more:,} more' if more > 0 else ''}}}"
    return f"({name} {test} or {' or '.join(states)})" if states else f"{name} {test}"


def name_of(column: Column) -> str:
    return f"x[{column.name}]" if isinstance(column.name, int) else str(column.name)


def spelled(value: Any, column: Column) -> str:
    """A cell's value as the user would write it."""
    if column.categories is not None:
        return str(column.categories[value])
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    if isinstance(value, np.timedelta64):
        import pandas as pd

        return str(pd.Timedelta(value))
    return str(value).removesuffix(".0")


def _figures(part: Rule | Ramp) -> str:
    weight = f"weight {part.weight:.3g}"
    if isinstance(part, Ramp):
        return weight
    # 100% promises that there is no exception, so nothing is rounded up to it.
    confidence = min(part.confidence, 0.99) if part.confidence < 1 else 1
    return f"{weight}, support {part.support:,.10g}, confidence {confidence:.0%}"
