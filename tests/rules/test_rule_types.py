from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from estimator_contract import DIRECTIONS, houses

import monoopt as mo
from monoopt.data import read_classes
from monoopt.learners.encoding import Encoding
from monoopt.rules import Ramp


def encoded(X, y, directions=None, target="y"):
    return Encoding(read_classes(X, y, directions), target)


@pytest.mark.parametrize("seed", range(10))
def test_the_matrix_has_the_dominance_of_the_table(seed):
    rng = np.random.default_rng(seed)
    X, directions = rng.choice([0, 1, 2, np.inf, np.nan], (80, 3)), rng.choice([1, -1, 0], 3)
    matrix = encoded(X, rng.integers(0, 3, 80), directions.tolist()).matrix
    a, b = X[:, None], X[None]
    in_order = np.select([directions > 0, directions < 0], [a <= b, a >= b], a == b)
    expected = (in_order | (np.isnan(a) & np.isnan(b))).all(axis=2)
    assert ((matrix[:, None] <= matrix[None]).all(axis=2) == expected).all()


def test_a_rule_covers_the_rows_that_its_cuts_do():
    encoding, rng = encoded(*houses(), DIRECTIONS), np.random.default_rng(0)
    matrix = encoding.matrix
    for _ in range(400):
        features, upward = rng.choice(matrix.shape[1], rng.integers(4)), rng.random() < 0.5
        cuts = matrix[rng.integers(len(matrix)), features] + rng.choice([-0.5, 0, 0.5])
        passed = matrix[:, features] >= cuts if upward else matrix[:, features] <= cuts
        rule = encoding.rule(zip(features, cuts, strict=True), upward, 1)
        assert (rule.covers(encoding.sample.cells) == passed.all(axis=1)).all()
        assert rule.support == passed.all(axis=1).sum()


@pytest.mark.parametrize(
    ("x", "direction", "cuts", "upward", "text"),
    [
        ([1, 2], 1, [(0, 0.5)], True, "x >= 2"),
        ([1, 2], -1, [(0, 0.5)], True, "x <= 1"),
        ([5000, 5800], 1, [(0, 0.5)], True, "x >= 5400"),
        ([5000, 5800], 1, [(0, 1)], True, "x >= 5800"),
        ([0.1234, 0.2789], 1, [(0, 0.5)], False, "x <= 0.2"),
        (["bad", "fine"], ["bad", "fine"], [(0, 0.5)], True, "x >= fine"),
        (["z", "a"], 0, [(0, 1.5)], True, "x is a"),
        ([1, None], 1, [(0, 0.5)], True, "x is not missing"),
        ([1, None], 1, [(1, 0.5)], True, "x is missing"),
        ([1, 2, None], 1, [(1, 0.5)], True, "(x >= 2 or missing)"),
        (pd.to_datetime(["2020-01-01", "2021-03-04"]), 1, [(0, 1)], True, "x >= 2021-03-04"),
    ],
)
def test_conditions_read_in_the_users_terms(x, direction, cuts, upward, text):
    encoding = encoded({"x": x}, np.arange(len(x)) > 0, {"x": direction}, "sold")
    rules = encoding.rule_set([encoding.rule(cuts, upward, 1)])
    conclusion = "at least True" if upward else "at most False"
    certain = replace(rules[0], confidence=1.0)
    assert rules.text(certain) == f"if {text} then sold is {conclusion}"


def test_a_narrow_type_does_not_round_the_bound():
    encoding = encoded([0.0, 0.7], [0, 1])
    narrow = encoding.sample.schema.read(np.float32([0.7]))  # just under 0.7
    assert not encoding.rule([(0, 1)], True, 1).covers(narrow)[0]


def test_scores_and_listing():
    encoding = encoded({"debt": [0, 10, 20, 30]}, [2, 2, 0, 1], -1, "grade")
    shared, own = encoding.rule([(0, 2)], True, None, 2), encoding.rule([(0, 0)], False, 2, 4)
    rules = encoding.rule_set([shared, own], [1, -1], [Ramp(0, 20, 0, 8, 0.25)])
    cells = rules.schema.read([0, 15, 30, np.nan])
    assert rules.scores(cells).tolist() == [[11, 9], [3, 1], [1, -5], [3, 1]]
    assert str(rules).splitlines() == [
        "if debt <= 10 then grade is higher  [weight 2, support 2, confidence 100%]",
        "if debt >= 30 then grade is at most 1  [weight 4, support 1, confidence 100%]",
        "as debt falls from 20 to 0, grade is higher  [weight 8]",
    ]
    assert rules.to_frame()["weight"].tolist() == [2, 4, 8]


def test_a_rule_claims_no_more_than_its_rows_show():
    encoding = encoded({"size": np.arange(1000)}, np.arange(1000) >= 701)
    rules = [encoding.rule([(0, cut)], True, 1) for cut in (100, 700, 701)]
    weak, nearly, certain = str(encoding.rule_set(rules)).splitlines()
    assert weak.startswith("if size >= 100 then, other things equal, y is more likely at least")
    assert nearly.endswith("support 300, confidence 99%]")
    assert certain.endswith("then y is at least True  [weight 1, support 299, confidence 100%]")


def test_an_explanation_prints_whole():
    name = "<a column whose name is longer than pandas would print>"
    encoding = encoded({name: [0, 1, 2]}, [0, 1, 2])
    rules = encoding.rule_set([encoding.rule([(0, 2)], True, 2, 1.5)], [1, -1])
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
    encoding = encoded({"<script>": [0, 1]}, [0, 1])
    page = encoding.rule_set([encoding.rule([(0, 1)], True, 1)])._repr_html_()
    assert "<script>" not in page
    assert "if &lt;script&gt; &gt;= 1 then y is at least 1" in page


def test_input_that_an_estimator_refuses():
    model = mo.MonotoneRuleClassifier()
    with pytest.raises(mo.InputError, match="needs a table"):
        model.fit(nx.DiGraph([(0, 1)]), [0, 1])
    with pytest.raises(mo.InputError, match="IsotonicRegressor"):
        model.fit(np.arange(50), np.arange(50) / 7)
    with pytest.raises(mo.InputError, match="one row, not 2"):
        model.fit([[0], [1]], [0.5, 1.5]).explain([[0], [1]])
