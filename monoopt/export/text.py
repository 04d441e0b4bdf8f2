"""Rules and ramps as sentences."""

from numbers import Real
from typing import Any

import numpy as np

from monoopt.data import Cells, Column
from monoopt.export.numbers import factor, short
from monoopt.rules import Condition, Ramp, Rule, RuleSet

MOST_NAMED = 20  # categories spelled out in one condition

_NO_AND_YES = {("0", "1"), ("0.0", "1.0"), ("false", "true"), ("no", "yes")}


def sentence(rules: RuleSet, part: Rule | Ramp) -> str:
    """What a rule or a ramp does, in the words that suit the target."""
    if rules.classes is not None and (len(rules.classes) > 2 or _any_rule_decides(rules)):
        return _about_classes(rules, part)
    if isinstance(part, Ramp):
        column = rules.schema.columns[part.column]
        verb = "rising" if part.start < part.end else "falling"
        cause = f"{name_of(column)} {verb} {_ends(part, column)}"
        return f"{cause} {_effect(rules, part.weight, 'up to ')}"
    return f"{_tests(rules, part) or 'any row'} {_effect(rules, part.vote)}"


def _any_rule_decides(rules: RuleSet) -> bool:
    """Whether each rule reaches its threshold by itself, as in a Sugeno integral."""
    return rules.link is None and all(
        part.threshold is not None and part.vote > -rules.intercepts[part.threshold - 1] > 0
        for part in rules.parts
    )


def event(rules: RuleSet) -> str:
    """The higher of two classes: "default" if it is a yes, or else as in "rating = good"."""
    assert rules.classes is not None
    low, high = rules.classes.values
    is_a_yes = (str(low).lower(), str(high).lower()) in _NO_AND_YES
    return rules.target if is_a_yes else f"{rules.target} = {high}"


def _effect(rules: RuleSet, amount: float, at_most: str = "") -> str:
    if rules.classes is not None:
        return f"makes {event(rules)} {'more' if amount > 0 else 'less'} likely"
    if rules.link == "log":
        return f"multiplies {rules.target} by {at_most}{factor(amount)}"
    verb = "raises" if amount > 0 else "lowers"
    return f"{verb} {rules.target} by {at_most}{short(abs(amount))}"


def _about_classes(rules: RuleSet, part: Rule | Ramp) -> str:
    """A rule that is true of under half its rows only corrects the others, and says so."""
    assert rules.classes is not None
    target = rules.target
    if isinstance(part, Ramp):
        column = rules.schema.columns[part.column]
        verb = "rises" if part.start < part.end else "falls"
        return f"as {name_of(column)} {verb} {_ends(part, column)}, {target} is higher"
    if part.threshold is None:
        conclusion = "higher" if part.upward else "lower"
    elif len(rules.classes) == 2:
        conclusion = str(rules.classes.values[int(part.upward)])
    elif part.upward:
        conclusion = f"at least {rules.classes.values[part.threshold]}"
    else:
        conclusion = f"at most {rules.classes.values[part.threshold - 1]}"
    tests = _tests(rules, part)
    if not tests:
        return f"always, {target} is {conclusion}"
    if part.confidence >= 0.5:
        return f"if {tests} then {target} is {conclusion}"
    verb = "is" if part.threshold is None else "is more likely"
    return f"if {tests} then, other things equal, {target} {verb} {conclusion}"


def _ends(ramp: Ramp, column: Column) -> str:
    return f"from {value_text(ramp.start, column)} to {value_text(ramp.end, column)}"


def _tests(rules: RuleSet, rule: Rule) -> str:
    columns = rules.schema.columns
    return " and ".join(condition_text(test, columns[test.column]) for test in rule.conditions)


def condition_text(condition: Condition, column: Column) -> str:
    """A condition, with the empty cells and codes that pass, and the codes that only seem to."""
    states = ["missing"] if condition.missing else []
    states += [f"coded {column.special[place]}" for place in condition.special]
    if condition.relation == "in" and not condition.value:
        return f"{name_of(column)} is {' or '.join(states)}"
    failing = _codes_that_seem_to_pass(condition, column)
    if condition.relation == "not in" and not condition.value:  # every value passes
        excluded = [] if condition.missing else ["missing"]
        excluded += [f"coded {code}" for code in failing]
        return f"{name_of(column)} is {_none_of(excluded)}"
    test = " or ".join([_test_of_value(condition, column), *states])
    if failing:
        return f"({test}, but not {' or '.join(map(str, failing))})"
    return f"({test})" if states else test


def _none_of(states: list[str]) -> str:
    if len(states) > 1:
        return f"neither {' nor '.join(states)}"
    return f"not {states[0]}" if states else "anything"


def _test_of_value(condition: Condition, column: Column) -> str:
    name, relation, value = name_of(column), condition.relation, condition.value
    if is_flag(value) and relation == (">=" if value else "<="):
        return f"{name} is {value}"
    if relation in (">=", "<="):
        return f"{name} {relation} {value_text(value, column)}"
    if relation == "between":
        low, high = (value_text(bound, column) for bound in value)
        return f"{name} is {low}" if low == high else f"{low} <= {name} <= {high}"
    if len(value) == 1:
        return f"{name} {'is' if relation == 'in' else 'is not'} {value_text(value[0], column)}"
    return f"{name} {relation} {{{values_text(value, column)}}}"


def is_flag(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def _codes_that_seem_to_pass(condition: Condition, column: Column) -> list[Any]:
    """The special codes that fail, though they would pass if they were read as values."""
    failing = [code for place, code in enumerate(column.special) if place not in condition.special]
    if condition.relation == "not in":
        return failing
    if column.categories is not None or column.kind != "number":
        return []
    numbers = [code for code in failing if isinstance(code, Real)]
    return [code for code in numbers if condition.holds(Cells.filled(np.array([code])))[0]]


def name_of(column: Column) -> str:
    """A column's name, on one line."""
    if isinstance(column.name, int):
        return f"x[{column.name}]"
    return " ".join(str(column.name).splitlines())


def values_text(values: Any, column: Column) -> str:
    """Some of a column's values, of which only the first are named if they are many."""
    named = ", ".join(value_text(value, column) for value in values[:MOST_NAMED])
    more = len(values) - MOST_NAMED
    return f"{named} and {more:,} more" if more > 0 else named


def value_text(value: Any, column: Column) -> str:
    """A value within a sentence: in quotes if it could be taken for part of the sentence."""
    text = spelled(value, column)
    if column.categories is None or not isinstance(column.categories[int(value)], str):
        return text
    unclear = text in ("", "missing") or text != text.strip() or not text.isprintable()
    unclear |= any(mark in text for mark in (",", "{", "}", " and ", " or "))
    return repr(text) if unclear or text.startswith("not ") else text


def cell_text(column: Column, cells: Cells, row: int) -> str:
    """A cell as the user would write it, with all its digits."""
    if cells.missing[row]:
        code = 0 if cells.special is None else cells.special[row]
        return str(column.special[code - 1]) if code else "missing"
    if column.kind == "number" and column.categories is None:
        return str(cells.values[row]).removesuffix(".0")
    return spelled(cells.values[row], column)


def spelled(value: Any, column: Column) -> str:
    """A cell's value as the user would write it."""
    if column.categories is not None:
        return str(column.categories[int(value)])
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="auto"))
    if isinstance(value, np.timedelta64):
        import pandas as pd

        return str(pd.Timedelta(value))
    return str(value).removesuffix(".0")
