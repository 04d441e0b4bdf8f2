import sys

import matplotlib as mpl
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.colors import same_color
from matplotlib.text import Text
from sklearn.tree import DecisionTreeRegressor

import monoopt as mo
from monoopt.plot.canvas import ALERT, BLUE

mpl.use("agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


def texts(axes):
    """What is written in a figure once it is drawn."""
    figure = np.ravel(axes)[0].figure
    figure.canvas.draw()
    return [text.get_text() for text in figure.findobj(Text)]


def having(colours, wanted):
    return np.array([same_color(colour, wanted) for colour in colours])


@pytest.fixture(scope="module")
def mixed():
    """Every kind of column, with missing values."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "size": np.where(rng.random(300) < 0.1, np.nan, rng.random(300)),
            "grade": rng.choice(["low", "mid", "high"], 300),
            "region": rng.choice(["north", "south"], 300),
            "day": pd.date_range("2020", periods=300, tz="UTC"),
            "wait": pd.to_timedelta(rng.integers(99, size=300), unit="h"),
            "count": pd.array([None, *rng.integers(5, size=299)], dtype="Int64"),
            "flag": rng.random(300) < 0.5,
        }
    )
    score = X["size"].fillna(0.5) + (X["grade"] == "high") + (X["region"] == "north") * X["flag"]
    directions = dict.fromkeys(X, 1) | {"grade": ["low", "mid", "high"], "region": 0, "wait": -1}
    return X, mo.MonotoneRuleClassifier(directions=directions).fit(X, score.round().astype(int))


def test_hasse_marks_the_conflicts_and_points_upward():
    X, y = mo.datasets.table_4_2()
    _, axes = plt.subplots()
    assert mo.plot.hasse(X, y, ax=axes) is axes
    plain, conflicts, nodes = axes.collections
    assert len(conflicts.get_segments()) == 3
    lines = np.array(plain.get_segments() + conflicts.get_segments())
    assert len(lines) == mo.hasse_diagram(X).number_of_edges()
    assert (lines[:, 0, 1] < lines[:, 1, 1]).all()
    assert having(nodes.get_edgecolors(), ALERT).sum() == 5


def test_hasse_of_a_graph_and_of_one_row():
    assert {"a", "b"} <= set(texts(mo.plot.hasse(nx.DiGraph(["ab"]), [1, 0])))
    assert "0 +1" in texts(mo.plot.hasse([5, 5], [1, 1]))


def test_relabelling_shows_the_labels_before_and_after():
    X, y = mo.datasets.table_4_2()
    before, after = mo.plot.relabelling(X, y)
    result = mo.relabel(X, y)
    assert np.array_equal(before.collections[0].get_array() + 1, y)
    assert np.array_equal(after.collections[0].get_array() + 1, result.labels)
    assert np.array_equal(after.collections[1].get_offsets(), X[result.changed])


@pytest.mark.parametrize("reduce", [False, True])
def test_flow_fills_the_least_optimum(reduce):
    X, y = mo.datasets.table_4_2()
    axes = mo.plot.flow(mo.models.flow_network(X, y, reduce=reduce))
    fixed = mo.reduce(X, y).lower if reduce else 1
    raised = (mo.relabel(X, y).least - fixed).sum()
    assert having(axes.collections[-1].get_facecolors(), BLUE).sum() == 1 + raised
    assert "Maximum flow = minimum cut = 3" in texts(axes)


def test_flow_of_an_empty_and_of_a_large_network():
    assert "sink" in texts(mo.plot.flow(mo.models.flow_network([0, 1], [1, 2], reduce=True)))
    network = mo.models.flow_network(range(100), np.arange(100) % 2)
    assert len(mo.plot.flow(network).collections[0].get_segments()) == len(network.edges)


def test_sparsity_has_a_cell_for_each_coefficient():
    axes = mo.plot.sparsity(mo.models.isotonic_regression([0, 1, 2], [2, 1, 3]))
    assert np.array_equal(axes.images[0].get_array().min(axis=2) < 1, [[1, 1, 0], [0, 1, 1]])
    assert "2 constraints, 3 variables, 4 non-zeros" in texts(axes)
    assert mo.plot.sparsity(mo.models.isotonic_regression([0], [2])).get_title().startswith("0 ")


def test_surface_holds_the_predictions_of_any_model():
    X = np.array([(a, b) for a in range(3) for b in range(4)])
    y = 10 * X[:, 0] + X[:, 1]
    for model in mo.IsotonicRegressor(), DecisionTreeRegressor():
        mesh = mo.plot.surface(model.fit(X, y), X, y).collections[0]
        assert np.array_equal(mesh.get_array(), y.reshape(3, 4).T)
    assert mo.plot.surface(model, X, columns=[1]).lines[0].get_ydata().tolist() == [10, 11, 12, 13]


@pytest.mark.parametrize(
    "columns", [["size", "grade"], ["region", "day"], ["wait", "count"], ["flag"]]
)
def test_surface_over_every_kind_of_column(mixed, columns):
    X, model = mixed
    axes = mo.plot.surface(model, X[X.columns[::-1]], model.predict(X), columns=columns)
    assert axes.get_xlabel().startswith(columns[0])
    assert axes.get_xlabel() in texts(axes)


def test_effects_are_the_partial_dependence(mixed):
    X, model = mixed
    (grade,) = mo.plot.effects(model, X, columns="grade")
    means = [model.threshold_scores(X.assign(grade=g)).mean() for g in ["low", "mid", "high"]]
    assert grade.lines[0].get_ydata() == pytest.approx(means - model.threshold_scores(X).mean())
    assert {"north", "size", "day"} <= set(texts(mo.plot.effects(model.rules_, X, columns=list(X))))


def test_effects_show_empty_and_coded_cells():
    months = np.tile([-9, -8, -7, np.nan, 1, 2, 3, 4], 50)
    X = pd.DataFrame({"months": months, "flag": np.arange(400) // 200})
    y = X["months"].replace({-9: 9, -8: 9, -7: -3}).fillna(6) + X["flag"]
    directions = {"months": mo.column(1, special=[-9, -8, -7, -6]), "flag": 1}
    model = mo.MonotoneRuleRegressor(directions=directions).fit(X, y)
    coded, flag = mo.plot.effects(model, X)
    lines, labels = coded.get_legend_handles_labels()
    drawn = {
        name: line.get_ydata()[0]
        for line, label in zip(lines, labels, strict=True)
        for name in label.split(", ")
    }
    cells = {"missing": np.nan, "coded -9": -9, "coded -8": -8, "coded -7": -7}
    means = {name: model.predict(X.assign(months=cell)).mean() for name, cell in cells.items()}
    assert drawn == pytest.approx({name: means[name] - model.predict(X).mean() for name in cells})
    assert len(lines) == len(set(drawn.values()))  # no level hides another
    assert coded.lines[0].get_xdata().tolist() == [1, 2, 3, 4]
    assert flag.get_legend() is None
    assert flag.get_xticks().tolist() == [0, 1]


def test_the_users_text_is_not_read_as_maths():
    odd = [r"$\nonsense$", "$x^$", "_a $b_$"]  # each fails to draw as maths
    grade = pd.Categorical(odd * 4, odd, ordered=True)
    X = pd.DataFrame({odd[0]: grade, odd[1]: range(12)}, index=odd * 4)
    y = pd.Series(grade, index=X.index, name=odd[2])
    model = mo.MonotoneRuleClassifier().fit(X, y)
    for axes in (
        mo.plot.hasse(X, y),
        mo.plot.relabelling(X, y),
        mo.plot.surface(model, X, y),
        mo.plot.effects(model, X),
    ):
        assert r"\$x^\$" in texts(axes)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: mo.plot.relabelling(X[["a1"]], y), "two columns"),
        (lambda X, y: mo.plot.relabelling(X, y, ax=plt.gca()), "2 Matplotlib axes"),
        (lambda X, y: mo.plot.hasse(range(5001), np.zeros(5001)), "limit is 5,000"),
        (lambda X, y: mo.plot.flow(X), "flow_network"),
        (lambda X, y: mo.plot.sparsity(X), "Pyomo model"),
        (lambda X, y: mo.plot.effects(mo.MOREClassifier(), X), "fitted rule model"),
        (lambda X, y: mo.plot.surface(mo.IsotonicRegressor().fit(X, y), X, columns="A1"), "'a1'"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(mo.InputError, match=message):
        call(*mo.datasets.table_4_2())


def test_without_matplotlib_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(mo.MonooptError, match="pip install matplotlib"):
        mo.plot.hasse([0, 1], [1, 0])


@pytest.mark.parametrize(("rows", "figures"), [(23, 23), (24, 0)])
def test_flows_are_written_only_while_they_fit(rows, figures):
    network = mo.models.flow_network(np.arange(rows), np.arange(rows) % 2)
    assert sum("/" in text for text in texts(mo.plot.flow(network))) == figures


def test_a_surface_keeps_text_classes_from_worst_to_best():
    X, y = [[0], [1], [2]], ["low", "mid", "high"]
    axes = mo.plot.surface(mo.IsotonicClassifier(classes=y).fit(X, y), X, y)
    assert [label.get_text() for label in axes.get_yticklabels()] == y
    assert axes.lines[0].get_ydata().tolist() == [0, 1, 2]
