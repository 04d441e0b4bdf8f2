import io
import pickle
import signal
import threading
import time
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from brute_force import best_labellings, random_loss, random_problem

import monoopt as mo
from monoopt._utils import progress
from monoopt.functions import relabelling
from monoopt.solvers.lagrangian import search
from monoopt.solvers.steps import solve_program


@pytest.fixture(autouse=True)
def priced_however_small(monkeypatch):
    monkeypatch.setattr(search, "TINY", 0)


def test_pins_match_brute_force():
    for seed in range(300):
        problem, rng = random_problem(seed), np.random.default_rng(seed)
        loss, matrix = random_loss(seed, problem.n_classes)
        pins = {
            int(rng.integers(len(problem.y))): int(rng.integers(problem.n_classes)) for _ in "ab"
        }
        objective, optima = best_labellings(
            problem, matrix, lambda d, pins=pins: all(d[row] == k for row, k in pins.items())
        )
        arguments = {"loss": loss, "pinned": pins, **problem.class_options}
        if objective is None:
            with pytest.raises(mo.InfeasibleError, match="pins contradict"):
                mo.relabel(problem.X, problem.y, **arguments)
            continue
        result = mo.relabel(problem.X, problem.y, **arguments)
        assert result.objective == pytest.approx(objective)
        assert {tuple(result.least), tuple(result.greatest)} <= set(map(tuple, optima))
        if seed % 7 in (0, 1, 3):  # strictly V-shaped losses
            assert result.least.tolist() == optima.min(axis=0).tolist()
            assert result.greatest.tolist() == optima.max(axis=0).tolist()


def test_quotas_match_brute_force(solver):
    for seed in range(70):
        problem = random_problem(seed)
        loss, matrix = random_loss(seed, problem.n_classes)
        budget, sizes = (None, {1: (1, 2)}) if seed % 3 else (1, None)

        def allowed(d, problem=problem, budget=budget):
            if budget is None:
                return 1 <= np.dot(problem.weights, (d == 1).astype(object)) <= 2
            return np.dot(problem.weights, (d != problem.y).astype(object)) <= budget

        objective, optima = best_labellings(problem, matrix, allowed)
        arguments = {"max_changes": budget, "class_sizes": sizes, **problem.class_options}
        if objective is None:
            with pytest.raises(mo.InfeasibleError, match="No monotone relabelling"):
                mo.relabel(problem.X, problem.y, loss=loss, solver=solver, **arguments)
            continue
        result = mo.relabel(problem.X, problem.y, loss=loss, solver=solver, **arguments)
        assert result.objective == pytest.approx(objective), seed
        assert {tuple(result.least), tuple(result.greatest)} <= set(map(tuple, optima))
        if seed % 7 in (0, 1, 3):
            totals = optima.sum(axis=1)
            assert (result.least.sum(), result.greatest.sum()) == (totals.min(), totals.max())


def test_contradictory_pins_name_both_rows(route):
    with pytest.raises(mo.InfeasibleError, match="row 2 dominates row 0"):
        mo.relabel([0, 1, 2], [1, 0, 0], pinned={0: 1, 2: 0}, solver=route)


def test_pins_follow_the_pandas_index():
    y = pd.Series([1, 0, 0], index=[2, 1, 0])
    assert mo.relabel([0, 1, 2], y, pinned={2: 1}).labels.tolist() == [1, 1, 1]


def test_a_class_size_gives_the_integer_optimum(solver):
    result = mo.relabel([0, 1, 2], [1, 0, 0], class_sizes={1: 1}, solver=solver)
    assert (list(result.labels), result.objective, result.solver) == ([0, 0, 1], 2, solver)


def test_a_budget_that_is_too_small(solver):
    with pytest.raises(mo.InfeasibleError, match="max_changes=1"):
        mo.relabel([0, 1, 2, 3], [2, 2, 0, 1], max_changes=1, solver=solver)
    assert mo.relabel([0, 1, 2, 3], [2, 2, 0, 1], max_changes=2, solver=solver).changed.sum() == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pinned": [0]}, "pinned must map"),
        ({"pinned": {7: 0}}, "row 7"),
        ({"pinned": {0: 5}}, "no class 5"),
        ({"pinned": {0: pd.NA}}, "no class <NA>"),
        ({"class_sizes": {0: np.inf}}, "must be finite"),
        ({"class_sizes": {0: (2, 1)}}, "in order"),
        ({"max_changes": -1}, "max_changes must be"),
        ({"class_sizes": {0: "few"}}, "size of class 0"),
        ({"gap": 5}, "gap must be"),
        ({"time_limit": 0}, "time_limit must be"),
        ({"max_changes": 1, "solver": "mincut"}, "beyond a cut"),
    ],
)
def test_bad_edits_are_named(arguments, message):
    with pytest.raises(mo.InputError, match=message):
        mo.relabel([0, 1], [1, 0], **arguments)


def noisy(rows, seed=0):
    """A table whose cheapest relabelling nearly empties the middle class, and its class sizes."""
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 3))
    y = np.digitize(X.sum(axis=1) + 0.4 * rng.normal(size=rows), [1.4, 1.55])
    return X, y, dict(enumerate(np.bincount(y).tolist()))


@pytest.mark.parametrize("spread", [10**6, 10**8, 10**9, 10**12])
def test_weights_far_apart_give_the_answer_or_a_refusal(solver, spread):
    answered = 0
    for seed in range(25):
        problem, rng = random_problem(seed, most_rows=5), np.random.default_rng(seed)
        weights = [Fraction(int(w)) for w in rng.choice([1, 2, spread], len(problem.y))]
        problem = problem._replace(weights=weights)
        most = float(np.dot(weights, rng.random(len(weights)) < 0.5))
        objective, _ = best_labellings(
            problem,
            random_loss(0, problem.n_classes)[1],
            lambda d, w=problem.w, most=most: most - 1 <= w @ (d == 1) <= most,
        )
        options = {"class_sizes": {1: (max(most - 1, 0), most)}, **problem.class_options}
        try:
            assert mo.relabel(problem.X, problem.y, solver=solver, **options).objective == objective
        except mo.InfeasibleError:
            assert objective is None, seed
        except mo.LimitError:
            continue
        answered += 1
    assert answered == 25 or spread > 10**6


@pytest.mark.parametrize(
    ("arguments", "clash"),
    [
        (
            {"class_sizes": {0: (3, 4), 1: (None, 3), 2: (2, 4)}},
            "a size of at least 3 for class 0 and a size of at least 2 for class 2",
        ),
        (
            {"class_sizes": {0: (None, 3), 2: 4}, "max_changes": 2},
            "max_changes=2 and a size of at least 4 for class 2",
        ),
        (
            {"class_sizes": {0: (0, 3), 1: 1.5}},
            "a size of at least 1.5 for class 1 and a size of at most 1.5 for class 1",
        ),
        (
            {"class_sizes": {2: (None, 1), 0: (1, 3)}, "pinned": {1: 2}},
            "a size of at most 1 for class 2, given pinned",
        ),
    ],
)
def test_an_infeasible_quota_names_just_the_limits_that_clash(arguments, clash):
    with pytest.raises(mo.InfeasibleError) as raised:
        mo.relabel([0, 1, 2, 3], [0, 1, 1, 2], **arguments)
    assert str(raised.value) == f"No monotone relabelling keeps to {clash}."


def test_a_gap_is_proved_and_ties_are_settled_when_asked_for(monkeypatch):
    X, y, sizes = noisy(120)
    exact = mo.relabel(X, y, class_sizes=sizes)
    assert (exact.gap, exact.bound) == (0, exact.objective)
    assert np.array_equal(exact.labels, exact.least)
    monkeypatch.setattr(relabelling, "SMALL_TABLE", 0)
    near = mo.relabel(X, y, class_sizes=sizes, gap=0.2)
    assert near.bound <= exact.objective <= near.objective <= near.bound / 0.8
    assert np.bincount(near.labels).tolist() == list(sizes.values())
    later = pickle.loads(pickle.dumps(mo.relabel(X, y, class_sizes=sizes)))
    assert "ambiguous" not in repr(later) + later._repr_html_()
    for end in (later.least, later.greatest):
        assert abs(end - y).sum() == exact.objective
        assert np.bincount(end).tolist() == list(sizes.values())


def test_at_the_time_limit_the_error_holds_the_best_answer(monkeypatch):
    X, y, sizes = noisy(400)
    with pytest.raises(mo.TimeLimitError) as raised:
        mo.relabel(X, y, class_sizes=sizes, time_limit=1e-9)
    assert raised.value.solution is None
    solve_program, optimum = search.solve_program, mo.relabel(X, y, class_sizes=sizes).objective

    def then_out_of_time(program, request):
        return solve_program(program, request)._replace(timed_out=True)

    monkeypatch.setattr(search, "solve_program", then_out_of_time)
    monkeypatch.setattr(search._Search, "_raise_bound", lambda *_: None)
    with pytest.raises(mo.TimeLimitError) as raised:
        mo.relabel(X, y, class_sizes=sizes, time_limit=100)
    best = raised.value.solution
    assert best.bound < optimum <= best.objective
    assert np.bincount(best.labels).tolist() == list(sizes.values())


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_shown_on_a_terminal_alone(monkeypatch, terminal):
    stream, solve_program = io.StringIO(), search.solve_program
    stream.isatty = lambda: terminal

    def slowly(*arguments):
        deadline = time.monotonic() + (10 if terminal else 0.05)
        while "in doubt" not in stream.getvalue() and time.monotonic() < deadline:
            time.sleep(0.005)
        return solve_program(*arguments)

    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(progress, "INTERVAL", 0.005)
    monkeypatch.setattr(search, "solve_program", slowly)
    mo.relabel([0, 1, 2], [1, 0, 0], class_sizes={1: 1})
    assert ("variables in doubt" in stream.getvalue()) if terminal else stream.getvalue() == ""


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_ends_a_search_and_the_next_one_works():
    X, y, sizes = noisy(1_500)
    y = np.random.default_rng(0).permutation(y)
    timer = threading.Timer(
        0.5, signal.pthread_kill, [threading.main_thread().ident, signal.SIGINT]
    )
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        mo.relabel(X, y, class_sizes=sizes, time_limit=120)
    assert mo.relabel([0, 1, 2], [1, 0, 0], class_sizes={1: 1}).objective == 2


def test_diamonds_with_every_class_within_one_percent():
    X, y = mo.datasets.diamonds()
    sizes = {label: (int(0.99 * n), int(1.01 * n)) for label, n in y.value_counts().items()}
    result = mo.relabel(X, y, class_sizes=sizes)
    assert (result.objective, result.gap) == (3718, 0)
    assert all(sizes[k][0] <= n <= sizes[k][1] for k, n in result.labels.value_counts().items())


def test_a_solver_that_runs_out_of_time_still_hands_over_its_bound(monkeypatch):
    def stopped_one_short(program, request):
        outcome = solve_program(program, request)
        return outcome._replace(bound=outcome.objective - 1, timed_out=True)

    monkeypatch.setattr("monoopt.solvers.lagrangian.search.TINY", 100)
    monkeypatch.setattr("monoopt.solvers.lagrangian.search.solve_program", stopped_one_short)
    with pytest.raises(mo.TimeLimitError) as raised:
        mo.relabel(range(6), [0, 0, 0, 1, 1, 1], class_sizes={1: 6}, time_limit=100)
    assert (raised.value.solution.objective, raised.value.solution.bound) == (3, 2)
