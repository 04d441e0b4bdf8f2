import pickle
from itertools import product

import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest
from rule_models import CLASSIFIERS, DEBT, GRADES, INCOME, MODELS, applicants, fitted, old_model

import monoopt as mo

X, _ = applicants(40, seed=3)
MUTABLE = [[INCOME, DEBT, "select"], ["région", "grade", INCOME], [DEBT]]


def heights(model, rows):
    predicted = model.predict(rows)
    if hasattr(model, "ordered_classes_"):
        return pd.Index(model.ordered_classes_).get_indexer(predicted)
    return predicted


def move_costs(training, name, old):
    """The cost of each value of a column, from the training rows."""
    values = training[name][training[name] != -7].dropna()
    if name == "région":
        return dict.fromkeys(values, 1.0) | {old: 0.0}
    ranks = values.map(GRADES.index) if name == "grade" else values
    quantiles = dict(zip(values, (ranks.rank() - 0.5) / len(values), strict=True))
    if pd.isna(old) or old == -7:
        return {value: 1 + abs(quantile - 0.5) for value, quantile in quantiles.items()} | {old: 0}
    return {value: abs(quantile - quantiles[old]) for value, quantile in quantiles.items()}


def every_change(training, row, mutable):
    """All the rows that differ only in the mutable columns, and their costs."""
    costs = [move_costs(training, name, row[name]) for name in mutable]
    rows = [dict(row) | dict(zip(mutable, values, strict=True)) for values in product(*costs)]
    return rows, np.array(list(map(sum, product(*(cost.values() for cost in costs)))))


@pytest.mark.parametrize("name", MODELS)
def test_the_change_is_the_least_that_exhaustive_search_finds(name):
    model = fitted(name)
    training, _ = applicants(150 if name in ("LPRules", "MORE", "DomLEM") else 1000)
    outcomes = model.ordered_classes_ if name in CLASSIFIERS else [0.7, 1.6]
    changed = 0
    for number, mutable in enumerate(MUTABLE * 2):
        row = X.iloc[number + 6 * MODELS.index(name) % 30]
        rows, costs = every_change(training, row, mutable)
        reached = heights(model, rows)
        for (place, outcome), sign in product(enumerate(outcomes), [1, -1]):
            height = place if name in CLASSIFIERS else outcome
            goal = {"at_least" if sign > 0 else "at_most": outcome}
            result = model.counterfactual(row, mutable=mutable, **goal)
            least = costs[sign * reached >= sign * height].min(initial=np.inf)
            assert result.cost == pytest.approx(least)
            assert result.found == (least < np.inf)
            if result.found:
                assert sign * heights(model, result.row)[0] >= sign * height
                others = row.index.difference(result.changes.index)
                assert result.row[others].equals(row[others])
                assert set(result.changes.index) <= set(mutable)
                changed += len(result.changes) > 0
    assert changed >= 3


@pytest.fixture(scope="module")
def loans():
    table = pd.DataFrame(product(range(10, 110, 10), [0.0, 0.5, 1.0, 1.5]), columns=["pay", "debt"])
    y = ((table["pay"] >= 60) | (table["debt"] == 0)).map({True: "good", False: "poor"})
    model = mo.DomLEMClassifier(directions=[1, -1], classes=["poor", "good"])
    return model.fit(table, y.rename("rating"))


def test_the_answer_is_in_the_users_words(loans):
    result = loans.counterfactual({"name": "Ann", "pay": 40, "debt": 1.0}, at_least="good")
    assert str(result) == "For rating = good, change\n  pay: 40 -> 60"
    assert result.row.to_dict() == {"name": "Ann", "pay": 60, "debt": 1.0}
    assert result.changes.loc["pay"].tolist() == pytest.approx([40, 60, 0.2])
    already = loans.counterfactual([90, 1], at_least="good")
    assert (str(already), already.cost) == ("The row already gets rating = good.", 0)
    never = loans.counterfactual([90, 1], at_most="poor", mutable="debt")
    assert str(never) == "No change to debt, within the training range, gets rating = poor."
    assert (never.found, never.row) == (False, None)


def test_the_program_can_be_read_and_edited(loans, solver):
    program = loans.counterfactual([40, 1], at_least="good", solver=solver).model
    assert "move[pay,60]" in str(mo.inspection.describe(program)).replace(", ", ",")
    program.same_pay = pyo.Constraint(expr=program.changed["pay"] == 0)
    for edited in program, program.clone(), pickle.loads(pickle.dumps(program)):
        assert mo.solve(edited, solver).counterfactual.row.tolist() == [40, 0]
    program.same_debt = pyo.Constraint(expr=program.changed["debt"] == 0)
    with pytest.raises(mo.InfeasibleError):
        mo.solve(program, solver)


def test_a_near_miss_is_not_taken_for_a_hit():
    table = {"size": np.arange(6).repeat(20)}
    model = mo.MonotoneRuleRegressor().fit(table, table["size"] * 10.0)
    just_above = np.nextafter(model.predict([[3]])[0], np.inf)
    assert model.counterfactual([0], at_least=just_above).row.tolist() == [4]


def test_continuous_columns_get_short_values_that_reach_the_class():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.random(500), "b": rng.lognormal(size=500).astype("f4")})
    table["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 500), "D")
    y = table.rank().sum(axis=1) + rng.normal(0, 60, 500) > 750
    model = mo.MonotoneRuleClassifier().fit(table, y)
    for _, row in table[~model.predict(table)][:8].iterrows():
        result = model.counterfactual(row, at_least=True)
        assert model.predict(result.row)[0]
        assert all(len(str(new)) < 8 for new in result.changes["new"].drop("day", errors="ignore"))
    by_date = model.counterfactual({"a": 0.5, "b": 1, "day": table["day"].min()}, True, ["day"])
    assert by_date.row["day"] > table["day"].min()


@pytest.mark.parametrize(
    "times",
    [
        pd.period_range("2020", periods=4, freq="M"),
        pd.date_range("2020", periods=4, tz="Etc/GMT-9"),
    ],
)
def test_a_new_time_has_the_form_of_the_old(times):
    table = pd.DataFrame({"time": times})
    result = mo.DomLEMClassifier().fit(table, [0, 0, 1, 1]).counterfactual(table[:1], at_least=1)
    assert repr(result.row["time"]) == repr(times[2])


def test_an_empty_cell_gets_the_most_ordinary_value_that_will_do():
    debt = np.append(np.arange(21.0), np.nan)
    model = mo.DomLEMClassifier(directions=-1).fit(debt, debt <= 15)
    assert model.counterfactual([np.nan], at_least=True).row.tolist() == [10]


def test_a_special_code_is_never_proposed_as_a_value():
    size = np.delete(np.arange(21), 10).repeat(20)
    model = mo.MonotoneRuleRegressor(directions=[mo.column(1, special=[10])]).fit(size, size * 1.0)
    assert model.counterfactual([0], at_least=9.5).row.tolist() == [11]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either at_least or at_most"),
        ({"at_least": "god"}, "Did you mean 'good'"),
        ({"at_least": "good", "mutable": ["pai"]}, "Did you mean 'pay'"),
        ({"at_least": "good", "mutable": []}, "names no column"),
    ],
)
def test_mistakes_are_named(loans, options, message):
    with pytest.raises(mo.InputError, match=message):
        loans.counterfactual([40, 1], **options)


def test_a_model_from_before_has_no_quantiles():
    model, houses = old_model()
    with pytest.raises(mo.InputError, match="Fit it again"):
        model.counterfactual(houses.iloc[0], at_least="expensive")


def test_infinity_is_never_advised():
    ratios = [1.0, 2.0, 3.0, np.inf] * 5
    model = mo.DomLEMClassifier().fit({"cover": ratios}, [0, 0, 1, 2] * 5)
    assert model.counterfactual({"cover": 1}, at_least=1).row["cover"] == 3
    assert not model.counterfactual({"cover": 1}, at_least=2).found
