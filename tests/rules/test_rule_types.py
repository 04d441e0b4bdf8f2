import networkx as nx
import numpy as np
import pandas as pd
import pytest

import monoopt as mo
from monoopt.data import read_classes
from monoopt.learners.outcomes import Outcomes
from monoopt.learners.thesis.grid import Grid
from monoopt.rules import Ramp


class Maker:
    """Makes rules by hand, from the least code of some features; see `Grid`."""

    def __init__(self, X, y, directions=None, target="y"):
        self.grid, self.target = Grid(read_classes(X, y, directions)), target
        self.outcomes = Outcomes(self.grid, self.grid.sample.labels)

    def rule(self, least_codes, upward, threshold, weight=1, midway=False):
        box = self.grid.box(upward, np.array(least_codes))
        return self.outcomes.rule(box, threshold, weight, midway)

    def rule_set(self, rules, intercepts=None, ramps=()):
        intercepts = np.zeros(self.outcomes.scores) + (intercepts or 0)
        return self.outcomes.rule_set(self.target, intercepts, rules, ramps)


@pytest.mark.parametrize(
    ("x", "direction", "least_codes", "upward", "text"),
    [
        ([1, 2], 1, [1], True, "x >= 2"),
        ([1, 2], -1, [1], True, "x <= 1"),
        ([5000, 5800], 1, [1], True, "x >= 5400"),
        ([0.1234, 0.2789], 1, [1], False, "x <= 0.2"),
        ([39_987.5, 40_003.25], 1, [1], True, "x >= 40000"),
        (["bad", "fine"], ["bad", "fine"], [1], True, "x >= fine"),
        (["z", "a"], 0, [1, 0], True, "x is a"),
        ([1, None], 1, [1, 0], True, "x is not missing"),
        ([1, None], 1, [0, 1], True, "x is missing"),
        ([1, 2, None], 1, [0, 1], True, "(x >= 2 or missing)"),
        ([1, 2, 3, 4], 0, [1, 1], True, "2 <= x <= 3"),
        ([1, 2, -7], mo.column(1, special=[-7]), [0, 1], True, "(x >= 2 or coded -7)"),
        ([1, 2, -7], mo.column(-1, special=[-7]), [2, 0], True, "(x <= 1, but not -7)"),
        ([1, -7], mo.column(1, special=[-7]), [1, 0], True, "x is neither missing nor coded -7"),
        ([False, True], 1, [1], True, "x is True"),
        ([False, True], 1, [1], False, "x is False"),
        (["z", "a and b"], 0, [1, 0], True, "x is 'a and b'"),
        (pd.to_datetime(["2020-01-01", "2021-03-04"]), 1, [1], True, "x >= 2021-03-04"),
    ],
)
def test_conditions_read_in_the_users_terms(x, direction, least_codes, upward, text):
    maker = Maker({"x": x}, np.arange(len(x)) > 0, {"x": direction}, "sold")
    rules = maker.rule_set([maker.rule(least_codes, upward, 1, midway=True)])
    assert rules.text(rules[0]) == f"{text} makes sold {'more' if upward else 'less'} likely"


def test_a_narrow_type_does_not_round_the_bound():
    maker = Maker([0.0, 0.7], [0, 1])
    narrow = maker.grid.sample.schema.read(np.float32([0.7]))  # just under 0.7
    assert not maker.rule([1], True, 1).covers(narrow)[0]


def test_scores_and_listing():
    maker = Maker({"debt": [0, 10, 20, 30]}, [2, 2, 0, 1], -1, "grade")
    shared, own = maker.rule([2], True, None, 2), maker.rule([3], False, 2, 4)
    rules = maker.rule_set([shared, own], [1, -1], [Ramp(0, 20, 0, 8, 0.25)])
    with pytest.warns(mo.UnknownValueWarning):
        cells = rules.schema.read([0, 15, 30, np.nan])
    assert rules.scores(cells).tolist() == [[11, 9], [3, 1], [1, -5], [3, 1]]
    assert str(rules).splitlines() == [
        "if debt <= 10 then grade is higher  [weight 2, support 2, confidence 100%]",
        "if debt >= 30 then grade is at most 1  [weight 4, support 1, confidence 100%]",
        "as debt falls from 20 to 0, grade is higher  [weight 8]",
    ]
    assert rules.to_frame()["weight"].tolist() == [2, 4, 8]


def test_a_rule_claims_no_more_than_its_rows_show():
    maker = Maker({"size": np.arange(1000)}, 2 * (np.arange(1000) >= 701) + (np.arange(1000) == 0))
    rules = [maker.rule([cut], True, 2) for cut in (100, 700, 701)]
    weak, nearly, certain = str(maker.rule_set(rules)).splitlines()
    assert weak.startswith("if size >= 100 then, other things equal, y is more likely at least")
    assert nearly.endswith("support 300, confidence 99%]")
    assert certain.endswith("then y is at least 2  [weight 1, support 299, confidence 100%]")


def test_an_explanation_prints_whole():
    name = "<a column whose name is longer than pandas would print>"
    maker = Maker({name: [0, 1, 2]}, [0, 1, 2])
    rules = maker.rule_set([maker.rule([2], True, 2, 1.5)], [1, -1])
    explanation = rules.explain(rules.schema.read([2]))
    assert str(explanation).splitlines() == [
        "at least 1  at least 2",
        "        +1          -1  baseline",
        f"         .        +1.5  if {name} >= 2 then y is at least 2",
        "        +1        +0.5  total",
    ]
    assert "would print&gt; &gt;= 2 then y is at least 2" in explanation._repr_html_()


def test_a_row_of_periods_is_explained():
    X = pd.DataFrame({"month": pd.period_range("2020", periods=2, freq="M"), "size": 1})
    model = mo.MOREClassifier().fit(X, [0, 1])
    np.testing.assert_allclose(model.explain(X.iloc[1]).sum(), model.threshold_scores(X)[1])


def test_a_notebook_gets_the_users_text_escaped():
    maker = Maker({"<script>": [0, 1]}, [0, 1])
    page = maker.rule_set([maker.rule([1], True, 1)])._repr_html_()
    assert "<script>" not in page
    assert "&lt;script&gt; &gt;= 1 makes y more likely" in page


def test_input_that_an_estimator_refuses():
    model = mo.MonotoneRuleClassifier()
    with pytest.raises(mo.InputError, match="needs a table"):
        model.fit(nx.DiGraph([(0, 1)]), [0, 1])
    with pytest.raises(mo.InputError, match="Use a regressor"):
        model.fit(np.arange(50), np.arange(50) / 7)
    with pytest.raises(mo.InputError, match="one row, not 2"):
        model.fit([[0], [1]], [0.5, 1.5]).explain([[0], [1]])
