import numpy as np
import pandas as pd
import pytest
from brute_force import best_labellings, random_loss, random_problem

import monoopt as mo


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
    with pytest.raises(mo.InfeasibleError, match="row 2 is at least as good as row 0"):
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
        ({"max_changes": 1, "solver": "mincut"}, "beyond a cut"),
    ],
)
def test_bad_edits_are_named(arguments, message):
    with pytest.raises(mo.InputError, match=message):
        mo.relabel([0, 1], [1, 0], **arguments)
