"""The commands and their options. Nothing heavy is imported, so that ``--help`` is instant."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from monoopt import __version__
from monoopt.cli import options
from monoopt.cli.choices import LEARNERS, PROBLEMS, REGRESSION_LOSSES
from monoopt.errors import InputError

_LOANS = "loans.csv --target rating --increasing income --decreasing debt"
_USAGE = "FILE --target COL --increasing COL... [options]"
_OUTPUT = "write the table with the new columns, as .csv, .tsv, .xlsx or .parquet"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """A mistaken option is reported like any other bad input."""
        if "FILE --example is required" in message:  # --increasing a b FILE swallows the file
            message = "Name a FILE, before the column options, or give --example"
        raise InputError(f"{message}. See {self.prog} --help.")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="monoopt",
        description="Audit, relabel and model tables under monotonicity constraints.",
        epilog=_examples("relabel --example diamonds", f"audit {_LOANS}", "fit --help")
        + "\n\nexit codes: 0 done, 1 failed, 2 bad input, 3 infeasible, 130 interrupted",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"monoopt {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add in _relabel, _audit, _directions, _fit, _predict, _export, _formulate, _solvers:
        add(commands)
    return parser


def _command(
    commands: Any, name: str, summary: str, *examples: str, usage: str = _USAGE
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog=_examples(*(f"{name} {example}".strip() for example in examples)),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        usage=f"%(prog)s {usage}",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    return parser


def _relabel(commands: Any) -> None:
    summary = "find the cheapest labels that follow the directions of the columns"
    examples = "--example diamonds", f"{_LOANS} --output relabelled.csv"
    parser = _command(commands, "relabel", summary, *examples)
    options.add_problem(parser)
    options.add_output(parser, _OUTPUT)
    options.add_report(parser, "the decisions that must change")
    options.add_id(parser)
    options.add_loss(parser)
    parser.add_argument(
        "--solver", default="auto", help="mincut (the default), networkx, highs, glpk or cbc"
    )
    parser.add_argument(
        "--max-changes", type=options.at_least(0), metavar="N", help="change at most this many rows"
    )
    parser.add_argument(
        "--pinned",
        metavar="COL",
        help="column with the class that a row must get, empty where the row is free",
    )
    parser.add_argument(
        "--class-size",
        nargs="+",
        action="append",
        default=[],
        metavar="CLASS=SIZE",
        help="rows in a class: good=100, good=90:110, good=:110, or good=5%% for within 5%% of its "
        "size now; 5%% alone holds for every class",
    )
    parser.add_argument(
        "--gap",
        type=options.share,
        default=0.0,
        help="with those limits, stop this near to the optimum, as in 0.001 or 0.1%%",
    )
    parser.add_argument(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="with those limits, stop then, and take the best answer so far",
    )


def _audit(commands: Any) -> None:
    parser = _command(commands, "audit", "list the rows that contradict each other", _LOANS)
    options.add_problem(parser)
    options.add_output(parser, _OUTPUT)
    options.add_report(parser, "the decisions that must change")
    options.add_id(parser)
    parser.add_argument(
        "--top",
        type=options.at_least(0),
        default=10,
        metavar="N",
        help="rows to list (default: 10)",
    )


def _directions(commands: Any) -> None:
    summary = "say which columns the target rises or falls with"
    example, usage = "loans.csv --target rating", "FILE --target COL [options]"
    parser = _command(commands, "directions", summary, example, usage=usage)
    options.add_problem(parser, with_directions=False)
    options.add_id(parser)


def _fit(commands: Any) -> None:
    example = f"{_LOANS} --cv 5 --output model.json"
    parser = _command(commands, "fit", "learn monotone rules", example)
    options.add_problem(parser)
    options.add_output(parser, "save the model, as a .json file")
    options.add_report(parser, "the effect of each column")
    options.add_id(parser)
    parser.add_argument("--all", action="store_true", help="print all the rules, not a screenful")
    parser.add_argument(
        "--cv", type=options.at_least(2), metavar="FOLDS", help="also score on unseen folds"
    )
    group = parser.add_argument_group("the model")
    group.add_argument("--learner", choices=LEARNERS, default="rules", help="default: rules")
    group.add_argument(
        "--loss",
        choices=REGRESSION_LOSSES,
        help="fit a regression; squared is the default for a target of many distinct numbers",
    )
    group.add_argument(
        "--max-rules", type=options.at_least(1), metavar="N", help="the best model of this size"
    )
    options.add_cutoff(group)
    options.add_unknown(group)


def _predict(commands: Any) -> None:
    summary, example = "predict new rows with a saved model", "model.json new.csv -o out.csv"
    parser = _command(commands, "predict", summary, example, usage="MODEL FILE [options]")
    options.add_saved_model(parser)
    parser.add_argument("file", type=Path, metavar="FILE", help=options.FILE)
    options.add_output(parser, f"{_OUTPUT} (default: print the predictions)")
    options.add_id(parser)
    parser.add_argument(
        "--probabilities", action="store_true", help="add the probability of each class"
    )
    group = parser.add_argument_group("reasons")
    group.add_argument(
        "--reasons",
        type=options.at_least(1),
        metavar="N",
        help="add the N columns that lower each row's score most",
    )
    group.add_argument(
        "--raising", action="store_true", help="those that raise it most instead, as suits a risk"
    )
    group.add_argument(
        "--reference",
        type=Path,
        metavar="FILE",
        help="a table of one row to compare with (default: the typical training row)",
    )
    options.add_reading(parser)


def _export(commands: Any) -> None:
    summary = "write a saved model of rules as a SQL query"
    example = "model.json --table applicants --keep id -o model.sql"
    parser = _command(commands, "export", summary, example, usage="MODEL --table NAME [options]")
    options.add_saved_model(parser)
    options.add_output(parser, "write the query as a .sql file (default: print it)")
    parser.add_argument("--table", required=True, metavar="NAME", help="the table or view to score")
    parser.add_argument("--schema", metavar="NAME", help="the schema that holds the table")
    parser.add_argument(
        "--keep",
        nargs="+",
        action="extend",
        default=[],
        metavar="COL",
        help="columns to pass on, such as a key",
    )
    parser.add_argument(
        "--dialect",
        choices=["standard", "sqlite"],
        default="standard",
        help="matters only for a model that uses dates (default: standard)",
    )


def _formulate(commands: Any) -> None:
    summary = "print or write an optimisation model"
    parser = _command(commands, "formulate", summary, f"{_LOANS} -o relabel.lp")
    options.add_problem(parser)
    options.add_output(parser, "write the model as an .lp or .mps file (default: print it)")
    parser.add_argument(
        "--rows",
        type=options.at_least(0),
        default=5,
        metavar="N",
        help="constraints of each family to print (default: 5)",
    )
    parser.add_argument(
        "--problem",
        choices=PROBLEMS,
        default=PROBLEMS[0],
        metavar="NAME",
        help=f"{PROBLEMS[0]} (the default), {', '.join(PROBLEMS[1:])}",
    )
    parser.add_argument(
        "--reduce", action="store_true", default=None, help="fix what the order alone decides"
    )
    options.add_loss(parser)
    parser.add_argument(
        "--beta", type=float, help="for interval_loss: the price of one class of width, below 0.5"
    )


def _solvers(commands: Any) -> None:
    summary = "list the solvers, and how to install those that are missing"
    _command(commands, "solvers", summary, "", usage="[--json]")


def _examples(*commands: str) -> str:
    heading = "examples:" if len(commands) > 1 else "example:"
    return "\n  monoopt ".join([heading, *commands])
