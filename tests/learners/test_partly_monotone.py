"""The additive rule models on free numbers, codes and categories, and their size."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone

import monoopt as mo

pytestmark = pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")

DIRECTIONS = {"income": 1, "debt": mo.column(-1, special=[-7, -8]), "age": 0, "town": 0}
MODELS = {
    "classifier": mo.MonotoneRuleClassifier(),
    "squared": mo.MonotoneRuleRegressor(),
    "poisson": mo.MonotoneRuleRegressor(loss="poisson"),
    "gamma": mo.MonotoneRuleRegressor(loss="gamma"),
}
THESIS = {
    "lprules": mo.LPRulesClassifier(),
    "more": mo.MOREClassifier(),
    "domlem": mo.DomLEMClassifier(),
}


def applicants(rows, seed=0):
    """A table with every kind of column, and a true score for each row."""
    rng = np.random.default_rng(seed)
    income, debt, age = rng.random(rows), rng.random(rows), rng.uniform(20, 80, rows)
    state, town = rng.choice(4, rows, p=[0.7, 0.1, 0.1, 0.1]), rng.choice(list("abc"), rows)
    of_debt = np.choose(state, [-debt, 0.5, -1.5, -0.5])
    score = 1.5 * income + of_debt - (abs(age - 50) > 15) + 0.7 * (town == "b") * (income > 0.5)
    debt = np.choose(state, [debt, -7, -8, np.nan])
    return pd.DataFrame({"income": income, "debt": debt, "age": age, "town": town}), score


def drawn(kind, score, seed=0):
    rng = np.random.default_rng(seed + 50)
    if kind == "squared":
        return score + rng.normal(0, 0.5, len(score))
    if kind == "poisson":
        return rng.poisson(np.exp(score))
    if kind == "gamma":
        return rng.gamma(3, np.exp(score) / 3)
    return (rng.random(len(score)) < expit(score)).astype(int)


def made(kind, **parameters):
    return clone((MODELS | THESIS)[kind]).set_params(**{"directions": DIRECTIONS} | parameters)


def scores(model, X):
    return model.rules_.scores(model.schema_.read(X))[:, 0]


def means(model, X):
    return model.predict_proba(X)[:, 1] if hasattr(model, "classes_") else model.predict(X)


@pytest.mark.parametrize("kind", MODELS)
def test_the_true_score_is_found_and_saved(kind, tmp_path):
    (X, score), (new, truth) = applicants(6_000), applicants(2_000, seed=1)
    model = made(kind).fit(X, drawn(kind, score))
    assert abs(scores(model, new) - truth).mean() < (0.2 if kind == "classifier" else 0.1)
    link = {"classifier": expit, "squared": np.asarray}.get(kind, np.exp)
    assert link(model.explain(new.iloc[0]).sum().item()) == pytest.approx(means(model, new)[0])
    mo.save(model, tmp_path / "model.json")
    assert (means(mo.load(tmp_path / "model.json"), new) == means(model, new)).all()


@pytest.mark.parametrize("kind", MODELS | THESIS)
@pytest.mark.parametrize("seed", range(2))
def test_monotone_in_the_constrained_columns_for_any_value_of_the_others(kind, seed):
    X, score = applicants(300, seed)
    score += np.sin(12 * X["income"]) + np.cos(12 * X["debt"].fillna(0))  # tempts it to go back
    model = made(kind).fit(X, drawn(kind, score))
    assert model.rules_.parts
    new, rng = applicants(5_000, seed + 9)[0], np.random.default_rng(seed)
    new["age"] = rng.uniform(-50, 200, len(new))
    steps = rng.exponential(0.2, (2, len(new))) * (rng.random((2, len(new))) < 0.7)
    lower_debt = np.where(new["debt"] < 0, new["debt"], new["debt"] - steps[1])
    better = new.assign(income=new["income"] + steps[0], debt=lower_debt)
    assert (scores(model, better) >= scores(model, new)).all()


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("coarse", [False, True])
def test_row_order_and_repetition_do_not_matter_with_held_out_rows(kind, coarse):
    X, score = applicants(400)
    X = X.round({"income": 0, "debt": 0, "age": -2}) if coarse else X
    y, weights = drawn(kind, 2 * score), np.arange(400) % 3
    rows = np.random.default_rng(0).permutation(np.arange(400).repeat(weights))
    weighted, repeated = made(kind).fit(X, y, weights), made(kind).fit(X.iloc[rows], y[rows])
    assert weighted.rules_.parts
    assert weighted.rules_.parts == repeated.rules_.parts


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("directions", [DIRECTIONS, {"income": 1, "age": -1}])
def test_random_targets_give_next_to_no_rules(kind, directions):
    sizes = []
    for seed in range(6):
        X = applicants(200 * (1 + 2 * seed), seed)[0][list(directions)]
        y = drawn(kind, np.zeros(len(X)), seed + 100)
        sizes.append(len(made(kind, directions=directions).fit(X, y).rules_.parts))
    assert np.count_nonzero(sizes) <= 1  # chance does give a trend now and then
    assert sum(sizes) <= 10


@pytest.mark.parametrize("kind", ["classifier", "squared"])
@pytest.mark.parametrize("rows", [16, 40, 5000])
@pytest.mark.parametrize(("values", "columns"), [(2, 1), (2, 2), (2, 3), (4, 1)])
@pytest.mark.parametrize("form", ["rising", "free", "text"])
def test_a_table_of_a_few_points_is_learned(kind, rows, values, columns, form):
    X = pd.DataFrame(np.arange(rows)[:, None] // values ** np.arange(columns) % values)
    high = X[0].to_numpy() >= values / 2
    noise = np.random.default_rng(0).uniform(0, 2, rows)
    y = high if kind == "classifier" else 5 * high + 1 + noise
    X = X.astype("category") if form == "text" else X
    predicted = means(made(kind, directions=int(form == "rising")).fit(X, y), X)
    assert np.mean((predicted - y) ** 2) < 0.2 * y.var()


@pytest.mark.parametrize("rows", [12, 25])
def test_a_tiny_table_keeps_its_step_but_seldom_its_noise(rows):
    rng, model = np.random.default_rng(0), mo.MonotoneRuleRegressor(directions=0)
    X = rng.random((rows, 3))
    sizes = [len(model.fit(X, rng.normal(size=rows)).rules_.parts) for _ in range(9)]
    assert np.median(sizes) == 0
    step = X[:, 0] > np.median(X[:, 0])
    assert model.fit(X, step * 10.0).score(X, step * 10.0) > 0.8


def test_constrained_classes_get_the_penalty_that_their_noise_calls_for():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 5, (3000, 5))
    score = X[:, 0] * X[:, 1] + X[:, 2] * X[:, 3] + X[:, 4] - 9.5
    exact = mo.MonotoneRuleClassifier().fit(X, score > 0)
    noisy = mo.MonotoneRuleClassifier().fit(X[:200], score[:200] > 8 * rng.logistic(size=200))
    assert exact.score(X, score > 0) > 0.995
    assert len(noisy.rules_.parts) < len(exact.rules_.parts) / 3


@pytest.mark.parametrize("kind", ["classifier", "squared", "poisson"])
@pytest.mark.parametrize("signal", [0, 0.06])
@pytest.mark.parametrize(
    ("odd", "direction", "count"),
    [(72, 1, 1), (7200, 1, 5), (72, 0, 3), (np.nan, 1, 2), (-7, mo.column(1, special=[-7]), 2),
     ("72", 0, 1)],
)  # fmt: skip
def test_no_prediction_rests_on_a_handful_of_rows(kind, signal, odd, direction, count):
    rng = np.random.default_rng(0)
    term, other = rng.choice([12, 24, 36, 48, 60], 5_000), rng.integers(0, 4, 5_000)
    y = rng.random(5_000) < 0.05 + signal * (other >= 2)
    term = term.astype(str) if isinstance(odd, str) else term
    X = pd.DataFrame({"term": [*term, *[odd] * count], "other": [*other, *[0] * count]})
    model = made(kind, directions=[direction, 1]).fit(X, np.append(y, [1] * count))
    assert 0.03 < means(model, X.iloc[[-1]])[0] < 0.08


def test_exposure_may_be_in_any_unit():
    (X, score), (new, truth) = applicants(4_000), applicants(1_000, seed=1)
    years = np.random.default_rng(0).uniform(0.2, 2, len(X))
    claims = drawn("poisson", score + np.log(years))
    for unit in 0.01, 365:
        model = made("poisson").fit(X, claims / (unit * years), unit * years)
        assert abs(np.log(model.predict(new) * unit) - truth).mean() < 0.11


@pytest.mark.parametrize(("origin", "unit"), [(1e9, 1), (0, 1e-200), (0, 1e250)])
def test_a_target_may_be_in_any_unit(origin, unit):
    X, score = applicants(1_000)
    model = made("squared").fit(X, origin + unit * drawn("squared", score))
    assert abs((model.predict(X) - origin) / unit - score).mean() < 0.15


@pytest.mark.parametrize("kind", ["classifier", "squared"])
def test_max_rules_keeps_what_matters(kind):
    (X, score), (new, truth) = applicants(6_000), applicants(2_000, seed=1)
    errors = []
    for size in 1, 3, 7:
        model = made(kind, max_rules=size).fit(X, drawn(kind, 2 * score))
        assert len(model.rules_.parts) == size
        errors.append(abs(scores(model, new) - 2 * truth).mean())
    assert errors[0] > errors[1] > errors[2] < 0.3


def test_alpha_is_the_cutoff_and_is_saved(tmp_path):
    X, score = applicants(1_500)
    y = drawn("classifier", score, 1) + drawn("classifier", score, 2)
    model = made("classifier").fit(X, y)
    at_least = model.predict_proba(X)[:, :0:-1].cumsum(axis=1)
    for alpha in 0.2, 0.5, 0.7:
        mo.save(model.set_params(alpha=alpha), tmp_path / "model.json")
        assert (mo.load(tmp_path / "model.json").predict(X) == (at_least >= alpha).sum(1)).all()


def test_cuts_are_short_numbers():
    rng = np.random.default_rng(0)
    income = rng.lognormal(10.5, 0.5, 5_000)
    y = (income > 41_234.5) + np.log(income) + rng.normal(0, 0.1, 5_000)
    rules = mo.MonotoneRuleRegressor().fit({"income": income}, y).rules_
    numbers = [rule.conditions[0].value for rule in rules]
    numbers += [end for ramp in rules.ramps for end in (ramp.start, ramp.end)]
    assert numbers
    assert all(float(f"{number:.3g}") == number for number in numbers)


@pytest.mark.parametrize("kind", ["classifier", "squared", "more"])
def test_a_column_that_is_not_used_is_neither_kept_nor_checked(kind, tmp_path):
    X = pd.DataFrame({"x": np.arange(300), "name": [f"person{row}" for row in range(300)]})
    model = made(kind, directions=[1, 0]).fit(X, X["x"] >= 150)
    mo.save(model, tmp_path / "model.json")
    assert "person" not in (tmp_path / "model.json").read_text()
    assert (model.predict(X.assign(name="someone new")) == model.predict(X)).all()


@pytest.mark.parametrize("kind", ["classifier", "poisson", "more"])
def test_an_unknown_category_gets_the_worst_or_an_ordinary_score(kind):
    X, score = applicants(1_000)
    y = drawn(kind, score + X["town"].map({"a": -1.5, "b": 1.5, "c": 0}))
    model = made(kind).fit(X, y)
    with pytest.raises(mo.InputError, match="unknown="):
        model.predict(X.assign(town="z"))
    for unknown, like in ("worst", "a"), ("average", "c"):
        model.set_params(unknown=unknown)
        assert (model.predict(X.assign(town="z")) == model.predict(X.assign(town=like))).all()


@pytest.mark.parametrize(
    ("loss", "y", "message"),
    [("poisson", [-1, 2], "at least 0"), ("poisson", [0, 0], "some row"),
     ("gamma", [0, 2], "above 0"), ("huber", [1, 2], "one of 'squared'")],
)  # fmt: skip
def test_targets_that_a_loss_cannot_take(loss, y, message):
    with pytest.raises(mo.InputError, match=message):
        mo.MonotoneRuleRegressor(loss=loss).fit([0, 1], y)
