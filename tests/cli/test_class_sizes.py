import io
import time
from pathlib import Path

import pandas as pd
import pytest

from monoopt._utils import progress
from monoopt.solvers.lagrangian import search

TABLE = "x,y,w\n1,fair,1\n2,bad,2\n3,bad,1\n4,good,1\n5,fair,3\n6,good,1\n"
RELABEL = "relabel t.csv --target y --classes bad fair good --increasing x -o out.csv"


@pytest.fixture(autouse=True)
def _table(run):
    Path("t.csv").write_text(TABLE)


def written():
    return "".join(label[0] for label in pd.read_csv("out.csv")["y_relabelled"])


@pytest.mark.parametrize(
    ("sizes", "labels"),
    [
        ("good=4", "bbgggg"),
        ("GOOD 4", "bbgggg"),
        ("good 4 5", "bbgggg"),
        ("good=4:", "bbgggg"),
        ("bad=:0 good=0", "ffffff"),
        ("bad=0 --class-size good=0:0", "ffffff"),
        ("0%", "bbffgg"),
        ("49%", "bbffgg"),
        ("50% good=3", "bbfggg"),
        ("good=0% bad=1", "bfffgg"),
        ("good=4 bad=4 --weights w", "bbbfgg"),
    ],
)
def test_class_sizes_in_every_form(run, sizes, labels):
    run(f"{RELABEL} --class-size {sizes}")
    assert written() == labels


def test_classes_that_are_numbers(run):
    Path("n.csv").write_text("x,y\n1,-1\n2,2.5\n3,2.5\n")
    command = "relabel n.csv --target y --increasing x --json --class-size"
    assert run(f"{command} -1 2")["objective"] == run(f"{command} 2.50=1")["objective"] == 1
    assert run(f"{command} 1=3 --quantiles 2")["changed"] == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--class-size god=1", "Did you mean 'good'?"),
        ("--class-size good", "needs both a class and a size"),
        ("--class-size good=1,500", "cannot read the size '1,500'"),
        ("--class-size good=1.500", "cannot read the size '1.500'"),
        ("--class-size good=:", "cannot read"),
        ("--class-size good 1 bad 2", "cannot read"),
        ("--class-size good=3:1", "in order"),
        ("--class-size good=1: good=:3", "'good' twice"),
        ("--class-size good=1 --solver mincut", "--class-size is beyond a cut"),
        ("--gap 5", "--gap must be from 0 to below 1"),
        ("--time-limit 0", "--time-limit must be a finite number above 0"),
    ],
)
def test_bad_options_are_named(run, options, message):
    assert message in run(f"{RELABEL} {options}", code=2)


def test_the_limits_that_clash_are_named(run):
    message = run(f"{RELABEL} --class-size good=5: bad=:4 --max-changes 2", code=3)
    assert "keeps to --max-changes 2 and a size of at least 5 for class 'good'." in message


@pytest.fixture
def weak_bound(monkeypatch):
    """The solver proves a bound 1 below each optimum, and without a gap runs out of time."""
    solve_program = search.solve_program

    def weakly(program, request):
        outcome = solve_program(program, request)
        return outcome._replace(bound=outcome.objective - 1, timed_out=not request.gap)

    monkeypatch.setattr(search, "solve_program", weakly)


def test_a_gap_is_reported(run, weak_bound):
    figures = run(f"{RELABEL} --class-size good=6 --gap 20% --json")
    assert (figures["objective"], figures["bound"], figures["warnings"]) == (6, 5, [])
    assert figures["gap"] == pytest.approx(1 / 6)


def test_the_best_answer_at_the_time_limit_is_written(run, weak_bound):
    figures = run(f"{RELABEL} --class-size good=4 --time-limit 99 --json --report page.html")
    assert (written()[2:], figures["objective"]) == ("gggg", 4)
    assert figures["bound"] < 4
    assert "Stopped at --time-limit" in figures["warnings"][0]
    assert "stopped early" in Path("page.html").read_text()


def test_no_answer_at_the_time_limit(run):
    assert "before --time-limit" in run(f"{RELABEL} --class-size good=4 --time-limit 1e-9", code=1)
    assert not Path("out.csv").exists()


def test_the_search_shows_itself_on_the_commands_line(run, monkeypatch):
    stream, solve_program = io.StringIO(), search.solve_program
    stream.isatty = lambda: True

    def slowly(*arguments):
        deadline = time.monotonic() + 10
        while "in doubt" not in stream.getvalue() and time.monotonic() < deadline:
            time.sleep(0.005)
        return solve_program(*arguments)

    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setattr(progress, "INTERVAL", 0.005)
    monkeypatch.setattr(search, "solve_program", slowly)
    run(f"{RELABEL} --class-size good=4")
    assert "relabelling 6 rows: bound" in stream.getvalue()
    assert search.TITLE not in stream.getvalue()
