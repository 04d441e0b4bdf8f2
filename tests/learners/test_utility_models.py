"""UTADIS, Choquet and Sugeno: planted data, agreement with the factories, and the definitions."""

import pickle
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest
from estimator_contract import DIRECTIONS, GRADES, houses

import monoopt as mo
from monoopt import limits
from monoopt.learners.utility import pooling
from monoopt.learners.utility.optima import Optima

pytestmark = pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")

SCORED = [(mo.models.utadis, mo.UTADISClassifier), (mo.models.choquet, mo.ChoquetClassifier)]
ESTIMATORS = [mo.UTADISClassifier, mo.ChoquetClassifier, mo.SugenoClassifier]


def into_classes(scores):
    return np.digitize(scores.round(9), np.quantile(scores, [0.3, 0.7]).round(9))


def planted_utility(rng):
    X = rng.integers(0, 5, (150, 4))
    marginals = rng.exponential(size=(4, 5)).cumsum(axis=1)
    return X, into_classes(marginals[np.arange(4), X].sum(axis=1))


def choquet_integral(q, capacity):
    """By the definition: each step up, times the capacity of the columns that reach it."""
    order = q.argsort()
    steps = np.diff(q[order], prepend=0)
    return sum(step * capacity(order[place:]) for place, step in enumerate(steps))


def two_additive(alone, pairs):
    """A capacity from its Moebius transform."""
    return lambda A: sum(alone[j] for j in A) + sum(pairs[pair] for pair in combinations(A, 2))


def quantiles(X):
    return (pd.DataFrame(X).rank().to_numpy() - 0.5) / len(X)


def planted_choquet(rng):
    X, pairs = rng.integers(0, 20, (150, 4)), np.triu(rng.normal(size=(4, 4)), 1)
    pairs += pairs.T
    capacity = two_additive(rng.random(4) - pairs.clip(max=0).sum(axis=1), pairs)
    return X, into_classes(np.array([choquet_integral(q, capacity) for q in quantiles(X)]))


def planted_sugeno(rng):
    """The integral is the greatest, over sets, of the least of the capacity and their levels."""
    X, cuts = rng.integers(0, 10, (400, 4)), np.sort(rng.integers(2, 9, (4, 2)), axis=1)
    levels = (X[:, :, None] >= cuts).sum(axis=2)
    sets = [(rng.choice(4, rng.integers(2, 4), replace=False), height) for height in (2, 2, 1)]
    y = np.max([levels[:, members].min(axis=1).clip(max=height) for members, height in sets], 0)
    return X, y, dict(enumerate(cuts))


@pytest.mark.parametrize("seed", range(3))
def test_planted_data_have_zero_loss_on_every_solver(solver, seed):
    rng = np.random.default_rng(seed)
    *table, cuts = planted_sugeno(rng)
    cases = [
        (mo.models.utadis, planted_utility(rng), {}),
        (mo.models.choquet, planted_choquet(rng), {}),
        (mo.models.sugeno, table, {"cuts": cuts}),
    ]
    for factory, (X, y), options in cases:
        solution = mo.solve(factory(X, y, **options), solver)
        assert solution.objective == pytest.approx(0, abs=1e-6)
        assert (solution.labels == y).all()


@pytest.mark.parametrize("seed", range(8))
def test_estimators_recover_planted_data(seed):
    rng = np.random.default_rng(seed)
    cases = [
        (mo.UTADISClassifier(penalty=0), planted_utility(rng)),
        (mo.ChoquetClassifier(penalty=0), planted_choquet(rng)),
        (mo.SugenoClassifier(), planted_sugeno(rng)[:2]),
    ]
    for estimator, (X, y) in cases:
        assert (estimator.fit(X, y).predict(X) == y).all()
        assert getattr(estimator, "objective_", 0) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("penalty", [0, 0.3, 30])
@pytest.mark.parametrize("rows", [40, 700])
@pytest.mark.parametrize(("factory", "estimator"), SCORED)
def test_pooling_ends_at_the_optimum_of_the_whole_program(factory, estimator, rows, penalty):
    (X, y), weights = houses(rows, rows), np.random.default_rng(0).integers(0, 4, rows)
    X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    options = {"directions": DIRECTIONS | {"sold": 0}, "penalty": penalty}
    whole = mo.solve(factory(X, y, sample_weight=weights, **options))
    assert estimator(**options).fit(X, y, weights).objective_ == pytest.approx(whole.objective)


@pytest.mark.parametrize("estimator", [mo.UTADISClassifier, mo.ChoquetClassifier])
@pytest.mark.parametrize("values", [2, 5, 1000])
@pytest.mark.parametrize(("rows", "noise"), [(40, 0), (400, 0.1), (400, 0.5), (400, 30)])
def test_the_interior_point_method_finds_the_optimum_of_the_simplex_method(
    estimator, rows, noise, values, monkeypatch
):
    rng = np.random.default_rng(rows + values)
    X, weights = rng.integers(0, values, (rows, 7)), rng.exponential(size=rows)
    y = into_classes(X.sum(axis=1) / values + rng.normal(0, noise, rows))
    by_simplex = estimator().fit(X, y, weights)
    monkeypatch.setattr(pooling, "MANY", 0)
    monkeypatch.setattr(pooling, "solve_program", None)  # so that it cannot fall back
    found = estimator().fit(X, y, weights)
    assert found.objective_ == pytest.approx(by_simplex.objective_, rel=1e-8)
    if estimator is mo.UTADISClassifier:
        new = rng.integers(0, values, (20, 7))
        assert np.array_equal(found.predict_interval(new), by_simplex.predict_interval(new))


@pytest.mark.parametrize(("factory", "estimator"), SCORED)
def test_the_optimum_is_not_flat_though_no_row_is_worth_a_higher_class(factory, estimator):
    X, y, weights = [0, 0, 1, 1], [0, 1, 0, 1], [90, 5, 80, 20]
    model = factory(X, y, sample_weight=weights)
    assert np.ptp(mo.solve(model).scores) > 0
    model.not_flat.deactivate()
    assert np.ptp(mo.solve(model).scores) == 0
    fitted = estimator().fit(X, y, weights)
    assert np.ptp(fitted._height(fitted._cells(X))) > 0
    assert fitted.predict(X).tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_where_nothing_rises_the_median_class_is_predicted(estimator):
    X, y = np.arange(9), [2, 2, 1, 1, 1, 1, 1, 0, 0]
    assert set(estimator().fit(X, y).predict(X)) == {1}
    assert set(estimator().fit(0 * X, y).predict(X)) == {1}


def test_utilities_add_up_to_the_prediction():
    X, y = houses(300)
    model = mo.UTADISClassifier(directions=DIRECTIONS).fit(X.drop(columns="sold").assign(sold=0), y)
    table = model.utilities_.to_frame()
    assert table.groupby("column")["utility"].min().eq(0).all()
    assert table.groupby("column")["utility"].max().sum() == pytest.approx(1)
    total = np.zeros(len(X))
    for name, lines in table.groupby("column"):
        utility = lines.set_index("value")["utility"]
        if name in ("grade", "region"):
            total += X[name].map(utility)
        else:
            curve = utility.drop("missing", errors="ignore")
            heights = np.interp(X[name], curve.index.astype(float), curve)
            total += np.where(X[name].isna(), utility.get("missing"), heights).astype(float)
    starts = np.array(list(model.utilities_.thresholds.values()))
    expected = model.ordered_classes_[starts.searchsorted(total + 1e-7)]
    assert (model.predict(X.assign(sold=0)) == expected).all()


def test_breakpoints():
    X = np.arange(20)
    sizes = [len(mo.models.utadis(X, X > 6, breakpoints=count).w) for count in (0, 3, 50, "all")]
    assert sizes == [1, 4, 19, 19]
    for wrong in -1, 1.5, "every", None:
        with pytest.raises(mo.InputError, match="breakpoints must be"):
            mo.UTADISClassifier(breakpoints=wrong).fit(X, X > 6)
    with pytest.raises(mo.InputError, match="penalty must be"):
        mo.models.choquet(X, X > 6, penalty=-1)


@pytest.mark.parametrize("penalty", [0, 0.25])
@pytest.mark.parametrize("seed", range(6))
def test_intervals_hold_just_the_classes_that_some_optimum_gives(seed, penalty):
    rng = np.random.default_rng(seed)
    X = np.vstack([rng.integers(0, 4, (5 + 3 * seed, 2)), np.arange(4).repeat(2).reshape(4, 2)])
    y = np.digitize(X.sum(axis=1) + rng.normal(0, seed % 2, len(X)), [2.5, 4.5])
    grid = np.array(list(product(range(4), repeat=2)))
    fitted = mo.UTADISClassifier(penalty=penalty).fit(X, y)
    lower, upper = fitted.predict_interval(grid)
    assert ((lower <= fitted.predict(grid)) & (fitted.predict(grid) <= upper)).all()

    weights = np.arange(len(X) + len(grid)) < len(X)
    model = mo.models.utadis(
        [*X, *grid], [*y, *[0] * len(grid)], penalty=penalty, sample_weight=weights
    )
    model.optimal = pyo.Constraint(expr=model.loss.expr <= mo.solve(model).objective + 1e-9)
    model.loss.deactivate()
    model.w.setub(1000)
    model.lead = pyo.Objective(expr=0)
    for sign, found in (1, lower), (-1, upper):
        for i, expected in enumerate(found, start=len(X)):
            leads = []
            for k in model.CLASSES:
                model.lead.expr = sign * (model.score[i] - model.theta[k])
                leads.append(sign * mo.solve(model).objective)
            assert np.count_nonzero(np.array(leads) > -1e-5) == expected


def test_intervals_survive_saving(tmp_path):
    X, y = houses(25)
    model = mo.UTADISClassifier(directions=DIRECTIONS, penalty=0).fit(X, y)
    new = houses(20, seed=1)[0]
    lower, upper = model.predict_interval(new)
    assert (lower != upper).any()
    mo.save(model, tmp_path / "model.json")
    for copy in mo.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(copy.predict_interval(new), (lower, upper))
        assert str(copy.utilities_) == str(model.utilities_)


@pytest.mark.parametrize("seed", range(3))
def test_importance_and_interaction_describe_the_integral(seed):
    X, y = planted_choquet(np.random.default_rng(seed))
    model = mo.ChoquetClassifier().fit(X, y)
    importance, pairs = model.capacity_.importance, model.capacity_.interaction.to_numpy()
    capacity = two_additive(importance.to_numpy() - pairs.sum(axis=1) / 2, pairs)
    assert model.integral(X) == pytest.approx([choquet_integral(q, capacity) for q in quantiles(X)])
    assert capacity(range(4)) == pytest.approx(1)
    shapley = np.zeros(4)
    for order in permutations(range(4)):
        gains = np.diff([capacity(order[:count]) for count in range(5)])
        assert gains.min() > -1e-12
        shapley[list(order)] += gains / 24
    assert shapley == pytest.approx(importance.to_numpy())


@pytest.mark.parametrize("seed", range(5))
def test_sugeno_capacity_matches_brute_force(seed):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.integers(0, 3, (30, 2)), rng.integers(0, 3, 30), rng.integers(1, 4, 30)
    losses = []
    for none, first, second, both in product(range(3), repeat=4):
        if none <= min(first, second) and max(first, second) <= both:
            tops = [none + 0 * y, X[:, 0].clip(max=first), X[:, 1].clip(max=second)]
            losses.append(weights @ abs(np.max([*tops, X.min(axis=1).clip(max=both)], axis=0) - y))
    model = mo.models.sugeno(X, y, cuts={0: [1, 2], 1: [1, 2]}, sample_weight=weights)
    solution = mo.solve(model)
    assert solution.objective == min(losses) == weights @ abs(solution.labels - y)
    assert [pyo.value(model.label[i]) - 1 for i in range(30)] == solution.labels.tolist()


def test_sugeno_cuts_are_in_the_users_values():
    X = pd.DataFrame({"grade": GRADES * 2, "debt": [1, 1, 1, 9, 9, np.nan]})
    options = {"directions": {"grade": GRADES, "debt": -1}}
    y, cuts = [0, 1, 1, 0, 0, 0], {"grade": ["fair"], "debt": [5]}
    assert mo.solve(mo.models.sugeno(X, y, cuts=cuts, **options)).labels.tolist() == y
    for wrong in {"grade": ["fine"]}, {"debt": [1, 2]}, {"debt": [np.nan]}, {"dept": [1]}, [5]:
        with pytest.raises(mo.InputError, match="cuts"):
            mo.models.sugeno(X, y, cuts=wrong, **options)


def test_a_sugeno_prediction_is_the_highest_class_that_a_rule_gives():
    model = mo.SugenoClassifier(directions=DIRECTIONS).fit(*houses(300))
    new = houses(2000, seed=1)[0]
    cells = model.schema_.read(new)
    highest = np.max([rule.threshold * rule.covers(cells) for rule in model.rules_], axis=0)
    assert (model.predict(new) == model.ordered_classes_[highest]).all()


def test_sugeno_picks_the_columns_that_count():
    X = np.random.default_rng(0).integers(0, 10, (500, 40))
    y = (X[:, 7] > 3) & (X[:, 31] > 5)
    model = mo.SugenoClassifier(max_columns=3).fit(X, y)
    assert str(model.rules_).startswith("if x[7] >= 4 and x[31] >= 6 then y is True")
    assert len(model.rules_) == 1


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_extreme_values_and_weights(estimator, scale):
    X = pd.DataFrame({"far": [-np.inf, -1e308, 0, 1e308, np.inf, 5], "flag": [False, True] * 3})
    X = X.assign(big=2**62 + np.arange(6), empty=np.nan).loc[np.arange(6).repeat(5)]
    model = estimator().fit(X, X["flag"], np.full(30, scale))
    assert (model.predict(X) == X["flag"]).all()


def test_limits(monkeypatch):
    wide = np.random.default_rng(0).random((20, 51))
    with pytest.raises(mo.LimitError, match="at most 40 columns, not 51"):
        mo.ChoquetClassifier().fit(wide, wide[:, 0] > 0.5)
    with pytest.raises(mo.LimitError, match="Lower max_columns"):
        mo.SugenoClassifier(max_columns=30).fit(wide, wide[:, 0] > 0.5)
    with pytest.raises(mo.LimitError, match="fewer breakpoints"):
        mo.UTADISClassifier(breakpoints="all").fit(np.arange(3000), np.arange(3000) > 9)
    monkeypatch.setattr(limits, "MAX_COEFFICIENTS", 100)
    with pytest.raises(mo.LimitError, match="coefficients"):
        mo.models.utadis(wide, wide[:, 0] > 0.5)


def test_the_plot_draws_the_utilities():
    model = mo.UTADISClassifier(directions=DIRECTIONS).fit(*houses(300))
    panels = {axes.get_xlabel(): axes for axes in mo.plot.utilities(model)}
    table = model.utilities_.to_frame().set_index("column")["utility"]
    assert panels["size"].lines[0].get_ydata() == pytest.approx(table["size"].to_numpy())
    assert [bar.get_height() for bar in panels["region"].patches] == table["region"].tolist()
    assert [text.get_text() for text in panels["age"].texts] == ["missing"]
    with pytest.raises(mo.InputError, match="fitted UTADISClassifier"):
        mo.plot.utilities(mo.UTADISClassifier())


@pytest.mark.parametrize("factory", [mo.models.utadis, mo.models.choquet, mo.models.sugeno])
class TestFactories:
    def test_rows_of_weight_zero_change_nothing(self, factory):
        X, y = houses(200)
        alone = factory(X[:120], y[:120], directions=DIRECTIONS)
        among = factory(X, y, directions=DIRECTIONS, sample_weight=X.index < 120)
        assert mo.solve(among).objective == pytest.approx(mo.solve(alone).objective)

    @pytest.mark.parametrize(("X", "y"), [([1, 2], [5, 5]), ([1, 1, 1], [5, 5, 7]), ([1], [5])])
    def test_nothing_to_learn(self, factory, X, y):
        assert set(mo.solve(factory(X, y, classes=[3, 5, 7])).labels) == {5}
        assert set(mo.solve(factory(X, y)).labels) == {5}

    def test_copies_solve_alike_and_print(self, factory):
        model = factory(*houses(30), directions=DIRECTIONS)
        labels = mo.solve(model).labels
        for copy in model.clone(), pickle.loads(pickle.dumps(model)):
            assert mo.solve(copy).labels.equals(labels)
        assert r"\forall" in str(mo.latex(model))

    def test_a_graph_is_refused(self, factory):
        with pytest.raises(mo.InputError, match="a graph has none"):
            factory(nx.DiGraph([(0, 1)]), [0, 1])


def test_intervals_with_a_breakpoint_at_every_value():
    rng = np.random.default_rng(0)
    X = rng.random((200, 5))
    y = into_classes(X.sum(axis=1) + rng.normal(0, 0.3, 200))
    model, new = mo.UTADISClassifier(breakpoints="all").fit(X, y), rng.random((60, 5))
    lower, upper = model.predict_interval(new)
    assert ((lower <= model.predict(new)) & (model.predict(new) <= upper)).all()
    assert (lower < upper).any()


def test_reports_show_the_model():
    X, y = houses(100)
    utadis, choquet = (each(directions=DIRECTIONS).fit(X, y) for each in ESTIMATORS[:2])
    assert str(utadis.utilities_) in utadis.to_html()
    assert str(choquet.capacity_) in choquet.to_html()


def test_a_wall_that_rounding_has_tilted_does_not_stop_the_search():
    walls = np.vstack([-np.eye(4), [1, 1 - 2e-16, 7e-16 - 1, 1 - 1.3e-15]])
    moves = np.vstack([[1, 0, 0, 0], [0, 0, 1, 0]])
    optima = Optima(1, np.array([2.0, 3.0]), moves, walls, np.zeros(5))
    fewest, most = optima.reached(np.linspace(0, 1, 9)[:, None])
    assert not fewest.any()
    assert not most.any()


def test_thresholds_that_can_move_do_not_count_against_the_limit_for_every_row(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.random((1000, 3))
    y = (X.sum(axis=1) + rng.normal(0, 0.2, 1000)).argsort().argsort() // 20  # 50 classes
    monkeypatch.setattr(limits, "MAX_TERM_CELLS", 50_000)
    assert mo.UTADISClassifier().fit(X, y)._optima.moves.shape[1] > 2
