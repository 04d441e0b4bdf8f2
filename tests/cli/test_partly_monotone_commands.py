from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import monoopt as mo
from monoopt.cli import fit


@pytest.fixture
def table(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"debt": rng.random(600).round(3), "age": rng.integers(20, 80, 600)})
    table["region"] = rng.choice(["north", "south"], 600)
    risk = 4 * table["debt"] + ((table["age"] - 50) / 15) ** 2 + 2 * (table["region"] == "south")
    table["claim"] = (risk + rng.normal(0, 0.3, 600)).clip(lower=0.1).round(3)
    table["default"] = np.where(risk + rng.logistic(size=600) > 4, "yes", "no")
    table["weight"] = rng.integers(3, size=600)
    table.to_csv("t.csv", index=False)
    return table


CLASSES = "t.csv --target default --classes no yes"
COLUMNS = "--increasing debt --free age region"


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["-7", "1", "2"], "--increasing x --special x -7"),
        (["-7.0", "1.5", "2"], "--increasing x --special x=-8,-7"),
        (["Refused", "1", "2"], "--increasing x --special x refused -7"),
        (["NA", "", "2"], "--increasing x --special x NA"),
        (["9999", "2024-01-02", "2024-01-03"], "--increasing x --special x 9999"),
        (["-7", "low", "high"], "--order x low high --special x -7"),
        (["-7", "a", "b"], "--free x --special x -7"),
    ],
)
def test_a_special_code_stays_outside_the_order(run, cells, options):
    rows = zip(cells * 30, [2, 0, 1] * 30, strict=True)
    Path("t.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in rows))
    assert run(f"relabel t.csv --target y {options} --json")["objective"] == 0
    run(f"fit t.csv --target y {options} --classes 0 1 2 --learner isotonic -o model.json")
    assert run("predict model.json t.csv --json")["predicted"] == [2, 0, 1] * 30


@pytest.mark.parametrize(
    "twice", ["--special age 0 --special AGE 99", "--order region north south --order region a b"]
)
def test_a_second_list_for_a_column_does_not_replace_the_first(run, table, twice):
    assert "twice" in run(f"audit {CLASSES} --increasing age {twice}", code=2)


def test_special_codes_need_a_direction(run, table):
    assert "no direction" in run(f"fit {CLASSES} --increasing debt --special age 0", code=2)


def test_a_free_column_is_numbers_and_an_unordered_one_categories(run, table):
    Path("new.csv").write_text("debt,age,region\n0.5,20.5,north\n0.5,50.5,north\n0.5,79.5,north\n")
    run(f"fit {CLASSES} {COLUMNS} -o model.json")
    young, middle, old = run("predict model.json new.csv --probabilities --json")["probability_yes"]
    assert middle + 0.2 < min(young, old)
    run(f"fit {CLASSES} --increasing debt --unordered age --learner isotonic -o model.json")
    assert "not among its categories, in lines 2, 3, 4" in run("predict model.json new.csv", code=2)


def test_an_unknown_category_is_refused_unless_an_option_says_otherwise(run, table):
    Path("new.csv").write_text("debt,age,region\n0.5,50,NORTH\n\n0.5,50,east\n")
    run(f"fit {CLASSES} {COLUMNS} -o model.json")
    message = run("predict model.json new.csv", code=2)
    assert "'east', not among its categories, in line 4" in message
    assert "--unknown average" in message
    predict = "predict model.json new.csv --probabilities --json"
    north, east = run(f"{predict} --unknown worst")["probability_yes"]
    assert north == east
    run(f"fit {CLASSES} {COLUMNS} --unknown worst -o model.json")
    assert run(predict)["probability_yes"] == [north, east]


def test_directions_prints_options_that_the_other_commands_take(run, table):
    command = "directions t.csv --target claim --columns debt age region"
    figures = run(f"{command} --json")
    assert [column["shape"] for column in figures["columns"]] == ["rising", "bowl", "unordered"]
    assert figures["options"] == "--increasing debt --free age --unordered region"
    assert figures["options"] in run(command)
    run(f"fit {CLASSES} {figures['options']}")
    every = run("directions t.csv --target claim --weights weight --json")["columns"]
    assert [column["column"] for column in every] == ["debt", "age", "region", "default"]
    but_id = run("directions t.csv --target claim --weights weight --id region --json")["columns"]
    assert [column["column"] for column in but_id] == ["debt", "age", "default"]


def test_the_figures_of_classes_are_scikit_learns(run, table):
    figures = run(f"fit {CLASSES} {COLUMNS} --weights weight --cv 3 -o model.json --json")
    chance = mo.load("model.json").predict_proba(table)[:, 1]
    truth, weights = table["default"] == "yes", table["weight"]
    training, unseen = figures["training"], figures["cross_validated"]
    assert training["log_loss"] == pytest.approx(
        metrics.log_loss(truth, chance, sample_weight=weights)
    )
    assert training["auc"] == pytest.approx(
        metrics.roc_auc_score(truth, chance, sample_weight=weights)
    )
    assert training["log_loss"] < unseen["log_loss"] < 0.65
    assert unseen["auc"] > 0.7


def test_many_distinct_numbers_are_a_regression(run, table):
    command = "fit t.csv --target claim --increasing debt --learner isotonic --cv 3 -o model.json"
    figures, predicted = run(f"{command} --json"), mo.load("model.json").predict(table)
    assert figures["training"]["r_squared"] == pytest.approx(
        metrics.r2_score(table["claim"], predicted)
    )
    assert figures["training"]["deviance"] == pytest.approx(
        ((table["claim"] - predicted) ** 2).mean()
    )
    assert 0 < figures["cross_validated"]["r_squared"] < figures["training"]["r_squared"]
    assert "cross-validated R squared" in run(command)


@pytest.mark.parametrize(
    ("options", "message"),
    [("--learner domlem --max-rules 3", "--max-rules has no meaning"), ("--loss gamma", "classes")],
)
def test_an_option_that_the_learner_lacks_is_refused(run, table, options, message):
    assert message in run(f"fit {CLASSES} {COLUMNS} {options}", code=2)


def test_fit_prints_a_screenful_and_says_how_to_get_the_rest(run, table, monkeypatch):
    monkeypatch.setattr(fit, "SCREENFUL", 8)
    start = run(f"fit {CLASSES} {COLUMNS} -o model.json")
    assert "more column" in start.partition(": see --all")[0]
    assert len(start) < len(run(f"fit {CLASSES} {COLUMNS} --all -o model.json"))
    assert str(mo.load("model.json").rules_) in run(f"fit {CLASSES} {COLUMNS} --all")


@pytest.mark.parametrize("loss", ["squared", "poisson", "gamma"])
def test_a_rule_regression_is_the_librarys(run, table, loss):
    command = f"fit t.csv --target claim {COLUMNS} --loss {loss} --max-rules 4 -o model.json --json"
    figures = run(command)
    X = table[["debt", "age", "region"]]
    model = mo.MonotoneRuleRegressor(directions=[1, 0, 0], loss=loss, max_rules=4)
    predicted = model.fit(X, table["claim"]).predict(X)
    np.testing.assert_allclose(run("predict model.json t.csv --json")["predicted"], predicted)
    measure = (
        metrics.mean_squared_error
        if loss == "squared"
        else getattr(metrics, f"mean_{loss}_deviance")
    )
    assert figures["training"]["deviance"] == pytest.approx(measure(table["claim"], predicted))
    assert len(figures["rules"]) <= 4


def test_alpha_is_saved_and_may_be_changed_at_prediction(run, table):
    run(f"fit {CLASSES} {COLUMNS} --alpha 0.2 -o model.json")
    for option, cutoff in [("", 0.2), ("--alpha 0.9", 0.9)]:
        new = run(f"predict model.json t.csv --probabilities {option} --json")
        assert (
            new["predicted"]
            == np.where(np.array(new["probability_yes"]) >= cutoff, "yes", "no").tolist()
        )


def test_folds_keep_the_policy_for_a_gap_that_they_lack(run, table):
    table.assign(debt=table["debt"][1:]).to_csv("t.csv", index=False)
    command = f"fit {CLASSES} --increasing debt --cv 2 --json --unknown"
    policies = "worst", "highest", "average"
    assert len({run(f"{command} {name}")["cross_validated"]["log_loss"] for name in policies}) == 3
