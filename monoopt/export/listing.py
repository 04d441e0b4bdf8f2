"""A model laid out as text, whole or as much as fills a screen."""

import textwrap
from typing import NamedTuple

import numpy as np

from monoopt.export.wording import Wording, wording
from monoopt.rules import RuleSet

WIDEST_VALUES = 40  # characters; a longer list of categories goes on in further lines


class Listing(NamedTuple):
    """A model's ``text``, and what was ``left_out`` of it, such as "3 columns and 20 rules"."""

    text: str
    left_out: str


def listing(rules: RuleSet, most_lines: float = np.inf, width: int = 100) -> Listing:
    """The model, or as much as fills ``most_lines`` of a screen that is ``width`` wide."""
    words = wording(rules)
    sentences = [
        [f"{text}  [{', '.join(map(' '.join, figures.items()))}]"]
        for text, figures in words.sentences
    ]
    opening: list[str] = []
    blocks: list[list[str]] = []
    if words.meaning:
        header, baseline, *blocks = _aligned(_table_cells(words))
        opening = [words.meaning, "", *header, *baseline]
    title = ["", "Interactions:"] if opening and sentences else []

    # The tables get half of the room, or more if the first needs it or the sentences do not.
    room = most_lines - _height([opening, title], width)
    wanted = max(room / 2, room - _height(sentences, width), _height(blocks[:1], width))
    shown_blocks = _fitting(blocks, min(wanted, room), width)
    shown_sentences = _fitting(sentences, room - _height(shown_blocks, width), width)
    title = title if shown_sentences else []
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


def _more(counts: dict[str, int]) -> str:
    return " and ".join(f"{n:,} more {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)


def _table_cells(words: Wording) -> list[list[list[str]]]:
    """The header, the baseline and each table, as lines of cells."""
    blocks = [[["column", "values", *words.headers]], [["baseline", "", *words.baseline]]]
    for name, lines in words.tables:
        block = []
        for values, amounts in lines:
            first, *further = textwrap.wrap(values, WIDEST_VALUES, break_long_words=False)
            block += [["", first, *amounts], *(["", f"  {more}"] for more in further)]
        block[0][0] = name
        blocks.append(block)
    return blocks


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
    """The first blocks that fit in so many lines."""
    filled = np.cumsum([_height([block], width) for block in blocks])
    return blocks[: int((filled <= room).sum())]
