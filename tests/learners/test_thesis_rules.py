"""LPRules, MORE and DomLEM, against their definitions."""

import itertools
import pickle

import numpy as np
import pytest
import tables
from estimator_contract import DIRECTIONS, RuleContract, houses
from scipy.optimize import isotonic_regression, linprog
from sklearn.exceptions import ConvergenceWarning

import monoopt as mo
from monoopt.data import read_classes
from monoopt.estimators.voting import highest_vote
from monoopt.learners.thesis import covering, lprules, pricing
from monoopt.learners.thesis.grid import Grid

pytestmark = pytest.mark.filterwarnings("ignore::monoopt.DirectionWarning")

LEARNERS = [mo.LPRulesClassifier, mo.MOREClassifier, mo.DomLEMClassifier]


class TestLPRules(RuleContract):
    estimator = mo.LPRulesClassifier()


class TestMORE(RuleContract):
    estimator = mo.MOREClassifier()


class TestDomLEM(RuleContract):
    estimator = mo.DomLEMClassifier()


def noisy(seed, rows=80, columns=3, values=6, classes=3):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, values, (rows, columns))
    worth = X.sum(axis=1) + rng.normal(0, values / 4, rows)
    return X, worth.argsort().argsort() * classes // rows, rng.integers(1, 4, rows)


def margins(model, X, y, alpha=0.5, **arguments):
    """y f / w of (5.17) as rows x thresholds, and NaN where the relabellings differ."""
    best = mo.relabel(X, y, loss=mo.linear_loss(alpha), **arguments)
    place = {label: code for code, label in enumerate(model.ordered_classes_)}
    least, greatest = (np.array([[place[c]] for c in end]) for end in (best.least, best.greatest))
    k, scores = np.arange(1, len(place)), model.threshold_scores(X)
    return np.select([least >= k, greatest < k], [scores / (1 - alpha), -scores / alpha], np.nan)


@pytest.mark.parametrize("seed", range(12))
def test_lprules_separates_by_its_margins(seed):
    X, y, weights = noisy(seed, columns=1 + seed % 4)
    alpha, kappa = [0.5, 0.2, 0.7][seed % 3], [0.02, 0, 0.9, 1][seed // 3]
    model = mo.LPRulesClassifier(alpha=alpha, kappa=kappa).fit(X, y, weights)
    least = np.nanmin(margins(model, X, y, alpha, sample_weight=weights), axis=0)
    assert (least > 0).all()
    np.testing.assert_allclose(model.margins_, least, atol=1e-6)


def test_lprules_on_every_solver(solver):
    X, y = houses(40)
    model = mo.LPRulesClassifier(directions=DIRECTIONS, solver=solver).fit(X, y)
    assert np.nanmin(margins(model, X, y, directions=DIRECTIONS)) > 0


@pytest.mark.parametrize("seed", range(6))
def test_lprules_reaches_the_optimum_over_all_rules_and_rows(seed):
    X, y, _ = noisy(seed, columns=2, values=5, classes=2)
    y = mo.relabel(X, y).labels
    signs = 2 * y - 1
    corners = list(itertools.product(range(5), repeat=2))
    votes = [1 * (corner <= X).all(axis=1) for corner in corners]
    votes += [-1 * (corner >= X).all(axis=1) for corner in corners]
    per_rule = 2 * signs[:, None] * np.transpose(votes)
    primal = linprog(
        -np.append(0.02 * per_rule.mean(axis=0), 0.98),
        A_ub=np.column_stack([-per_rule, np.ones(len(y))]),
        b_ub=np.zeros(len(y)),
        A_eq=[[1] * len(votes) + [0]],
        b_eq=[1],
    )
    model = mo.LPRulesClassifier().fit(X, y)
    assert mo.solve(model.lp_model(1)).objective == pytest.approx(-primal.fun)


def test_final_lp_is_that_of_the_fitted_scores(solver):
    X, y, _ = noisy(0)
    model = pickle.loads(pickle.dumps(mo.LPRulesClassifier().fit(X, y)))
    for label, of_rows in zip([1, 2], margins(model, X, y).T, strict=True):
        objective = 0.98 * np.nanmin(of_rows) + 0.02 * np.nanmean(of_rows)
        assert mo.solve(model.lp_model(label), solver).objective == pytest.approx(objective, 1e-5)


def test_lp_model_refusals(tmp_path):
    model = mo.LPRulesClassifier().fit([0, 1], [0, 1])
    with pytest.raises(mo.InputError, match="Every row is at least 0"):
        model.lp_model(0)
    mo.save(model, tmp_path / "model.json")
    with pytest.raises(mo.InputError, match="only its rules"):
        mo.load(tmp_path / "model.json").lp_model(1)


@pytest.mark.parametrize(
    ("max_iter", "coefficients", "message"),
    [(1, 10**6, "max_iter=1"), (8, 10**6, "max_iter=8"), (1000, 200, "coefficients")],
)
def test_lprules_at_a_limit_warns_and_still_separates(monkeypatch, max_iter, coefficients, message):
    monkeypatch.setattr(lprules, "MAX_COEFFICIENTS", coefficients)
    X, y, _ = noisy(1, rows=300, columns=4, values=20)
    with pytest.warns(ConvergenceWarning, match=message):
        model = mo.LPRulesClassifier(max_iter=max_iter).fit(X, y)
    assert (model.margins_ > 0).all()
    np.testing.assert_allclose(model.margins_, np.nanmin(margins(model, X, y), axis=0), atol=1e-6)


def test_lprules_gives_a_tie_to_the_higher_class():
    assert mo.LPRulesClassifier().fit([0, 1], [1, 0]).predict([0, 1]).tolist() == [1, 1]
    model = mo.LPRulesClassifier().fit([0, 1, 2, 3], [0, 1, 0, 1])
    assert model.predict([0, 3]).tolist() == [0, 1]


@pytest.mark.parametrize(("name", "kappa"), [("car", 0.2), ("california", 0.02)])
def test_lprules_separates_real_tables(name, kappa):
    X, y, directions = tables.load(name)
    model = mo.LPRulesClassifier(directions=directions, kappa=kappa).fit(X, y)
    assert np.nanmin(margins(model, X, y, directions=directions)) > 0


def mixed_grid(seed):
    """Columns of every kind, with gaps and a special code."""
    rng = np.random.default_rng(seed)
    X, directions = rng.choice([0, 1, 2, np.inf, np.nan, -7], (80, 3)), rng.choice([1, -1, 0], 3)
    table = {"text": rng.choice(["a", "b", "c", None], 80)} | dict(zip("uvw", X.T, strict=True))
    declared = [0, *(mo.column(int(direction), special=[-7]) for direction in directions)]
    return Grid(read_classes(table, rng.integers(0, 3, 80), declared)), table, directions


@pytest.mark.parametrize("seed", range(8))
def test_the_codes_have_the_dominance_of_the_table(seed):
    grid, table, directions = mixed_grid(seed)
    X, codes = np.column_stack([table[name] for name in "uvw"]), grid.codes[True].T[grid.point]
    a, b = X[:, None], X[None]
    in_order = np.select([directions > 0, directions < 0], [a <= b, a >= b], a == b)
    in_order &= (a == -7) == (b == -7)
    expected = (in_order | (np.isnan(a) & np.isnan(b))).all(axis=2)
    expected &= table["text"][:, None] == table["text"]
    assert ((codes[:, None] <= codes[None]).all(axis=2) == expected).all()


@pytest.mark.parametrize("seed", range(8))
def test_a_rule_covers_the_rows_that_its_least_codes_do(seed):
    grid, rng = mixed_grid(seed)[0], np.random.default_rng(seed)
    for upward in [True, False] * 20:
        codes = grid.codes[upward]
        least = codes[:, rng.integers(grid.size)] * (rng.random(len(codes)) < 0.2)
        expected = (least <= codes.T).all(axis=1)[grid.point]
        for rule in grid.rule_set("y", [[(grid.box(upward, least), 1)], []], seed % 2):
            assert (rule.covers(grid.sample.cells) == expected).all()
            assert rule.support == expected.sum()


@pytest.mark.parametrize("seed", range(10))
def test_rule_growth_follows_algorithm_5_4(seed):
    grid = Grid(read_classes(*noisy(seed)[:2]))
    codes, path = grid.codes[bool(seed % 2)], [grid.no_conditions()]
    values = np.random.default_rng(seed).normal(size=grid.size) / grid.size

    def covers(least):
        return (least <= codes.T).all(axis=1)

    def one_step_narrower(least):
        for feature, width in enumerate(np.diff(grid.starts)):
            for code in range(least[feature] + 1, width):
                yield np.where(np.arange(len(least)) == feature, code, least)

    def quality(least):
        removed = values[covers(path[-1]) & ~covers(least)]
        return -removed[removed < 0].sum() / max(removed[removed > 0].sum(), 1e-12)

    while quality(best := max(one_step_narrower(path[-1]), key=quality, default=path[-1])):
        path.append(best)
    found = grid.no_conditions()
    pricing.grow(codes, grid.starts, values, found)
    assert values @ covers(found) == pytest.approx(max(values @ covers(least) for least in path))


@pytest.mark.parametrize("seed", range(6))
def test_more_follows_algorithm_5_5(seed):
    X, y, _ = noisy(seed, classes=2)
    y, alpha = mo.relabel(X, y).labels, [0.5, 0.3][seed % 2]
    weights = np.random.default_rng(seed).uniform(0.5, 2, len(y))  # so that nothing ties
    signs, costs = 2 * y - 1, weights * np.where(y, 1 - alpha, alpha)

    def risk(scores):
        return costs @ (1 / (1 + np.exp(signs * scores)))

    def best_rule(scores, sign):
        covered, best = np.ones(len(y), dtype=bool), np.full(len(y), np.nan)
        while True:
            narrower = [covered & (x >= s) for x in sign * X.T for s in np.unique(x)[1:]]
            covered = min(narrower, key=lambda rows: risk(scores + sign * 0.5 * rows))
            if risk(scores + sign * 0.5 * covered) >= risk(best):
                return best
            best = scores + sign * 0.5 * covered

    scores = min(np.full(len(y), 0.5), np.full(len(y), -0.5), key=risk)
    for _ in range(10):
        scores = min(best_rule(scores, 1), best_rule(scores, -1), key=risk)
    model = mo.MOREClassifier(alpha=alpha, n_rules=10).fit(X, y, weights)
    np.testing.assert_allclose(model.threshold_scores(X)[:, 0], scores)


def test_more_cuts_a_long_column_coarsely_but_keeps_the_missing_apart():
    x = np.append(np.arange(5000.0), [np.nan] * 3)
    y = np.append(x[:-3] >= 3333, [False] * 3)
    wrong = mo.MOREClassifier().fit(x, y).predict(x) != y
    assert wrong.sum() <= 5
    assert not wrong[-10:].any()


def test_the_vote_is_the_sign_change_of_the_isotonic_scores():
    """Theorem 5.7."""
    scores = np.random.default_rng(0).integers(-3, 4, (300, 5)).astype(float)
    smoothed = np.array([isotonic_regression(row, increasing=False).x for row in scores])
    assert (highest_vote(scores) == (smoothed >= -1e-9).sum(axis=1)).all()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("relaxed", [{}, {"level": 0.8}, {"epsilon": 0.1}])
def test_domlem_rules_are_consistent_complete_and_minimal(seed, relaxed):
    X, y, weights = noisy(seed, columns=2 + seed)
    model = mo.DomLEMClassifier(**relaxed).fit(X, y, weights)
    rough = mo.roughsets.vc_drsa(
        X, y, sample_weight=weights, members_only=True, **relaxed or {"level": 1}
    )
    cells = model.schema_.read(X)
    for k, upward in itertools.product([1, 2], [True, False]):
        outside = weights * ((y >= k) != upward)
        lower = rough.lower(">=", k) if upward else rough.lower("<=", k - 1)
        in_cones = ((X[:, None] - X[lower]) * (1 if upward else -1) >= 0).all(axis=2).any(axis=1)

        def is_consistent(conditions, outside=outside, in_cones=in_cones):
            covered = np.all([test.holds(cells[test.column]) for test in conditions] + [y >= 0], 0)
            allowed = relaxed.get("epsilon", 0) * outside.sum()
            allowed += (1 - relaxed.get("level", 1)) * (weights @ covered)
            return outside @ covered <= allowed + 1e-9 and in_cones[covered].all()

        rules = [rule for rule in model.rules_ if (rule.threshold, rule.upward) == (k, upward)]
        covers = np.array([rule.covers(cells)[lower] for rule in rules])
        assert covers.any(axis=0).all()
        assert (covers & (covers.sum(axis=0) == 1)).any(axis=1).all()
        for rule in rules:
            assert is_consistent(rule.conditions)
            shorter = itertools.combinations(rule.conditions, len(rule.conditions) - 1)
            assert not any(map(is_consistent, shorter))


@pytest.mark.parametrize("learner", [mo.LPRulesClassifier, mo.DomLEMClassifier])
def test_monotone_labels_are_reproduced(learner):
    X, y = houses(300)
    y = mo.relabel(X, y, directions=DIRECTIONS).labels
    assert (learner(directions=DIRECTIONS).fit(X, y).predict(X) == y).all()


@pytest.mark.parametrize("learner", [mo.LPRulesClassifier, mo.DomLEMClassifier])
def test_a_long_covering_is_foreseen_and_refused(monkeypatch, learner):
    monkeypatch.setattr(covering, "MAX_WORK", 10**7)
    X, y, _ = noisy(0, rows=5000, columns=6, values=100)
    assert len(learner().fit(X, X[:, 0] > 50).rules_) == 2  # as large, but easy
    monkeypatch.setattr(lprules, "Solver", None)  # no LP is solved first
    with pytest.raises(mo.LimitError, match="5,000 distinct rows x 6 columns"):
        learner().fit(X, y)


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_order_of_the_rows_leaves_no_trace(learner):
    X, y, _ = noisy(2, rows=200, columns=4)
    assert str(learner().fit(X, y).rules_) == str(learner().fit(X[::-1], y[::-1]).rules_)


@pytest.mark.parametrize("learner", LEARNERS)
def test_progress_shows_only_when_asked(learner, capsys):
    for verbose in False, True:
        learner(verbose=verbose).fit(*noisy(0))
        assert (learner.__name__ in capsys.readouterr().err) == verbose


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (mo.LPRulesClassifier(alpha=1), "alpha"),
        (mo.LPRulesClassifier(kappa=2), "kappa"),
        (mo.LPRulesClassifier(max_iter=0), "max_iter"),
        (mo.LPRulesClassifier(solver=3), "solver"),
        (mo.MOREClassifier(step=0), "step"),
        (mo.MOREClassifier(n_rules=2.5), "n_rules"),
        (mo.DomLEMClassifier(level=0), "level"),
        (mo.DomLEMClassifier(epsilon=-1), "epsilon"),
        (mo.DomLEMClassifier(level=0.9, epsilon=0.1), "not both"),
    ],
)
def test_bad_parameters(model, message):
    with pytest.raises(mo.InputError, match=message):
        model.fit([0, 1], [0, 1])
