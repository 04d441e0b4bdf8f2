"""The options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

FILE = "separated text, xlsx, Parquet, Arrow, ARFF, KEEL, jMAF .isf or ruleLearn file"


def add_problem(parser: argparse.ArgumentParser, with_directions: bool = True) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", type=Path, metavar="FILE", help=FILE)
    source.add_argument("--example", choices=["diamonds", "table_4_2"], help="a built-in table")
    group = parser.add_argument_group("columns")
    group.add_argument("--target", metavar="COL", help="the column of classes or numbers, y")
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COL"}
    if with_directions:
        group.description = "Only those that are named are used."
        group.add_argument("--increasing", **several, help="y rises with these columns")
        group.add_argument("--decreasing", **several, help="y falls with these columns")
        group.add_argument("--free", **several, help="y may go either way with these columns")
    else:
        group.add_argument("--columns", dest="free", **several, help="default: all the others")
        parser.set_defaults(increasing=[], decreasing=[])
    group.add_argument("--unordered", **several, help="categories, even if written as numbers")
    repeated: dict[str, Any] = {"nargs": "+", "action": "append", "default": []}
    group.add_argument(
        "--order",
        **repeated,
        metavar=("COL", "VALUE"),
        help="a text column and its values from lowest to highest; increasing unless another "
        "option names it too",
    )
    group.add_argument(
        "--special",
        **repeated,
        metavar=("COL", "CODE"),
        help="a column and its codes, such as -7 for no record, which stay outside its order",
    )
    classes = group.add_mutually_exclusive_group()
    classes.add_argument("--classes", nargs="+", metavar="CLASS", help="from lowest to highest")
    classes.add_argument(
        "--quantiles", type=at_least(2), metavar="K", help="cut a numeric target into K classes"
    )
    group.add_argument("--weights", metavar="COL", help="the weight of each row")
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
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


def add_loss(parser: argparse.ArgumentParser) -> None:
    loss = parser.add_mutually_exclusive_group()
    loss.add_argument(
        "--loss", choices=["absolute", "squared", "zero_one"], help="default: absolute"
    )
    loss.add_argument(
        "--alpha", type=float, help="linear loss: a class up costs ALPHA, a class down 1 - ALPHA"
    )


def add_output(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=meaning)


def add_report(parser: argparse.ArgumentParser, content: str) -> None:
    parser.add_argument(
        "--report", type=Path, metavar="OUT.html", help=f"write a page that shows {content}"
    )


def add_saved_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model saved by monoopt fit")
    add_cutoff(parser)
    add_unknown(parser)


def add_id(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--id", metavar="COL", help="the column whose values name the rows")


def add_cutoff(parser: Any) -> None:
    parser.add_argument(
        "--alpha",
        type=float,
        help="predict a class or higher if its probability is at least this (default: 0.5)",
    )


def add_unknown(parser: Any) -> None:
    parser.add_argument(
        "--unknown",
        choices=["auto", "error", "average", "worst", "highest"],
        help="what to do with a kind of value that the fit never saw; auto, the default, refuses "
        "a new category",
    )


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"must be a whole number, at least {least}")
        return int(text)

    return whole_number


def share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)
