import html
import re
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import highspy
import numpy as np
import pandas as pd
import pyomo.environ as pyo
import pytest

import monoopt as mo

X, Y = mo.datasets.table_4_2()
FACTORIES = [
    "monotone_approximation",
    "max_flow",
    "isotonic_regression",
    "multiclass_mle",
    "interval_loss",
]
HOSTILE = "$x$ *\\ <b>\nend"


def read_back(path, solver):
    """The optimum of an LP or MPS file, by the solver's own reader."""
    if solver == "highs":
        highs = highspy.Highs()
        highs.silent()
        highs.readModel(str(path))
        highs.run()
        assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return highs.getObjectiveValue()
    answer = path.with_suffix(".txt")
    form = "--lp" if path.suffix == ".lp" else "--freemps"
    command = ["glpsol", form, path, "-o"] if solver == "glpk" else ["cbc", path, "solve", "solu"]
    log = subprocess.run([*command, answer], check=True, capture_output=True, text=True).stdout
    assert "nvalid" not in log
    pattern = r"OPTIMAL\nObjective: +\S+ = (\S+)|Optimal - objective value +(\S+)"
    return float("".join(re.search(pattern, answer.read_text()).groups("")))


@pytest.mark.parametrize("reduce", [False, True])
@pytest.mark.parametrize("factory", FACTORIES)
@pytest.mark.parametrize("y", [Y, X["a1"] > 0.5], ids=["conflicts", "none"])
def test_every_solver_reads_every_file_back(factory, y, reduce, solver, tmp_path, capfd):
    model = getattr(mo.models, factory)(X, y, reduce=reduce)
    mo.write(model, tmp_path / "model.lp")
    assert capfd.readouterr() == ("", "")
    wanted = pytest.approx(mo.solve(model).objective, rel=2e-6, abs=1e-7)
    assert read_back(tmp_path / "model.lp", solver) == wanted


def test_lpboost_and_edited_models_read_back(solver, tmp_path):
    edited = mo.models.monotone_approximation([0, 1, 2], [1, 0, 0])
    edited.add_component(HOSTILE * 20, pyo.Constraint(expr=sum(edited.label.values()) == 4))
    edited.end = pyo.Var(bounds=(0, 1))
    edited.loss.expr += edited.end
    boost = mo.models.lpboost_dual([[1, 0], [1, -1], [0, -1]], [1, 1, -1])
    for model in (edited, boost):
        mo.write(model, tmp_path / "model.lp")
        wanted = pytest.approx(mo.solve(model).objective)
        assert read_back(tmp_path / "model.lp", solver) == wanted


def test_the_quadratic_file(tmp_path):
    mo.write(mo.models.isotonic_regression(X, Y), tmp_path / "qp.lp", quadratic=True)
    assert "p(3) ^ 2" in (tmp_path / "qp.lp").read_text()
    wanted = pytest.approx(mo.isotonic_regression(X, Y).objective)
    assert read_back(tmp_path / "qp.lp", "highs") == wanted


def test_a_failed_write_leaves_nothing(tmp_path):
    model = mo.models.multiclass_mle(X, Y)
    for name, options in [
        ("m.nl", {}),
        ("m.mps", {"quadratic": True}),
        ("m.lp", {"quadratic": True}),
        ("no/m.lp", {}),
    ]:
        with pytest.raises(mo.InputError):
            mo.write(model, tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []


def test_show_is_capped_and_in_row_numbers(capsys):
    model = mo.models.monotone_approximation(X, Y, reduce=True)
    mo.show(model, rows=2)
    shown = capsys.readouterr().out
    assert "LP, variables: 7, constraints: 6" in shown
    assert "fixed 13 of 20 variables" in shown
    assert "monotone[2,1,2]: d[2,2] >= d[1,2]" in shown
    assert shown.count("monotone[") == 2


def test_show_names_the_problem_class_and_the_edits():
    assert "\nQP," in str(mo.inspection.describe(mo.models.isotonic_regression(X, Y)))
    model = mo.models.multiclass_mle(X, Y)
    model.prior = pyo.Constraint(expr=model.p[3, 2] >= 0.5)
    shown = str(mo.inspection.describe(model))
    for part in ("convex NLP", "edited since", "-log(", "prior: q[3,2] - q[3,3] >= 0.5"):
        assert part in shown


def test_a_notebook_gets_maths_and_the_users_text_stays_out_of_it(monkeypatch):
    displayed = []
    notebook = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=object()))
    monkeypatch.setitem(sys.modules, "IPython", notebook)
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=displayed.append))
    table = pd.DataFrame({HOSTILE: [0, 1]})
    model = mo.models.monotone_approximation(table, ["b", HOSTILE], classes=[HOSTILE, "b"])
    model.add_component(HOSTILE, pyo.Constraint(expr=model.label[0] >= 1))
    mo.show(model)
    assert displayed[0]._repr_html_().count(html.escape(repr(HOSTILE))) == 2
    maths = displayed[0]._repr_latex_()
    assert r"d_{\text{1,2}} \ge d_{\text{0,2}}" in maths
    assert not re.search("[$<]", maths[2:-2])


@pytest.mark.parametrize(
    "name", ["subject", "integer", "sos", "semi", "minimise", "inflow", "constant", "e1"]
)
def test_a_variable_may_be_named_like_a_keyword(name, solver, tmp_path):
    model, variable = pyo.ConcreteModel(), pyo.Var(within=pyo.Integers, bounds=(0, 9))
    model.add_component(name, variable)
    model.floor = pyo.Constraint(expr=variable >= 1.5)
    model.cost = pyo.Objective(expr=variable)
    mo.write(model, tmp_path / "model.lp")
    assert read_back(tmp_path / "model.lp", solver) == 2


@pytest.fixture(params=["model.lp", "model.mps"])
def path(request, tmp_path):
    return tmp_path / request.param


@pytest.mark.parametrize("factory", FACTORIES)
def test_mps_is_read_back_as_a_minimum(factory, solver, tmp_path):
    model, path = getattr(mo.models, factory)(X, Y), tmp_path / "model.mps"
    mo.write(model, path)
    wanted = model.loss.sense * mo.solve(model).objective
    assert read_back(path, solver) == pytest.approx(wanted, rel=2e-6)
    assert ("negative" in path.read_text()) == (factory == "max_flow")


@pytest.mark.parametrize("factory", ["monotone_approximation", "interval_loss", "max_flow"])
def test_an_implicit_order_is_written_out(factory, path):
    build = getattr(mo.models, factory)
    mo.write(build(X, Y), path)
    wanted = read_back(path, "highs")
    mo.write(build(X, Y, implicit=True), path)
    assert read_back(path, "highs") == pytest.approx(wanted)


def test_an_edited_bound_need_not_be_whole(path, solver):
    model = mo.models.monotone_approximation(X, Y)
    model.d[1, 2].setub(0.5)
    mo.write(model, path)
    assert read_back(path, solver) == 3


def test_a_block_is_written_with_its_integrality(path, solver):
    top = pyo.ConcreteModel()
    top.a = mo.models.monotone_approximation(X, Y)
    top.enough = pyo.Constraint(expr=1e-12 * sum(top.a.label.values()) >= 23e-12)
    mo.write(top, path)
    assert read_back(path, solver) == 4


def test_any_index_gives_distinct_names_that_read(path, solver):
    days = ["2024-01-01 " * 9, "2024-01-01 " * 10, "2024/01/01 " * 9, "\u00e9", "_"]
    model = pyo.ConcreteModel()
    model.x = pyo.Var(days)
    model.unused = pyo.Var(bounds=(None, -1))
    model.within = pyo.Constraint(days, rule=lambda m, day: (days.index(day), m.x[day], 9))
    model.cost = pyo.Objective(expr=sum(model.x.values()) - 3)
    mo.write(model, path)
    assert read_back(path, solver) == 7


@pytest.mark.parametrize("factory", FACTORIES[:3])
@pytest.mark.parametrize("weights", [1e-7, 1e-3, [1] + [1e-8] * 9, [1e12] + [1] * 9], ids=str)
def test_a_file_of_unusual_weights_is_right_or_refused(factory, weights, solver, tmp_path):
    model = getattr(mo.models, factory)(X, Y, sample_weight=np.broadcast_to(weights, 10))
    try:
        mo.write(model, tmp_path / "model.lp")
    except (mo.LimitError, mo.SolverError):
        assert weights != 1e-3
        assert list(tmp_path.iterdir()) == []
    else:
        wanted = pytest.approx(mo.solve(model).objective, rel=1e-5)
        assert read_back(tmp_path / "model.lp", solver) == wanted


@pytest.mark.parametrize(("offset", "scale"), [(0, 1e-9), (0, 1e-4), (1e9, 1), (0, 1e6)])
def test_a_file_of_unusual_targets_is_right_or_refused(offset, scale, solver, tmp_path):
    with suppress(mo.LimitError):
        mo.write(mo.models.isotonic_regression(X, Y * scale + offset), tmp_path / "model.lp")
        assert read_back(tmp_path / "model.lp", solver) / scale**2 == pytest.approx(2.5, rel=1e-5)
    assert scale != 1e6 or (tmp_path / "model.lp").exists()


def test_bounds_that_leave_no_value_are_named(path):
    model = mo.models.monotone_approximation(X, Y)
    model.d[1, 2].bounds = 0.2, 0.8
    with pytest.raises(mo.InputError, match=r"d\[1,2\]"):
        mo.write(model, path)


def test_squares_that_would_cancel_are_not_multiplied_out(tmp_path):
    with pytest.raises(mo.LimitError, match="far from zero"):
        mo.write(mo.models.isotonic_regression(X, Y + 1e9), tmp_path / "qp.lp", quadratic=True)


@pytest.mark.parametrize("seed", [23, 196, 239])
def test_more_tangents_are_written_where_the_nearest_do_not_hold_the_optimum(seed, path):
    rng = np.random.default_rng(seed)
    table, y, weights = rng.integers(0, 4, (12, 2)), rng.integers(1, 4, 12), rng.uniform(0.2, 3, 12)
    mo.write(mo.models.isotonic_regression(table, y, sample_weight=weights), path)
    wanted = mo.isotonic_regression(table, y, sample_weight=weights).objective
    assert read_back(path, "highs") == pytest.approx(wanted, rel=2e-6)


def test_a_nonlinear_model_is_refused_without_advice_on_solvers(path):
    model = mo.models.isotonic_regression(X, Y)
    model.curved = pyo.Constraint(expr=model.fit[0] * model.fit[1] <= 1)
    with pytest.raises(mo.InputError, match=r"curved is not linear\. No LP or MPS file"):
        mo.write(model, path)
