"""Monotone values, rows and classes by name, implicit orders, and pickling."""

import pickle
from functools import partial

import joblib
import networkx as nx
import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest
from scipy.optimize import linprog

import monoopt as mo
from monoopt.models import kit
from monoopt.solvers.components import Components

X, Y = mo.datasets.table_4_2()
FIRMS = pd.DataFrame({"cash": [1, 2, 2, 3]}, index=["ant", "bee", "cat", "dog"])
RATINGS, SCALE = ["good", "poor", "poor", "fair"], ["poor", "fair", "good"]
LINEAR = ["monotone_approximation", "interval_loss", "max_flow"]


@pytest.mark.parametrize("implicit", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_monotone_values_match_every_comparable_pair(seed, implicit):
    rng = np.random.default_rng(seed)
    table, cost = rng.integers(0, 4, (15, 2)), rng.normal(size=15)
    top = pyo.ConcreteModel()
    top.f = mo.models.monotone_values(table, directions=[1, -1], bounds=(-1, 2), implicit=implicit)
    top.cost = pyo.Objective(expr=sum(cost[i] * top.f.fit[i] for i in top.f.ROWS))
    low, high = ((table * [1, -1])[:, None] <= table * [1, -1]).all(axis=2).nonzero()
    pairs = np.eye(15)[low] - np.eye(15)[high]
    wanted = linprog(cost, pairs, np.zeros(len(pairs)), bounds=(-1, 2))
    assert mo.solve(top).of(top.f).fitted == pytest.approx(wanted.x)


def test_a_graph_is_named_and_answered_by_node():
    graph = nx.DiGraph([(2, 0), (0, 1), (1, 0)])
    model = mo.models.monotone_values(graph, bounds=(0, 5))
    model.floor = pyo.Constraint(expr=model.fit[model.position[1]] >= 3)
    model.total = pyo.Objective(expr=sum(model.fit.values()))
    assert mo.solve(model).fitted.to_dict() == {2: 0, 0: 3, 1: 3}
    assert mo.models.monotone_approximation(graph, [1, 2, 2]).position == {2: 0, 0: 1, 1: 2}


@pytest.mark.parametrize("bounds", [3, (1,), (2, 1), ("0", 1), (np.nan, 1)], ids=str)
def test_bad_bounds(bounds):
    with pytest.raises(mo.InputError, match="bounds must be"):
        mo.models.monotone_values(X, bounds=bounds)


def test_rows_and_classes_by_name():
    model = mo.models.monotone_approximation(FIRMS, RATINGS, classes=SCALE)
    assert model.position == {"ant": 0, "bee": 1, "cat": 2, "dog": 3}
    assert model.number == {"poor": 1, "fair": 2, "good": 3}
    with pytest.raises(KeyError, match=r"^There is no row 'eel'"):
        model.position["eel"]
    with pytest.raises(mo.InputError, match="Did you mean 'good'"):
        model.number["Good"]
    twice = mo.models.monotone_values(FIRMS.rename(index={"cat": "bee"}))
    with pytest.raises(mo.InputError, match="single row"):
        twice.position["bee"]


def test_a_duplicate_row_can_be_constrained_at_any_threshold():
    model = mo.models.monotone_approximation(FIRMS, RATINGS, classes=SCALE)
    assert [model.d[2, k] is model.d[1, k] for k in (2, 3)] == [True, True]
    assert list(model.d[2, :]) == [model.d[1, 2], model.d[1, 3]]
    model.d[model.position["cat"], model.number["good"]].fix(1)
    assert list(mo.solve(model).labels) == ["good"] * 4
    for index in [(4, 2), (-1, 2), (2, 4), "cat"]:
        with pytest.raises(KeyError):
            model.d[index]


@pytest.mark.parametrize(
    ("family", "index", "advice"),
    [
        ("label", "firm4", "model.position"),
        ("d", ("firm4", 2), "model.position"),
        ("d", (0, "good"), "model.number"),
        ("d", (0, 1), "thresholds are 2 to K"),
    ],
)
def test_a_mistaken_index_is_explained(family, index, advice):
    with pytest.raises(KeyError, match=advice):
        mo.models.monotone_approximation(X, Y).component(family)[index]


def test_row_expressions_act_as_if_they_were_all_there():
    model = mo.models.monotone_approximation(X, Y)
    assert (len(model.label), list(model.label), 9 in model.label) == (10, list(range(10)), True)
    assert model.label[np.int64(3)] is model.label[3]
    with pytest.raises(KeyError):
        model.label[10]
    clone = model.clone()
    labels = mo.solve(clone).labels
    assert [pyo.value(label) for label in clone.label.values()] == list(labels)
    assert [pyo.value(label) for label in clone.label[:]] == list(labels)


@pytest.mark.parametrize("reduce", [False, True])
@pytest.mark.parametrize("name", LINEAR)
def test_implicit_equals_explicit(name, reduce, solver):
    explicit, implicit = (
        mo.solve(getattr(mo.models, name)(X, Y, reduce=reduce, implicit=implicit), solver)
        for implicit in (False, True)
    )
    assert implicit.objective == pytest.approx(explicit.objective)
    assert not implicit.edited
    assert implicit.to_frame().columns.equals(explicit.to_frame().columns)


@pytest.mark.parametrize("name", LINEAR[:2])
def test_an_implicit_order_stands_for_the_constraints_that_it_writes_out(name):
    listed = Components(getattr(mo.models, name)(X, Y, implicit=True))
    (implicit,) = listed.implicit
    points, thresholds = implicit.points, implicit.thresholds
    below = np.array([implicit.order.first_above(p[None])[points] >= 0 for p in points]).T
    stated = below & (thresholds[:, None] >= thresholds)
    listed.expand()
    written = nx.DiGraph(tuple(listed.columns(row.expr.args)) for row in listed.constraints)
    closure = nx.transitive_closure(written, reflexive=True)
    assert (nx.to_numpy_array(closure, listed.columns(implicit.variables)) == stated).all()


@pytest.mark.parametrize("interface", ["highs", "appsi_highs", "glpk", "cbc", "lp", "nl", "mps"])
def test_no_other_tool_passes_over_an_implicit_order(interface, tmp_path):
    top = pyo.ConcreteModel()
    top.block = mo.models.monotone_approximation(X, Y, implicit=True)
    if interface in ("lp", "nl", "mps"):
        use = partial(top.write, str(tmp_path / f"model.{interface}"))
    elif pyo.SolverFactory(interface).available(exception_flag=False):
        use = partial(pyo.SolverFactory(interface).solve, top)
    else:
        pytest.skip(f"{interface} is not installed")
    with pytest.raises(mo.InputError, match="implicit order"):
        use()


def test_an_implicit_model_prints(capsys):
    mo.models.monotone_approximation(X, Y, implicit=True).pprint()
    assert "an implicit order" in capsys.readouterr().out


def every_model():
    for name in [*LINEAR, "isotonic_regression", "multiclass_mle"]:
        yield getattr(mo.models, name)(X, Y, reduce=True)
    for name in LINEAR:
        yield getattr(mo.models, name)(X, Y, implicit=True)
    yield mo.models.lpboost_dual([[1, 0], [0, -1]], [1, -1])


@pytest.mark.parametrize("model", list(every_model()), ids=lambda model: model.name)
def test_models_and_solutions_pickle(model):
    solution = mo.solve(model)
    again = mo.solve(pickle.loads(pickle.dumps(model)))
    kept = pickle.loads(pickle.dumps(solution))
    for other in (again, kept):
        assert (other.objective, other.edited) == (pytest.approx(solution.objective), False)
        pd.testing.assert_frame_equal(other.to_frame(), solution.to_frame())
    family = next(kept.model.component_objects(pyo.Var))
    assert kept.values(family).tolist() == [variable.value for variable in family.values()]


def test_models_go_to_other_processes_and_solutions_come_back():
    models = [mo.models.monotone_approximation(X, y) for y in (Y, 4 - Y)]
    solutions = joblib.Parallel(2)(joblib.delayed(mo.solve)(model) for model in models)
    assert [s.objective for s in solutions] == [mo.relabel(X, y).objective for y in (Y, 4 - Y)]
    assert len(solutions[0].dual(solutions[0].model.monotone)) == len(models[0].monotone)


@pytest.mark.parametrize("factor", [1, 0.3, 10])
def test_a_scaled_copy_keeps_its_integrality_and_its_answers(factor, solver):
    model = mo.models.monotone_approximation(X, Y)
    model.enough = pyo.Constraint(expr=sum(model.label.values()) >= 23)
    model.scaling_factor = pyo.Suffix(direction=pyo.Suffix.EXPORT)
    model.scaling_factor[model.loss] = 2
    model.scaling_factor[model.d] = factor
    solution = mo.solve(pyo.TransformationFactory("core.scale_model").create_using(model), solver)
    assert solution.objective == pytest.approx(8)
    assert abs(solution.labels - Y).sum() == 4
    assert solution.labels.sum() >= 23


def worst_error(error, solution):
    return solution.values(error)[0]


def test_a_factory_can_build_on_another():
    model = mo.models.monotone_values([0, 1, 2])
    model.error = pyo.Var()
    model.within = pyo.ConstraintList()
    for i, target in enumerate([3, 1, 2]):
        model.within.add(model.fit[i] - target <= model.error)
        model.within.add(target - model.fit[i] <= model.error)
    model.loss = pyo.Objective(expr=model.error)
    kit.Formulation("Minimax", answers={"worst": partial(worst_error, model.error)}).attach(model)
    solution = mo.solve(model.clone())
    assert (solution.worst, solution.fitted[0], solution.edited) == (1, 2, False)


def test_attaching_again_does_not_lift_the_guard_on_a_reduction():
    model = mo.models.monotone_approximation(X, Y, reduce=True)
    model.audited = pyo.Constraint(expr=model.label[1] >= 3)
    with pytest.raises(mo.InputError, match="reduce=True"):
        mo.solve(kit.Formulation("Audited").attach(model))


def test_order_constraints_are_made_only_when_asked_for():
    model = mo.models.monotone_approximation(X, Y)
    model.audited = pyo.Constraint(expr=model.label[4] >= 2)
    unlisted = mo.solve(model)
    assert (model.monotone.pending, model.nested.pending) == (True, True)
    assert all(row.uslack() >= 0 for row in model.monotone.values())
    assert [str(model.nested[i, k].expr) for i, k in model.STEPS][3] == "d[3,3]  <=  d[3,2]"
    assert mo.solve(model).dual(model.monotone) == unlisted.dual(model.monotone)


@pytest.mark.parametrize("edit", ["deactivate", "delete", "rewrite", "switch off all"])
def test_an_edit_of_an_order_constraint_counts(edit):
    model, reduced = (
        mo.models.monotone_approximation([0, 1], [2, 1], reduce=reduce) for reduce in (False, True)
    )
    before = mo.solve(model)
    for family in (model.monotone, reduced.monotone):
        if edit == "deactivate":
            family[1, 0, 2].deactivate()
        elif edit == "delete":
            del family[1, 0, 2]
        elif edit == "rewrite":
            family[1, 0, 2] = family.model().d[0, 2] >= 0
        else:
            family.deactivate()
    assert (before.objective, mo.solve(model).objective) == (1, 0)
    with pytest.raises(mo.InputError, match="reduce=True"):
        mo.solve(reduced)


def test_pyomos_own_interface_sees_every_order_constraint():
    model = mo.models.interval_loss(X, Y, beta=0.4)
    pyo.SolverFactory("highs").solve(model)
    assert pyo.value(model.loss) == pytest.approx(2.6)
    assert model.DOMINATES.first() == (1, 0, 2)
