import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from rule_models import DEBT, INCOME, applicants, fitted

import monoopt as mo
from monoopt.export.listing import listing
from monoopt.export.scorecard import scorecard
from monoopt.export.text import value_text


def points(line, value):
    """What a line of a numeric column adds to a value, as a reader would find it; or None."""
    if np.isnan(value) or value == -7:
        return line.first if line.values == ("coded -7" if value == -7 else "missing") else None
    if found := re.fullmatch(r"([\[(])(.*), (.*)([\])])", line.values):
        low, high = float(found[2]), float(found[3])
        above = value > low or (value == low and found[1] == "[")
        below = value < high or (value == high and found[4] == "]")
        share = (value - low) / (high - low)
        return line.first + share * (line.last - line.first) if above and below else None
    if line.values[0] in "<>":
        return line.first if pd.eval(f"{value} {line.values}") else None
    return line.first if line.values in ("any value", f"{value:g}") else None


@pytest.mark.parametrize("name", ["two classes", "three classes", "squared", "poisson"])
def test_the_tables_and_interactions_add_up_to_the_scores(name):
    rules, X = fitted(name).rules_, applicants(60, seed=1)[0]
    cells = rules.schema.read(X)
    tables, interactions = scorecard(rules)
    total = replace(rules, rules=tuple(interactions), ramps=()).scores(cells)
    for column, lines, _ in tables:
        for row, value in enumerate(X[column.name]):
            if column.categories is None:
                found = [points(line, value) for line in lines]
            else:
                place = None if pd.isna(value) else column.categories.index(value)
                text = "missing" if place is None else value_text(place, column)
                found = [line.first for line in lines if text in line.values.split(", ")]
            (amount,) = [amount for amount in found if amount is not None]
            total[row] += amount
    np.testing.assert_allclose(total, rules.scores(cells), atol=1e-9)
    assert {INCOME, DEBT, "select"} <= set(rules.scorecard()["column"])
    assert all(len(rule.columns) > 1 for rule in interactions)


def test_steps_on_one_column_print_as_one_table():
    X = {"rooms": np.arange(6).repeat(50)}
    y = pd.Series(np.array([10, 10, 30, 30, 35, 35]).repeat(50), name="rent")
    text = str(mo.MonotoneRuleRegressor().fit(X, y).rules_)
    assert text.count("rooms") == 1
    assert "Interactions" not in text


@pytest.mark.parametrize(
    ("classes", "event"),
    [([0, 1], "default"), (["No", "Yes"], "default"), (["yes", "no"], "default = no")],
)
def test_two_classes_read_as_more_or_less_likely(classes, event):
    y = pd.Series(classes, name="default")
    rules = mo.DomLEMClassifier(classes=classes).fit({"debt": [1, 2]}, y).rules_
    assert set(map(rules.text, rules)) == {
        f"debt >= 2 makes {event} more likely",
        f"debt <= 1 makes {event} less likely",
    }


def test_a_screenful_counts_what_it_leaves_out():
    rules = fitted("MORE").rules_
    text, left_out = listing(rules, most_lines=5, width=1000)
    assert text.splitlines() == str(rules).splitlines()[:5]
    assert left_out == f"{len(rules) - 5} more rules"


def test_a_flag_has_a_line_for_each_value(tmp_path):
    X = pd.DataFrame({"owner": np.arange(200) % 2 == 0, "pay": np.arange(200) // 2 % 10})
    mo.save(mo.MonotoneRuleRegressor().fit(X, 9 * X["owner"] + X["pay"]), tmp_path / "m.json")
    lines = mo.load(tmp_path / "m.json").rules_.scorecard().query("column == 'owner'")
    assert lines["values"].tolist() == ["False", "True"]
    assert lines["first"].diff().iloc[1] == pytest.approx(9, abs=0.2)


def test_a_rule_that_decides_between_two_classes_names_its_class():
    model = mo.SugenoClassifier(classes=["no", "yes"]).fit({"x": [0, 1] * 9}, ["no", "yes"] * 9)
    assert model.rules_.text(model.rules_[0]).endswith("then y is yes")
