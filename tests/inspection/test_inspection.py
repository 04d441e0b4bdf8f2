import html
import re
import subprocess
import sys
from types import SimpleNamespace

import highspy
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
    """The optimum of an LP file, by the solver's own reader."""
    if solver == "highs":
        highs = highspy.Highs()
        highs.silent()
        highs.readModel(str(path))
        highs.run()
        assert highs.getModelStatus() == highspy.HighsModelStatus.kOptimal
        return highs.getObjectiveValue()
    answer = path.with_suffix(".txt")
    command = ["glpsol", "--lp", path, "-o"] if solver == "glpk" else ["cbc", path, "solve", "solu"]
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
    for name, options in [("m.mps", {}), ("m.lp", {"quadratic": True}), ("no/m.lp", {})]:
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


@pytest.mark.parametrize("name", ["subject", "integer", "sos", "semi", "minimise"])
def test_a_variable_may_be_named_like_a_keyword(name, solver, tmp_path):
    model, variable = pyo.ConcreteModel(), pyo.Var(within=pyo.Integers, bounds=(0, 9))
    model.add_component(name, variable)
    model.floor = pyo.Constraint(expr=variable >= 1.5)
    model.cost = pyo.Objective(expr=variable)
    mo.write(model, tmp_path / "model.lp")
    assert read_back(tmp_path / "model.lp", solver) == 2
