"""Seeded models that are edited, nested or ill-scaled, against answers found another way."""

import os
from contextlib import suppress
from itertools import product

import numpy as np
import pyomo.environ as pyo
import pytest
from scipy.optimize import linprog, minimize

import monoopt as mo

SEEDS = range(int(os.environ.get("MONOOPT_SEEDS", 2)))  # set it to search for longer
seeded = pytest.mark.parametrize("seed", SEEDS)


def dot(coefficients, variables):
    return sum(float(a) * x for a, x in zip(coefficients, variables, strict=True) if a)


def check(solution, optimum, rel=1e-6, noise=0.0):
    """The objective is the optimum, and the bound does not claim more than is true."""
    assert solution.objective == pytest.approx(optimum, rel=rel, abs=noise)
    assert solution.gap <= 1.01e-6
    assert solution.bound == pytest.approx(optimum, rel=2 * rel, abs=noise)


@seeded
def test_a_linear_program_in_wild_units(any_solver, seed):
    rng = np.random.default_rng(seed)
    A = rng.integers(-5, 6, (7, 6)) * (rng.random((7, 6)) < 0.6)
    A[:, 0] += ~A.any(axis=1)
    b, c = rng.integers(-3, 12, 7), rng.integers(-5, 6, 6)
    upper = np.where(rng.random(6) < 0.5, 4.0, np.inf)
    plain = linprog(c, A, b, bounds=np.c_[np.zeros(6), upper], options={"presolve": False})
    row, column, money = (10 ** rng.uniform(-span, span, n) for span, n in [(9, 7), (5, 6), (9, 1)])

    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(6), bounds=lambda _, j: (0, upper[j] / column[j]))
    x = list(model.x.values())
    model.rows = pyo.Constraint(
        range(7), rule=lambda _, i: dot(row[i] * A[i] * column, x) <= row[i] * b[i]
    )
    model.cost = pyo.Objective(expr=dot(money * c * column, x))
    if plain.status:
        with pytest.raises({2: mo.InfeasibleError, 3: mo.UnboundedError}[plain.status]):
            mo.solve(model, any_solver)
    else:
        solution = mo.solve(model, any_solver)
        check(solution, money[0] * plain.fun, noise=1e-7 * money[0])
        assert (A @ (solution.values(model.x) * column) <= b + 1e-5).all()


@seeded
@pytest.mark.parametrize("nested", [False, True])
def test_a_relabelling_with_side_constraints(any_solver, seed, nested):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 4, (6, 2)), rng.permutation([1, 1, 2, 2, 3, 3])
    weights = rng.uniform(1, 5, 6) * 10 ** rng.uniform(-8, 8)
    A, unit = rng.integers(1, 9, (2, 6)), 10 ** rng.uniform(-8, 8)
    total, least = A[0] @ rng.integers(1, 4, 6), 2 * A[1].sum()

    labels = np.array(list(product([1, 2, 3], repeat=6)))
    high, low = np.nonzero((X[:, None] >= X).all(axis=2))
    allowed = (labels[:, high] >= labels[:, low]).all(axis=1)
    allowed &= (abs(labels @ A[0] - total) <= 1) & (labels @ A[1] >= least)

    model = block = mo.models.monotone_approximation(X, y, sample_weight=weights)
    if nested:
        model = pyo.ConcreteModel()
        model.part = block
    label = list(block.label.values())
    model.total = pyo.Constraint(expr=(total - 1, dot(A[0], label), total + 1))
    model.least = pyo.Constraint(expr=dot(unit * A[1], label) >= unit * least)
    if not allowed.any():
        with pytest.raises(mo.InfeasibleError):
            mo.solve(model, any_solver)
    else:
        solution = mo.solve(model, any_solver)
        check(solution, (abs(labels - y) @ weights)[allowed].min(), noise=1e-9 * weights[0])
        assert solution.of(block).labels.tolist() in labels[allowed].tolist()


@seeded
@pytest.mark.parametrize("base", [1e6, 1e7, 1e9])
def test_a_knapsack_whose_values_nearly_tie(integer_solver, seed, base):
    rng = np.random.default_rng(seed)
    sizes, values = rng.integers(20, 60, 24), base + rng.integers(0, 10, 24)
    best = np.zeros(sizes.sum() // 2 + 1)
    for size, value in zip(sizes, values, strict=True):
        best[size:] = np.maximum(best[size:], best[:-size] + value)

    model = pyo.ConcreteModel()
    model.take = pyo.Var(range(24), within=pyo.Binary)
    model.fits = pyo.Constraint(expr=dot(sizes, model.take.values()) <= len(best) - 1)
    model.value = pyo.Objective(expr=dot(values, model.take.values()), sense=pyo.maximize)
    solution = mo.solve(model, integer_solver)
    assert (solution.objective, solution.bound, solution.gap) == (best[-1], best[-1], 0)


@seeded
@pytest.mark.parametrize("large", [1e5, 1e9])
def test_switches_with_a_large_coefficient(integer_solver, seed, large):
    rng = np.random.default_rng(seed)
    opening, shipping = rng.uniform(2, 9, 4), rng.uniform(1, 6, (4, 3))
    choices = [np.array(choice) for choice in product([False, True], repeat=4) if any(choice)]
    optimum = min(
        opening[is_open].sum() + shipping[is_open].min(axis=0).sum() for is_open in choices
    )

    model = pyo.ConcreteModel()
    model.open = pyo.Var(range(4), within=pyo.Binary)
    model.sent = pyo.Var(range(4), range(3), within=pyo.NonNegativeReals)
    model.served = pyo.Constraint(range(3), rule=lambda m, j: sum(m.sent[:, j]) >= 1)
    model.switch = pyo.Constraint(
        range(4), rule=lambda m, i: sum(m.sent[i, :]) <= large * m.open[i]
    )
    model.cost = pyo.Objective(
        expr=dot(opening, model.open.values()) + dot(shipping.ravel(), model.sent.values())
    )
    check(mo.solve(model, integer_solver), optimum)


@seeded
def test_a_regression_tied_to_a_line(any_solver, seed):
    rng = np.random.default_rng(seed)
    x = np.arange(8) + 10.0 ** rng.integers(0, 5)
    y = (np.arange(8) + rng.normal(size=8)) * 10 ** rng.uniform(-6, 6)
    model = mo.models.isotonic_regression(x, y)
    model.a, model.b = pyo.Var(), pyo.Var()
    model.line = pyo.Constraint(range(8), rule=lambda m, i: m.fit[i] == m.a + x[i] * m.b)
    residuals = y - np.polynomial.Polynomial.fit(x, y, 1)(x)
    check(mo.solve(model, any_solver), residuals @ residuals, rel=2e-6)


@seeded
def test_rising_poisson_rates_at_any_scale(any_solver, seed):
    rng = np.random.default_rng(seed)
    counts = rng.uniform(1, 4, 5) * 10 ** rng.uniform(-7, 10)
    model = pyo.ConcreteModel()
    model.p = p = pyo.Var(range(5), bounds=(0, None))
    model.rising = pyo.Constraint(range(4), rule=lambda _, i: p[i] <= p[i + 1])
    model.loss = pyo.Objective(expr=sum(p[i] - counts[i] * pyo.log(p[i]) for i in p))
    rates = mo.isotonic_regression(range(5), counts).fitted
    assert mo.solve(model, any_solver).values(p) == pytest.approx(rates, rel=4e-3)


@seeded
def test_a_budget_shared_by_logarithms(any_solver, seed):
    rng = np.random.default_rng(seed)
    shares, prices, budget = (
        rng.uniform(1, 4, 4),
        10 ** rng.uniform(-3, 3, 4),
        10 ** rng.uniform(-8, 9),
    )
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(4), bounds=(0, None))
    model.budget = pyo.Constraint(expr=dot(prices, model.x.values()) <= budget)
    model.utility = pyo.Objective(
        expr=dot(shares, map(pyo.log, model.x.values())), sense=pyo.maximize
    )
    spent = prices * mo.solve(model, any_solver).values(model.x)
    assert spent == pytest.approx(budget * shares / shares.sum(), rel=5e-3)


@seeded
def test_least_squares_on_columns_in_wild_units(any_solver, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(8, 3)), rng.normal(size=8)
    plain = minimize(
        lambda b: ((X @ b - y) ** 2).sum(), np.ones(3), bounds=[(0, None)] * 3, tol=1e-14
    )
    columns, unit = 10 ** rng.uniform(-4, 4, 3), 10 ** rng.uniform(-6, 6)
    model = pyo.ConcreteModel()
    model.b = pyo.Var(range(3), bounds=(0, None))
    errors = [dot(X[i] * columns, model.b.values()) - unit * y[i] for i in range(8)]
    model.loss = pyo.Objective(expr=sum(error**2 for error in errors))
    check(mo.solve(model, any_solver), unit**2 * plain.fun, rel=2e-6)


@seeded
def test_weights_that_lie_far_apart(solver, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 5, (25, 2)), rng.integers(0, 3, 25)
    weights = np.rint(10 ** rng.uniform(0, 11, 25))
    optimum = mo.relabel(X, y, sample_weight=weights).objective
    for factory in (mo.models.monotone_approximation, mo.models.max_flow):
        check(mo.solve(factory(X, y, sample_weight=weights), solver), optimum, rel=1e-11)


@seeded
def test_light_rows_are_fitted_as_well_as_heavy_ones(any_solver, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.random((12, 2)), rng.normal(size=12)
    X[:2], y[:2] = [[2, 2], [3, 3]], [5, 4]  # a conflict that dominates the objective
    weights = np.r_[[10 ** rng.uniform(3, 8)] * 2, np.ones(10)]
    solution = mo.solve(mo.models.isotonic_regression(X, y, sample_weight=weights), any_solver)
    exact = mo.isotonic_regression(X, y, sample_weight=weights).fitted
    assert solution.fitted == pytest.approx(exact, abs=5e-3 * np.ptp(y))


@seeded
def test_squares_of_whole_numbers(any_solver, seed):
    rng = np.random.default_rng(seed)
    y, total = rng.uniform(0, 4, 4), int(rng.integers(5, 12))
    rising = [p for p in product(range(5), repeat=4) if list(p) == sorted(p) and sum(p) == total]
    model = mo.models.isotonic_regression(range(4), y)
    model.p.domain = pyo.Integers
    model.p.setlb(0)
    model.p.setub(4)
    model.total = pyo.Constraint(expr=sum(model.p.values()) == total)
    check(mo.solve(model, any_solver), ((np.array(rising) - y) ** 2).sum(axis=1).min(), rel=2e-6)


@seeded
def test_a_quota_on_weights_that_lie_far_apart(integer_solver, seed):
    rng = np.random.default_rng(seed)
    weights, gains = np.rint(10 ** rng.uniform(0, rng.uniform(3, 12), 8)), rng.integers(1, 9, 8)
    subsets = np.array(list(product([0, 1], repeat=8)))
    size = rng.choice(subsets @ weights)
    model = pyo.ConcreteModel()
    model.take = pyo.Var(range(8), within=pyo.Binary)
    model.quota = pyo.Constraint(expr=(size - 1, dot(weights, model.take.values()), size + 1))
    model.gain = pyo.Objective(expr=dot(gains, model.take.values()), sense=pyo.maximize)
    best = (subsets @ gains)[abs(subsets @ weights - size) <= 1].max()
    check(mo.solve(model, integer_solver), best)


@seeded
@pytest.mark.parametrize("is_tiny", [False, True])
def test_minimax_of_close_targets_within_generous_bounds(any_solver, seed, is_tiny):
    rng = np.random.default_rng(seed)
    y, limit = rng.normal(size=8), 10 ** rng.uniform(0, 9)
    if is_tiny:
        y *= 10 ** rng.uniform(-14, -7)
    else:
        y, limit = y + 10 ** rng.uniform(7, 10), 1e12
    model = mo.models.monotone_values(range(8), bounds=(-limit, limit))
    model.worst = pyo.Var(bounds=(0, limit))
    model.above = pyo.Constraint(range(8), rule=lambda m, i: m.fit[i] - y[i] <= m.worst)
    model.below = pyo.Constraint(range(8), rule=lambda m, i: y[i] - m.fit[i] <= m.worst)
    model.loss = pyo.Objective(expr=model.worst)
    check(mo.solve(model, any_solver), (np.maximum.accumulate(y) - y).max() / 2, rel=1e-4)


@seeded
def test_squares_written_as_products(solver, seed):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=6) + 10 ** rng.uniform(3, 9)
    model = mo.models.monotone_values(range(6))
    errors = [(model.fit[i] - y[i]) * (model.fit[i] - y[i]) for i in range(3)]
    errors += [3 * (model.fit[i] - y[i]) * (model.fit[i] - y[i]) for i in range(3, 6)]
    model.loss = pyo.Objective(expr=sum(errors))
    exact = mo.isotonic_regression(range(6), y, sample_weight=[1, 1, 1, 3, 3, 3])
    check(mo.solve(model, solver), exact.objective, rel=2e-6)


def test_a_quadratic_that_is_convex_only_as_a_whole(solver):
    model = pyo.ConcreteModel()
    model.x, model.y = x, y = pyo.Var(), pyo.Var()
    model.cost = pyo.Objective(expr=x**2 + y**2 - x * y - 3 * x)
    check(mo.solve(model, solver), -3, rel=2e-6)


@seeded
@pytest.mark.parametrize("is_tiny", [False, True])
def test_residuals_as_variables_of_their_own(any_solver, seed, is_tiny):
    rng = np.random.default_rng(seed)
    y = rng.normal(size=6)
    y = y * 10 ** rng.uniform(-10, -3) if is_tiny else y + 10 ** rng.uniform(3, 9)
    model = mo.models.monotone_values(range(6), bounds=(-10, None))
    model.residual = pyo.Var(range(6))
    model.link = pyo.Constraint(range(6), rule=lambda m, i: m.residual[i] == m.fit[i] - y[i])
    model.loss = pyo.Objective(expr=sum(residual**2 for residual in model.residual.values()))
    check(mo.solve(model, any_solver), mo.isotonic_regression(range(6), y).objective, rel=1e-5)


@seeded
def test_two_blocks_in_units_far_apart_are_right_or_refused(solver, seed):
    rng = np.random.default_rng(seed)
    X, y, unit = rng.random((8, 2)), rng.normal(size=8), 10 ** rng.uniform(1, 4)
    model = pyo.ConcreteModel()
    model.large = mo.models.isotonic_regression(X, y * unit)
    model.small = mo.models.isotonic_regression(X, y / unit)
    model.large.loss.deactivate()
    model.small.loss.deactivate()
    model.loss = pyo.Objective(expr=model.large.loss / unit**2 + model.small.loss * unit**2)
    with suppress(mo.LimitError):
        check(mo.solve(model, solver), 2 * mo.isotonic_regression(X, y).objective, rel=1e-5)


@pytest.mark.parametrize("first_seed", range(0, 120, 40))
def test_cones_whose_coefficients_carry_rounding(first_seed):
    for seed in range(first_seed, first_seed + 40):
        rng = np.random.default_rng(seed)
        exact, cost = rng.integers(-1, 2, (12, 8)), rng.normal(size=8)
        noise = rng.normal(size=exact.shape)
        matrix = exact * (1 + 1e-15 * noise) + 1e-16 * noise * (seed % 2)
        room = rng.choice([0, 0, 1e-10, seed % 3 // 2], len(exact))
        model = pyo.ConcreteModel()
        model.x = pyo.Var(range(8), bounds=(-4000, 4000))
        x, model.walls = np.array(list(model.x.values())), pyo.ConstraintList()
        for level, most in zip([*(matrix @ x), *-x], [*room, *np.zeros(8)], strict=True):
            model.walls.add(level <= most)
        model.cost = pyo.Objective(expr=cost @ x)
        wanted = linprog(cost, exact, room, bounds=(0, 4000)).fun
        assert mo.solve(model).objective == pytest.approx(wanted, abs=1e-6)
