"""The commands and their options. Nothing heavy is imported, so that ``--help`` is instant."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from monoopt import __version__
from monoopt.errors import InputError

LEARNERS = {
    "rules": "MonotoneRuleClassifier",
    "lprules": "LPRulesClassifier",
    "more": "MOREClassifier",
    "domlem": "DomLEMClassifier",
    "isotonic": "IsotonicClassifier",
}
PROBLEMS = (
    "monotone_approximation",
    "max_flow",
    "isotonic_regression",
    "multiclass_mle",
    "interval_loss",
)

_LOANS = "loans.csv --target rating --increasing income --decreasing debt"
_FILE = "separated text, xlsx, Parquet, Arrow, ARFF, KEEL, jMAF .isf or ruleLearn file"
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
        description="Audit, relabel and model tables whose classes should rise with their columns.",
        epilog=_examples("relabel --example diamonds", f"audit {_LOANS}", "fit --help")
        + "\n\nexit codes: 0 done, 1 failed, 2 bad input, 3 infeasible, 130 interrupted",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"monoopt {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *examples: str) -> argparse.ArgumentParser:
        added = commands.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=_examples(*(f"{name} {example}".strip() for example in examples)),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            usage="%(prog)s " + _USAGE.get(name, "FILE --target COL --increasing COL... [options]"),
        )
        added.add_argument("--json", action="store_true", help="print the result as JSON")
        return added

    _relabel(
        command(
            "relabel",
            "find the cheapest labels under which a better row never has a worse class",
            "--example diamonds",
            f"{_LOANS} --output relabelled.csv",
        )
    )
    _audit(command("audit", "list the rows that contradict each other", _LOANS))
    _fit(command("fit", "learn monotone rules", f"{_LOANS} --cv 5 --output model.json"))
    _predict(
        command("predict", "classify new rows with a saved model", "model.json new.csv -o out.csv")
    )
    _formulate(
        command("formulate", "print or write an optimisation model", f"{_LOANS} -o relabel.lp")
    )
    command("solvers", "list the solvers, and how to install those that are missing", "")
    return parser


_USAGE = {"predict": "MODEL FILE [options]", "solvers": "[--json]"}


def _relabel(parser: argparse.ArgumentParser) -> None:
    _add_problem(parser)
    _add_output(parser, _OUTPUT)
    _add_report(parser, "the decisions that must change")
    _add_id(parser)
    _add_loss(parser)
    parser.add_argument(
        "--solver", default="auto", help="mincut (the default), networkx, highs, glpk or cbc"
    )
    parser.add_argument(
        "--max-changes", type=_at_least(0), metavar="N", help="change at most this many rows"
    )
    parser.add_argument(
        "--pinned",
        metavar="COL",
        help="column with the class that a row must get, empty where the row is free",
    )


def _audit(parser: argparse.ArgumentParser) -> None:
    _add_problem(parser)
    _add_output(parser, _OUTPUT)
    _add_report(parser, "the decisions that must change")
    _add_id(parser)
    parser.add_argument(
        "--top", type=_at_least(0), default=10, metavar="N", help="rows to list (default: 10)"
    )


def _fit(parser: argparse.ArgumentParser) -> None:
    _add_problem(parser)
    _add_output(parser, "save the model, as a .json file")
    _add_report(parser, "the effect of each column")
    _add_id(parser)
    parser.add_argument("--learner", choices=LEARNERS, default="rules", help="default: rules")
    parser.add_argument(
        "--cv", type=_at_least(2), metavar="FOLDS", help="also cross-validate the error"
    )


def _predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model saved by monoopt fit")
    parser.add_argument("file", type=Path, metavar="FILE", help=_FILE)
    _add_output(parser, f"{_OUTPUT} (default: print the predictions)")
    _add_id(parser)
    parser.add_argument(
        "--probabilities", action="store_true", help="add the probability of each class"
    )
    _add_reading(parser)


def _formulate(parser: argparse.ArgumentParser) -> None:
    _add_problem(parser)
    _add_output(parser, "write the model as an .lp file (default: print it)")
    parser.add_argument(
        "--rows",
        type=_at_least(0),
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
    parser.add_argument("--reduce", action="store_true", help="fix what the order alone decides")
    _add_loss(parser)
    parser.add_argument(
        "--beta", type=float, help="for interval_loss: the price of one class of width, below 0.5"
    )


def _add_problem(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", type=Path, metavar="FILE", help=_FILE)
    source.add_argument("--example", choices=["diamonds", "table_4_2"], help="a built-in table")
    group = parser.add_argument_group("columns (only those named are used)")
    group.add_argument("--target", metavar="COL", help="the column of classes")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COL"}
    group.add_argument("--increasing", **several, help="a higher value never means a worse class")
    group.add_argument("--decreasing", **several, help="a higher value never means a better class")
    group.add_argument("--unordered", **several, help="rows are compared only when equal here")
    group.add_argument(
        "--order",
        nargs="+",
        action="append",
        default=[],
        metavar=("COL", "VALUE"),
        help="a text column and its values from lowest to highest; increasing unless it is also "
        "named as decreasing",
    )
    classes = group.add_mutually_exclusive_group()
    classes.add_argument("--classes", nargs="+", metavar="CLASS", help="from worst to best")
    classes.add_argument(
        "--quantiles", type=_at_least(2), metavar="K", help="cut a numeric target into K classes"
    )
    group.add_argument("--weights", metavar="COL", help="the weight of each row")
    _add_reading(parser)


def _add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    group.add_argument(
        "--separator", metavar="CHAR", help="between cells: a character, tab or space"
    )
    group.add_argument("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
    group.add_argument("--decimal", choices=".,", metavar="MARK", help="the decimal mark, . or ,")
    group.add_argument("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    group.add_argument(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether a row names the columns; without one they are 1, 2, ...",
    )
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--metadata", type=Path, metavar="JSON", help="ruleLearn's attributes")


def _add_loss(parser: argparse.ArgumentParser) -> None:
    loss = parser.add_mutually_exclusive_group()
    loss.add_argument(
        "--loss", choices=["absolute", "squared", "zero_one"], help="default: absolute"
    )
    loss.add_argument(
        "--alpha", type=float, help="linear loss: a class up costs ALPHA, a class down 1 - ALPHA"
    )


def _add_output(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=meaning)


def _add_report(parser: argparse.ArgumentParser, content: str) -> None:
    parser.add_argument(
        "--report", type=Path, metavar="OUT.html", help=f"write a page that shows {content}"
    )


def _add_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--id", metavar="COL", help="the column whose values name the rows")


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"must be a whole number, at least {least}")
        return int(text)

    return whole_number


def _examples(*commands: str) -> str:
    heading = "examples:" if len(commands) > 1 else "example:"
    return "\n  monoopt ".join([heading, *commands])
