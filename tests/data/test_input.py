import datetime
import subprocess
import sys
from decimal import Decimal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import monoopt as mo
from monoopt import limits

GRADES = ["low", "mid", "high"]
TABLE = pd.DataFrame({"income": [1, 2], "debt": [2, 1]})


@pytest.mark.parametrize(
    "column",
    [
        [2**60, 2**60 + 1, 2**60 + 2],
        [0.5, 2**60, 2**60 + 1],
        [10**30, 10**30 + 1, 10**30 + 2],
        np.array([2**64 - 3, 2**64 - 2, 2**64 - 1], dtype=np.uint64),
        np.array([-128, 0, 127], dtype=np.int8),
        [Decimal("0.1"), Decimal("0.10000000000000000001"), Decimal(1)],
        [-np.inf, 0, np.inf],
        [1.0, np.nextafter(1, 2), 2.0],
        pd.array([2**60, 2**60 + 1, 2**60 + 2], dtype="Int64"),
        pd.date_range("2020", periods=3, freq="ns", tz="Europe/Warsaw"),
        [datetime.date(2020, 1, day) for day in (1, 2, 3)],
        pd.to_timedelta([1, 2, 3], unit="s"),
        pd.Categorical(GRADES, GRADES, ordered=True),
        pd.Categorical([1, 2, 3], [3, 1, 2]),
    ],
)
def test_distinct_values_stay_distinct_and_in_order(column):
    frame = pd.DataFrame(
        {"x": pd.Series(column, dtype=object if isinstance(column, list) else None), "z": 0.5}
    )
    for X in (column, frame):
        assert mo.relabel(X, [0, 1, 2]).objective == 0
        assert mo.relabel(X, [2, 1, 0]).objective == 2
        assert mo.relabel(X, [2, 1, 0], directions=-1).objective == 0


@pytest.mark.parametrize(
    "column",
    [
        [2, None, 3, np.nan],
        pd.array([2, None, 3, None], dtype="Int64"),
        np.ma.masked_equal([2, 9, 3, 9], 9),
        pd.to_datetime(["2020", None, "2021", None]),
        pd.Categorical(["low", None, "mid", None], GRADES, ordered=True),
    ],
)
def test_a_missing_value_compares_only_with_another(column):
    assert mo.isotonic_regression(column, [5, 0, 5, 1]).fitted.tolist() == [5, 0.5, 5, 0.5]


@pytest.mark.parametrize(
    "directions", [{"income": 1, "debt": -1}, {0: 1, 1: -1}, [1, -1], {"income": 1, "debt": [2, 1]}]
)
def test_ways_to_give_directions(directions):
    assert mo.relabel(TABLE, [1, 0], directions=directions).objective == 1


def test_text_takes_its_order_from_the_user():
    ordered = pd.Series(pd.Categorical(GRADES, GRADES, ordered=True), index=list("cab"))
    pd.testing.assert_series_equal(mo.relabel([0, 1, 2], ordered).labels, ordered.rename("label"))
    assert list(mo.relabel(GRADES, GRADES, directions=GRADES, classes=GRADES).labels) == GRADES
    assert mo.relabel([0, 1, 2], [True, False, False]).labels.dtype == bool


def test_an_absent_class_keeps_its_place():
    assert mo.relabel([0, 1], ["high", "low"], classes=GRADES).objective == 2


def test_weight_two_is_the_row_twice():
    X, y, copies = np.arange(4), np.array([2, 0, 1, 0]), [2, 1, 0, 1]
    for function in (
        mo.relabel,
        mo.isotonic_regression,
        mo.class_probabilities,
        mo.class_intervals,
    ):
        weighted = function(X, y, sample_weight=copies)
        repeated = function(X.repeat(copies), y.repeat(copies))
        assert weighted.objective == repeated.objective
        assert np.array_equal(weighted.to_frame().to_numpy().repeat(copies, 0), repeated.to_frame())


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([], [], {}, "no rows"),
        (np.empty((2, 0)), [0, 1], {}, "no columns"),
        ([[1, 2], [3]], [0, 1], {}, "ragged"),
        ({"a": [1, 2], "b": [1]}, [0, 1], {}, "ragged"),
        (np.zeros((2, 2, 2)), [0, 1], {}, "3 dimensions"),
        (None, [0, 1], {}, "must be a table"),
        (scipy.sparse.eye_array(2, 3), [0, 1], {}, "sparse table"),
        ([1j, 2j], [0, 1], {}, "complex"),
        (TABLE[["debt", "debt"]], [0, 1], {}, "more than one column named 'debt'"),
        (TABLE, [0, 1, 2], {}, "X has 2 rows, but y has 3"),
        (TABLE, None, {}, "y must hold one value per row"),
        (TABLE, [[0, 1], [1, 0]], {}, "y must hold one value per row"),
        (TABLE, [0, None], {}, r"y is missing \(NaN\) in row 1"),
        (TABLE, [0, np.inf], {}, "y is infinite in row 1"),
        (TABLE, ["low", "high"], {}, r"classes=\[lowest"),
        (TABLE, pd.Categorical(["low", "high"]), {}, r"classes=\[lowest"),
        (TABLE, ["low", "top"], {"classes": GRADES}, "y holds 'top'"),
        (TABLE, [0, 1], {"classes": [0, 1, 1]}, "lists 1 more than once"),
        (TABLE, [0, 1], {"classes": {0, 1}}, "from lowest to highest"),
        (TABLE, pd.Series([0, 1], index=[1, 0]), {}, "same index in different orders"),
        (TABLE.assign(debt=[1, "n/a"]), [0, 1], {}, r"Column 'debt' holds text \('n/a'"),
        (TABLE, [0, 1], {"directions": {"income": 1}}, "lacks 'debt'"),
        (TABLE, [0, 1], {"directions": {"income": 1, "dept": 1}}, "Did you mean 'debt'"),
        (TABLE, [0, 1], {"directions": {"income": 1, 0: 1}}, "twice"),
        (TABLE, [0, 1], {"directions": [1]}, "1 entries, but X has 2"),
        (TABLE, [0, 1], {"directions": [1, 2]}, "direction of column 'debt'"),
        (TABLE, [0, 1], {"directions": [True, False]}, "direction of column 'income'"),
        (["low", "hgh"], [0, 1], {"directions": [GRADES]}, "holds 'hgh'.*Did you mean 'high'"),
        (TABLE, [0, 1], {"sample_weight": [1, -1]}, "negative in row 1"),
        (TABLE, [0, 1], {"sample_weight": [np.nan, 1]}, r"missing \(NaN\) in row 0"),
        (TABLE, [0, 1], {"sample_weight": [0, 0]}, "zero in every row"),
        (TABLE, [0, 1], {"sample_weight": [1]}, "sample_weight has 1"),
        (TABLE, [0, 1], {"sample_weight": ["a", "b"]}, "must hold numbers"),
        (TABLE, [0, 1], {"loss": "absolut"}, "Did you mean 'absolute'"),
        (TABLE, [0, 1], {"loss": np.ones((3, 3))}, r"shape \(3, 3\), but there are 2 classes"),
        (TABLE, [0, 1], {"loss": [[0, 1], [1]]}, "square matrix"),
        (TABLE, [0, 1], {"loss": [[0, np.nan], [1, 0]]}, "missing or infinite"),
        (TABLE, [0, 1], {"loss": [[0, -1], [1, 0]]}, "negative"),
        (nx.path_graph(2), [0, 1], {}, "must be directed"),
        (nx.DiGraph([("a", "b")]), {"a": 0}, {}, "no value for the nodes 'b'"),
        (np.arange(1001), np.arange(1001), {}, "limit is 1,000.*isotonic_regression"),
    ],
)
def test_bad_input_is_named(X, y, options, message):
    for function in (mo.relabel, mo.models.monotone_approximation):
        with pytest.raises(ValueError, match=message) as raised:
            function(X, y, **options)
        assert isinstance(raised.value, mo.MonooptError)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mo.linear_loss(1), "alpha must be"),
        (lambda: mo.class_intervals([0], [0], beta=0.5), "beta must be"),
        (lambda: mo.class_probabilities([0], [0], method="ml"), "method must be"),
        (lambda: mo.isotonic_regression([0], [0], loss="quantile"), "quantile must be"),
        (lambda: mo.isotonic_regression([0], [0], quantile=0.2), "goes with"),
        (lambda: mo.isotonic_regression([0], ["a"]), "y must hold numbers"),
        (lambda: mo.models.lpboost_dual([[2]], [1]), "Every vote"),
        (lambda: mo.models.lpboost_dual([[1]], [0]), "Every y"),
        (lambda: mo.models.lpboost_dual([[1]], [1], C=0.5), "C must be at least"),
    ],
)
def test_bad_parameters_are_named(call, message):
    with pytest.raises(mo.InputError, match=message):
        call()


@pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")
def test_too_many_constraints_name_the_route_that_needs_none():
    half = int(limits.MAX_CONSTRAINTS**0.5) + 1
    antichain = np.column_stack([np.arange(half), -np.arange(half)])
    X, y = np.vstack([antichain, antichain + half]), np.repeat([1, 0], half)
    for call in (
        lambda: mo.models.monotone_approximation(X, y),
        lambda: mo.relabel(X, y, solver="highs"),
        lambda: mo.hasse_diagram(X),
    ):
        with pytest.raises(mo.LimitError, match='solver="mincut"'):
            call()
    assert mo.relabel(X, y).objective == half


def test_tables_that_would_not_fit_are_refused():
    X, classes = np.arange(250_000), range(1000)
    with pytest.raises(mo.LimitError, match="cells"):
        mo.class_probabilities(X, X % 1000, classes=classes)
    with pytest.raises(mo.LimitError, match="convex loss"):
        mo.relabel(X, X % 1000, loss="zero_one")


def test_results_escape_text_in_a_notebook():
    page = mo.relabel([0, 1], ["<b>", "<i>"], classes=["<b>", "<i>"])._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, monoopt; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"pyomo", "numba", "sklearn", "pandas", "matplotlib"} & set(loaded.stdout.split())


def test_a_loss_table_is_read_by_its_labels():
    loss = pd.DataFrame([[0, 1], [5, 0]], index=["high", "low"], columns=["high", "low"])
    problem, options = ([0, 1], ["high", "low"]), {"classes": ["low", "high"], "loss": loss}
    assert mo.relabel(*problem, **options).labels.tolist() == ["low", "low"]
    for factory in (mo.models.monotone_approximation, mo.models.max_flow):
        assert mo.solve(factory(*problem, **options)).labels.tolist() == ["low", "low"]


def test_periods_have_their_own_order():
    months = pd.Series(pd.period_range("2020", periods=3, freq="M"))
    assert mo.isotonic_regression(months, [1, 0, 2]).fitted.tolist() == [0.5, 0.5, 2]


def test_arrow_booleans():
    pytest.importorskip("pyarrow")
    flags = pd.Series([False, True, None], dtype="bool[pyarrow]")
    assert mo.isotonic_regression(flags, [1, 0, 2]).fitted.tolist() == [0.5, 0.5, 2]


def test_a_graph_takes_a_table_of_one_column():
    y = pd.DataFrame({"y": [0, 1]}, index=["b", "a"])
    assert mo.isotonic_regression(nx.DiGraph([("a", "b")]), y).fitted.tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("X", "y", "directions", "message"),
    [
        ({"a": pd.Series([0, 1]), "b": pd.Series([1, 0], [1, 0])}, [0, 1], 1, "different orders"),
        ([0, 1], [0, 1], [pd.NA], "direction of column 0"),
        ([0, 1], [10**400, 1], 1, "too large"),
        ([0, 1], [1e308, -1e308], 1, "Rescale"),
        (nx.DiGraph([(0, 1)]), pd.Series([0, 1, 2], [0, 1, 1]), None, "more than one value"),
    ],
)
def test_odd_input_is_named(X, y, directions, message):
    with pytest.raises(mo.InputError, match=message):
        mo.isotonic_regression(X, y, directions=directions)


@pytest.mark.parametrize(
    "days",
    [
        [datetime.date(2020, 1, 2), datetime.date(2020, 1, 1)],
        list(pd.period_range("2020-01", periods=2, freq="M"))[::-1],
        list(pd.date_range("2020", periods=2, tz="Asia/Tokyo"))[::-1],
    ],
)
def test_dates_can_be_listed_as_an_order_and_as_classes(days):
    result = mo.relabel(pd.Series(days), pd.Series(days), directions=[days], classes=days)
    assert (result.objective, list(result.labels)) == (0, days)
