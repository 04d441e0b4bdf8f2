"""The "for all" form of a model, and `show` of models that no factory built."""

import re

import pandas as pd
import pyomo.environ as pyo
import pytest

import monoopt as mo
from monoopt.inspection import describe
from monoopt.solvers.pairwise import is_pending

X, Y = mo.datasets.table_4_2()
FIRMS = X.set_axis([f"firm{i}" for i in range(10)])


def lines(model):
    return [
        line.split("& ", 1)[1].removesuffix(r" \\") for line in mo.latex(model).split("\n")[1:-1]
    ]


def test_the_monotone_approximation_reads_as_in_the_thesis():
    assert lines(mo.models.monotone_approximation(X, Y)) == [
        r"\sum_{(i,k) \in \text{OPEN}} c_{i,k}\,d_{i,k} + 11",
        r"d_{i,k} \ge d_{j,k} && \forall\, (i,j,k) \in \text{DOMINATES}",
        r"d_{i,k} \ge d_{i,k+1} && \forall\, (i,k) \in \text{STEPS}",
        r"0 \le d_{i,k} \le 1 && \forall\, (i,k) \in \text{OPEN}",
    ]


@pytest.mark.parametrize("reduce", [False, True])
@pytest.mark.parametrize(
    "name", ["interval_loss", "max_flow", "isotonic_regression", "multiclass_mle"]
)
def test_every_factory_is_short_and_well_formed(name, reduce):
    maths = mo.latex(getattr(mo.models, name)(X, Y, reduce=reduce))
    assert len(maths.splitlines()) < 12
    assert maths.count("{") == maths.count("}")
    assert maths.replace("\n", "").isprintable()
    assert r"\forall" in maths


def test_edits_show_by_the_users_names():
    model = mo.models.monotone_approximation(FIRMS, Y.to_numpy(), implicit=True)
    model.audited = pyo.Constraint(expr=model.label[4] >= 2)
    model.total = pyo.Constraint(expr=(None, sum(model.label.values()), 23))
    found = lines(model)
    assert r"d_{i,k} \ge d_{j,k} && \forall\, i \succeq j,\ k" in found
    assert r"\text{label}_{\text{firm4}} \ge 2" in found
    assert r"\sum_{i \in \text{ROWS}} \text{label}_{i} \le 23" in found
    assert r"\text{label}_{i} = 1 + \sum_{k} d_{i,k}" in found


def test_a_formula_that_an_edit_made_false_is_not_printed():
    model = mo.models.isotonic_regression(X, Y)
    assert lines(model)[0] == r"\sum_{i} w_{i} (p_{i} - y_{i})^2"
    model.loss.expr = sum(abs(model.fit[i] - Y[i]) for i in model.ROWS)
    next(iter(model.monotone.values())).deactivate()
    assert lines(model)[:2] == [
        r"\sum_{i \in \text{ROWS}} \lvert \text{fit}_{i} + c_{i} \rvert",
        r"p_{i} \ge p_{j} && \text{for some } (i,j) \in \text{DOMINATES}",
    ]


def test_a_model_of_the_users_own():
    model = pyo.ConcreteModel()
    model.I, model.J = pyo.Set(initialize=list("abcde")), pyo.RangeSet(4)
    model.x = pyo.Var(model.I, model.J, within=pyo.Binary)
    model.t = pyo.Var()
    model.cap = pyo.Param(model.I, initialize=2, mutable=True)
    model.gain = pyo.Objective(expr=-sum(model.x.values()))
    model.fits = pyo.Constraint(
        model.I, rule=lambda m, i: sum(j * m.x[i, j] for j in m.J) <= m.cap[i]
    )
    model.odd = pyo.Constraint(expr=sum(pyo.exp(n * model.t) for n in range(2, 9)) == 9)
    assert lines(model) == [
        r"-\sum_{(i,j) \in \text{I} \times \text{J}} x_{i,j}",
        r"\sum_{j \in \text{J}} c_{j}\,x_{i,j} \le \text{cap}_{i} && \forall\, i \in \text{I}",
        r"\sum_{n \in A} \exp(b_{n}\,t) = 9",
        r"0 \le x_{i,j} \le 1\text{, integer} && \forall\, (i,j) \in \text{I} \times \text{J}",
    ]


def test_show_calls_rows_by_the_users_index():
    model = mo.models.monotone_approximation(FIRMS, Y.to_numpy())
    model.low = pyo.Constraint(model.ROWS, rule=lambda m, i: m.label[i] <= 2)
    shown = str(describe(model))
    assert "monotone[firm1,firm0,2]: d[firm1,2] >= d[firm0,2]" in shown
    assert "low[firm3]: d[firm3,2] + d[firm3,3] <= 1" in shown


def test_show_takes_any_model():
    top = pyo.ConcreteModel()
    top.f = mo.models.monotone_values(X, implicit=True)
    assert "block f: Monotone values" in str(describe(top))
    top.t = pyo.Var()
    top.loss = pyo.Objective(expr=pyo.log(1 + pyo.exp(-2 * top.f.fit[0])))
    top.round = pyo.Constraint(expr=(top.t - 1) ** 2 / (top.t * top.f.fit[1]) <= 4)
    top.always = pyo.Constraint(expr=pyo.Constraint.Feasible)
    top.one = pyo.SOSConstraint(var=top.f.p, sos=1)
    shown = str(describe(top))
    assert "NLP, variables: 11" in shown
    assert "loss: log(exp(-2 f.p[0]) + 1)" in shown
    assert "round: ((t - 1)^2) / (t f.p[1]) <= 4" in shown
    assert "one (1 SOSConstraint)" in shown
    assert r"\log(\exp(-2\,\text{f.fit}_{\text{0}}) + 1)" in mo.latex(top)
    with pytest.raises(mo.InputError, match="concrete"):
        mo.show(pyo.AbstractModel())


def test_a_model_displays_itself_and_the_users_text_stays_text():
    hostile = r"$\input{x}$ <b>"
    table = pd.DataFrame({hostile: [0, 1]}, index=[hostile, "\x1b[2J"])
    model = mo.models.monotone_approximation(table, [2, 1])
    model.pin = pyo.Constraint(expr=model.label[0] >= 2)
    assert "<b>" not in model._repr_html_()
    assert "Monotone approximation" in model._repr_html_()
    assert "\x1b" not in str(describe(model))
    for maths in (model._repr_latex_(), mo.latex(model)._repr_latex_()):
        assert not re.search(r"[$<]|\\input", maths[2:-2])


@pytest.mark.parametrize("name", ["monotone_approximation", "interval_loss", "isotonic_regression"])
def test_constraints_that_are_not_made_yet_read_like_the_made_ones(name, tmp_path):
    model = getattr(mo.models, name)(FIRMS, Y.to_numpy())

    def readings():
        mo.write(model, tmp_path / "model.lp", quadratic=True)
        return str(describe(model, 99)), mo.latex(model), (tmp_path / "model.lp").read_text()

    before = readings()
    assert any(map(is_pending, model.component_objects()))
    assert f"constraints: {model.nconstraints()}" in before[0]
    assert not any(map(is_pending, model.component_objects()))
    assert readings() == before


def test_a_row_of_a_multiindex_is_named_as_typed():
    table = X.set_axis(pd.MultiIndex.from_product([["a", "b"], range(5)]))
    assert "p[('a', 1)] >= p[('a', 0)]" in str(describe(mo.models.monotone_values(table)))
