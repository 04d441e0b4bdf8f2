"""Every name, parameter and option in the manual of 0.1.0 still works as it did."""

import inspect
import subprocess
import sys
from operator import attrgetter
from pathlib import Path

import pytest

import monoopt as mo
from monoopt.cli import main

LINES = (Path(__file__).parent / "saved/names.txt").read_text(encoding="utf-8").splitlines()[1:]

RESULTS = {
    "relabel": "labels least greatest ambiguous changed objective solver",
    "isotonic_regression": "fitted objective",
    "class_probabilities": "probabilities classes gap",
    "class_intervals": "lower upper objective",
    "reduce": "constraints fixed lower upper variables",
    "audit": "comparable_share comparable_share_exact conflicts contradicted inconsistent quality "
    "violating_pairs summary to_frame",
}

READING = "--json --encoding --decimal --date-format --header --no-header --sheet --metadata"
PROBLEM = (
    f"{READING} --example --target --classes --quantiles --increasing --decreasing --order "
    "--unordered --weights --output"
)
OPTIONS = {
    "audit": f"{PROBLEM} --top",
    "relabel": f"{PROBLEM} --loss --alpha --solver --pinned --max-changes",
    "fit": f"{PROBLEM} --learner --cv",
    "predict": f"{READING} --probabilities --output",
    "formulate": f"{PROBLEM} --problem --rows --reduce --loss --alpha --beta",
    "solvers": "--json",
}


def positional(parameters):
    return [name for name, each in parameters.items() if each.kind is each.POSITIONAL_OR_KEYWORD]


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.partition("(")[0])
def test_a_name_keeps_its_parameters(line):
    name, is_called, listed = line.removeprefix("mo.").partition("(")
    found = attrgetter(name)(mo)
    if not is_called:
        return
    then = inspect.signature(eval(f"lambda {listed.removesuffix(')')}: None")).parameters
    now = dict(inspect.signature(found).parameters)
    now.pop("self", None)
    assert positional(now)[: len(positional(then))] == positional(then)
    assert then.keys() <= now.keys()
    for key, parameter in now.items():
        if key not in then:
            is_optional = parameter.default is not parameter.empty
            assert is_optional or parameter.kind is parameter.VAR_KEYWORD, key
        elif then[key].default is not parameter.empty:
            assert parameter.default == then[key].default, key


@pytest.mark.parametrize("function", RESULTS)
def test_a_result_keeps_its_fields(function):
    result = getattr(mo, function)(*mo.datasets.table_4_2())
    assert [field for field in RESULTS[function].split() if not hasattr(result, field)] == []


def test_a_solution_keeps_its_fields():
    solution = mo.solve(mo.models.monotone_approximation(*mo.datasets.table_4_2()))
    fields = ["objective", "solver", "gap", "integer", "labels", "dual", "edited", "load", "values"]
    assert [field for field in fields if not hasattr(solution, field)] == []


@pytest.mark.parametrize("command", OPTIONS)
def test_a_command_keeps_its_options(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(OPTIONS[command].split()) <= set(capsys.readouterr().out.replace(",", " ").split())


def test_the_subpackages_need_no_import_of_their_own():
    code = "import monoopt as mo; mo.rules.Rule, mo.inspection.describe, mo.datasets.Dataset"
    subprocess.run([sys.executable, "-c", code], check=True)
