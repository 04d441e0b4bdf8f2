"""``monoopt audit``"""

from argparse import Namespace
from functools import partial

import pandas as pd

import monoopt as mo
from monoopt.auditing.tables import INCONCLUSIVE
from monoopt.cli.problem import read_problem
from monoopt.cli.report import CASES, check_report, row_names, write_report
from monoopt.cli.terminal import Answer, aligned, records, share, working
from monoopt.errors import first_few
from monoopt.files.writing import table_writer


def run(arguments: Namespace) -> Answer:
    problem = read_problem(arguments)
    write = arguments.output and table_writer(problem.sheet, arguments.output)
    check_report(arguments, problem)
    rows, unit = len(problem.y), problem.sheet.unit
    with working(f"auditing {rows:,} rows"):
        audit = mo.audit(problem.X, problem.y, **problem.keywords)
        summary = audit.summary()
        details = audit.to_frame() if write or arguments.top else pd.DataFrame()
    details = details.rename(columns={"counter_example": f"counter_{unit}"})
    if problem.ids is not None and len(details):
        counter_ids = problem.ids.reindex(details[f"counter_{unit}"]).array
        details.insert(0, "id", problem.ids)
        details.insert(4, "counter_id", counter_ids)
    inconsistent = summary.pop("inconsistent")
    worst = details.head(min(arguments.top, inconsistent)).reset_index()
    comparable = f"{100 * audit.comparable_share:.3g}%"
    lines = problem.lines | {
        "inconsistent rows": share(inconsistent, rows),
        "violating pairs": audit.violating_pairs,
        "quality": f"{audit.quality:.3f}",
        "comparable pairs": comparable if audit.comparable_share_exact else f"about {comparable}",
    }
    if audit.contradicted:
        lines["wrong direction"] = first_few(audit.contradicted, most=len(audit.contradicted))
    if write:
        details = details.drop(columns=["id", "label"], errors="ignore").loc[problem.y.index]
        lines["written"] = write(problem.with_classes(dict(details.items())))
    if arguments.report:
        from monoopt.export.report import audit_page

        page = partial(audit_page, audit, CASES, row_name=row_names(problem))
        write_report(arguments, "Audit", page)
        lines["report"] = arguments.report
    figures = problem.figures | {"inconsistent_rows": inconsistent} | summary
    table = (
        f"\n\nRows with the most conflicts:\n{worst.to_string(index=False)}" if len(worst) else ""
    )
    caveat = "" if audit.conclusive else f"{INCONCLUSIVE}\n\n"
    return Answer(figures | {"worst": records(worst)}, caveat + aligned(lines) + table)
