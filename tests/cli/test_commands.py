import json
import shlex
import subprocess
import sys
from pathlib import Path

import highspy
import numba
import numpy as np
import pandas as pd
import pytest
from numba.core import event
from tables import data_folder, expected

import monoopt as mo
from monoopt.cli import main, terminal
from monoopt.cli.choices import LEARNERS, PROBLEMS

COMMANDS = ["relabel", "audit", "directions", "fit", "predict", "formulate", "solvers"]
LOANS = """\
id,income,debt,grade,region,since,weight,rating
007,10,5,low,None,2021-01-15,1,good
008,20,4,mid,None,2022-02-15,3,bad
009,30,3,mid,None,2023-03-15,1,fair
010,40,2,high,south,2024-04-15,1,bad
"""
OPTIONS = (
    "--target rating --classes bad fair good --increasing income since --decreasing debt "
    "--order grade low mid high --unordered region"
)


@pytest.fixture(autouse=True)
def _loans(run):
    Path("loans.csv").write_text(LOANS)


def write(name, text):
    Path(name).write_bytes(text.encode())


def test_the_diamonds_example(run):
    figures = run("relabel --example diamonds --json")
    assert (figures["rows"], figures["objective"], figures["warnings"]) == (53_940, 3680, [])


def test_relabel_reports_and_writes(run, route):
    printed = run(f"relabel loans.csv {OPTIONS} --solver {route} -o out.csv")
    for line in ["rows 4", "inconsistent rows 3", "changed rows 1", "loss 2", f"solver {route}"]:
        assert line in " ".join(printed.split())
    old, new = LOANS.splitlines(), Path("out.csv").read_text().splitlines()
    assert [row.removeprefix(start) for start, row in zip(old, new, strict=True)] == [
        ",rating_relabelled,rating_greatest,rating_changed",
        ",bad,fair,True",
        ",bad,fair,False",
        ",fair,fair,False",
        ",bad,bad,False",
    ]


@pytest.mark.parametrize(
    ("options", "objective"),
    [
        ("--loss squared", 2),
        ("--loss zero_one", 1),
        ("--alpha 0.25", 0.75),
        ("--weights weight --loss squared", 4),
        ("--pinned checked", 3),
        ("--loss squared --max-changes 1", 4),
    ],
)
def test_relabel_options(run, options, objective):
    write("t.csv", "x,y,weight,checked\n1,3,1,3.0\n2,1,3,\n3,2,1,\n")
    assert (
        run(f"relabel t.csv --target y --increasing x {options} --json")["objective"] == objective
    )


def test_names_and_categories_match_in_any_spelling(run):
    messy = LOANS.replace("income", " INCOME").replace("20,4,mid,None", "20,4, Mid ,NONE.")
    write("messy.csv", "Loans of 2024\n\n" + messy.replace("good", "Good").replace(",", ";"))
    short = OPTIONS.replace("grade low mid high", "grade=low,mid,high")
    assert (
        run(f"relabel messy.csv {short.replace('bad fair ', 'bad,fair,')} --json")["objective"] == 2
    )


def test_an_ordered_column_may_decrease(run):
    command = "relabel loans.csv --target income --order grade high mid low --json"
    assert run(f"{command} --decreasing grade")["objective"] == 1 < run(command)["objective"]


def test_quantiles_are_those_of_qcut(run):
    table = pd.DataFrame(np.random.default_rng(0).random((101, 2)), columns=["x", "price"])
    table.to_csv("t.csv", index=False)
    run("relabel t.csv --target price --increasing x --quantiles 7 -o out.csv")
    classes = pd.read_csv("out.csv")["price_class"]
    assert classes.tolist() == (pd.qcut(table["price"], 7, labels=False) + 1).tolist()


def test_quantiles_keep_ties_together_and_count_weights(run):
    write("t.csv", "x,y,w\n1,1,9\n2,2,1\n3,5,1\n4,5,1\n5,5,1\n")
    command = "relabel t.csv --target y --increasing x --json --quantiles"
    figures = run(f"{command} 4")
    assert (figures["cuts"], figures["warnings"]) == ([2], ["Ties in 'y' leave 2 classes, not 4."])
    assert run(f"{command} 2 --weights w")["cuts"] == [1]


def test_a_contradicted_direction_is_a_warning(run, capsys):
    write("t.csv", "x,y\n" + "".join(f"{x},{x // 50}\n" for x in range(200)))
    assert main(["relabel", "t.csv", "--target", "y", "--decreasing", "x", "--json"]) == 0
    printed = capsys.readouterr()
    (warning,) = json.loads(printed.out)["warnings"]
    assert "'x'" in warning
    assert f"monoopt: warning: {warning}\n" in printed.err
    assert run("audit t.csv --target y --decreasing x --json")["contradicted"] == ["x"]


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("windsor.isf", "windsor"),
        ("windsor.csv", "windsor"),
        ("LEV.arff --target class --increasing in1 in2 in3 in4", "lev"),
        (
            "car.data --target class --classes unacc,acc,good,vgood --decreasing buying maint "
            "--order buying=low,med,high,vhigh --order maint=low,med,high,vhigh "
            "--order dcor=2,3,4,5more --order persons=2,4,more --order lug_boot=small,med,big "
            "--order safety=low,med,high",
            "car",
        ),
    ],
)
def test_published_files_give_the_known_optima(run, arguments, name):
    figures = run(f"relabel {shlex.quote(str(data_folder()))}/raw/{arguments} --json")
    assert figures["objective"] == expected(name)["absolute"]
    assert figures["inconsistent_rows"] == expected(name)["inconsistent_rows"]


def test_a_declared_cost_target_runs_downwards(run):
    attributes = "**ATTRIBUTES\n+ x: (integer)\n+ y: (integer)\ndecision: y\n"
    write("t.isf", f"{attributes}**PREFERENCES\nx: gain\ny: cost\n**EXAMPLES\n1 3\n2 2\n3 1\n")
    assert run("relabel t.isf --json")["objective"] == 0
    assert run("relabel t.isf --classes 1 2 3 --json")["objective"] == 2


def test_audit_names_lines_of_the_file(run):
    write("t.csv", "Title\n" + LOANS.replace("\n008", "\n\n008"))
    figures = run(f"audit t.csv {OPTIONS} --top 1 -o out.csv --json")
    assert (figures["inconsistent_rows"], figures["violating_pairs"]) == (3, 2)
    assert [(row["line"], row["counter_line"]) for row in figures["worst"]] == [(3, 5)]
    assert pd.read_csv("out.csv")["conflicts"].tolist() == [2, 1, 1, 0]
    assert "counter_line" in run(f"audit t.csv {OPTIONS}")


def test_an_audit_that_could_compare_nothing_says_so_first(run):
    write("t.csv", "x,age,y\n" + "".join(f"{x},{x},{-x}\n" for x in range(50)))
    command = "audit t.csv --target y --increasing x"
    assert run(f"{command} --unordered age").startswith("Too few rows are comparable")
    assert run(command).startswith("rows")


@pytest.mark.parametrize("command", ["audit", "relabel"])
def test_a_report_names_rows_by_their_identifiers(run, command):
    write("t.csv", LOANS.replace("010", "008"))
    assert "out.html" in run(f"{command} t.csv {OPTIONS} --id ID --report out.html")
    page = Path("out.html").read_text("utf-8")
    for expected_text in ["1 of 4 decisions must change", "007: good → bad", "008 (line 3)"]:
        assert expected_text in page
    assert "must end in .html" in run(f"{command} t.csv {OPTIONS} --report loans.csv", code=2)


def test_audit_names_counter_examples_by_their_identifiers(run):
    worst = run(f"audit loans.csv {OPTIONS} --id id -o out.csv --json")["worst"][0]
    assert (worst["id"], worst["counter_id"]) == ("007", "008")
    written = pd.read_csv("out.csv", dtype=str)["counter_id"].fillna("")
    assert written.tolist() == ["008", "007", "007", ""]


def test_audit_takes_a_models_scores(run):
    write("t.csv", "x,score\n" + "".join(f"{x},{x / 7}\n" for x in range(1500)))
    assert run("audit t.csv --target score --increasing x --json")["quality"] == 1


@pytest.fixture
def houses(run):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "area": rng.integers(300, 900, 120) / 8,
            "built": pd.Timestamp(2000, 1, 13) + pd.to_timedelta(rng.integers(0, 9000, 120), "D"),
            "rooms": rng.choice(["1", "2", "3+"], 120),
            "zone": rng.choice(["01", "02"], 120),
        }
    )
    table["price"] = np.where(table["area"] + 20 * (table["rooms"] == "3+") > 80, "high", "low")
    table.to_csv("houses.csv", index=False)
    return table


FIT = (
    "fit houses.csv --target price --classes low high --increasing area built "
    "--order rooms 1 2 3+ --unordered zone"
)


@pytest.mark.parametrize("learner", LEARNERS)
def test_fit_then_predict_on_a_file_saved_another_way(run, houses, learner):
    figures = run(f"{FIT} --learner {learner} --cv 3 -o model.json --json")
    assert max(figures[part]["error_rate"] for part in ("training", "cross_validated")) < 0.3
    rows = houses[houses["rooms"] != "3+"]
    resaved = rows.astype({"rooms": float, "zone": int}).rename(columns=str.upper).iloc[:, ::-1]
    resaved.to_csv("new.csv", sep=";", decimal=",", date_format="%d.%m.%Y", index=False)
    predicted = mo.load("model.json").predict(rows).tolist()
    assert set(predicted) == {"low", "high"}
    assert run("predict model.json new.csv --json")["predicted"] == predicted


def test_fit_prints_rules_and_predict_gives_probabilities(run, houses):
    assert "area" in run(f"{FIT} -o model.json")
    header, first, *_ = run("predict model.json houses.csv --probabilities").splitlines()
    assert header == "line,predicted,probability_low,probability_high"
    run("predict model.json houses.csv --probabilities -o out.csv")
    written = pd.read_csv("out.csv")[["probability_high", "probability_low"]]
    np.testing.assert_allclose(written, mo.load("model.json").predict_proba(houses))
    assert first.startswith(f"2,{houses['price'][0]},")
    assert "never overwritten" in run("predict model.json houses.csv -o model.json", code=2)


def test_fit_reports_and_predict_names_rows(run, houses):
    run(f"{FIT} --cv 2 -o model.json --report model.html")
    page = Path("model.html").read_text("utf-8")
    assert "area has the largest effect on price" in page
    assert "Cross-validated error" in page
    assert run("predict model.json houses.csv --id zone --json")["id"] == houses["zone"].tolist()


def test_predict_with_a_model_fitted_on_arrays(run):
    mo.save(mo.IsotonicRegressor().fit([[0, 0], [1, 1]], [0.5, 2.5]), "model.json")
    write("new.csv", "1,1\n0,0\n")
    assert run("predict model.json new.csv --json")["predicted"] == [2.5, 0.5]
    assert "fitted on 2 columns" in run("predict model.json loans.csv", code=2)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_formulate_writes_a_model_with_the_librarys_optimum(run, problem):
    command = f"formulate --example table_4_2 --problem {problem}"
    assert "constraints" in run(command)
    run(f"{command} -o model.lp")
    highs = highspy.Highs()
    highs.silent()
    highs.readModel("model.lp")
    highs.run()
    optimum = mo.solve(getattr(mo.models, problem)(*mo.datasets.table_4_2())).objective
    assert highs.getObjectiveValue() == pytest.approx(optimum, rel=1e-4)


def test_formulate_says_how_it_names_rows(run):
    Path("t.csv").write_text("Title\n\nx,y\n1,2\n2,1\n")
    command = "formulate t.csv --target y --increasing x"
    printed = run(command)
    assert "d[5,2] >= d[4,2]" in printed
    assert "Rows go by their line" in printed
    assert "row 0 is line 4" in run(f"{command} -o model.lp")
    assert "d(0_2)" in Path("model.lp").read_text()


def test_solvers(run):
    assert run("solvers --json")["available"] == mo.available_solvers()
    assert "HiGHS" in run("solvers")


@pytest.mark.parametrize(
    ("old", "new", "options", "message"),
    [
        ("", "", "--increasing incom", "Did you mean 'income'?"),
        ("", "", "--increasing income,debt", "one by one"),
        ("", "", "--increasing debt", "both --increasing and --decreasing"),
        ("", "", "--increasing rating", "is the target"),
        ("", "", "--weights since", "must hold numbers"),
        ("", "", "--solver hihgs", "'hihgs'"),
        ("", "", "--solver mincut --max-changes 1", "--max-changes is"),
        ("", "", "--encoding nonsense", "unknown encoding"),
        ("", "", "--date-format %Q", "no date format"),
        ("", "", "--alpha 2", "alpha must be"),
        ("", "", "-o t.csv", "never overwritten"),
        ("", "", "-o absent/out.csv", "no folder"),
        ("", "", "-o out.docx", "must end in"),
        ("30,3", "thirty,3", "", "'income', line 4: 'thirty' is not a number"),
        ("4,mid", "4,mdi", "", "line 3: 'mdi' is not among the values of --order grade"),
        ("fair", "", "", "The target 'rating' is missing (NaN) in line 4"),
        ("15,3", "15,-3", "--weights weight", "The weight 'weight' is negative in line 3"),
        ("15,3", "15,", "--weights weight", "The weight 'weight' is missing (NaN) in line 3"),
        (",20,", ',"2,000",', "", "--decimal ','"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, old, new, options, message):
    write("t.csv", LOANS.replace(old, new))
    assert message in run(f"relabel t.csv {OPTIONS} -o out.csv {options}", code=2)
    assert sorted(path.name for path in Path().iterdir()) == ["loans.csv", "t.csv"]
    assert Path("t.csv").read_text() == LOANS.replace(old, new)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("relabel absent.csv", "Cannot read absent.csv"),
        ("relabel loans.csv", "--target"),
        ("audit loans.csv --target income", "--increasing"),
        ("audit loans.csv --target rating --increasing income", "--classes good bad fair"),
        ("audit loans.csv --target debt --increasing grade", "--order grade low mid high"),
        ("audit loans.csv --target since --increasing debt --quantiles 2", "target of numbers"),
        (f"fit loans.csv {OPTIONS} --cv 5", "more folds"),
        (f"formulate loans.csv {OPTIONS} --beta 0.1", "no meaning"),
        (f"formulate loans.csv {OPTIONS} --problem utadis --reduce", "no meaning"),
        ("predict loans.csv loans.csv", "no saved model"),
    ],
)
def test_errors_are_json_too(run, command, message):
    assert message in run(f"{command} --json", code=2)["error"]


def test_a_continuous_target_is_pointed_to_quantiles(run):
    for command, values in [("relabel t.csv", 1001), ("fit t.csv --learner more", 127)]:
        write("t.csv", "x,y\n" + "".join(f"{x},{x % values / 7}\n" for x in range(1001)))
        assert "--quantiles" in run(f"{command} --target y --increasing x", code=2)


def test_other_endings_have_their_own_exit_codes(run, monkeypatch):
    assert "--max-changes 0" in run(f"relabel loans.csv {OPTIONS} --max-changes 0", code=3)
    for error, code in [(mo.SolverError("crashed"), 1), (KeyboardInterrupt(), 130)]:

        def fail(*_, error=error, **__):
            raise error

        monkeypatch.setattr(mo, "relabel", fail)
        run(f"relabel loans.csv {OPTIONS} -o out.csv", code=code)
        assert not Path("out.csv").exists()


def test_contradictory_pins_name_their_lines(run):
    write("t.csv", "x,y,pin\n1,1,2\n\n2,2,1\n")
    message = run("relabel t.csv --target y --increasing x --pinned pin", code=3)
    assert "line 4 dominates line 2" in message


@pytest.mark.parametrize("name", ["back row seat", "max_changes=3", 'solver="a"'])
def test_the_users_words_are_not_reworded(run, name):
    write("t.csv", f"x,y,pin\n1,a,{name}\n2,a,a\n")
    command = (
        f"relabel t.csv --target y --increasing x --pinned pin --classes a {shlex.quote(name)}"
    )
    assert name in run(command, code=3)


def test_a_file_cannot_steer_the_terminal(run):
    write("t.csv", "x,y\n1,\x1b[2Jb\n2,a\n")
    assert "\x1b" not in run("audit t.csv --target y --increasing x", code=2)
    assert "\x1b" not in run("audit t.csv --target y --increasing x --classes a \x1b[2Jb")


@pytest.mark.parametrize(("kept", "notice"), [(True, "later runs"), (False, "NUMBA_CACHE_DIR")])
def test_compiling_is_announced_once(capsys, kept, notice):
    kernel = numba.njit(cache=kept)(write)
    with terminal.announcing_compilation():
        for _ in range(2):
            with event.trigger_event("numba:compile", {"dispatcher": kernel}):
                pass
    (line,) = capsys.readouterr().err.splitlines()
    assert notice in line


def test_an_interrupt_inside_a_callback_ends_the_command():
    script = (
        "import ctypes, signal, monoopt.cli.solvers as command\n"
        "callback = ctypes.CFUNCTYPE(None)(lambda: signal.default_int_handler(2, None))\n"
        "command.run = lambda _: callback()\n"
        "import monoopt.cli; monoopt.cli.main()"
    )
    ended = subprocess.run(
        [sys.executable, "-c", script, "solvers"], capture_output=True, text=True
    )
    assert (ended.returncode, ended.stderr) == (130, "monoopt: interrupted\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(("redirection", "cause"), [(">/dev/full", "space"), (">&-", "closed")])
def test_an_answer_that_cannot_be_printed_is_a_message(redirection, cause):
    command = f"{shlex.quote(sys.executable)} -m monoopt solvers --json {redirection}"
    ended = subprocess.run(command, shell=True, capture_output=True, text=True)
    (line,) = ended.stderr.splitlines()
    assert (ended.returncode, cause in line) == (1, True)


def test_weights_in_an_arff_file_count(run):
    write("t.arff", "@relation r\n@attribute x real\n@attribute y real\n@data\n1,2,{5}\n2,1,{3}\n")
    assert run("relabel t.arff --target y --increasing x --json")["objective"] == 3


def test_an_order_that_parquet_lost_is_asked_for(run):
    pytest.importorskip("pyarrow")
    ranks = pd.Categorical([3, 2, 1], [3, 2, 1], ordered=True)
    pd.DataFrame({"x": [1, 2, 3], "y": ranks}).to_parquet("t.parquet")
    command = "relabel t.parquet --target y --increasing x"
    assert "--classes" in run(command, code=2)
    assert run(f"{command} --classes 3 2 1 --json")["objective"] == 0


def test_the_error_counts_classes_from_worst_to_best(run):
    write("grades.csv", "x,y\n" + "1,low\n" * 3 + "1,high\n" + "2,high\n" * 4)
    options = "--target y --classes low mid high --increasing x --learner isotonic --json"
    figures = run(f"fit grades.csv {options}")
    assert figures["classes"] == ["low", "mid", "high"]
    assert figures["training"]["mean_absolute_error"] == 2 / 8


def test_a_model_never_replaces_a_table(run):
    write("earlier.csv", LOANS)
    assert "must end in .json" in run(f"fit loans.csv {OPTIONS} -o earlier.csv", 2)
    assert Path("earlier.csv").read_text() == LOANS


def test_a_mistaken_option_is_bad_input_like_any_other(run):
    assert "before the column options" in run("audit --target rating --increasing x loans.csv", 2)
    assert "--top" in run(f"audit loans.csv {OPTIONS} --top many --json", 2)["error"]


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_shows_an_example_and_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "monoopt", *command.split(), "--help"]
    finished = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert f"\n  monoopt {command}" in finished.stdout.partition("\nexample")[2]
    imported = {line.rpartition("|")[2].strip() for line in finished.stderr.splitlines()}
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "numba", "pyomo", "sklearn", "scipy", "matplotlib"}
