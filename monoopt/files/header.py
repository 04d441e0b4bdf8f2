"""Which of a table's first rows names the columns."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from monoopt.errors import InputError
from monoopt.files.notation import MISSING, fold, is_date, is_number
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
        if len(row) >= usual and (2 * named > usual or _is_data(row)):
            return Header(place, 0)
    return Header(0, 0)


def data_start(rows: Sequence[list[str]], candidate: int, options: Options) -> tuple[int, bool]:
    """The first row of data, and whether the ``candidate`` before it is a header."""
    if options.header is False:
        return 0, False
    has_header = options.header or _names_columns(rows[candidate], options)
    return candidate + has_header, has_header


def _names_columns(row: list[str], options: Options) -> bool:
    cells = [cell for cell in row if cell]
    counting = len(cells) > 1 and all(cell.isdecimal() and len(cell) < 5 for cell in cells)
    if counting and all(int(right) - int(left) == 1 for left, right in pairwise(cells)):
        raise InputError(
            f"The first row ({', '.join(cells[:6])}) may be column names or data. Say which with "
            f"{options.spell('header', True)} or {options.spell('header', False)}."
        )
    return not _is_data(row)


def _is_data(row: list[str]) -> bool:
    return any(map(is_number, row)) and all(
        cell in MISSING or is_number(cell) or is_date(cell) for cell in row
    )
