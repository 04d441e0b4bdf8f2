import numpy as np
import pandas as pd
import pytest
import tables
from estimator_contract import DIRECTIONS, houses
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import monoopt as mo

GRADES = ["poor", "fair", "good"]


@pytest.mark.parametrize("seed", range(15))
def test_shares_and_drops_by_the_definition(seed):
    rng = np.random.default_rng(seed)
    directions = [1, -1, seed % 3 - 1]
    surface = (np.indices((4, 4, 4)).T @ directions).T + 1.5 * (rng.random((4, 4, 4)) < 0.1)
    X = rng.integers(4, size=(40, 3))
    check = mo.check_monotone(lambda rows: surface[tuple(rows.T)], X, directions=directions)
    for column in np.flatnonzero(directions):
        values = np.unique(X[:, column])[:: directions[column]]
        drops = np.zeros(len(X))
        for place, row in enumerate(X):
            line = [surface[(*row[:column], value, *row[column + 1 :])] for value in values]
            drops[place] = max(a - b for i, a in enumerate(line) for b in line[i:])
        assert check.share[column] == np.mean(drops > 0)
        assert check.to_frame().loc[column, "largest_drop"] == drops.max()
    assert check.monotone == bool(check) == (check.share == 0).all()


def test_the_pairs_can_be_replayed():
    X, y = houses()
    X.index = [f"house {number}" for number in X.index]
    X["sold"] = X["sold"].dt.year
    coding = make_column_transformer(
        (OneHotEncoder(), ["grade", "region"]), remainder="passthrough"
    )
    model = make_pipeline(coding, DecisionTreeClassifier(random_state=0)).fit(X, y.cat.codes)
    check = mo.check_monotone(model, X, directions=DIRECTIONS)
    assert repr(check).startswith("Not monotone")
    assert check.to_frame().loc["age", "rows"] == X["age"].notna().sum()
    for pair in check.pairs.groupby("column").head(3).itertuples():
        ends = X.loc[[pair.row] * 2].assign(**{pair.column: [pair.from_value, pair.to_value]})
        at_least = model.predict_proba(ends)[:, int(pair.output[-2]) :].sum(axis=1)
        assert at_least.tolist() == [pair.from_output, pair.to_output]
        assert pair.from_output > pair.to_output
        order = [GRADES.index(v) if pair.column == "grade" else v for v in ends[pair.column]]
        assert (order[1] < order[0]) == (pair.column == "age")


def test_a_narrow_dip_is_found():
    x = np.linspace(0, 1, 2000)
    check = mo.check_monotone(lambda v: v - (abs(v - 0.613) < 0.001), x)
    assert 0 < check.share[0] < 0.2


def test_every_threshold_is_checked():
    def probabilities(x):  # the mean class rises, and P(y >= 2) falls
        return np.column_stack([0.7 - 0.6 * x, 0.1 + 0.7 * x, 0.2 - 0.1 * x])

    assert set(mo.check_monotone(probabilities, [0.0, 1.0]).pairs["output"]) == {"P(y >= 2)"}


@pytest.mark.parametrize("kind", [LogisticRegression, LinearSVC])
def test_text_classes_need_their_order(kind):
    X = np.linspace(-3, 3, 60)[:, None]
    model = kind().fit(X, np.repeat(GRADES, 20))
    with pytest.raises(mo.InputError, match="no order of their own"):
        mo.check_monotone(model, X)
    assert mo.check_monotone(model, X, classes=GRADES).monotone
    assert not mo.check_monotone(model, X, classes=GRADES[::-1]).monotone
    assert mo.check_monotone(model.predict, X, classes=GRADES).monotone


@pytest.mark.parametrize(
    "kind",
    [mo.IsotonicClassifier, mo.MonotoneRuleClassifier, mo.baselines.IsotonicSeparationClassifier],
)
def test_our_own_models_bring_their_directions_and_classes(kind):
    X, y = houses()
    X.loc[::9, "size"] = 999
    model = kind(directions=DIRECTIONS | {"size": mo.column(special=[999])}).fit(X, y)
    check = mo.check_monotone(model, X)
    assert check.monotone
    assert "A pass is no proof" in repr(check)
    assert {"size", "age"} <= set(check.share.index)
    assert not mo.check_monotone(model, X, directions={"age": 1}).monotone


def test_rounding_is_ignored_and_nothing_more():
    x = np.linspace(0, 1, 500)
    wiggle = lambda v: np.sin(1e4 * v)  # noqa: E731
    assert mo.check_monotone(lambda v: (v > 0.5) + 1e-7 * wiggle(v), x).monotone
    assert mo.check_monotone(lambda v: np.float32(1000 + 1e-4 * wiggle(v)), x).monotone
    assert mo.check_monotone(lambda v: (v + 0.1) - v, x).monotone
    assert not mo.check_monotone(lambda v: (v > 0.5) + 1e-7 * wiggle(v), x, tolerance=0).monotone
    assert not mo.check_monotone(lambda v: 1e9 - v, x).monotone
    assert not mo.check_monotone(lambda v: -1e-12 * v, x).monotone


@pytest.mark.parametrize("form", ["dict", "polars", "arrow", "list"])
def test_the_model_gets_tables_of_its_own_kind(form):
    columns = {"up": [1, 2, 3], "down": [3.0, 1.0, 2.0], "same": [5, 5, 5]}
    X = {
        "dict": lambda: columns,
        "polars": lambda: pytest.importorskip("polars").DataFrame(columns),
        "arrow": lambda: pytest.importorskip("pyarrow").table(columns),
        "list": lambda: pd.DataFrame(columns).to_numpy().tolist(),
    }[form]()

    def model(table):
        assert type(table) is {"dict": pd.DataFrame, "list": np.ndarray}.get(form, type(X))
        return np.asarray(table) @ [1, -1, 0]

    check = mo.check_monotone(model, X)
    assert check.share.tolist()[:2] == [0, 1]
    assert "Not checked" in repr(check)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("forest", {}, "fitted estimator or a function"),
        (lambda X: 1.0, {}, "answer for each row"),
        (lambda X: np.where(X[:, 0] > 1, np.nan, 0), {}, "missing or infinite"),
        (lambda X: X[:, 0], {"directions": 0}, "nothing to check"),
        (lambda X: X[:, 0], {"directions": [0, 1]}, "needs two values"),
        (lambda X: X[:, 0], {"directions": {"debt": 1}}, "no column of X"),
        (lambda X: X[:, 0], {"tolerance": -1}, "tolerance must be"),
    ],
)
def test_bad_input_is_named(model, options, message):
    with pytest.raises(mo.InputError, match=message):
        mo.check_monotone(model, [(1, 0), (2, 0)], **options)


@pytest.mark.parametrize("name", ["credit_default", "compas"])
def test_lightgbm_is_caught_unless_it_is_constrained(name):
    lightgbm = pytest.importorskip("lightgbm")
    X, y, directions = tables.load(name) if name in tables.LARGE else tables.load_partial(name)
    for constraints in None, list(directions.values()):
        model = lightgbm.LGBMClassifier(
            n_estimators=30, monotone_constraints=constraints, n_jobs=1, verbose=-1
        ).fit(X, y)
        check = mo.check_monotone(model, X, directions=directions, max_rows=200)
        assert check.monotone == (constraints is not None)
        assert check.monotone or check.share.max() > 0.5


def test_a_wrapped_model_is_checked_by_its_own_directions():
    X = pd.DataFrame({"debt": np.arange(60.0)})
    model = mo.MonotoneRuleClassifier(directions=-1).fit(X, X["debt"] < 30)
    named = make_pipeline(StandardScaler().set_output(transform="pandas"), clone(model))
    for wrapped in model.predict_proba, make_pipeline(model), named.fit(X, X["debt"] < 30):
        assert mo.check_monotone(wrapped, X)
    unnamed = make_pipeline(StandardScaler(), clone(model)).fit(X, X["debt"] < 30)
    with pytest.raises(mo.InputError, match="give directions"):
        mo.check_monotone(unnamed, X)
    assert mo.check_monotone(unnamed, X, directions=-1)


def test_rows_may_be_dicts_and_outputs_must_be_numbers():
    rows = [{"x": 1}, {"x": 2}]
    assert not mo.check_monotone(lambda X: -X["x"], rows)
    with pytest.raises(mo.InputError, match="needs two values"):
        mo.check_monotone(lambda X: -X["x"], rows[0])
    with pytest.raises(mo.InputError, match="must be numbers"):
        mo.check_monotone(lambda X: [["a", "b"]] * len(X), rows)


@pytest.mark.parametrize("constraints", [[-1, 0], {"debt": -1}])
def test_scikit_learns_own_constraints_are_the_default(constraints):
    X = pd.DataFrame({"debt": np.arange(100.0), "age": np.arange(100) % 7})
    model = HistGradientBoostingRegressor(max_iter=3, monotonic_cst=constraints)
    check = mo.check_monotone(model.fit(X, -X["debt"] - 30 * X["age"]), X)
    assert check.share.to_dict() == {"debt": 0}
