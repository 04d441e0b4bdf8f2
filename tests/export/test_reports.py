import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from markupsafe import escape
from rule_models import fitted

import monoopt as mo
from monoopt.data import Cells
from monoopt.export.report import page as pages
from monoopt.export.report.model import column_effects
from monoopt.export.wording import wording

HOSTILE = '<script>alert("{{ 7 * 7 }}")</script><img src=x onerror=y>'


class Parsed(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(page)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def cases_of(page):
    """Each case's row, and the row of its counter-example."""
    pairs = re.findall(r"<th></th><th>row (\d+)</th><th>row (\d+)</th>", page)
    return {int(row): int(other) for row, other in pairs}


@pytest.mark.parametrize("seed", range(8))
def test_each_changed_row_stands_beside_its_nearest_counter_example(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.integers(9, size=60) ** 3, "b": rng.random(60).round(1)})
    X["c"] = rng.choice(["u", "v"], 60)
    X.loc[:7, "b"] = np.nan
    y, weights = rng.integers(3, size=60), (rng.random(60) > 0.1).astype(float)
    problem = {"directions": [1, -1, 0], "sample_weight": weights}
    result = mo.relabel(X, y, **problem)
    changed = np.flatnonzero(result.changed & (weights > 0))

    def quantile(column, row):
        column = column[column.notna()]
        below, equal = column < column.get(row, np.nan), column == column.get(row, np.nan)
        return np.average(below + equal / 2, weights=weights[column.index])

    def ahead(one, other):
        (a, b, c), (other_a, other_b, other_c) = X.loc[one], X.loc[other]
        return a >= other_a and c == other_c and (b <= other_b or np.isnan([b, other_b]).all())

    def distance(one, other):
        return sum(abs(quantile(X[name], one) - quantile(X[name], other)) for name in "ab")

    page = (result if seed % 2 else mo.audit(X, y, **problem)).to_html()
    assert f"{len(changed)} of {int(weights.sum())} decisions must change" in page
    assert sorted(cases_of(page)) == changed.tolist()
    for row, shown in cases_of(page).items():
        if result.labels[row] < y[row]:
            others = [other for other in X.index[y < y[row]] if ahead(other, row)]
        else:
            others = [other for other in X.index[y > y[row]] if ahead(row, other)]
        distances = {other: distance(row, other) for other in others if weights[other]}
        assert distances[shown] == pytest.approx(min(distances.values()))


def test_the_largest_changes_come_first_and_the_count_is_of_all():
    page = mo.audit(range(7), [1, 0, 0, 9, 1, 1, 1]).to_html(cases=1)
    assert "2 of 7 decisions must change" in page
    assert cases_of(page) == {3: 4}


def test_a_pinned_row_needs_no_counter_example():
    page = mo.relabel([1, 2, 3], [1, 1, 2], pinned={1: 2}).to_html()
    assert "It follows from a pinned class" in page


def test_a_page_says_first_that_nothing_could_be_compared():
    text = Parsed(mo.audit(range(20), range(20), directions=0).to_html()).text
    assert text.index("Too few rows are comparable") < text.index("No conflict was found")
    assert "None of the 20 decisions" in mo.audit(range(20), range(20)).to_html()


def test_the_users_text_stays_text(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({HOSTILE: rng.choice([HOSTILE, "\x1b"], 200).astype(object)}, dtype=object)
    X.index = pd.Index([f"{row}{HOSTILE}" for row in range(200)], name="<b>")
    high = (X[HOSTILE] == HOSTILE) ^ (rng.random(200) < 0.1)
    y = high.map({True: HOSTILE, False: "</td>"}).rename(HOSTILE)
    problem = {"directions": 0, "classes": ["</td>", HOSTILE]}
    model = mo.MonotoneRuleClassifier(**problem).fit(X, y)
    for result in mo.audit(X, y, **problem), mo.relabel(X, y, **problem), model:
        assert result.to_html(tmp_path / "page.html") is None
        page = result.to_html()
        assert (tmp_path / "page.html").read_text("utf-8") == page
        parsed = Parsed(page)
        assert HOSTILE in parsed.text
        assert not parsed.tags & {"script", "img", "link", "a"}
        assert not parsed.attributes & {"src", "href", "onerror"}


def test_a_page_keeps_under_its_size_by_showing_fewer_cases(monkeypatch):
    monkeypatch.setattr(pages, "MAX_BYTES", 20_000)
    page = mo.audit(range(300), np.arange(300) % 2 == 0).to_html()
    assert len(page.encode()) < 20_000
    assert f"These are the {len(cases_of(page))} most doubtful of the 150" in Parsed(page).text


def test_an_effect_is_the_mean_prediction_over_the_other_columns():
    X = pd.DataFrame({"a": np.arange(100.0) % 10, "b": np.arange(100) // 50, "c": ["u", "v"] * 50})
    X.loc[0, "a"] = np.nan
    schema = mo.IsotonicRegressor(directions=[1, 1, 0]).fit(X, X["b"]).schema_

    def predict(cells: list[Cells]):
        a, b, _ = cells
        return np.where(a.missing, -5, a.values) + 2 * b.values

    a, b, c = column_effects(schema, predict)
    numbers = [(str(value), value + 1) for value in range(10)]
    assert [(point.label, point.y) for point in a.dots] == [*numbers, ("missing", -4)]
    assert (b.size, c.size) == (pytest.approx(2), 0)


@pytest.mark.parametrize(
    "estimator",
    [mo.MonotoneRuleClassifier, mo.DomLEMClassifier, mo.IsotonicRegressor, mo.IsotonicClassifier],
)
def test_a_loaded_model_draws_every_kind_of_column(estimator, tmp_path):
    rng = np.random.default_rng(0)
    days = rng.integers(1000, size=300)
    X = pd.DataFrame({"since": pd.Timestamp(2020, 1, 1) + pd.to_timedelta(days, "D")})
    X["age"], X["empty"], X["same"] = rng.choice([-7, 20, 30, 40], 300), np.nan, 1
    y = (days > 500) * 2 + (X["age"] == -7)
    model = estimator(directions=[1, mo.column(1, special=[-7]), 1, 1]).fit(X, y)
    mo.save(model, tmp_path / "model.json")
    page = mo.load(tmp_path / "model.json").to_html()
    assert page == model.to_html()
    assert "since has the largest effect" in page
    assert "<title>coded -7: " in page
    assert "No effect was found for empty, same." in page
    assert "nan" not in re.findall(r"\w+", page)


@pytest.mark.parametrize("name", ["two classes", "three classes", "poisson", "MORE"])
def test_a_models_page_holds_its_whole_scorecard_and_every_other_rule(name):
    model = fitted(name)
    words, page = wording(model.rules_), model.to_html()
    cells = [
        cell for _, lines in words.tables for values, more in lines for cell in [values, *more]
    ]
    cells += words.baseline + [text for text, _ in words.sentences]
    assert len(cells) > 10
    assert [cell for cell in cells if f"<td>{escape(cell)}</td>" not in page] == []


def test_a_models_page_keeps_under_its_size_by_listing_fewer_rules(monkeypatch):
    whole = len(fitted("DomLEM").to_html().encode())
    monkeypatch.setattr("monoopt.export.report.page.MAX_BYTES", whole // 2)
    page = fitted("DomLEM").to_html()
    assert len(page.encode()) < whole // 2
    assert "more rules are left out" in page


def test_a_models_page_has_its_cut_off_and_signed_points():
    page = fitted("two classes").to_html()
    assert "Predicts True where its chance is at least 40%" in page
    assert "less likely</td><td>-" in page
    assert "less likely</td><td>+" not in page


def test_an_audit_says_which_cells_lie_outside_the_order():
    X = {"debt": [1, 2, -7, None]}
    page = mo.audit(X, [1, 0, 0, 0], directions=[mo.column(1, special=[-7, -8])]).to_html()
    assert "<td>debt missing, debt coded -7</td>" in page


def test_an_audit_says_what_must_change_means_for_a_chance_outcome():
    assert "the rows need not be mistakes" in Parsed(mo.audit([0, 1, 2], [1, 0, 1]).to_html()).text


def test_a_trees_page_names_its_target():
    y = pd.Series([0, 1] * 20, name="default")
    assert "effect on default" in mo.MonotoneTreeClassifier().fit({"x": y}, y).to_html()


@pytest.mark.parametrize("kind", [mo.baselines.MIDClassifier, mo.baselines.OLMClassifier])
def test_a_page_promises_no_monotonicity_that_the_method_lacks(kind):
    page = kind().fit([0, 1, 2], [0, 1, 1]).to_html()
    assert "need not be monotone" in page
    assert "May only" not in page
