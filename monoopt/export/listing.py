"""A whole rule model as text: a scorecard, and a sentence for each interaction."""

import textwrap
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from monoopt._utils.arrays import Floats
from monoopt.export.numbers import factor, short
from monoopt.export.scorecard import ColumnTable, Line, scorecard
from monoopt.export.text import event, name_of, sentence
from monoopt.rules import Ramp, Rule, RuleSet

if TYPE_CHECKING:
    import pandas as pd

WIDEST_VALUES = 40  # characters; a longer list of categories goes on in further lines


class Listing(NamedTuple):
    """A model's ``text``, and what was ``left_out`` of it, such as "3 columns and 20 rules"."""

    text: str
    left_out: str


def listing(rules: RuleSet, most_lines: float = np.inf, width: int = 100) -> Listing:
    """The model, or as much as fills ``most_lines`` of a screen that is ``width`` wide.

    The rules of a vote are all listed as sentences, since each is a statement about the data.
    """
    tables, interactions = scorecard(rules) if rules.link else ([], [])
    other_rules = interactions if rules.link else rules.parts
    sentences = [[f"{sentence(rules, rule)}  [{_figures(rules, rule)}]"] for rule in other_rules]
    opening, blocks = [], []
    if rules.link and len(rules.intercepts):
        header, *blocks = _aligned(_table_cells(rules, tables))
        opening = [_meaning(rules), "", *header, *blocks.pop(0)]
    title = ["", "Interactions:"] if opening and sentences else []

    # The tables get half of the room, or more if the sentences do not need theirs.
    room = most_lines - _height([opening, title], width)
    shown_blocks = _fitting(blocks, max(room / 2, room - _height(sentences, width)), width)
    shown_sentences = _fitting(sentences, room - _height(shown_blocks, width), width)
    lines = [line for block in [opening, *shown_blocks, title, *shown_sentences] for line in block]
    counts = {
        "column": len(blocks) - len(shown_blocks),
        "rule": len(sentences) - len(shown_sentences),
    }
    return Listing("\n".join(lines), _more(counts))


def first_lines(text: str, most_lines: float, width: int) -> Listing:
    """As much of any text as fills ``most_lines`` of a screen that is ``width`` wide."""
    lines = text.splitlines()
    shown = len(_fitting([[line] for line in lines], most_lines, width))
    return Listing("\n".join(lines[:shown]), _more({"line": len(lines) - shown}))


def score_names(rules: RuleSet) -> list[str]:
    """What to call each score at the head of a column."""
    if rules.classes is None:
        return [f"log {rules.target}" if rules.link == "log" else rules.target]
    return [f"at least {label}" for label in rules.classes.values[1:]]


def scorecard_frame(rules: RuleSet) -> "pd.DataFrame":
    """The tables of the scorecard, unrounded, with a line for each range of values and score."""
    import pandas as pd

    lines = [
        (table.column.name, line.values, *amounts)
        for table in scorecard(rules).tables
        for line in table.lines
        for amounts in zip(score_names(rules), line.first, line.last, strict=True)
    ]
    return pd.DataFrame(lines, columns=["column", "values", "score", "first", "last"])


def _more(counts: dict[str, int]) -> str:
    return " and ".join(f"{n:,} more {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)


def _meaning(rules: RuleSet) -> str:
    parts = "the baseline, a line per column, and interactions that hold"
    if rules.classes is None:
        return f"{rules.target} is the {'product' if rules.link == 'log' else 'sum'} of {parts}."
    if len(rules.classes) == 2:
        return f"The log-odds of {event(rules)}: add {parts}."
    return f"The log-odds of each class of {rules.target} or higher: add {parts}."


def _table_cells(rules: RuleSet, tables: list[ColumnTable]) -> list[list[list[str]]]:
    """The header, the baseline and each table, as lines of cells."""
    ends = [end for table in tables for line in table.lines for end in (line.first, line.last)]
    scale = float(np.abs(ends or rules.intercepts).max())

    def amount(number: float) -> str:
        return f"x {factor(number)}" if rules.link == "log" else short(number, scale, sign=True)

    def amounts(line: Line) -> list[str]:
        pairs = zip(map(amount, line.first), map(amount, line.last), strict=True)
        return [first if first == last else f"{first} to {last}" for first, last in pairs]

    several = len(rules.intercepts) > 1
    names = score_names(rules) if several else ["factor" if rules.link == "log" else "points"]
    baseline = [
        factor(number) if rules.link == "log" else short(number, scale, sign=True)
        for number in rules.intercepts
    ]
    blocks = [[["column", "values", *names]], [["baseline", "", *baseline]]]
    for table in tables:
        shared = all(_is_shared(line.first) and _is_shared(line.last) for line in table.lines)
        block = []
        for line in table.lines:
            first, *further = textwrap.wrap(line.values, WIDEST_VALUES, break_long_words=False)
            cells = amounts(line)
            block.append(["", first, *([f"{cells[0]} to all"] if several and shared else cells)])
            block += [["", f"  {values}"] for values in further]
        block[0][0] = name_of(table.column)
        blocks.append(block)
    return blocks


def _is_shared(amounts: Floats) -> bool:
    return bool((amounts == amounts[0]).all())


def _aligned(blocks: list[list[list[str]]]) -> list[list[str]]:
    """Each line of cells as text. Its last cell may run on, so that one does not set a width."""
    widths: dict[int, int] = {}
    for cells in (cells for block in blocks for cells in block):
        for place, cell in enumerate(cells[:-1]):
            widths[place] = max(widths.get(place, 0), len(cell))

    def text(cells: list[str]) -> str:
        padded = [cell.ljust(widths[place]) for place, cell in enumerate(cells[:-1])]
        return "  ".join([*padded, cells[-1]])

    return [[text(cells) for cells in block] for block in blocks]


def _height(blocks: list[list[str]], width: int) -> int:
    """The lines of a screen that some blocks fill, where a long line wraps."""
    return sum(len(line) // width + 1 for block in blocks for line in block)


def _fitting(blocks: list[list[str]], room: float, width: int) -> list[list[str]]:
    """The first blocks that fit in so many lines, and at least one."""
    filled = np.cumsum([_height([block], width) for block in blocks])
    return blocks[: max(1, int((filled <= room).sum()))]


def _figures(rules: RuleSet, part: Rule | Ramp) -> str:
    weight = f"weight {short(part.weight)}"
    if isinstance(part, Ramp):
        return weight
    support = f"support {short(part.support)}"
    if rules.classes is None:  # the sentence has the amount
        return support
    # 100% promises that there is no exception, so nothing is rounded up to it.
    confidence = min(part.confidence, 0.99) if part.confidence < 1 else 1
    return f"{weight}, {support}, confidence {confidence:.0%}"
