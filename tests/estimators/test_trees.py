import itertools

import numpy as np
import pandas as pd
import pytest
from estimator_contract import DIRECTIONS as HOUSE_DIRECTIONS
from estimator_contract import Contract, answers
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

import monoopt as mo
from monoopt.cli import main
from monoopt.data import read_classes
from monoopt.learners.trees.growing import TreeTable, corners
from monoopt.learners.trees.repair import isotonic_leaves

pytestmark = pytest.mark.filterwarnings(
    "ignore::monoopt.DirectionWarning", "ignore::monoopt.UnknownValueWarning"
)

MID, MDT = mo.baselines.MIDClassifier, mo.baselines.MDTClassifier
NETWORK = mo.baselines.MonotoneNetworkClassifier


class TestMonotoneTree(Contract):
    estimator = mo.MonotoneTreeClassifier()

    def test_unknown_category_is_named(self):
        """It takes more rows for the tree to use the region."""
        model = self.make(directions=HOUSE_DIRECTIONS).fit(*self.table(600))
        super().test_unknown_category_is_named(model)


class TestMID(Contract):
    estimator = MID()
    monotone = False


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
class TestMDT(Contract):
    estimator = MDT(max_leaves=100)


class TestNetwork(Contract):
    estimator = NETWORK()


DIRECTIONS = {"up": mo.column(1, special=[-7]), "down": -1, "free": 0, "group": 0}


def mixed_table(seed, rows=300):
    """Gaps, a code, a free number and a category, each with an effect that is not monotone."""
    rng = np.random.default_rng(seed)
    up, down, free, group = rng.integers(0, 5, (4, rows))
    gap, coded = rng.random((2, rows)) < 0.15
    worth = np.where(coded, 5, up) - np.where(gap, 0, down) + abs(free - 2) + 2 * (group % 2)
    X = {"up": np.where(coded, -7, up), "down": np.where(gap, np.nan, down), "free": free}
    X["group"] = pd.Categorical.from_codes(group, list("abcdez"))  # z does not occur
    return pd.DataFrame(X), np.digitize(worth + rng.normal(0, seed % 3, rows), [1, 3.5])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "estimator", [mo.MonotoneTreeClassifier(), MDT(), MDT(max_leaves=30), NETWORK()], ids=repr
)
def test_monotone_on_a_whole_grid(estimator, seed):
    model = estimator.set_params(directions=DIRECTIONS).fit(*mixed_table(seed))
    values = list(np.arange(-0.5, 5, 0.5))
    axes = [[*values, -7, np.nan], [*values, np.nan], [*values[::2], 2, np.nan], [*"abcdez", None]]
    grid = pd.DataFrame(itertools.product(*axes), columns=list(DIRECTIONS))
    found = answers(model, grid).reshape(*map(len, axes), -1)
    assert (np.diff(found[: len(values)], axis=0) >= -1e-12).all()
    assert (np.diff(found[:, : len(values)], axis=1) <= 1e-12).all()


@pytest.mark.parametrize("estimator", [mo.MonotoneTreeClassifier, MID, MDT, NETWORK])
def test_unconstrained_effects_are_learned(estimator):
    model = estimator(directions=DIRECTIONS).fit(*mixed_table(0, 3000))
    assert model.score(*mixed_table(3)) > 0.85


@pytest.mark.parametrize("estimator", [mo.MonotoneTreeClassifier, MID, MDT, NETWORK])
def test_row_order_does_not_matter_and_weight_two_is_the_row_twice(estimator):
    X, y = mixed_table(1, 150)
    weights = 1 + np.arange(150) % 2
    rows = np.random.default_rng(0).permutation(np.arange(150).repeat(weights))
    weighted = estimator(directions=DIRECTIONS).fit(X, y, weights)
    repeated = estimator(directions=DIRECTIONS).fit(X.iloc[rows], y[rows])
    np.testing.assert_allclose(answers(weighted, X), answers(repeated, X), atol=1e-9)


@pytest.mark.parametrize("estimator", [mo.MonotoneTreeClassifier, MID, MDT, NETWORK])
def test_a_planted_model_is_fitted_exactly(estimator):
    X = np.array(list(itertools.product(range(6), repeat=3)) * 3)
    y = (np.minimum(X[:, 0], X[:, 1]) >= 2).astype(int)
    y += np.minimum(X[:, 0], X[:, 1]) >= 4
    assert estimator().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("seed", range(8))
def test_leaves_get_the_closest_values_that_are_monotone_in_every_row(seed):
    rng = np.random.default_rng(seed)
    X = np.array(list(itertools.product(range(4), repeat=3)))
    table = TreeTable(read_classes(X, X[:, 0] % 2, [1, 1, seed % 2]))
    root = table.root()
    for _ in range(12):
        leaf, feature = rng.choice(root.leaves()), rng.integers(3)
        if leaf.low[feature] < leaf.high[feature]:
            table.split(leaf, feature, rng.integers(leaf.low[feature], leaf.high[feature]))
    leaves = root.leaves()
    weights, values = rng.random((2, len(leaves)))

    def some_row_is_below(lower, upper):
        steps = table.ranks[upper.points][:, None] - table.ranks[lower.points]
        return np.where(table.rises, steps >= 0, steps == 0).all(axis=2).any()

    rises = [
        {"type": "ineq", "fun": lambda fit, i=i, j=j: fit[j] - fit[i]}
        for (i, lower), (j, upper) in itertools.permutations(enumerate(leaves), 2)
        if some_row_is_below(lower, upper)
    ]
    best = minimize(lambda fit: weights @ (fit - values) ** 2, values, constraints=rises, tol=1e-13)
    found = isotonic_leaves(table, corners(leaves), weights, values[:, None])[:, 0]
    np.testing.assert_allclose(found, best.x, atol=1e-5)


def test_the_tree_prints_as_it_predicts():
    X = pd.DataFrame(itertools.product(range(0, 100, 10), ["north", "south"]))
    X = pd.concat([X.set_axis(["size", "region"], axis=1)] * 20)
    y = pd.Series(np.where(X["size"] >= 70, 2, (X["region"] == "south") * (X["size"] >= 20)))
    tree = mo.MonotoneTreeClassifier(directions=[1, 0]).fit(X.reset_index(drop=True), y).tree_
    assert [line.split("  [")[0] for line in str(tree).splitlines()] == [
        "if size >= 65:",
        "    y is 2",
        "elif region is south:",
        "    if size >= 15:",
        "        y is 1",
        "    else:",
        "        y is 0",
        "else:",
        "    y is 0",
    ]
    leaves = tree.to_frame()
    assert leaves["path"].iloc[1] == "not (size >= 65) and region is south and size >= 15"
    assert leaves["support"].tolist() == [120, 100, 40, 140]


def planted(seed, rows):
    """Four overlapping corners in continuous columns, whose boundaries a greedy tree misplaces."""
    rng = np.random.default_rng(seed)
    X, y = rng.random((rows, rng.integers(2, 6))), np.zeros(rows, dtype=int)
    for label in 1, 1, 2, 3:
        columns = rng.choice(X.shape[1], 2, replace=False)
        y = np.maximum(y, label * (X[:, columns] >= rng.uniform(0.2, 0.7, 2)).all(axis=1))
    return X, y


@pytest.mark.parametrize("seed", range(8))
def test_a_tree_planted_in_continuous_columns_is_fitted_exactly(seed):
    X, y = planted(seed, 1000)
    model = mo.MonotoneTreeClassifier().fit(X, y)
    assert model.score(X, y) == 1
    assert model.tree_.n_leaves <= 30


@pytest.mark.parametrize("seed", range(8))
def test_a_planted_tree_is_found_under_noise_and_is_monotone(seed):
    X, y = planted(seed, 8000)
    rng = np.random.default_rng(seed)
    noisy = np.where(rng.random(8000) < 0.15, rng.integers(0, 4, 8000), y)
    model = mo.MonotoneTreeClassifier().fit(X[:2000], noisy[:2000])
    assert model.score(X[2000:], y[2000:]) > 0.98
    assert (answers(model, X + rng.exponential(0.05, X.shape)) >= answers(model, X) - 1e-12).all()


def test_the_size_is_capped():
    X, y = mixed_table(0)
    for estimator in mo.MonotoneTreeClassifier, MID:
        assert estimator(directions=DIRECTIONS, max_leaves=5).fit(X, y).tree_.n_leaves <= 5
    with pytest.warns(ConvergenceWarning, match="max_leaves=5"):
        MDT(directions=DIRECTIONS, max_leaves=5).fit(X, y)
    with pytest.raises(mo.LimitError, match="max_leaves is limited to 5,000"):
        MID(max_leaves=5001).fit([0, 1], [0, 1])


@pytest.mark.parametrize("seed", range(6))
def test_mdt_gives_the_training_rows_their_relabelled_classes(seed):
    X, y = mixed_table(seed, 120)
    least = mo.relabel(X, y, directions=DIRECTIONS).least
    assert (MDT(directions=DIRECTIONS).fit(X, y).predict(X) == least).all()


def test_order_ambiguity_makes_mid_more_nearly_monotone():
    grid = np.array(list(itertools.product(range(6), repeat=3)))
    dominates = (grid[:, None] >= grid).all(axis=2)
    reversals = {0: 0, 100: 0}
    for seed, weight in itertools.product(range(8), reversals):
        rng = np.random.default_rng(seed)
        X = rng.integers(0, 6, (60, 3))
        y = np.digitize(X.sum(axis=1) + rng.normal(0, 1.5, 60), [6, 9])
        predicted = MID(ambiguity_weight=weight).fit(X, y).predict(grid)
        reversals[weight] += (dominates & (predicted[:, None] < predicted)).sum()
    assert reversals[100] < reversals[0]


def test_the_command_prints_the_tree_and_reports_it(tmp_path, capsys):
    table, page = tmp_path / "flats.csv", tmp_path / "model.html"
    pd.DataFrame({"rooms": [1, 2, 3, 4] * 10, "dear": [0, 0, 1, 1] * 10}).to_csv(table, index=False)
    options = ["--target", "dear", "--increasing", "rooms", "--learner", "tree"]
    main(["fit", str(table), *options, "--report", str(page)])
    assert capsys.readouterr().out.startswith("if rooms >= 3:\n    dear is 1")
    assert "if rooms &gt;= 3:" in page.read_text()
