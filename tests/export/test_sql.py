import sqlite3
import warnings
from contextlib import closing
from copy import deepcopy
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest
from rule_models import DEBT, INCOME, MODELS, applicants, fitted, old_model
from tables import PARTIAL, load_partial

import monoopt as mo
from monoopt.export.sql.literals import double, identifier

TABLE, KEY = 'new "rows"; DROP TABLE t', "key's"

pytestmark = pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")


def query(engine, X, sql):
    with closing(sqlite3.connect(":memory:") if engine == "sqlite" else duckdb.connect()) as db:
        if engine == "sqlite":
            X.to_sql(TABLE, db, index=False)
        else:
            db.register("given", X)
            db.execute(f"CREATE TABLE {identifier(TABLE)} AS SELECT * FROM given")
        rows = db.execute(sql)
        return pd.DataFrame(rows.fetchall(), columns=[field[0] for field in rows.description])


def scored(engine, model, X, **options):
    sql = model.to_sql(TABLE, keep=[KEY], **options)
    return query(engine, X.assign(**{KEY: range(len(X))}), sql).set_index(KEY).sort_index()


def assert_same(found, model, X):
    with warnings.catch_warnings(action="ignore", category=mo.UnknownValueWarning):
        if not hasattr(model, "classes_"):
            np.testing.assert_allclose(found["predicted"], model.predict(X), rtol=0, atol=1e-9)
            return
        assert found["predicted"].tolist() == model.predict(X).tolist()
        scores = found[[f"score_at_least_{label}" for label in model.ordered_classes_[1:]]]
        np.testing.assert_allclose(scores, model.threshold_scores(X), rtol=0, atol=1e-9)
        if hasattr(model, "predict_proba"):
            chances = found[[f"probability_{label}" for label in model.classes_]]
            np.testing.assert_allclose(chances, model.predict_proba(X), rtol=0, atol=1e-9)


@pytest.fixture(params=["sqlite", "duckdb"])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def strange_rows():
    """Rows 0 to 9 have a new category, and rows 10 to 39 a code or a gap that is new."""
    X, _ = applicants(300, seed=4)
    X.loc[0:4, "région"], X.loc[5:9, "grade"] = "o'hare", "GOOD"
    X.loc[10:19, DEBT], X.loc[20:29, "select"], X.loc[30:39, "grade"] = -8, np.nan, None
    X.loc[40:49, INCOME], X.loc[50:59, DEBT] = np.inf, -1e300
    return X


@pytest.mark.parametrize("unknown", ["auto", "error", "average", "worst", "highest"])
@pytest.mark.parametrize("name", MODELS)
def test_sql_equals_python(engine, name, unknown, strange_rows):
    model = deepcopy(fitted(name)).set_params(unknown=unknown)
    found, refused = scored(engine, model, strange_rows), {"auto": 10, "error": 40}.get(unknown, 0)
    assert found[:refused].isna().all(axis=None)
    assert_same(found[refused:], model, strange_rows[refused:])


@pytest.mark.parametrize("name", PARTIAL)
def test_real_tables(name):
    X, y, directions = load_partial(name)
    rows = np.random.default_rng(0).permutation(len(X))[:600]
    X, y = X.iloc[rows], y.iloc[rows]
    model = mo.MonotoneRuleClassifier() if y.nunique() == 2 else mo.MonotoneRuleRegressor()
    y = y if y.nunique() == 2 else y / y.mean()
    models = [model.set_params(directions=directions, unknown="average").fit(X[:300], y[:300])]
    for kind in mo.LPRulesClassifier, mo.MOREClassifier, mo.DomLEMClassifier:
        classes = y[:40].rank(method="min") // 14
        models.append(kind(directions=directions, unknown="worst").fit(X[:40], classes))
    for model in models:
        for engine in "sqlite", "duckdb":
            assert_same(scored(engine, model, X), model, X)


def test_crossing_scores_and_more_rules_than_an_expression_may_be_deep(engine):
    model, X = deepcopy(fitted("three classes")), applicants(50, seed=5)[0]
    own = [replace(rule, threshold=2, weight=rule.weight / 9) for rule in model.rules_]
    rules = tuple(own * (1100 // len(own) + 1))
    model.rules_ = replace(model.rules_, rules=rules, intercepts=model.rules_.intercepts[[0, 0]])
    assert len(set(np.sign(np.diff(model.threshold_scores(X)).ravel()))) > 1
    assert_same(scored(engine, model, X), model, X)


@pytest.mark.parametrize("kind", [mo.MonotoneRuleRegressor, mo.DomLEMClassifier])
@pytest.mark.parametrize(
    ("values", "direction"),
    [
        (np.random.default_rng(0).random(12).cumsum(), 1),
        (np.arange(12, dtype=np.float32) / 10, 1),
        (np.arange(12) > 5, 1),
        (np.arange(12) * 10_000 + 2**60, 1),
        (pd.Categorical(np.arange(12) // 3), 0),
        (pd.date_range("1969-12-01", periods=12, freq="200h30min"), 1),
        (pd.date_range("2021-03-20", periods=12, freq="D", tz="Europe/Warsaw"), 1),
        (pd.Series([*range(10), "n/a", "n/a"]), mo.column(1, special=["n/a"])),
    ],
    ids=["floats", "float32", "bool", "huge", "numbered", "dates", "zoned", "worded code"],
)
def test_each_kind_of_column(engine, kind, values, direction):
    X = pd.DataFrame({"score_1": values}).loc[np.arange(12).repeat(10)].reset_index(drop=True)
    model = kind(directions=[direction]).fit(X, X.index // 30)
    assert model.rules_.parts
    stored = X.astype(str) if X["score_1"].dtype == object else X
    dialect = "sqlite" if engine == "sqlite" else "standard"
    assert_same(scored(engine, model, stored, dialect=dialect), model, X)


def test_nan_and_blank_text_are_missing():
    model = mo.MonotoneRuleRegressor().fit({"x": [0, 1, 2, None] * 20}, [0, 1, 2, 7] * 20)
    expected = pytest.approx(model.predict({"x": [None, 2]}))
    with duckdb.connect() as db:
        db.execute("CREATE TABLE t AS SELECT unnest(['nan'::DOUBLE, 2]) AS x")
        assert db.execute(model.to_sql(("main", "t"))).df()["predicted"].tolist() == expected
    assert scored("sqlite", model, pd.DataFrame({"x": ["", "2"]}))["predicted"].tolist() == expected


@pytest.mark.parametrize("dialect", ["standard", "sqlite"])
@pytest.mark.parametrize("unknown", ["auto", "worst"])
@pytest.mark.parametrize("special", [[], [0], ["n/a"]])
def test_other_text_among_numbers_gets_no_result(dialect, unknown, special):
    model = mo.MonotoneRuleRegressor(directions=[mo.column(1, special=special)], unknown=unknown)
    model.fit({"x": [0, 1, 2, None] * 20}, [0, 1, 2, 7] * 20)
    X = pd.DataFrame({"x": ["?", "-", "1,200", "2 years", "1.2.3", "2", " 1.0", "2e0", 2**60 + 1]})
    found = scored("sqlite", model, X, dialect=dialect)
    assert found[:5].isna().all(axis=None)
    assert_same(found[5:], model, {"x": [2, 1, 2, 2**60 + 1]})


def test_other_text_is_no_date_and_no_numbered_category():
    days = pd.date_range("2020-01-01", periods=4).repeat(20)
    for values, direction, cells in [
        (days, 1, ["02/01/2020", "2020-01-02"]),
        (days, 1, ["43832", "2020-01-02 10:00"]),
        (pd.Categorical(days.day - 1), 0, ["?", "1"]),
    ]:
        model = mo.DomLEMClassifier(directions=direction).fit({"x": values}, days.day)
        found = scored("sqlite", model, pd.DataFrame({"x": cells}), dialect="sqlite")
        assert found["predicted"].isna().tolist() == [True, False]


def test_every_float_is_read_back_exactly(engine):
    rng = np.random.default_rng(0)
    numbers = np.append(rng.lognormal(0, 5, 2000), rng.integers(1, 10**7, 4000) / 10**6).tolist()
    sql = "VALUES " + ", ".join(f"({double(number)})" for number in numbers)
    assert query(engine, pd.DataFrame({"x": [0]}), sql).iloc[:, 0].tolist() == numbers


def test_models_without_rules_and_from_before(engine):
    X = pd.DataFrame({"x": [1, 2]})
    assert scored(engine, mo.MOREClassifier().fit(X, [5, 5]), X)["predicted"].tolist() == [5, 5]
    model, houses = old_model()
    dialect = "sqlite" if engine == "sqlite" else "standard"
    assert_same(scored(engine, model, houses, dialect=dialect), model, houses)


def test_an_absent_column_is_an_error_and_not_a_string():
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        scored("sqlite", fitted("squared"), applicants(5)[0].drop(columns=INCOME))


def test_what_sql_cannot_say_is_refused():
    model = mo.DomLEMClassifier().fit({"a": [0, 1, 0, 1], "A": [0, 0, 1, 1]}, [0, 0, 0, 1])
    with pytest.raises(mo.InputError, match="cannot tell the columns 'a', 'A' apart"):
        model.to_sql("t")
    for options, message in [
        ({"table": "a\0b"}, "NUL"),
        ({"table": ""}, "must be a name"),
        ({"table": "t", "keep": "Predicted"}, "makes a column of that name"),
        ({"table": "t", "dialect": "oracle"}, "must be one of"),
    ]:
        with pytest.raises(mo.InputError, match=message):
            fitted("squared").to_sql(**options)


def test_a_column_is_kept_once_and_none_keeps_none():
    model = fitted("squared")
    assert model.to_sql("t", keep=["id", "id"]) == model.to_sql("t", keep="id")
    assert model.to_sql("t", keep=None) == model.to_sql("t")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["010", "020", "030"], [10, 20, 30]),
        (["1", "2", "3"], [1.0, 2.0, 3.0]),
        (["1.0", "2.50", "3.0"], [1, 2.5, 3]),
        (["False", "TRUE", "False"], [False, True, False]),
        ([10, 5, 7], ["10", "5", "7"]),
    ],
)
def test_a_category_is_the_same_as_text_and_as_a_number(engine, written, read):
    model = mo.DomLEMClassifier(directions=0, unknown="worst")
    model.fit({"code": pd.Categorical(written)}, [0, 1, 0])
    X = pd.DataFrame({"code": read})
    assert model.predict(X).tolist() == [0, 1, 0]
    assert_same(scored(engine, model, X), model, X)


def test_a_number_that_two_categories_spell_is_neither():
    model = mo.DomLEMClassifier(directions=0).fit({"code": ["01", "001", "02"]}, [0, 1, 0])
    for cell in 1, "2":
        with pytest.raises(mo.InputError, match="not among its categories"):
            model.predict({"code": [cell]})


@pytest.mark.parametrize("form", [list, pd.Categorical])
def test_a_numeric_code_is_found_in_a_column_of_text(engine, form):
    X = pd.DataFrame({"grade": form(["B", "A", "-7"])})
    model = mo.DomLEMClassifier(directions=[mo.column(["B", "A"], special=[-7])]).fit(X, [0, 1, 1])
    assert "coded -7" in str(model.rules_)
    assert_same(scored(engine, model, X), model, X)
