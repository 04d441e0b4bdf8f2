"""A model with an implicit order gives what the explicit model gives."""

import networkx as nx
import numpy as np
import pyomo.environ as pyo
import pytest
from brute_force import dominance, is_monotone

import monoopt as mo
from monoopt import limits
from monoopt.solvers.implicit import ImplicitOrder


def table(seed, rows=30):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 6, (rows, 2 + seed % 2))
    y = (X.sum(axis=1) / X.shape[1] / 2 + rng.normal(size=rows)).round().clip(0, 2).astype(int)
    return X, y, rng


def constrained(seed, implicit, count=None):
    """Random limits on weighted sums of labels, and sometimes a pinned variable."""
    X, y, rng = table(seed)
    weights = rng.uniform(0.5, 2, len(y)) if seed % 2 else None
    loss = ["absolute", "zero_one", "squared"][seed % 3]
    options = {"loss": loss, "sample_weight": weights, "classes": range(3), "implicit": implicit}
    model = mo.models.monotone_approximation(X, y, **options)
    model.side = pyo.ConstraintList()
    for _ in range(count or 1 + seed % 3):
        coefficients = rng.integers(-1, 4, len(y)) * (rng.random(len(y)) < 0.6)
        total = sum(int(c) * model.label[i] for i, c in enumerate(coefficients))
        level = float(coefficients @ (1 + (X.mean(axis=1) > 2) + (X.mean(axis=1) > 3.4)))
        level += rng.uniform(-3, 3)
        model.side.add([total <= level, total >= level, (level - 2, total, level + 2)][seed % 3])
    if seed % 4 == 0:
        model.d[int(rng.integers(len(y))), 2].fix(seed % 8 // 4)
    return model


@pytest.fixture
def never_expanded(monkeypatch):
    monkeypatch.setattr("monoopt.solvers.lagrangian.search.TINY", 0)
    monkeypatch.setattr(ImplicitOrder, "explicit", lambda _: pytest.fail("the order was listed"))


def outcome(model, solver, **options):
    try:
        return mo.solve(model, solver, **options)
    except mo.InfeasibleError:
        return None


@pytest.mark.parametrize("relax", [False, True])
def test_objectives_and_duals_equal_the_explicit_models(solver, relax, never_expanded):
    duals_compared = 0
    for seed in range(24):
        implicit, explicit = (
            outcome(constrained(seed, flag), solver, relax=relax) for flag in (True, False)
        )
        assert (implicit is None) == (explicit is None), seed
        if implicit is None:
            continue
        assert implicit.objective == pytest.approx(explicit.objective, abs=1e-6), seed
        assert implicit.gap == 0
        model = implicit.model
        assert pyo.value(model.loss) == pytest.approx(implicit.objective)
        labels = [pyo.value(label) for label in model.label.values()]
        assert is_monotone(labels, dominance(table(seed)[0]), 1e-9)
        # With limits drawn from a continuum, the relaxation is not degenerate.
        wanted = explicit.dual(explicit.model.side)
        assert implicit.dual(model.side) == pytest.approx(wanted, abs=1e-6), seed
        duals_compared += any(wanted.values())
    assert duals_compared >= 10


def test_dozens_of_constraints(never_expanded):
    for seed in (1, 3, 6):
        implicit, explicit = (outcome(constrained(seed, flag, 36), "highs") for flag in (1, 0))
        assert getattr(implicit, "objective", 0) == pytest.approx(getattr(explicit, "objective", 0))


def intervals(implicit):
    X, y, _ = table(1)
    model = mo.models.interval_loss(X, y, implicit=implicit)
    model.narrow = pyo.Constraint(expr=sum(model.upper[i] - model.lower[i] for i in range(30)) <= 5)
    return model


def on_a_graph(implicit):
    graph = nx.gnm_random_graph(30, 35, seed=2, directed=True)
    model = mo.models.monotone_approximation(graph, table(2)[1], implicit=implicit)
    model.high = pyo.Constraint(expr=sum(model.label.values()) >= 71)
    return model


def maximised_values(implicit):
    X, _, rng = table(3)
    model = mo.models.monotone_values(X, bounds=(-2, 5), implicit=implicit)
    profit = sum(c * model.fit[i] for i, c in enumerate(rng.normal(size=30)))
    model.profit = pyo.Objective(expr=profit, sense=pyo.maximize)
    model.budget = pyo.Constraint(expr=sum(model.fit[i] for i in range(30)) == 17.5)
    return model


def unconstrained(implicit):
    return mo.models.monotone_approximation(*table(4)[:2], implicit=implicit)


def in_a_block(implicit):
    top = pyo.ConcreteModel()
    top.part = on_a_graph(implicit)
    return top


@pytest.mark.parametrize(
    "build", [intervals, on_a_graph, maximised_values, unconstrained, in_a_block]
)
def test_other_models_are_priced_too(build, never_expanded):
    assert mo.solve(build(True)).objective == pytest.approx(mo.solve(build(False)).objective)


def with_a_variable(model):
    model.excess = pyo.Var(bounds=(0, None))
    model.soft = pyo.Constraint(expr=sum(model.label.values()) <= 45 + model.excess)
    model.loss.expr += 0.3 * model.excess


def with_a_square(model):
    model.loss.expr += (model.label[0] + model.label[1] - 5.5) ** 2


def with_a_fractional_bound(model):
    model.d[3, 2].setub(0.5)
    model.d[4, 3].setlb(0.25)


def with_many_constraints(model):
    model.many = pyo.ConstraintList()
    for i in range(120):
        model.many.add(model.label[i % 30] + model.label[i // 30] <= 4)


@pytest.mark.parametrize("relax", [False, True])
@pytest.mark.parametrize(
    "edit", [with_a_variable, with_a_square, with_a_fractional_bound, with_many_constraints]
)
def test_any_other_edit_gives_the_explicit_models_answer(edit, relax):
    implicit, explicit = unconstrained(True), unconstrained(False)
    edit(implicit), edit(explicit)
    found, wanted = (outcome(model, "highs", relax=relax) for model in (implicit, explicit))
    assert getattr(found, "objective", None) == pytest.approx(getattr(wanted, "objective", None))


def test_a_model_past_the_limit_on_arcs_is_solved(monkeypatch):
    X, y, _ = table(5, rows=600)
    wanted = mo.relabel(X, y, class_sizes={2: (None, 100)}).objective
    monkeypatch.setattr(limits, "MAX_CONSTRAINTS", 500)
    model = mo.models.monotone_approximation(X, y, implicit=True)
    model.few = pyo.Constraint(expr=sum(model.d[i, 3] for i in range(600)) <= 100)
    solution = mo.solve(model)
    assert (solution.objective, solution.bound) == (wanted, wanted)
    assert (solution.labels == 2).sum() <= 100


@pytest.mark.parametrize("seed", range(12))
def test_coefficients_that_share_a_unit_only_by_chance(seed, never_expanded):
    """To 12 digits, most pairs of numbers are multiples of some unit near a millionth."""
    first, second = np.random.default_rng(seed).uniform(1, 4, 2)
    model = mo.models.monotone_approximation(range(40), [0] * 39 + [1], implicit=True)
    total = sum((first if i % 2 else second) * model.d[i, 2] for i in range(40))
    model.side = pyo.Constraint(expr=total == 15 * first + 15 * second)
    assert mo.solve(model).objective == 29


@pytest.mark.parametrize("far", [1e2, 1e6, 1e9, 1e12, 1e20])
@pytest.mark.parametrize("unit", [1, 1e-9])
@pytest.mark.parametrize("from_zero", [False, True])
def test_distant_bounds_hide_no_constraint(far, unit, from_zero):
    bounds = (0 if from_zero else -far * unit, far * unit)
    model = mo.models.monotone_values(range(5), bounds=bounds, implicit=True)
    model.cost = pyo.Objective(expr=model.fit[4] - model.fit[0] + model.fit[2])
    model.floor = pyo.Constraint(expr=model.fit[1] >= np.pi * unit)
    model.ceiling = pyo.Constraint(expr=model.fit[0] <= 0.01 * unit)
    assert mo.solve(model).fitted / unit == pytest.approx([0.01, *[np.pi] * 4], abs=1e-8)
