"""The option ``--report``."""

from argparse import Namespace
from collections.abc import Callable

from monoopt.cli.problem import Problem
from monoopt.cli.terminal import working
from monoopt.errors import InputError
from monoopt.files.writing import check_destination

CASES = 100  # that a page shows


def check_report(arguments: Namespace, problem: Problem) -> None:
    """Refuse a mistaken path before any long work."""
    if arguments.report:
        if arguments.report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--report must end in .html, unlike {arguments.report}.")
        check_destination(arguments.report, problem.sheet.sources)


def write_report(arguments: Namespace, kind: str, page: Callable[[str], str]) -> None:
    """Write the ``page`` that is made from a title."""
    from monoopt.export.report import deliver

    source = arguments.file.name if arguments.file else arguments.example
    with working("writing the report"):
        deliver(page(f"{kind} of {source}"), arguments.report)


def row_names(problem: Problem) -> Callable[[int], str]:
    """What to call a row: its identifier, with its line if that alone would not find it."""
    if (ids := problem.ids) is None:
        return lambda row: str(problem.sheet.where(row))
    unclear = (ids.duplicated(keep=False) | ids.isna()).to_numpy()
    texts = ids.fillna("no identifier").to_numpy()
    return lambda row: f"{texts[row]} ({problem.sheet.where(row)})" if unclear[row] else texts[row]
