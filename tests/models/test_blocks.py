"""A factory's model as a block of a larger one, and a solution as a snapshot."""

from itertools import product

import numpy as np
import pyomo.environ as pyo
import pytest
from brute_force import dominance, is_monotone

import monoopt as mo

X, Y = mo.datasets.table_4_2()
approximation = mo.models.monotone_approximation


def flat(model):
    return model, model


def nested(model):
    top = pyo.ConcreteModel()
    top.outer = pyo.Block()
    top.outer.inner = model
    return top, model


def indexed(model):
    top = pyo.ConcreteModel()
    top.part = pyo.Block(["only"], rule=lambda _, name: model)
    return top, top.part["only"]


def cloned(model):
    top = nested(model)[0].clone()
    return top, top.outer.inner


placements = pytest.mark.parametrize("place", [flat, nested, indexed, cloned])


@placements
def test_a_block_keeps_its_labels_whole(place, solver):
    top, block = place(approximation(X, Y))
    top.enough = pyo.Constraint(expr=sum(block.label.values()) >= 23)
    solution = mo.solve(top, solver)
    assert (solution.objective, solution.integer) == (4, True)
    assert abs(solution.of(block).labels - Y).sum() == 4
    assert solution.of(block).edited


@placements
@pytest.mark.parametrize("row", [1, 4], ids=["open", "fixed by the reduction"])
def test_a_block_keeps_the_guard_on_its_reduction(place, row):
    top, block = place(approximation(X, Y, reduce=True))
    assert mo.solve(top).objective == 3
    top.audited = pyo.Constraint(expr=block.label[row] >= 2)
    with pytest.raises(mo.InputError, match="reduce=True"):
        mo.solve(top)


def test_what_has_no_bearing_on_a_block_is_no_edit_of_it():
    top = pyo.ConcreteModel()
    top.a, top.b = approximation(X, Y, reduce=True), approximation(X, Y)
    top.a.loss.deactivate()
    top.b.loss.deactivate()
    top.total = pyo.Objective(expr=top.a.loss + top.b.loss)
    top.enough = pyo.Constraint(expr=sum(top.b.label.values()) >= 23)
    solution = mo.solve(top)
    assert solution.objective == 7
    assert (solution.of(top.a).edited, solution.of(top.b).edited) == (False, True)
    with pytest.raises(AttributeError, match=r"solution\.of"):
        _ = solution.labels
    with pytest.raises(mo.InputError, match="block"):
        solution.of(top)
    for objective in (top.b.loss - top.a.loss, top.a.loss + top.b.loss - top.a.label[4]):
        top.total.expr = objective
        with pytest.raises(mo.InputError, match="The block a was built with reduce=True"):
            mo.solve(top)


@pytest.mark.parametrize("seed", range(8))
def test_coupled_blocks_match_brute_force(seed, solver):
    rng = np.random.default_rng(seed)
    tables, labels = rng.integers(0, 3, (2, 4, 2)), rng.integers(1, 4, (2, 4))
    shares, least = rng.integers(1, 4, (2, 4)), rng.integers(25, 45)
    top = pyo.ConcreteModel()
    top.part = pyo.Block([0, 1], rule=lambda _, b: approximation(tables[b], labels[b], **THREE))
    top.part[:].loss.deactivate()
    top.total = pyo.Objective(expr=top.part[0].loss + 2 * top.part[1].loss)
    used = sum(int(shares[b, i]) * top.part[b].label[i] for b, i in np.ndindex(2, 4))
    top.coupled = pyo.Constraint(expr=used >= min(least, 3 * shares.sum()))

    def loss(first, second):
        return abs(first - labels[0]).sum() + 2 * abs(second - labels[1]).sum()

    every = np.array(list(product([1, 2, 3], repeat=4)))
    monotone = [[z for z in every if is_monotone(z, dominance(t, [1, 1]))] for t in tables]
    allowed = [pair for pair in product(*monotone) if (shares * pair).sum() >= top.coupled.lb]
    solution = mo.solve(top, solver)
    found = [solution.of(block).labels for block in top.part.values()]
    assert solution.objective == pytest.approx(min(loss(*pair) for pair in allowed))
    assert loss(*found) == pytest.approx(solution.objective)
    assert np.array(found).tolist() in np.array(allowed).tolist()


THREE = {"classes": [1, 2, 3]}


def test_a_solution_is_a_snapshot():
    model = mo.models.max_flow(X, Y)
    solution, flows = mo.solve(model), [flow.value for flow in model.flow.values()]
    next(iter(model.supply.values())).setub(0)
    model.conservation.deactivate()
    mo.solve(model)
    assert not solution.edited
    assert abs(solution.labels - Y).sum() == 3
    assert solution.values(model.flow).tolist() == flows
    assert len(solution.dual(model.conservation)) == len(model.conservation)


def test_solving_leaves_the_components_as_they_were(solver):
    top, block = nested(approximation(X, Y))
    top.enough = pyo.Constraint(expr=sum(block.label.values()) >= 23)
    before = [component.name for component in top.component_objects()]
    mo.solve(top, solver)
    assert [component.name for component in top.component_objects()] == before
    assert not any(variable.is_integer() for variable in block.d.values())
