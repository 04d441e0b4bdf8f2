"""Sizes past which a job is refused, before its memory is spent."""

from monoopt.errors import Advice, LimitError

MAX_CLASSES = 1_000
MAX_CONSTRAINTS = 2_000_000  # explicit order constraints; solving a model of this size takes 3.5 GB
MAX_VARIABLES = 5_000_000  # in a family of a Pyomo model, where each takes about 500 bytes
MAX_CELLS = 200_000_000  # rows x classes in a table of probabilities, 8 bytes each
MAX_LAYERED = 20_000_000  # undecided (point, threshold) pairs that are cut as one problem
MAX_PIECES = 2_500  # in the marginal utilities of UTADIS
MAX_PAIRED = 40  # columns in a Choquet integral; the time grows with their sixth power
MAX_TERM_CELLS = 100_000_000  # distinct rows x terms, 8 bytes each
MAX_SIDES = 20_000_000  # distinct rows x classes in those models, and in a Sugeno integral
MAX_SETS = 250_000  # sets of columns x classes in the capacity of a SugenoClassifier
MAX_COEFFICIENTS = 10_000_000  # in the constraints of their Pyomo models


def check_constraints(count: int) -> None:
    """Refuse to write out more order constraints than a general solver can take."""
    if count > MAX_CONSTRAINTS:
        raise LimitError(
            f"This needs more than {MAX_CONSTRAINTS:,} explicit order constraints, the limit. ",
            Advice(
                "implicit order",
                'The one-call functions (relabel and the others) with solver="mincut" need none, '
                "nor does a model with implicit=True and a few linear constraints of your own.",
            ),
        )


def check_variables(count: int) -> None:
    """Refuse to build more variables than Pyomo can hold."""
    if count > MAX_VARIABLES:
        raise LimitError(
            f"This model needs {count:,} variables, and the limit is {MAX_VARIABLES:,}. The "
            "one-call functions (relabel and the others) need none."
        )


def check_layered(count: int) -> None:
    """Refuse a problem that ties too many thresholds together."""
    if count > MAX_LAYERED:
        raise LimitError(
            f"This ties {count:,} (row, class threshold) pairs into one problem, and the limit is "
            f"{MAX_LAYERED:,}. Use fewer classes, or a convex loss such as the absolute one."
        )


def check_cells(rows: int, classes: int) -> None:
    """Refuse a table of rows x classes that is too large to hold."""
    if rows * classes > MAX_CELLS:
        raise LimitError(
            f"{rows:,} rows x {classes:,} classes is past the limit of {MAX_CELLS:,} cells. "
            "Use fewer classes. ",
            Advice("python only", "relabel and class_intervals hold no such table."),
        )


def check_network(rows: int, width: int) -> None:
    """Refuse a network whose planes and inputs are too many to hold for every row."""
    if rows * width > MAX_CELLS:
        raise LimitError(
            f"{rows:,} rows x {width:,} planes and inputs is past the limit of {MAX_CELLS:,} "
            "cells. Use fewer groups or planes, or fewer rows at a time."
        )


def check_pieces(count: int) -> None:
    """Refuse utilities with more pieces than can be fitted in good time."""
    if count > MAX_PIECES:
        raise LimitError(
            f"These utilities need more than {MAX_PIECES:,} pieces, the limit. Use fewer "
            "breakpoints, or fewer columns."
        )


def check_paired(columns: int) -> None:
    """Refuse a capacity with more pairs than can be fitted in good time."""
    if columns > MAX_PAIRED:
        raise LimitError(
            f"A Choquet integral takes at most {MAX_PAIRED} columns, not {columns:,}. Choose among "
            "them, or use UTADIS, which has no pairs."
        )


def check_scoring(points: int, terms: int, classes: int) -> None:
    """Refuse a score whose terms are too many to hold for every row."""
    if points * terms > MAX_TERM_CELLS:
        raise LimitError(
            f"{points:,} distinct rows x {terms:,} terms is past the limit of {MAX_TERM_CELLS:,}. "
            "Use fewer columns or rows, or in UTADIS fewer breakpoints."
        )
    _check_sides(points, classes)


def check_optima(hinges: int, dimensions: int) -> None:
    """Refuse to describe a set of optimal utilities that is too large to keep."""
    if hinges * dimensions > MAX_TERM_CELLS:
        raise LimitError(
            f"The optimal utilities differ in {dimensions:,} ways, under {hinges:,} constraints, "
            f"and the limit on their product is {MAX_TERM_CELLS:,}. Use a higher penalty, or "
            "fewer classes."
        )


def check_sugeno(points: int, columns: int, classes: int) -> None:
    """Refuse a capacity on too many sets, or too many rows or classes to search."""
    if classes << columns > MAX_SETS:
        raise LimitError(
            f"A capacity on {columns} columns has {1 << columns:,} sets, for each of {classes:,} "
            f"classes. The limit on their product is {MAX_SETS:,}. Lower max_columns."
        )
    _check_sides(points, classes)


def _check_sides(points: int, classes: int) -> None:
    if points * classes > MAX_SIDES:
        raise LimitError(
            f"{points:,} distinct rows x {classes:,} classes is past the limit of {MAX_SIDES:,}. "
            "Use fewer classes."
        )


def check_coefficients(count: int) -> None:
    """Refuse to write out more coefficients than Pyomo can hold."""
    if count > MAX_COEFFICIENTS:
        raise LimitError(
            f"This model needs {count:,} coefficients, and the limit is {MAX_COEFFICIENTS:,}. "
            "UTADISClassifier and ChoquetClassifier reach the same optimum without them."
        )
