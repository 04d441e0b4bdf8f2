"""Which of a table's first rows names the columns, if any does."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from monoopt.errors import InputError, Parameter
from monoopt.files.dates import is_date
from monoopt.files.notation import MISSING, fold, is_number
from monoopt.files.sheet import Options

HEAD_ROWS = 200  # the header is among this many rows that are not empty


class Header(NamedTuple):
    """A candidate: its place among the rows, and how many of the wanted names it holds."""

    row: int
    matches: int


def find_header(rows: Sequence[list[str]], wanted: Sequence[str]) -> Header:
    """The row with most of the wanted names, or else the first that fills most of the width."""
    names = {fold(name) for name in wanted if not is_number(name)}  # a number may be in any row
    matches = [len(names.intersection(map(fold, row))) if names else 0 for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    if most := max(matches):
        return Header(max(range(len(rows)), key=lambda row: (matches[row], filled[row])), most)
    counts = Counter(filled)
    usual = max(counts, key=lambda count: (counts[count], count))
    for place, row in enumerate(rows):
        named = filled[place] + (not row[0] and all(row[1:usual]))  # an index may have no name
        if len(row) >= usual and (2 * named > usual or _is_data(row, rows[place + 1 :])):
            return Header(place, 0)
    return Header(0, 0)


def data_start(rows: Sequence[list[str]], candidate: Header, options: Options) -> tuple[int, bool]:
    """The first row of data, and whether the ``candidate`` before it is a header."""
    if options.header is False:
        return 0, False
    row, below = rows[candidate.row], rows[candidate.row + 1 :]
    if options.header or candidate.matches or _is_header(row, below):
        return candidate.row + 1, True
    if _is_data(row, below) and not _counts_up(row):
        return candidate.row, False
    doubt = f"The first row ({', '.join(row[:6])}) may be column names or data. Say which with "
    raise InputError(doubt, Parameter("header", True), " or ", Parameter("header", False), ".")


def _is_data(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether each cell is a number, a date, or a word that its column holds again."""
    words = _words(row)
    repeated = all(word in _column(below, place) for place, word in words.items())
    return repeated and (bool(words) or any(map(_is_quantity, row)))


def _is_header(row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether the row is unlike those below it."""
    words = _words(row)
    columns = {place: _column(below, place) for place in words}
    repeats = any(word in columns[place] for place, word in words.items())
    over_numbers = sum(bool(cells) and all(map(_is_quantity, cells)) for cells in columns.values())
    quantities = list(filter(_is_quantity, row))
    if not quantities:
        return over_numbers > 0 or not (repeats or "?" in row)
    # One word over numbers may be a spoiled cell, unless the row is like id, 2023, 2024.
    needed = 1 if _counts_up(quantities) else 2
    return over_numbers >= needed and not repeats


def _counts_up(row: list[str]) -> bool:
    """Whether these are whole numbers in a run, as years and the positions of columns are."""
    cells = [cell for cell in row if cell]
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    return all(int(right) - int(left) == 1 for left, right in pairwise(cells))


def _words(row: list[str]) -> dict[int, str]:
    cells = enumerate(row)
    return {place: cell for place, cell in cells if cell not in MISSING and not _is_quantity(cell)}


def _column(rows: Sequence[list[str]], place: int) -> set[str]:
    return {row[place] for row in rows if place < len(row)} - MISSING


def _is_quantity(cell: str) -> bool:
    return is_number(cell) or is_date(cell) or cell.lower() in ("true", "false")
