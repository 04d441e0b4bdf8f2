from pathlib import Path

import pandas as pd
import pytest
from rule_models import applicants, fitted, old_model

import monoopt as mo


@pytest.fixture
def rows(run):
    mo.save(fitted("three classes"), "model.json")
    X, _ = applicants(60, seed=1, gaps=False)
    X = X[X["région"].isin(["O'Hare", "Łódź"])].reset_index(drop=True)
    X.to_csv("new.csv", index=False)
    return X


def test_predict_writes_reasons(run, rows):
    model = fitted("three classes")
    run("predict model.json new.csv --reasons 2 -o out.csv")
    written = pd.read_csv("out.csv")[["reason_1", "reason_2"]].fillna("")
    assert written.to_numpy().tolist() == model.reasons(rows, 2).fillna("").to_numpy().tolist()
    rows[:1].to_csv("one.csv", index=False)
    printed = run("predict model.json new.csv --reasons 1 --raising --reference one.csv --json")
    expected = model.reasons(rows, 1, raising=True, reference=rows[:1])
    assert printed["reason_1"] == expected["reason_1"].tolist()


def test_a_model_from_before_asks_for_a_reference(run):
    model, houses = old_model()
    mo.save(model, "old.json")
    houses.to_csv("houses.csv", index=False)
    assert "Give as --reference a row" in run("predict old.json houses.csv --reasons 2", code=2)


def test_export_is_to_sql(run, rows):
    model = mo.load("model.json").set_params(alpha=0.2, unknown="worst")
    sql = model.to_sql(("bank", "new"), keep=["id"]) + ";\n"
    command = "export model.json --schema bank --table new --keep id --alpha 0.2 --unknown worst"
    assert run(command) == sql
    run(f"{command} -o model.sql")
    assert Path("model.sql").read_bytes().decode() == sql


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("predict model.json new.csv --raising", "only with --reasons"),
        (
            "predict model.json new.csv --reasons 1 --reference new.csv",
            "In new.csv: reference takes",
        ),
        ("predict isotonic.json new.csv --reasons 1", "needs a model of rules"),
        ("export isotonic.json --table t", "needs a model of rules"),
        ("export model.json --table t -o model.json", "must end in .sql"),
        ("export model.json --table '\x1b[2J'", "Write the statement to a file"),
    ],
)
def test_mistakes_are_named(run, rows, command, message):
    mo.save(mo.IsotonicRegressor().fit([0, 1], [0, 1]), "isotonic.json")
    assert message in run(command, code=2)


def test_fit_names_the_columns_that_it_was_not_given(run):
    Path("t.csv").write_text("id,size,age,w,y\na,1,5,1,0\nb,2,4,1,1\n")
    printed = run("fit t.csv --target y --increasing size --weights w --id id")
    assert "columns not named  'age'\n" in printed
