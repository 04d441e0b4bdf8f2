"""``monoopt formulate``"""

from argparse import Namespace
from inspect import signature

import monoopt as mo
from monoopt.cli.problem import loss_of, read_problem
from monoopt.cli.terminal import Answer, aligned, working
from monoopt.errors import InputError
from monoopt.files.writing import check_destination
from monoopt.inspection import contents, describe

# The options that not every factory takes, and the parameter that each one sets.
_PARAMETERS = {
    "loss": "loss",
    "alpha": "loss",
    "beta": "beta",
    "reduce": "reduce",
    "weights": "sample_weight",
}


def run(arguments: Namespace) -> Answer:
    factory = getattr(mo.models, arguments.problem)
    takes = signature(factory).parameters
    for option, parameter in _PARAMETERS.items():
        if getattr(arguments, option) is not None and parameter not in takes:
            raise InputError(f"--{option} has no meaning for {arguments.problem}.")
    given = {"loss": loss_of(arguments), "beta": arguments.beta, "reduce": arguments.reduce}
    problem = read_problem(arguments, as_numbers="classes" not in takes)
    given |= problem.keywords
    options = {name: value for name, value in given.items() if name in takes and value is not None}
    if arguments.output:
        check_destination(arguments.output, problem.sheet.sources)
    with working("building the model"):
        model = factory(problem.X, problem.y, **options)
        sizes = contents.sizes(model)
        figures = problem.figures | {"problem": arguments.problem} | sizes
        if not arguments.output:
            algebra = str(describe(model, arguments.rows))
            key = f"Rows go by their {problem.sheet.unit} in the input."
            return Answer(figures | {"algebra": algebra}, f"{algebra}\n\n{key}")
        mo.write(model, arguments.output)
    lines = problem.lines | {"problem": arguments.problem} | sizes | {"written": arguments.output}
    key = f"In the file, rows count from 0; row 0 is {problem.sheet.where(0)} of the input."
    return Answer(figures, f"{aligned(lines)}\n\n{key}")
