from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest
from rule_models import CLASSES, DEBT, GRADES, INCOME, MODELS, applicants, fitted, old_model, scores

import monoopt as mo

X, _ = applicants(25, seed=1)


def shapley_by_definition(model, X, reference):
    """Rows x columns x scores, from the score of every mix of each row with the reference."""
    count = X.shape[1]
    worth = {
        own: scores(
            model, X.assign(**{n: reference[n] for n, o in zip(X, own, strict=True) if not o})
        )
        for own in product([0, 1], repeat=count)
    }
    values = np.zeros((len(X), count, len(model.rules_.intercepts)))
    for own, j in product(worth, range(count)):
        if not own[j]:
            gain = worth[(*own[:j], 1, *own[j + 1 :])] - worth[own]
            values[:, j] += gain / (count * comb(count - 1, sum(own)))
    return values


@pytest.mark.parametrize("name", MODELS)
def test_contributions_are_the_shapley_values(name):
    model = fitted(name)
    coded = X[X[DEBT] == -7].iloc[0]
    for given, reference in [(None, model.typical_row()), (coded, coded)]:
        expected = shapley_by_definition(model, X, reference)
        np.testing.assert_allclose(model.contributions(X, given), expected.mean(axis=2), atol=1e-9)
        if expected.shape[2] > 1:
            for k, label in enumerate(CLASSES[1:]):
                found = model.contributions(X, given, at_least=label)
                np.testing.assert_allclose(found, expected[:, :, k], atol=1e-9)


@pytest.mark.parametrize("name", MODELS)
def test_a_column_that_is_ahead_never_counts_against_a_row(name):
    model, table = fitted(name), applicants(300, seed=2, gaps=False)[0]
    shares, typical = model.contributions(table), model.typical_row()
    leads = {
        INCOME: table[INCOME] - typical[INCOME],
        DEBT: typical[DEBT] - table[DEBT],
        "grade": table["grade"].map(GRADES.index) - 1,
    }
    for column, lead in leads.items():
        assert (shares[column][lead >= 0] >= 0).all()
        assert (shares[column][lead <= 0] <= 0).all()


@pytest.mark.parametrize("raising", [False, True])
def test_reasons_are_the_strongest_contributions_of_one_sign(raising):
    model, table = fitted("two classes"), X.set_axis(X.index + 100)
    reasons = model.reasons(table, top=3, raising=raising)
    assert reasons.columns.tolist() == ["reason_1", "reason_2", "reason_3"]
    for label, shares in model.contributions(table).iterrows():
        against = (-shares if raising else shares).sort_values(kind="stable")
        assert reasons.loc[label].tolist() == [*against.index[against < 0], None, None, None][:3]
    assert reasons["reason_1"].nunique() >= 3
    assert model.reasons(model.typical_row()).isna().all(axis=None)


def test_rows_may_come_in_any_form():
    model = fitted("squared")
    expected = model.contributions(X[:1])
    for row in X.iloc[0], dict(X.iloc[0]), [X.iloc[0].tolist()]:
        pd.testing.assert_frame_equal(model.contributions(row), expected)
    unnamed = mo.MOREClassifier().fit([[0, 0], [0, 1], [0, 2]], [0, 1, 1])
    assert unnamed.reasons([[0, 0]], reference=[0, 2]).iloc[0].tolist() == [1, None]


def test_the_reference_is_saved_and_gives_nothing_else_away(tmp_path):
    table = pd.DataFrame({"size": [*range(40), 987_654], "secret": 123_456.5})
    table["town"] = ["a", "b"] * 20 + ["Hidden"]
    y = table["size"] + 30 * (table["town"] == "b")
    model = mo.MonotoneRuleRegressor(directions=[1, 1, 0]).fit(table, y, [1] * 40 + [0])
    mo.save(model, tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text()
    assert [word for word in ["987654", "123456.5", "Hidden"] if word in text] == []
    loaded = mo.load(tmp_path / "model.json")
    assert loaded.typical_row().to_dict() == {"size": 19, "secret": None, "town": "a"}
    pd.testing.assert_frame_equal(loaded.contributions(table[:40]), model.contributions(table[:40]))


def test_a_model_from_before_asks_for_a_reference():
    model, houses = old_model()
    with pytest.raises(mo.InputError, match="Give as reference a row to compare with"):
        model.reasons(houses)
    totals = model.contributions(houses, reference=houses.iloc[0]).sum(axis=1)
    mean_scores = model.threshold_scores(houses).mean(axis=1)
    np.testing.assert_allclose(totals, mean_scores - mean_scores[0], atol=1e-9)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("MORE", {"at_least": CLASSES[0]}, "Every row is at least"),
        ("MORE", {"at_least": "high"}, "Did you mean 'High'"),
        ("MORE", {"reference": X}, "reference takes one row, not 25"),
        ("MORE", {"top": 0}, "top must be a whole number"),
        ("squared", {"at_least": 1}, "a regression has none"),
    ],
)
def test_mistakes_are_named(name, options, message):
    with pytest.raises(mo.InputError, match=message):
        fitted(name).reasons(X, **options)
