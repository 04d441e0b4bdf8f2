"""``monoopt relabel``"""

from argparse import Namespace
from typing import Any

import monoopt as mo
from monoopt._utils.compiled import timed
from monoopt.cli.problem import Problem, loss_of, read_problem
from monoopt.cli.tables import Categories, read_columns
from monoopt.cli.terminal import Answer, aligned, announcing_compilation, share, working
from monoopt.files.writing import table_writer


@announcing_compilation()
def run(arguments: Namespace) -> Answer:
    loss, problem = loss_of(arguments), read_problem(arguments)
    write = arguments.output and table_writer(problem.sheet, arguments.output)
    X, y, rows = problem.X, problem.y, len(problem.y)
    options = {
        "loss": loss,
        "solver": arguments.solver,
        "max_changes": arguments.max_changes,
        "pinned": _pins(problem, arguments.pinned) if arguments.pinned else None,
    }
    with working(f"relabelling {rows:,} rows"):
        try:
            result, seconds = timed(lambda: mo.relabel(X, y, **options, **problem.keywords))
        except mo.InfeasibleError as error:  # it names rows by their index, the file's lines
            raise mo.InfeasibleError(
                str(error).replace(" row ", f" {problem.sheet.unit} ")
            ) from None
        inconsistent = rows - int(mo.reduce(X, y, **problem.keywords).fixed.sum())
    figures = problem.figures | {"inconsistent_rows": inconsistent} | result.summary()
    lines = problem.lines | {
        "inconsistent rows": share(inconsistent, rows),
        "changed rows": share(figures["changed"], rows),
        "ambiguous rows": share(figures["ambiguous"], rows),
        "loss": result.objective,
        "solver": result.solver,
        "time": f"{seconds:.2f} s",
    }
    if write:
        new = {
            f"{y.name}_relabelled": result.labels,
            f"{y.name}_greatest": result.greatest,
            f"{y.name}_changed": result.changed,
        }
        lines["written"] = write(problem.with_classes(new))
    return Answer(figures | {"seconds": round(seconds, 3)}, aligned(lines))


def _pins(problem: Problem, name: str) -> dict[int, Any]:
    """The class that a column demands, for each line in which it is filled in."""
    place, classes = problem.sheet.place(name), problem.y.astype("category").cat.categories
    column = read_columns(problem.sheet, {place: Categories(classes.tolist(), "the classes")})
    return dict(column[place].dropna().items())
