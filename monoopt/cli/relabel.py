"""``monoopt relabel``"""

import warnings
from argparse import Namespace
from functools import partial
from typing import Any

import monoopt as mo
from monoopt._utils.compiled import timed
from monoopt.cli.class_sizes import read_class_sizes
from monoopt.cli.problem import Problem, loss_of, read_problem
from monoopt.cli.report import CASES, check_report, row_names, write_report
from monoopt.cli.source import read_lines
from monoopt.cli.terminal import Answer, aligned, share, working
from monoopt.errors import TimeLimitError
from monoopt.files.writing import table_writer
from monoopt.reduction import bounds_of
from monoopt.results import Relabelling


def run(arguments: Namespace) -> Answer:
    loss, problem = loss_of(arguments), read_problem(arguments)
    write = arguments.output and table_writer(problem.sheet, arguments.output)
    check_report(arguments, problem)
    X, y, rows = problem.X, problem.y, len(problem.y)
    options = {
        "loss": loss,
        "solver": arguments.solver,
        "max_changes": arguments.max_changes,
        "pinned": _pins(problem, arguments.pinned) if arguments.pinned else None,
        "class_sizes": read_class_sizes(problem, arguments.class_size),
        "gap": arguments.gap,
        "time_limit": arguments.time_limit,
    }
    with working(f"relabelling {rows:,} rows"):
        result, seconds = timed(lambda: _best_in_time(X, y, **options, **problem.keywords))
        sample = result._sample
        lower, upper = bounds_of(sample, sample.labels)
        inconsistent = int((lower < upper)[sample.point].sum())
    figures = problem.figures | {"inconsistent_rows": inconsistent} | result.summary()
    knows_ties = "ambiguous" in figures  # under quotas, that can be a long search of its own
    lines = problem.lines | {
        "inconsistent rows": share(inconsistent, rows),
        "changed rows": share(figures["changed"], rows),
        **({"ambiguous rows": share(figures["ambiguous"], rows)} if knows_ties else {}),
        "loss": result.objective,
        **({"bound": result.bound, "gap": f"{100 * result.gap:.2g}%"} if result.gap else {}),
        "solver": result.solver,
        "time": f"{seconds:.2f} s",
    }
    if write:
        new = {
            f"{y.name}_relabelled": result.labels,
            **({f"{y.name}_greatest": result.greatest} if knows_ties else {}),
            f"{y.name}_changed": result.changed,
        }
        lines["written"] = write(problem.with_classes(new))
    if arguments.report:
        from monoopt.export.report import relabelling_page

        page = partial(relabelling_page, result, CASES, row_name=row_names(problem))
        write_report(arguments, "Relabelling", page)
        lines["report"] = arguments.report
    return Answer(figures | {"seconds": round(seconds, 3)}, aligned(lines))


def _best_in_time(X: Any, y: Any, **options: Any) -> Relabelling:
    """At the time limit, the best answer so far is the command's answer."""
    try:
        return mo.relabel(X, y, **options)
    except TimeLimitError as error:
        best: Relabelling | None = error.solution
    if best is None:
        raise TimeLimitError("No relabelling within the limits was found before --time-limit.")
    warnings.warn(
        "Stopped at --time-limit. This relabelling keeps to all the limits, but one that is up to "
        f"{100 * best.gap:.2g}% cheaper may exist.",
        stacklevel=1,
    )
    return best


def _pins(problem: Problem, name: str) -> dict[int, Any]:
    """The class that a column demands, for each line in which it is filled in."""
    place, classes = problem.sheet.place(name), problem.y.astype("category").cat.categories
    column = read_lines(problem.sheet, {place: lambda pins: pins.among(classes, "the classes")})
    return dict(column[place].dropna().items())
