"""CSV and its relatives. The layout is found here, and pandas parses the columns that are used."""

import csv
import io
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from monoopt._utils.arrays import Ints, Mask
from monoopt.errors import InputError
from monoopt.files.header import HEAD_ROWS, Header, data_start, find_header
from monoopt.files.notation import is_number, marks_shown, tidy
from monoopt.files.sheet import Options, Sheet

SEPARATORS = "\t;,| "  # of those that fit equally, the first is least likely to be part of a cell
SPACES = " "  # as a separator, any run of spaces and tabs

_SPACED_CELL = re.compile(rb'"(?:[^"\n]|"")*"|\S+')

_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_FLOATS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}  # since, the default


class Record(NamedTuple):
    line: int  # where it starts; a quoted cell may hold line breaks
    cells: list[str]


class DelimitedSheet(Sheet):
    """Separated text. ``wanted`` columns find the header; without one, ``names`` stand in."""

    def __init__(
        self, text: str, wanted: Sequence[str], options: Options, names: Sequence[str] = ()
    ) -> None:
        data = text.encode() + (b"" if text.endswith("\n") else b"\n")
        self.separator, head, found = _layout(data, names or wanted, options.separator)
        if self.separator == SPACES:
            data, self.separator = _with_tabs(data), "\t"
        rows = [list(map(tidy, record.cells)) for record in head]
        if names and found.matches <= len(names) // 2 and not options.header:
            start, has_header = 0, False
        else:
            start, has_header = data_start(rows, found, options)
        numbers = range(1, len(rows[found.row if has_header else start]) + 1)
        header = head[found.row].cells if has_header else names or numbers
        self._sample = rows[start:]
        first_line = head[start].line if self._sample else data.count(b"\n") + 1
        above = sum(map(len, islice(io.BytesIO(data), first_line - 1)))
        self.body, self._bounds, lines, widths = _body(data[above:], self.separator, first_line)
        super().__init__(header, lines, options)
        self._check_widths(widths)
        self.decimal = options.decimal or self._decimal_shown()

    def cells(self, places: Sequence[int]) -> list[pd.Series]:
        frame = self._parse(places, dtype=object, na_filter=False)
        return [frame[place] for place in places]

    def typed(self, places: Sequence[int], keep_zeros: bool = False) -> dict[int, pd.Series]:
        likely = [
            place
            for place in places
            if all(row[place] in self.missing or is_number(row[place]) for row in self._sample)
        ]
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = self._parse(
                likely,
                decimal=self.decimal or ".",
                na_values=[marker + padding for marker in self.missing for padding in ("", " ")],
                keep_default_na=False,
                **_EXACT_FLOATS,
            )
        if keep_zeros and likely and self._has_leading_zero():
            frame = frame.select_dtypes(float)
            frame = frame.loc[:, (frame > np.floor(frame)).any()]
        return {
            place: column
            for place, column in frame.items()
            if column.dtype.kind == "i"
            # Past 2**53 a float may be a rounded integer, and with no known mark 1.234 is unsure.
            or (column.dtype.kind == "f" and self.decimal and not column.abs().max() >= 2**53)
        }

    def row(self, row: int) -> list[Any]:
        text = self.body[self._bounds[row] : self._bounds[row + 1]]
        return [cell for record in _records(text, self.separator) for cell in record.cells]

    def _parse(self, places: Sequence[int], **how: Any) -> pd.DataFrame:
        if not places:
            return pd.DataFrame()
        return pd.read_csv(
            io.BytesIO(self.body),
            sep=self.separator,
            header=None,
            usecols=list(set(places)),
            skipinitialspace=True,
            **how,
        )

    def _check_widths(self, widths: Ints) -> None:
        """Refuse ragged rows. A separator after every row, or after the header, is no fault."""
        width, first = len(self.names), int(widths[0])
        beyond = [self.names[first:], *(row[width:] for row in self._sample)]
        if not any(map(any, beyond)) and not (widths == width).any():
            width = first
        if (widths != width).any():
            row = int((widths != width).argmax())
            raise InputError(
                f"Line {self.lines[row]} has {widths[row]} cell{'s' * (int(widths[row]) > 1)}, but "
                f"the table has {len(self.names)} columns. Check its separators "
                f"({self.separator!r}) and quotes."
            )
        self.header = [*self.header, *[""] * width][:width]
        self.names = list(map(tidy, self.header))

    def _decimal_shown(self) -> str | None:
        cells = {cell for row in self._sample for cell in row if "." in cell or "," in cell}
        shown = marks_shown(cells)
        if self.separator != ",":
            return shown.pop() if len(shown) == 1 else None
        quoted_commas = any("," in cell and is_number(cell) for cell in cells)
        return "." if shown == {"."} or not quoted_commas else None

    def _has_leading_zero(self) -> bool:
        """Whether some cell may start like 007."""
        codes = np.frombuffer(b"\n" + self.body, np.uint8)
        zeros = ((codes[1:-1] == ord("0")) & (codes[2:] - np.uint8(ord("0")) < 10)).nonzero()[0]
        return bool(_any_of('\n" ' + self.separator)[codes[zeros]].any())


def _records(data: bytes, separator: str) -> Iterator[Record]:
    """The rows that are not empty."""
    lines = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    try:
        for cells in reader:
            if "".join(cells).strip(' \t\n"' + separator):
                yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} cannot be read ({error}). Is a quote not closed?") from None


def _with_tabs(data: bytes) -> bytes:
    """Text whose cells are parted by runs of white space, with one tab for each run."""
    split = _SPACED_CELL.findall if b'"' in data else bytes.split
    return b"\n".join(b"\t".join(split(line)) for line in data.split(b"\n"))


def _layout(
    data: bytes, wanted: Sequence[str], given: str | None
) -> tuple[str, list[Record], Header]:
    """The separator that makes a table of the first rows, those rows, and their header."""
    start = b"".join(islice(io.BytesIO(data), 10 * HEAD_ROWS))
    layouts, faults = [], []
    for separator in given or [each for each in SEPARATORS if each.encode() in start + b","]:
        spaced = separator == SPACES
        records = _records(_with_tabs(start), "\t") if spaced else _records(data, separator)
        try:
            head = list(islice(records, HEAD_ROWS + 1))  # and one of data
        except InputError as fault:  # quotes may pair up wrongly under the wrong separator
            faults.append(fault)
            continue
        if not head:
            raise InputError("The file is empty.")
        rows = [[cell.strip() for cell in record.cells] for record in head]
        found = find_header(rows[:HEAD_ROWS], wanted)
        if given or not spaced or _is_spaced_table(rows, found.row):
            layouts.append((_score(rows, found), (separator, head, found)))
    if not layouts:
        raise faults[0]
    return max(layouts, key=lambda layout: layout[0])[1]


def _score(rows: list[list[str]], header: Header) -> tuple[float, ...]:
    """How well a separator did, with what matters most first."""
    several_columns = len(rows[header.row]) > 1
    last_row_parted = len(rows[-1]) > 1 and not any(map(_holds_several_numbers, rows[-1]))
    return header.matches, several_columns, _fit(rows[header.row :]), -header.row, last_row_parted


def _fit(rows: list[list[str]]) -> float:
    """The share of the rows that have a cell for each name in the first, and no more."""
    width, named = len(rows[0]), sum(map(bool, rows[0]))
    return sum(len(row) >= named and not any(row[width:]) for row in rows) / len(rows)


def _is_spaced_table(rows: list[list[str]], header: int) -> bool:
    """Spaces also part the words of a single column, which then fall short of a table."""
    if _holds_several_numbers(" ".join(rows[-1])):
        return True
    name_taken_for_title = header > 0 and any(map(is_number, rows[header]))
    has_numbers = any(is_number(cell) for row in rows for cell in row)
    return _fit(rows[header:]) > 0.5 and not name_taken_for_title and has_numbers


def _holds_several_numbers(cell: str) -> bool:
    return (
        " " in cell and not is_number(cell) and all(map(is_number, cell.replace("?", "").split()))
    )


def _body(text: bytes, separator: str, first_line: int) -> tuple[bytes, Ints, Ints, Ints]:
    """The text without its empty rows, and each other row's bounds in it, line and width."""
    codes = np.frombuffer(text, np.uint8)
    quotes = _quotes(text, separator)
    line_ends = (codes == ord("\n")).nonzero()[0]
    if len(quotes) % 2:
        raise InputError(
            f"A quote on line {first_line + line_ends.searchsorted(quotes[-1])} is never closed."
        )

    def unquoted(places: Ints) -> Ints:
        return places[quotes.searchsorted(places) % 2 == 0] if len(quotes) else places

    bounds = np.concatenate([[0], unquoted(line_ends) + 1])
    separators = unquoted((codes == ord(separator)).nonzero()[0])
    filled = np.frombuffer(text.translate(bytes(~_any_of(' \t\n"' + separator))), bool)
    keep = np.logical_or.reduceat(filled, bounds[:-1])
    lines = first_line + line_ends.searchsorted(bounds[:-1][keep])
    widths = np.diff(separators.searchsorted(bounds))[keep] + 1
    lengths = np.diff(bounds)
    kept = text if keep.all() else codes[keep.repeat(lengths)].tobytes()
    return kept, np.concatenate([[0], lengths[keep].cumsum()]), lines, widths


def _quotes(text: bytes, separator: str) -> Ints:
    """Where quoted text opens and closes, in turn. A quote inside a bare cell is only a letter."""
    codes = np.frombuffer(text, np.uint8)
    quotes = (codes == ord('"')).nonzero()[0]
    if _any_of('\n"' + separator)[codes[quotes[::2] - 1]].all():  # the text ends in a line end
        return quotes
    quoted = re.compile(rf'(?<![^\n{re.escape(separator)}]) *+(")(?:[^"]++|"")*+("?)'.encode())
    ends = (cell.start(end) for cell in quoted.finditer(text) for end in (1, 2) if cell[end])
    return np.fromiter(ends, np.int64)


def _any_of(characters: str) -> Mask:
    """A table that says, for each byte, whether it is one of these."""
    table = np.zeros(256, dtype=bool)
    table[list(characters.encode())] = True
    return table
