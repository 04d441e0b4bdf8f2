"""Every model, on every solver, reduced or not: optimum, feasibility and zero duality gap."""

import networkx as nx
import numpy as np
import pyomo.environ as pyo
import pytest
from brute_force import best_labellings, dominance, is_monotone, random_loss, random_problem
from pyomo.repn import generate_standard_repn
from scipy.optimize import linprog
from tables import PACKAGED, THESIS, expected, load

import monoopt as mo

reduced_or_not = pytest.mark.parametrize("reduce", [False, True])
# Tangent cuts take seconds on the larger unreduced models.
QUICK = ["iris", "denbosch", "swd", "lev", "ljubljana", "cpu"]


def check_optimality(model, solution):
    """Feasibility, and that the Lagrangian bound of the duals meets the objective."""
    variables = list(model.component_data_objects(pyo.Var))
    objective = next(model.component_data_objects(pyo.Objective, active=True))
    assert pyo.value(objective) == pytest.approx(solution.objective, abs=1e-9)
    form = generate_standard_repn(objective.expr)
    cost = dict.fromkeys(map(id, variables), 0.0)
    cost.update(zip(map(id, form.linear_vars), form.linear_coefs, strict=True))
    bound = form.constant
    for row in model.component_data_objects(pyo.Constraint):
        assert min(row.lslack(), row.uslack()) > -1e-6
        if dual := solution.dual(row):
            body = generate_standard_repn(row.body)
            binding = row.lb if dual * objective.sense > 0 else row.ub
            bound += dual * ((row.body() if abs(dual) < 1e-5 else binding) - body.constant)
            for variable, coefficient in zip(body.linear_vars, body.linear_coefs, strict=True):
                cost[id(variable)] -= dual * coefficient
    squares = {
        id(v): q for (v, _), q in zip(form.quadratic_vars, form.quadratic_coefs, strict=True)
    }
    for v in variables:
        lower, upper = -np.inf if v.lb is None else v.lb, np.inf if v.ub is None else v.ub
        assert lower - 1e-6 < v.value < upper + 1e-6
        slope, square = cost[id(v)], squares.get(id(v), 0)
        if square:
            best = np.clip(-slope / (2 * square), lower, upper)
            bound += square * best**2 + slope * best
        elif abs(slope) > 1e-6:
            bound += slope * (lower if slope * objective.sense > 0 else upper)
    assert solution.gap <= 1e-6
    if form.nonlinear_expr is None:  # for logarithms, the gap is that of the tangents
        assert bound == pytest.approx(solution.objective, rel=1e-5, abs=1e-5)


def solved(model, solver):
    solution = mo.solve(model, solver)
    assert (solution.solver, solution.integer) == (solver, False)
    check_optimality(model, solution)
    return solution


@reduced_or_not
@pytest.mark.parametrize("any_solver", ["ipopt", "scip"], indirect=True)
@pytest.mark.parametrize("name", ["iris", "denbosch", "lev"])
def test_every_model_on_solvers_reached_through_pyomo(name, any_solver, reduce):
    (X, y, directions), figures = load(name), expected(name)
    below = dominance(X, list(directions.values()))

    def optimum(factory, figure, **options):
        model = factory(X, y, directions=directions, reduce=reduce, **options)
        solution = mo.solve(model, any_solver)
        assert solution.objective == pytest.approx(figure, rel=1e-5, abs=2e-3)
        assert solution.gap <= 1e-6
        if any_solver == "ipopt" and factory is not mo.models.multiclass_mle:
            check_optimality(model, solution)
        return solution

    relabellings = [optimum(mo.models.monotone_approximation, figures["absolute"])]
    flow = optimum(mo.models.max_flow, figures["absolute"])
    for solution in relabellings + [flow] * (any_solver == "ipopt"):  # SCIP gives no duals
        assert abs(solution.labels - y).sum() == figures["absolute"]
        assert is_monotone(solution.labels, below)
    optimum(mo.models.interval_loss, figures["interval_025"], beta=0.25)
    optimum(mo.models.multiclass_mle, figures["mle"])
    exact = mo.isotonic_regression(X, y, directions=directions).objective
    optimum(mo.models.isotonic_regression, exact)


@reduced_or_not
@pytest.mark.parametrize("name", [*PACKAGED, *THESIS])
def test_linear_models(name, solver, reduce):
    (X, y, directions), figures = load(name), expected(name)
    options = {"directions": directions, "reduce": reduce}
    below = dominance(X, list(directions.values()))
    for factory in (mo.models.monotone_approximation, mo.models.max_flow):
        solution = solved(factory(X, y, **options), solver)
        assert solution.objective == pytest.approx(figures["absolute"])
        assert abs(solution.labels - y).sum() == figures["absolute"]
        assert is_monotone(solution.labels, below)
    solution = solved(mo.models.interval_loss(X, y, beta=0.25, **options), solver)
    assert solution.objective == figures["interval_025"]
    lower, upper = solution.lower, solution.upper
    assert (0.25 * (upper - lower) + abs(y - y.clip(lower, upper))).sum() == solution.objective


@reduced_or_not
@pytest.mark.parametrize("name", QUICK)
def test_convex_models(name, solver, reduce):
    (X, y, directions), figures = load(name), expected(name)
    options = {"directions": directions, "reduce": reduce}
    solution = solved(mo.models.multiclass_mle(X, y, **options), solver)
    assert solution.objective == pytest.approx(figures["mle"], abs=2e-3)
    observed = solution.probabilities.to_numpy()[np.arange(len(y)), y - 1]
    assert -np.log(observed).sum() == pytest.approx(solution.objective, rel=1e-6, abs=1e-6)
    per_threshold = [
        solved(mo.models.isotonic_regression(X, y >= k, **options), solver).objective
        for k in range(2, y.max() + 1)
    ]
    assert sum(per_threshold) == pytest.approx(figures["isotonic_sse"], rel=1e-6, abs=1e-4)


@reduced_or_not
def test_table_4_2(solver, reduce):
    X, y = mo.datasets.table_4_2()
    objectives = {
        mo.models.monotone_approximation: 3,
        mo.models.max_flow: 3,
        mo.models.multiclass_mle: 3 * np.log(3),
    }
    for factory, objective in objectives.items():
        assert solved(factory(X, y, reduce=reduce), solver).objective == pytest.approx(objective)
    intervals = solved(mo.models.interval_loss(X, y, beta=0.4, reduce=reduce), solver)
    assert intervals.objective == pytest.approx(2.6)
    model = mo.models.isotonic_regression(X, y >= 3, reduce=reduce)
    wanted = pytest.approx([0, 1 / 3, 1 / 3, 0, 0, 1 / 3, 1 / 2, 1 / 2, 1, 1], abs=1e-3)
    assert list(solved(model, solver).fitted) == wanted
    assert [pyo.value(model.fit[i]) for i in range(10)] == wanted


@reduced_or_not
def test_any_loss_and_weights_match_brute_force(solver, reduce):
    for seed in range(56):
        problem = random_problem(seed)
        loss, matrix = random_loss(seed, problem.n_classes)
        objective, optima = best_labellings(problem, matrix)
        options = {"loss": loss, "reduce": reduce, **problem.class_options}
        for factory in (mo.models.monotone_approximation, mo.models.max_flow):
            solution = solved(factory(problem.X, problem.y, **options), solver)
            assert solution.objective == pytest.approx(objective, abs=1e-7)
            assert solution.labels.tolist() in optima.tolist()
        network = mo.models.flow_network(problem.X, problem.y, **options)
        flow = nx.maximum_flow_value(network, "source", "sink")
        assert isinstance(flow, int)
        assert network.graph["constant"] + network.graph["unit"] * flow == pytest.approx(objective)


@reduced_or_not
@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-9)])
def test_regression_at_any_offset_and_scale(solver, reduce, offset, scale):
    rng = np.random.default_rng(1)
    X, y, weights = rng.integers(0, 6, (40, 2)), rng.normal(size=40), rng.integers(0, 3, 40)
    exact = mo.isotonic_regression(X, y, sample_weight=weights)
    model = mo.models.isotonic_regression(
        X, y * scale + offset, sample_weight=weights, reduce=reduce
    )
    solution = mo.solve(model, solver)
    assert solution.objective / scale**2 == pytest.approx(exact.objective, rel=2e-6)
    fitted = (solution.fitted - offset) / scale
    assert fitted[weights > 0] == pytest.approx(exact.fitted[weights > 0], abs=5e-3)


@pytest.mark.parametrize(
    "options", [{"kappa": 0}, {"alpha": 0.3, "kappa": 0.2}, {"C": 0.1}], ids=str
)
@pytest.mark.parametrize("seed", range(4))
def test_lpboost_dual_meets_its_primal(solver, options, seed):
    rng = np.random.default_rng(seed)
    votes, y = rng.integers(-1, 2, (20, 8)), rng.choice([-1, 1], 20)
    solution = solved(mo.models.lpboost_dual(votes, y, **options), solver)
    alpha, kappa, C = options.get("alpha", 0.5), options.get("kappa", 0), options.get("C")
    margins = y[:, None] * votes / (1 if C else np.where(y > 0, 1 - alpha, alpha)[:, None])
    # Variables: the rules' weights, the margin rho, and a slack per row.
    gain = np.r_[kappa * margins.mean(axis=0), 1 - kappa, np.full(20, -(C or 0))]
    rows = np.c_[-margins, np.ones(20), -np.eye(20)]

    def primal(weight_bounds):
        bounds = [*weight_bounds, (None, None), *[(0, None if C else 0)] * 20]
        return -linprog(-gain, rows, np.zeros(20), [[1] * 8 + [0] * 21], [1], bounds).fun

    assert solution.objective == pytest.approx(primal([(0, None)] * 8), abs=1e-6)
    at_the_duals = primal([(max(a - 1e-7, 0), a + 1e-7) for a in solution.weights])
    assert at_the_duals == pytest.approx(solution.objective, abs=1e-5)


@pytest.mark.parametrize("factory", [mo.models.utadis, mo.models.choquet, mo.models.sugeno])
@pytest.mark.parametrize("name", ["denbosch", "lev", "cpu"])
def test_utility_models_have_one_optimum(name, factory, solver):
    X, y, directions = load(name)
    solution = solved(factory(X, y, directions=directions), solver)
    on_highs = mo.solve(factory(X, y, directions=directions), "highs")
    assert solution.objective == pytest.approx(on_highs.objective, abs=1e-6)
    assert is_monotone(solution.labels, dominance(X, list(directions.values())))
